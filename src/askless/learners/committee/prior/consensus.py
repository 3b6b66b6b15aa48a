"""What the other items' guesses say of an item, by its neighbours and by a line through them."""

import numpy as np

from askless.arrays import Arrays, Floats, Indices, find_sorted
from askless.learners.committee.members import weigh
from askless.learners.committee.views import MOST_NODES, Views
from askless.learners.guesses import NO_GUESS, Guesses
from askless.pool.distances import squared_norms
from askless.pool.neighbours import NeighbourLists

NEIGHBOURS, NEARNESS = 20, (2, 6)
MOST_NUMBERS = 1 << 23


class Consensus:
    """It evens out random errors, and stands in where an item has no guess. An item's own guess has
    no part in it, so that the two can disagree."""

    def __init__(self, views: Views, guesses: Guesses) -> None:
        self.key, self._whitened = f"consensus {guesses.key}", views.parts["whitened"]
        self._fitted = fitted = views.pool.remember(self.key, lambda: _fit(views, guesses))
        self._index = NeighbourLists(fitted["points"], fitted)

    def __call__(self, points: Floats, rows: Indices | None = None) -> Floats:
        """Shape (rows, classes). `rows` are the points' in the pool, if they are in it."""
        fitted = self._fitted
        result, others = np.empty((len(points), fitted["flags"].shape[1]), "f4"), slice(None)
        if rows is not None:
            at, is_taught = find_sorted(fitted["rows"], rows)
            result[is_taught], others = fitted["left_out"][at[is_taught]], ~is_taught
        if len(rest := points[others]):
            near, squared = self._index.search(rest[:, self._whitened], NEIGHBOURS)
            weights = np.tensordot(fitted["mix"], _nearness(squared), 1)
            scores = _vote(weights, near, fitted["flags"]) + rest @ fitted["line"][:-1]
            result[others] = (scores + fitted["line"][-1]).clip(0, 1)
        return result

    def standardised(self, scores: Floats) -> Floats:
        return (scores - self._fitted["middle"]) / self._fitted["radius"]

    def saved(self, points: Floats, answered: Indices) -> Arrays:
        """For a pool of only the `answered` rows."""
        return self._fitted | {"rows": np.arange(len(answered)), "left_out": self(points, answered)}


def _fit(views: Views, guesses: Guesses) -> Arrays:
    order = views.pool.shuffled()
    most = min(MOST_NODES, MOST_NUMBERS // len(guesses.classes))
    rows = order[(guesses.codes != NO_GUESS)[order]][:most]
    flags = guesses.take(rows).flags(guesses.classes)
    points = views.in_chunks(lambda chunk: views.rows(rows[chunk]), len(rows))
    whitened = np.ascontiguousarray(points[:, views.parts["whitened"]])
    index = NeighbourLists(whitened)
    near, squared = index.search(whitened, NEIGHBOURS + 1)
    is_other = near != np.arange(len(rows))[:, None]
    votes = [_vote(each, near, flags) for each in _nearness(squared, is_other)]
    lines = [_ridge(views, points, flags, names) for names in (_ALL_VIEWS, _ALL_VIEWS[:1])]
    left_out = np.stack([*votes, *(scores for scores, _ in lines)])
    mix = weigh(left_out.reshape(len(left_out), -1), flags.ravel())
    scores, by_row = np.tensordot(mix, left_out, 1).clip(0, 1), np.argsort(rows)
    return {
        "rows": rows[by_row],
        "left_out": scores[by_row],
        "points": whitened,
        "flags": flags.astype(bool),
        "mix": mix[: len(votes)],
        "line": np.tensordot(mix[len(votes) :], np.stack([line for _, line in lines]), 1),
        "middle": scores.mean(axis=0),
        "radius": np.array(np.sqrt(scores.var(axis=0).sum()) + 1e-3, "f4"),
        **index.lists,
    }


_ALL_VIEWS = ("columns", "graph", "whitened_graph")


def _ridge(
    views: Views, points: Floats, flags: Floats, names: tuple[str, ...]
) -> tuple[Floats, Floats]:
    """On some views: each row's scores from all the others, and the weights, then an offset."""
    scale = np.zeros(points.shape[1] + 1, "f4")
    for part in (views.parts[name] for name in names):
        scale[part] = (squared_norms(points[:, part]).mean() + 1e-9) ** -0.5
    scale[-1] = 1
    used = np.flatnonzero(scale)
    inputs = np.c_[points[:, used[:-1]], np.ones(len(points), "f4")] * scale[used]
    inverse = np.linalg.inv((inputs.T @ inputs).astype(float) + np.eye(len(used))).astype("f4")
    line = np.zeros((len(scale), flags.shape[1]), "f4")
    line[used] = inverse @ (inputs.T @ flags)
    leverage = np.einsum("ij,ij->i", inputs @ inverse, inputs)[:, None].clip(0, 0.99)
    return (inputs @ line[used] - leverage * flags) / (1 - leverage), line * scale[:, None]


def _nearness(squared: Floats, counts: Floats | bool = True) -> Floats:
    """Each neighbour's weight, on a wide and on a narrow scale."""
    relative = squared / (squared[:, -1:] + np.float32(1e-6))
    weights = np.stack([np.exp(-each * relative) * counts for each in NEARNESS])
    return weights / (weights.sum(axis=2, keepdims=True) + np.float32(1e-9))


def _vote(weights: Floats, near: Indices, flags: Floats) -> Floats:
    result = np.zeros((len(near), flags.shape[1]), "f4")
    for at in range(near.shape[1]):
        result += weights[:, at, None] * flags[near[:, at]]
    return result
