"""Points in two dimensions, where neighbours stay neighbours."""

import numpy as np

from askless.arrays import Floats
from askless.pool.distances import lift_left, lift_right
from askless.pool.neighbours import NeighbourLists

NEIGHBOURS, ROUNDS, REPELLING = 12, 300, 160
# For the first third of the rounds, neighbours pull this much harder, so that clusters form.
EXAGGERATION = 8


def lay_out(points: Floats) -> Floats:
    """Lay the points out by t-SNE, with equal weights for the nearest neighbours, and a new sample
    of the points to push the others apart in each round. On 2,000 points, that takes about a tenth
    of the time of scikit-learn's."""
    if points.shape[1] <= 2 or len(np.unique(points, axis=0)) <= NEIGHBOURS:
        return np.pad(points, [(0, 0), (0, 2)])[:, :2]
    count, rng = len(points), np.random.default_rng(0)
    near = NeighbourLists(points).search(points, min(NEIGHBOURS, count // 4) + 1)[0][:, 1:].T
    centred = points - points.mean(axis=0)
    layout = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]
    layout = (layout / layout.std() + rng.normal(0, 0.01, layout.shape)).astype("f4") / 10
    degrees = len(near) + np.bincount(near.ravel(), minlength=count)[:, None].astype("f4")
    speed = np.zeros_like(layout)
    for left in np.linspace(1, 0, ROUNDS, endpoint=False).tolist():
        gaps = layout.T.take(near, axis=1) - layout.T[:, None]
        gaps /= 1 + gaps[0] ** 2 + gaps[1] ** 2
        pull = np.c_[*(g.sum(axis=0) - np.bincount(near.ravel(), g.ravel(), count) for g in gaps)]

        others = layout[rng.permutation(count)[:REPELLING]]
        nearness = lift_left(layout) @ lift_right(others).T
        np.reciprocal(np.add(nearness, 1, out=nearness), out=nearness)
        total = nearness.sum() / (2 * near.size)
        sums = np.square(nearness, out=nearness) @ np.c_[others, np.ones(len(others), "f4")]
        push = (layout * sums[:, 2:] - sums[:, :2]) / total

        force = pull + push / (EXAGGERATION if left > 2 / 3 else 1)
        speed = 0.8 * speed + (min(6 * left, 2) * force / degrees).astype("f4")
        layout += speed
    return layout
