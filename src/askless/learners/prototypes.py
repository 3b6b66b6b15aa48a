"""Classifiers whose prototypes are the answered rows."""

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.execution import stack_chunks
from askless.learners.answers import Answers
from askless.learners.base import Learner
from askless.pool.cube import UnitCube

TOUCHING = 1e-12


def vote_weights(squared: Floats) -> Floats:
    """PBAC's equation 5 as shares, along the last axis. A prototype at infinity has no vote."""
    weights = 1 / (squared.astype(float) + TOUCHING)
    return weights / weights.sum(axis=-1, keepdims=True)


class _Prototypes(Learner):
    def __init__(self, cube: UnitCube, k: int = 1) -> None:
        self._cube, self._k = cube, k

    def fit(self, answers: Answers) -> None:
        order = np.argsort(answers.codes, kind="stable")
        self._points = self._cube.rows(answers.rows[order])
        self._codes = answers.codes[order]
        self._positions = order
        """Which answer each prototype comes from."""

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        return self._cube.saved()

    def explain(self, features: Floats) -> Floats:
        squared = self._squared_distances(features[None])[0]
        voters = np.argsort(squared, kind="stable")[: self._k]
        return np.bincount(self._positions[voters], vote_weights(squared[voters])).astype(float)

    def _squared_distances(self, features: Floats) -> Floats:
        return self._cube.squared_distances(self._cube(features), self._points)


class NearestPrototypes(_Prototypes):
    """PBAC's classifier (equation 4): the k nearest prototypes vote with weight 1 / d^2."""

    def predict_proba(self, features: Floats) -> Floats:
        def shares(rows: slice) -> Floats:
            squared = self._squared_distances(features[rows])
            k = min(self._k, len(self._codes))
            voters = np.argpartition(squared, k - 1, axis=1)[:, :k]
            weights = vote_weights(np.take_along_axis(squared, voters, axis=1))
            result = np.zeros((len(squared), self._codes[-1] + 1))
            np.add.at(result, (np.arange(len(squared))[:, None], self._codes[voters]), weights)
            return result

        return stack_chunks(shares, len(features), max(len(self._codes), features.shape[1]))


class NearestNeighbour(_Prototypes):
    """The class of the nearest answer. Each class's nearest answer sets its share, so that a row
    midway between two classes is not reported as certain."""

    def predict_proba(self, features: Floats) -> Floats:
        starts = np.flatnonzero(np.diff(self._codes, prepend=-1))

        def shares(rows: slice) -> Floats:
            squared = np.minimum.reduceat(self._squared_distances(features[rows]), starts, axis=1)
            weights = vote_weights(squared) ** 3
            return weights / weights.sum(axis=1, keepdims=True)

        return stack_chunks(shares, len(features), max(len(self._codes), features.shape[1]))


class RunningVotes:
    """The k nearest prototypes of each of a fixed set of rows, and the entropy of their vote."""

    def __init__(self, rows: int, k: int) -> None:
        self._squared = np.full((rows, k), np.inf, "f4")
        self._codes = np.full((rows, k), -1)
        self._farthest = np.full(rows, np.inf, "f4")
        self.nearest = np.full(rows, np.inf, "f4")
        """The squared distance to the nearest prototype."""
        self.entropy = np.zeros(rows)
        """In bits (equation 6, before it is divided by the most that it can be)."""

    def add(self, squared: Floats, code: int) -> None:
        """A new prototype at `squared` distances. Only the rows that it is near are touched."""
        np.minimum(self.nearest, squared, out=self.nearest)
        rows = np.flatnonzero(squared < self._farthest)
        slot = self._squared[rows].argmax(axis=1)
        self._squared[rows, slot] = squared[rows]
        self._codes[rows, slot] = code
        self._farthest[rows] = self._squared[rows].max(axis=1)
        self.entropy[rows] = vote_entropy(vote_weights(self._squared[rows]), self._codes[rows])


def vote_entropy(weights: Floats, codes: Indices) -> Floats:
    """In bits, for each row of voters' shares and classes."""
    # Summing w log(share of w's class) over voters equals summing share log(share) over classes.
    shares = np.zeros_like(weights)
    for slot in range(codes.shape[1]):
        shares += (codes == codes[:, [slot]]) * weights[:, [slot]]
    bits = -(weights * np.log2(np.maximum(shares, 1e-300))).sum(axis=1)
    return np.where(bits > 1e-12, bits, 0)
