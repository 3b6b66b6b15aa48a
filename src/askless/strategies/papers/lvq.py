"""Active LVQ, a rival in the PBAC paper. That does not describe it: this is a reconstruction."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askless.arrays import Floats, Indices
from askless.errors import check_count, check_number
from askless.learners.quantiser import Quantiser
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.strategies.base import Turn
from askless.strategies.scanning import Scanning


@dataclass
class ActiveLVQ(Scanning):
    """Asks about each cluster, then about its halves, then where two classes are equally near."""

    clusters: int = 25
    rate: float = 0.1
    """How far an answer moves its nearest prototype, as a share of the distance between them."""

    def __post_init__(self) -> None:
        check_count("clusters", self.clusters, 1)
        check_number("clusters", self.clusters, 1, 1000)
        check_number("rate", self.rate, 0, 1)

    def prepare(self, pool: Pool) -> None:
        super().prepare(pool)
        self._quantiser = self.default_learner(pool)

    def default_learner(self, pool: Pool) -> Quantiser:
        return Quantiser(UnitCube(pool), self.clusters, self.rate)

    def questions(self, turn: Turn) -> Iterator[int]:
        yield from self._quantiser.cluster_rows
        yield from super().questions(turn)

    def doubt(self, rows: Indices, turn: Turn) -> Floats:
        self._quantiser.fit(turn.answers)
        ranked = np.sort(self._quantiser.predict_proba(self.pool.matrix[rows]), axis=1)
        return ranked[:, -2] / ranked[:, -1]
