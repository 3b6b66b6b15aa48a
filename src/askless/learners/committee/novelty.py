"""Whether rows that have joined a pool are unlike those that were there."""

import numpy as np

from askless.arrays import Indices
from askless.learners.committee.views import Views
from askless.pool.clusters import span_order
from askless.pool.pool import Pool

ROWS_COMPARED = 20_000
# A new row is unfamiliar if it lies this much farther from the old rows than 99% of them do.
MARGIN = 1.5
LEAST_SHARE = 0.01
MOST_TO_ASK = 8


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
