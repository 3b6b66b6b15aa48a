"""What the pool's features are usually like, by which other rows are seen to differ."""

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.pool.distances import squared_norms
from askless.pool.pool import Pool

USUAL = "usual"
ROWS, NUMBERS = 8000, 10**7
LEVELS = np.array([0.01, *np.arange(0.05, 0.96, 0.1), 0.99])
# A row is far out at this many times the distance of the farthest that is known.
FAR = 1.5
# The chance that a fresh sample of the same data is said to have drifted, in any of its features.
FALSE_ALARMS = 0.01
# A smaller difference in the share of rows below some value matters little, however sure it is.
LEAST_DIFFERENCE = 0.15


class Usual:
    def __init__(self, pool: Pool, answered: Indices) -> None:
        self.saved = pool.remember(USUAL, lambda: _describe(pool))
        known = self._squared_distances(pool.matrix[answered[-ROWS:]]).max(initial=0)
        self._limit = FAR**2 * max(float(self.saved["farthest"]), float(known), 1e-6)

    def familiarity(self, features: Floats) -> Floats:
        """1 for a row within the pool's range, and towards 0 for one far outside it."""
        return self._limit / np.maximum(self._squared_distances(features), self._limit)

    def shares_below(self, features: Floats) -> Floats:
        """Shape (levels, features). Those of several batches can be averaged."""
        return _shares_below(features, self.saved["cuts"])

    def drifted(self, shares_below: Floats, count: int) -> tuple[Indices, Floats]:
        """The features in which `count` rows differ from the pool, by Kolmogorov and Smirnov's test
        with Bonferroni's correction. Most first, each with a sign for higher or lower."""
        gaps = self.saved["shares_below"] - shares_below
        gap = np.take_along_axis(gaps, np.abs(gaps).argmax(axis=0)[None], 0)[0]
        inverse_size = 1 / count + 1 / float(self.saved["rows"])
        bar = max(np.sqrt(np.log(2 * len(gap) / FALSE_ALARMS) / 2 * inverse_size), LEAST_DIFFERENCE)
        order = np.argsort(-np.abs(gap), kind="stable")[: np.sum(np.abs(gap) > bar)]
        return order, np.sign(gap[order])

    def _squared_distances(self, features: Floats) -> Floats:
        return _squared_distances(features, self.saved)


def _describe(pool: Pool) -> Arrays:
    sample = pool.matrix[pool.sample(min(ROWS, max(NUMBERS // pool.width, 500)))]
    spread = sample.std(axis=0, dtype=float)
    spread[:] = np.sqrt(np.mean(spread**2)) if pool.one_unit else spread
    # A column that seldom varies, such as a picture's corner, would set the farthest row by itself.
    spread = np.maximum(spread, np.ptp(sample, axis=0) / 8)
    ordered = np.sort(sample, axis=0)
    cuts = ordered[(LEVELS * len(sample)).astype(int)]
    found = {
        "centre": sample.mean(axis=0, dtype=float).astype("f4"),
        "factor": np.divide(1, spread, np.zeros_like(spread), where=spread > 1e-20).astype("f4"),
        "cuts": cuts,
        "shares_below": _shares_below(sample, cuts),
        "rows": np.array(len(sample)),
    }
    return found | {"farthest": _squared_distances(sample, found).max()}


def _shares_below(features: Floats, cuts: Floats) -> Floats:
    """A value that equals the cut counts as half below it, so a constant can move either way."""
    return np.array([(features < cut).mean(0) + (features <= cut).mean(0) for cut in cuts]) / 2


def _squared_distances(features: Floats, saved: Arrays) -> Floats:
    with np.errstate(over="ignore"):
        return squared_norms((features - saved["centre"]) * saved["factor"])
