"""Whether rows are unlike those of the pool."""

import numpy as np

from askless.arrays import Floats, Indices
from askless.learners.committee.views import Views
from askless.pool.clusters import span_order
from askless.pool.pool import Pool

ROWS_COMPARED = 20_000
# A new row is unfamiliar if it lies this much farther from the old rows than 99% of them do.
MARGIN = 1.5
LEAST_SHARE = 0.01
MOST_TO_ASK = 8
# Confidence loses up to DOUBTED of itself between the first two of these quantiles of the pool's
# own distances to a nearest neighbour, and the rest by degrees beyond the third.
QUANTILES, DOUBTED = (0.945, 0.968, 0.999), 0.25
FEWEST_NODES, ROUNDING = 50, 1e-3


class Familiarity:
    """From a row's squared distance to the pool, to the share of its confidence that it keeps."""

    def __init__(self, views: Views) -> None:
        between = views.between_nodes(4000) + ROUNDING
        self._bounds = np.quantile(between, QUANTILES) if len(between) >= FEWEST_NODES else None

    def __call__(self, squared: Floats) -> Floats:
        if self._bounds is None:
            return np.ones(len(squared))
        near, far, farthest = self._bounds
        doubted = np.interp(squared, [near, far + ROUNDING], [0, DOUBTED])
        return (1 - doubted) * np.sqrt(farthest / np.maximum(squared, farthest)).clip(1e-3)


def unfamiliar_rows(old: Views, grown: Pool, first_new: int) -> tuple[float, Indices]:
    """The share of the new rows that are far from all the old, and a few that span those."""
    new = np.arange(first_new, len(grown))
    new = new[:: -(-len(new) // ROWS_COMPARED)]
    usual = np.quantile(old.isolation(old.nodes[:4000], 1), 0.99)
    points = old.whiten(grown.matrix[new])
    far = old.squared_to_nodes(points, 1)[:, 0] > MARGIN * usual + 1e-5
    if far.mean() < LEAST_SHARE:
        return float(far.mean()), new[:0]
    count = int(np.clip(far.sum() // 10, 1, MOST_TO_ASK))
    return float(far.mean()), new[far][span_order(points[far], count)]
