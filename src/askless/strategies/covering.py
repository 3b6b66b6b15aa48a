"""Questions that need no labels: wherever the most rows lie farthest from anything asked."""

from collections.abc import Iterator

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.pool.clusters import Space
from askless.strategies.papers.compact import CompactPool

UNCOVERED = np.float32(1e30)


class Covering:
    """How far each cluster of the compact pool lies from the nearest of some rows."""

    def __init__(self, compact: CompactPool, squared: Floats | None = None) -> None:
        self._compact = compact
        self._squared = (
            np.full(len(compact.clusters.sizes), UNCOVERED) if squared is None else squared
        )

    def plus(self, point: Floats) -> Covering:
        squared = self._compact.clusters.centres.squared_distances_to(point)
        return Covering(self._compact, np.minimum(self._squared, squared))

    def widest_gap(self) -> Floats:
        """The centre of the cluster whose rows lie farthest away, in sum."""
        clusters = self._compact.clusters
        return clusters.centres.coordinates[(clusters.sizes * self._squared.astype(float)).argmax()]


def cover(space: Space, answered: Indices, free: Mask) -> Iterator[int]:
    compact = CompactPool(space)
    covering = Covering(compact)
    for point in space.rows(answered):
        covering = covering.plus(point)
    while (row := compact.nearest(covering.widest_gap(), free)) is not None:
        yield row
        covering = covering.plus(space.rows(row))
