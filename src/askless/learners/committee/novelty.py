"""Whether rows are unlike those of the pool."""

import numpy as np

from askless.arrays import Floats, Indices, thinned
from askless.learners import tuning
from askless.learners.committee.spectrum import Nearest
from askless.learners.committee.views import Views
from askless.pool.clusters import span_order
from askless.pool.pool import Pool

ROWS_COMPARED = 20_000
# A new row is unfamiliar if it lies this much farther from the old rows than 99% of them do.
MARGIN = 1.5
LEAST_SHARE = 0.01
MOST_TO_ASK = 8
ROWS_FOR_A_QUESTION = 10
NODES_FOR_THE_USUAL = 4000
# A row's distance is the mean of so many nearest nodes', and is set against the spacing of so many.
NEAREST = 3
AROUND = 5
FEWEST_NODES = 50
ROUNDING = 1e-3


class Familiarity:
    """From a row's nearest nodes in one graph, to the share of its confidence that it keeps."""

    _doubted_between = tuning.DOUBTED_BETWEEN
    _nodes_measured: int | None = None

    def __init__(self, views: Views, graph: str) -> None:
        self.graph = graph
        between = views.between_nodes(graph, self._nodes_measured, AROUND)
        self._is_too_small = len(between.nodes) < FEWEST_NODES
        self._spacing = _distance(between)
        self._bounds = np.quantile(self._strangeness(between), self._doubted_between) + ROUNDING
        self._farthest = np.quantile(between.squared[:, 0], tuning.FARTHEST_FAMILIAR) + ROUNDING

    def __call__(self, nearest: Nearest) -> Floats:
        if self._is_too_small:
            return np.ones(len(nearest.nodes))
        low, high = self._bounds
        doubted = np.interp(
            self._strangeness(nearest), [low, high + ROUNDING], [0, tuning.DOUBT_IF_STRANGE]
        )
        beyond = self._farthest / np.maximum(nearest.squared[:, 0], self._farthest)
        return (1 - doubted) * np.sqrt(beyond).clip(1e-3)

    def _strangeness(self, nearest: Nearest) -> Floats:
        """A distance counts for more beside a tight cluster than beside a loose one."""
        return _distance(nearest) / np.sqrt(self._spacing[nearest.nodes[:, :AROUND]].mean(axis=1))


def _distance(nearest: Nearest) -> Floats:
    return np.sqrt(nearest.squared[:, :NEAREST].clip(0) + ROUNDING).mean(axis=1)


def unfamiliar_rows(old: Views, grown: Pool, first_new: int) -> tuple[float, Indices]:
    """The share of the new rows that are far from all the old, and a few that span those."""
    new = thinned(np.arange(first_new, len(grown)), ROWS_COMPARED)
    usual = np.quantile(old.isolation(old.nodes[:NODES_FOR_THE_USUAL], 1), 0.99)
    points = old.whiten(grown.matrix[new])
    far = old.squared_to_nodes(points, 1)[:, 0] > MARGIN * usual + 1e-5
    if far.mean() < LEAST_SHARE:
        return float(far.mean()), new[:0]
    count = int(np.clip(far.sum() // ROWS_FOR_A_QUESTION, 1, MOST_TO_ASK))
    return float(far.mean()), new[far][span_order(points[far], count)]
