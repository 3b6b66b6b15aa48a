"""What some rows' uncertain labels say of any row, by its neighbours and by a line through them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask, find_sorted
from askless.learners import tuning
from askless.learners.committee.members import weigh
from askless.learners.committee.views import MOST_NODES, Views
from askless.pool.distances import squared_norms
from askless.pool.neighbours import NeighbourLists

MOST_NUMBERS = 1 << 23
RIDGE_VIEWS = (("columns", "graph", "whitened_graph"), ("columns",))


# Of the models that leave out one fold each, the last leaves out none.
NO_FOLD = -1


class Voters(NamedTuple):
    """The rows whose labels the consensus is learnt from, in random order."""

    rows: Indices
    flags: Floats
    """Shape (rows, classes): 1 under each of a row's labels."""
    fold_count: int


def most_voters(classes: int) -> int:
    return min(MOST_NODES, MOST_NUMBERS // classes)


class Consensus:
    """It evens out random errors, and stands in where a row has no label. A row's own label has no
    part in it, so that the two can disagree. Nor have the labels of its fold, if it has one."""

    def __init__(
        self, views: Views, key: str, folds: Indices | None, voters: Callable[[], Voters]
    ) -> None:
        """`key` names the labels, and `folds` has the fold of each row of the pool. `voters` is
        called only if the pool does not remember this consensus."""
        self.key = f"consensus {key}"
        self._folds = folds
        self._whitened = views.parts["whitened"]
        self._fitted = views.pool.remember(self.key, lambda: _fit(views, voters(), folds))
        self._index = NeighbourLists(self._fitted["points"], self._fitted)

    def __call__(self, points: Floats, rows: Indices | None = None) -> Floats:
        """Shape (rows, classes). `rows` are the points' in the pool, if they are in it."""
        fitted = self._fitted
        result = np.empty((len(points), fitted["flags"].shape[1]), "f4")
        folds = np.full(len(points), NO_FOLD)
        is_voter = np.zeros(len(points), bool)
        if rows is not None:
            at, is_voter = find_sorted(fitted["rows"], rows)
            result[is_voter] = fitted["left_out"][at[is_voter]]
            if self._folds is not None:
                folds = self._folds[rows]
        for fold in np.unique(folds[~is_voter]).tolist():
            is_in_fold = ~is_voter & (folds == fold)
            result[is_in_fold] = self._without(fold, points[is_in_fold])
        return result

    def _without(self, fold: int, points: Floats) -> Floats:
        """The points' scores from the voters outside one fold."""
        fitted = self._fitted
        near, squared = self._index.search(points[:, self._whitened], tuning.CONSENSUS_NEIGHBOURS)
        weights = _nearness(squared, fitted["folds"][near] != fold)
        votes = _vote(np.tensordot(fitted["mixes"][fold], weights, 1), near, fitted["flags"])
        line = fitted["lines"][fold]
        return (votes + points @ line[:-1] + line[-1]).clip(0, 1)

    @property
    def has_skill(self) -> bool:
        """Whether it foretells the labels better than their mean does."""
        return bool(self._fitted["skill"] > tuning.LEAST_SKILL)

    def standardised(self, scores: Floats) -> Floats:
        return (scores - self._fitted["middle"]) / self._fitted["radius"]

    def saved(self, points: Floats, answered: Indices) -> Arrays:
        """Its arrays, for a pool of only the `answered` rows."""
        return self._fitted | {"rows": np.arange(len(answered)), "left_out": self(points, answered)}


def _fit(views: Views, voters: Voters, folds_in_pool: Indices | None) -> Arrays:
    """Two votes and two lines each predict every voter from the others, and are mixed by that."""
    rows, flags, fold_count = voters
    points = views.in_chunks(lambda chunk: views.rows(rows[chunk]), len(rows))
    whitened = np.ascontiguousarray(points[:, views.parts["whitened"]])
    index = NeighbourLists(whitened)
    near, squared = index.search(whitened, tuning.CONSENSUS_NEIGHBOURS + 1)
    folds = None if folds_in_pool is None else folds_in_pool[rows]
    groups = np.arange(len(rows)) if folds is None else folds
    nearness = _nearness(squared, groups[near] != groups[:, None])
    votes = [_vote(weights, near, flags) for weights in nearness]
    in_fold = None if folds is None else [folds == fold for fold in range(fold_count)]
    ridges = [_ridge(views, points, flags, in_fold, names) for names in RIDGE_VIEWS]
    left_out = np.stack([*votes, *(scores for scores, _ in ridges)])
    lines = np.stack([line for _, line in ridges])

    def mix_of(is_counted: Mask) -> Floats:
        return weigh(left_out[:, is_counted].reshape(len(left_out), -1), flags[is_counted].ravel())

    without_each = [mix_of(~is_inside) for is_inside in in_fold or ()]
    mixes = np.array([*without_each, mix_of(np.ones(len(rows), bool))])
    own_mix = mixes[np.full(len(rows), NO_FOLD) if folds is None else folds]
    scores = np.einsum("rm,mrc->rc", own_mix, left_out).clip(0, 1)
    by_row = np.argsort(rows)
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
    views: Views, points: Floats, flags: Floats, in_fold: list[Mask] | None, names: tuple[str, ...]
) -> tuple[Floats, Floats]:
    """Ridge regression on the views with these `names`.

    It gives each row's scores without itself, or without its fold. It also gives the line without
    each fold and then the line of all the rows, each as weights followed by an offset.
    """
    scale = np.zeros(points.shape[1] + 1, "f4")
    for part in (views.parts[name] for name in names):
        scale[part] = (squared_norms(points[:, part]).mean() + 1e-9) ** -0.5
    scale[-1] = 1
    used = np.flatnonzero(scale)
    inputs = np.c_[points[:, used[:-1]], np.ones(len(points), "f4")] * scale[used]
    parts: list[Any] = in_fold or [slice(None)]
    blocks = [inputs[part] for part in parts]
    grams = [block.T @ block for block in blocks]
    pulls = [block.T @ flags[part] for block, part in zip(blocks, parts, strict=True)]
    gram = np.sum(grams, axis=0, dtype=float) + np.eye(len(used))
    pull = np.sum(pulls, axis=0)
    if in_fold is None:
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


def _nearness(squared: Floats, is_counted: Mask) -> Floats:
    """Each neighbour's weight, on a wide and on a narrow scale."""
    relative = squared / (squared[:, -1:] + np.float32(1e-6))
    weights = np.stack([np.exp(-each * relative) * is_counted for each in tuning.CONSENSUS_FALLS])
    return weights / (weights.sum(axis=2, keepdims=True) + np.float32(1e-9))


def _vote(weights: Floats, near: Indices, flags: Floats) -> Floats:
    result = np.zeros((len(near), flags.shape[1]), "f4")
    for at in range(near.shape[1]):
        result += weights[:, at, None] * flags[near[:, at]]
    return result
