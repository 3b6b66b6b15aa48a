"""Which columns tell the classes apart."""

import numpy as np

from askless.arrays import Array, Floats, Indices

DEPTH = 8
FEWEST_TREES = 4
MOST_TREES = 48
# Each split is the best of at most this many random ones.
MOST_TRIES = 12
ANSWERS_IN_ALL_TREES = 5000


def column_relevance(columns: Floats, codes: Indices, rng: np.random.Generator) -> Floats:
    """Each column's share of the Gini impurity that extremely randomised trees remove.

    The trees grow together, a level at a time. scikit-learn's take longer to import, or to fit,
    than a question may take.
    """
    count, width = columns.shape
    trees = int(np.clip(ANSWERS_IN_ALL_TREES // count, FEWEST_TREES, MOST_TREES))
    tries = min(MOST_TRIES, round(width**0.5) + 1)
    classes = int(codes.max()) + 1
    row, node = np.tile(np.arange(count), trees), np.repeat(np.arange(trees), count)
    removed = np.full(width, 1e-9)
    for _ in range(DEPTH):
        # A group is the answers of one class in one node. Nodes of one group are finished.
        order = np.argsort(node * classes + codes[row], kind="stable")
        row, node = row[order], node[order]
        opens = np.diff(node * classes + codes[row], prepend=-1) > 0
        mixed = (np.bincount(node[opens]) > 1)[node]
        if not mixed.any():
            break
        row, opens = row[mixed], opens[mixed]
        _, starts, node = np.unique(node[mixed], return_index=True, return_inverse=True)
        groups = np.flatnonzero(opens)
        first_group = np.searchsorted(groups, starts)

        tried = rng.integers(width, size=(len(starts), tries))
        values = columns[row[:, None], tried[node]]
        low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        above = values > (low + (high - low) * rng.random(low.shape, dtype=np.float32))[node]

        sizes = np.diff(groups, append=len(row))[:, None]
        upper = np.add.reduceat(above, groups, dtype=np.float32)
        gain = _purity(upper, first_group) + _purity(sizes - upper, first_group)
        gain -= _purity(sizes, first_group)
        best = gain.argmax(axis=1)
        removed += np.bincount(tried[np.arange(len(best)), best], gain.max(axis=1).clip(0), width)
        node = 2 * node + above[np.arange(len(row)), best[node]]
    return removed / removed.sum()


def separation(columns: Floats, codes: Indices) -> Floats:
    """Each column's variance between the classes, against that within them."""
    if not len(codes):
        return np.ones(columns.shape[1])
    members = np.eye(codes.max() + 1, dtype="f4")[codes]
    sizes = members.sum(axis=0)
    means = members.T @ columns / np.maximum(sizes, 1)[:, None]
    between = sizes @ (means - columns.mean(axis=0)) ** 2
    within = ((columns - means[codes]) ** 2).sum(axis=0)
    return (between + 2) / (within + 4)  # The constants steady the ratio among few answers.


def _purity(sizes: Array, first_group: Indices) -> Floats:
    """For each node, its size less its total Gini impurity."""
    return np.add.reduceat(sizes**2, first_group) / np.add.reduceat(sizes, first_group).clip(1)
