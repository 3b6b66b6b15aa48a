"""What the other items' guesses say of an item, by its neighbours and by a line through them."""

from typing import Any

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask, find_sorted
from askless.learners import tuning
from askless.learners.committee.members import weigh
from askless.learners.committee.views import MOST_NODES, Views
from askless.learners.guesses import FOLDS, NO_GUESS, Guesses
from askless.pool.distances import squared_norms
from askless.pool.neighbours import NeighbourLists

MOST_NUMBERS = 1 << 23
RIDGE_VIEWS = (("columns", "graph", "whitened_graph"), ("columns",))


class Consensus:
    """It evens out random errors, and stands in where an item has no guess. An item's own guess has
    no part in it, so that the two can disagree. Nor has a guess about its whole well."""

    def __init__(self, views: Views, guesses: Guesses) -> None:
        self.key, self._whitened = f"consensus {guesses.key}", views.parts["whitened"]
        self._fitted = fitted = views.pool.remember(self.key, lambda: _fit(views, guesses))
        self._index, self._folds = NeighbourLists(fitted["points"], fitted), guesses.folds

    def __call__(self, points: Floats, rows: Indices | None = None) -> Floats:
        """Shape (rows, classes). `rows` are the points' in the pool, if they are in it."""
        fitted, folds = self._fitted, np.full(len(points), -1)  # The last is the model of them all.
        result = np.empty((len(points), fitted["flags"].shape[1]), "f4")
        is_taught = np.zeros(len(points), bool)
        if rows is not None:
            at, is_taught = find_sorted(fitted["rows"], rows)
            result[is_taught] = fitted["left_out"][at[is_taught]]
            folds = folds if self._folds is None else self._folds[rows]
        for fold in np.unique(folds[~is_taught]).tolist():
            own = points[is_own := ~is_taught & (folds == fold)]
            near, squared = self._index.search(own[:, self._whitened], tuning.CONSENSUS_NEIGHBOURS)
            weights = _nearness(squared, fitted["folds"][near] != fold)
            votes = _vote(np.tensordot(fitted["mixes"][fold], weights, 1), near, fitted["flags"])
            line = fitted["lines"][fold]
            result[is_own] = (votes + own @ line[:-1] + line[-1]).clip(0, 1)
        return result

    @property
    def has_skill(self) -> bool:
        """Whether it foretells the guesses better than their mean does."""
        return bool(self._fitted["skill"] > tuning.LEAST_SKILL)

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
    near, squared = index.search(whitened, tuning.CONSENSUS_NEIGHBOURS + 1)
    folds = None if guesses.folds is None else guesses.folds[rows]
    apart = np.arange(len(rows)) if folds is None else folds
    votes = [_vote(each, near, flags) for each in _nearness(squared, apart[near] != apart[:, None])]
    ridges = [_ridge(views, points, flags, folds, names) for names in RIDGE_VIEWS]
    left_out, lines = np.stack([*votes, *(r[0] for r in ridges)]), np.stack([r[1] for r in ridges])
    among = [np.ones(len(rows), bool)] if folds is None else [folds != f for f in range(FOLDS + 1)]
    mixes = np.array(
        [weigh(left_out[:, own].reshape(len(left_out), -1), flags[own].ravel()) for own in among]
    )
    own_mix = mixes[np.full(len(rows), -1) if folds is None else folds]
    scores, by_row = np.einsum("rm,mrc->rc", own_mix, left_out).clip(0, 1), np.argsort(rows)
    return {
        "rows": rows[by_row],
        "left_out": scores[by_row],
        "points": whitened,
        "flags": flags.astype(bool),
        "folds": np.zeros(len(rows), "i1") if folds is None else folds,
        "mixes": mixes[:, : len(votes)],
        "lines": np.einsum("fm,mfwc->fwc", mixes[:, len(votes) :], lines),
        "skill": np.array(1 - np.mean((scores - flags) ** 2) / (flags.var(axis=0).mean() + 1e-9)),
        "middle": scores.mean(axis=0),
        "radius": np.array(np.sqrt(scores.var(axis=0).sum()) + 1e-3, "f4"),
        **index.lists,
    }


def _ridge(
    views: Views, points: Floats, flags: Floats, folds: Indices | None, names: tuple[str, ...]
) -> tuple[Floats, Floats]:
    """On some views: each row's scores without itself, or without its fold. And the lines without
    each fold and with all, each as weights and then an offset."""
    scale = np.zeros(points.shape[1] + 1, "f4")
    for part in (views.parts[name] for name in names):
        scale[part] = (squared_norms(points[:, part]).mean() + 1e-9) ** -0.5
    scale[-1] = 1
    used = np.flatnonzero(scale)
    inputs = np.c_[points[:, used[:-1]], np.ones(len(points), "f4")] * scale[used]
    parts: list[Any] = [slice(None)] if folds is None else [folds == at for at in range(FOLDS)]
    grams = [(own := inputs[part]).T @ own for part in parts]
    pulls = [inputs[part].T @ flags[part] for part in parts]
    gram, pull = np.sum(grams, axis=0, dtype=float) + np.eye(len(used)), np.sum(pulls, axis=0)
    if folds is None:
        inverse = np.linalg.inv(gram).astype("f4")
        leverage = np.einsum("ij,ij->i", inputs @ inverse, inputs)[:, None].clip(0, 0.99)
        solved = [inverse @ pull]
        scores = (inputs @ solved[0] - leverage * flags) / (1 - leverage)
    else:
        without = zip([*grams, 0], [*pulls, 0], strict=True)
        solved = [np.linalg.solve(gram - g, pull - p).astype("f4") for g, p in without]
        scores = np.empty_like(flags)
        for part, line in zip(parts, solved, strict=False):
            scores[part] = inputs[part] @ line
    lines = np.zeros((len(solved), len(scale), flags.shape[1]), "f4")
    lines[:, used] = solved
    return scores, lines * scale[:, None]


def _nearness(squared: Floats, counts: Mask) -> Floats:
    """Each neighbour's weight, on a wide and on a narrow scale."""
    relative = squared / (squared[:, -1:] + np.float32(1e-6))
    weights = np.stack([np.exp(-each * relative) * counts for each in tuning.CONSENSUS_FALLS])
    return weights / (weights.sum(axis=2, keepdims=True) + np.float32(1e-9))


def _vote(weights: Floats, near: Indices, flags: Floats) -> Floats:
    result = np.zeros((len(near), flags.shape[1]), "f4")
    for at in range(near.shape[1]):
        result += weights[:, at, None] * flags[near[:, at]]
    return result
