"""95% intervals for shares, from samples whose items stand for different numbers of others."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats, Mask

Z = 1.959964
STEEPEST_SLOPE, FEW = 1.5, 4
# How far the upper bound allows for errors among the sure items, which stand for the most.
HIDDEN = 0.1
# Of an imagined item, this much counts against each bound, and the rest for it.
UNSEEN = 0.75


@dataclass(frozen=True)
class Estimate:
    estimate: float
    interval: tuple[float, float]
    """The lower and the upper bound, with 95% confidence."""
    is_range: bool = field(default=False, kw_only=True)
    """Whether it depends so much on items with no answer that only the interval means anything."""

    def __str__(self) -> str:
        between = f"{self.interval[0]:.1%} to {self.interval[1]:.1%}"
        return between if self.is_range else f"{self.estimate:.1%} ({between})"


def error_rate(
    wrong: Mask, weights: Floats, doubts: Floats, mean_doubt: float, population: float = np.inf
) -> Estimate:
    """The share of a population that is wrong. The model's `doubts` in the sample, and their mean
    in the `population`, make it more exact if they foretell the errors, and do no harm if they
    don't. This is a regression estimator, as in prediction-powered inference, with an interval like
    Wilson's."""
    shares = weights / weights.sum()
    plain = 1.0 if wrong.all() else float(shares @ wrong)
    centred = doubts - shares @ doubts
    slope = np.clip((shares * centred) @ wrong / (shares @ centred**2 + 1e-3), 0, STEEPEST_SLOPE)
    rate = float(
        np.clip(plain + slope * (mean_doubt - shares @ doubts), plain / 2, (1 + plain) / 2)
    )
    # What is left of a population is itself a sample, which matters when it is small.
    leverage = shares**2 + shares / population
    variance = float(leverage @ (wrong - (plain + slope * centred).clip(0, 1)) ** 2)
    kish = float(leverage.sum())
    exact = variance / (rate * (1 - rate)) if wrong.any() and not wrong.all() else kish
    low = _score_bound(rate, variance, exact, sign=-1)
    high = _score_bound(rate, variance, exact + HIDDEN * max(kish - exact, 0), sign=1)

    def lowered(bound: float, share: float) -> float:
        """Wilson's lower bound on a share is too near where only a few items make it up."""
        return max(bound, 0) * min(share**2 / (variance + 1e-30) / FEW, 1)

    return Estimate(rate, (lowered(low, rate), 1 - lowered(1 - high, 1 - rate)))


def _score_bound(rate: float, variance: float, inverse_size: float, sign: int) -> float:
    """Where the distance from `rate` is Z deviations, as the variance would be there."""
    a, b = 1 + Z**2 * inverse_size, Z**2 * inverse_size * (1 - 2 * rate)
    return rate + float(b + sign * np.sqrt(b**2 + 4 * a * Z**2 * variance)) / (2 * a)


class Total(NamedTuple):
    """A number of items, from a sample."""

    weights: Floats
    """The weights of the items that were drawn."""
    unseen_weight: float
    """The weight of an item that might have been drawn."""
    known: float = 0
    """How many more have been counted exactly."""

    def gamma(self, unseen: float) -> tuple[float, float]:
        """Its shape and scale, with part of an `unseen` item beside the others."""
        mean = self.known + float(self.weights.sum()) + unseen * self.unseen_weight
        variance = float(self.weights @ self.weights) + unseen * self.unseen_weight**2
        return mean**2 / variance, variance / mean


def lowest_share(hits: Total, misses: Total) -> float:
    """The lower bound on hits / (hits + misses). Each is taken to have a gamma distribution, after
    Fay and Feuer."""
    from scipy.special import betaincinv

    if not len(hits.weights) and not hits.known:
        return 0.0
    shape, scale = hits.gamma(1 - UNSEEN)
    other_shape, other_scale = misses.gamma(UNSEEN)
    share = float(betaincinv(shape, other_shape, 0.025))
    return share * scale / (share * scale + (1 - share) * other_scale)


def wilson_bounds(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    middle = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = (
        Z * np.sqrt(np.abs(share * (1 - share)) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    )
    return np.where(share > 0, middle - half, 0), np.where(share < 1 - 1e-12, middle + half, 1)
