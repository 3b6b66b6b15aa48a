"""What the pool's features are usually like, by which other rows are seen to differ."""

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.families import side_by_side
from askless.pool.distances import squared_norms
from askless.pool.pool import Pool

USUAL = "usual"
MOST_ROWS = 8000
FEWEST_ROWS = 500
MOST_NUMBERS = 10**7
LEVELS = np.array([0.01, *np.arange(0.05, 0.96, 0.1), 0.99])
# A row is far out at this many times the distance of the farthest that is known.
FAR = 1.5
# At so many times the squared distance that is far within one family, so much is kept.
TIMES_FAR_IN_A_FAMILY = (1, 2, 20)
KEPT_BEYOND_A_FAMILY = (1, 0.6, 0.3)
# The chance that a fresh sample of the same data is said to have drifted, in any of its features.
FALSE_ALARMS = 0.01
# A smaller difference in the share of rows below some value matters little, however sure it is.
LEAST_DIFFERENCE = 0.15


class Usual:
    def __init__(self, pool: Pool, answered: Indices) -> None:
        self.saved = pool.remember(USUAL, lambda: _describe(pool))
        known = _squared_distances(pool.matrix[answered[-MOST_ROWS:]], self.saved).sum(axis=1)
        self._limit = FAR**2 * max(float(self.saved["farthest"]), float(known.max(initial=1e-6)))

    def familiarity(self, features: Floats) -> Floats:
        """1 for a row within the pool's range, and towards 0 for one far outside it."""
        squared = _squared_distances(features, self.saved)
        kept = self._limit / np.maximum(squared.sum(axis=1), self._limit)
        if squared.shape[1] > 1:  # A change in one family, such as brightness, is lost among all.
            beyond = (squared / self.saved["far_in_each"]).max(axis=1)
            kept *= np.interp(beyond, TIMES_FAR_IN_A_FAMILY, KEPT_BEYOND_A_FAMILY)
        return kept

    def shares_below(self, features: Floats) -> Floats:
        """The share of the rows below each level of each feature. Batches' can be averaged."""
        return _shares_below(features, self.saved["cuts"])

    def drifted(self, shares_below: Floats, count: int) -> tuple[Indices, Floats]:
        """The features in which `count` rows differ from the pool, by Kolmogorov and Smirnov's test
        with Bonferroni's correction. Most first, each with how far it is past the bar: above 0 if
        it is higher, and below if it is lower."""
        gaps = self.saved["shares_below"] - shares_below
        gap = np.take_along_axis(gaps, np.abs(gaps).argmax(axis=0)[None], 0)[0]
        inverse_size = 1 / count + 1 / float(self.saved["rows"])
        bar = max(np.sqrt(np.log(2 * len(gap) / FALSE_ALARMS) / 2 * inverse_size), LEAST_DIFFERENCE)
        order = np.argsort(-np.abs(gap), kind="stable")[: np.sum(np.abs(gap) > bar)]
        return order, gap[order] - np.sign(gap[order]) * bar


def _describe(pool: Pool) -> Arrays:
    sample = pool.matrix[pool.sample(min(MOST_ROWS, max(MOST_NUMBERS // pool.width, FEWEST_ROWS)))]
    spread = sample.std(axis=0, dtype=float)
    if pool.one_unit:
        spread[:] = np.sqrt(np.mean(spread**2))
    # A column that seldom varies, such as an image's corner, would set the farthest row by itself.
    spread = np.maximum(spread, np.ptp(sample, axis=0) / 8)
    ordered = np.sort(sample, axis=0)
    cuts = ordered[(LEVELS * len(sample)).astype(int)]
    widths = [family.width for family in pool.families] or [pool.width]
    found = {
        "centre": sample.mean(axis=0, dtype=float).astype("f4"),
        "factor": np.divide(1, spread, np.zeros_like(spread), where=spread > 1e-20).astype("f4"),
        "cuts": cuts,
        "shares_below": _shares_below(sample, cuts),
        "rows": np.array(len(sample)),
        "starts": np.array([part.start for part in side_by_side(widths)]),
    }
    squared = _squared_distances(sample, found)
    far_in_each = np.quantile(squared, 0.99, axis=0) + 1e-6
    return found | {"farthest": np.array(squared.sum(axis=1).max()), "far_in_each": far_in_each}


def _shares_below(features: Floats, cuts: Floats) -> Floats:
    """A value that equals the cut counts as half below it, so a constant can move either way."""
    return np.array([(features < cut).mean(0) + (features <= cut).mean(0) for cut in cuts]) / 2


def _squared_distances(features: Floats, saved: Arrays) -> Floats:
    """Shape (rows, families)."""
    with np.errstate(over="ignore"):
        parts = np.split(
            (features - saved["centre"]) * saved["factor"], saved["starts"][1:], axis=1
        )
        return np.column_stack(list(map(squared_norms, parts)))
