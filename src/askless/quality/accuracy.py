"""Drawing an audit, and what its answers say. docs/trust.md gives the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from askless.arrays import Floats, Indices, Mask

Z = 1.959964
# This much of the sample is shared equally among the predicted classes, and the rest by their size.
EQUAL_SHARE = 0.25


@dataclass(frozen=True)
class Estimate:
    estimate: float
    interval: tuple[float, float]
    """95%."""

    def __str__(self) -> str:
        return f"{self.estimate:.1%} ({self.interval[0]:.1%} to {self.interval[1]:.1%})"


@dataclass(frozen=True)
class Accuracy(Estimate):
    """Of what `predict()` returns for the pool, where the expert's own answers count as right."""

    model: Estimate
    """Of the model alone, on the items that had no answer when the audit was drawn."""
    answers: int
    classes: list[Any]
    precision: list[Estimate | None]
    """The model's, for each class; None where the audit holds no such item. So is `recall`."""
    recall: list[Estimate | None]
    confusion: list[list[int]]
    """How many audited items of each class (rows) the model gave each class (columns)."""
    stale: str | None = None
    """Why the audit no longer describes the project, if it does not."""

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        def read(each: dict[str, Any] | None) -> Estimate | None:
            return (each and Estimate(each["estimate"], (*each["interval"],))) or None

        by_class: dict[str, Any] = {
            name: list(map(read, saved[name])) for name in ("precision", "recall")
        }
        whole: dict[str, Any] = {
            "interval": tuple(saved["interval"]),
            "model": read(saved["model"]),
        }
        return cls(**saved | by_class | whole)


def draw_audit(
    predicted: Indices, confidence: Floats, count: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Positions in random order, and how many items each stands for.

    A systematic sample along the items sorted by class and confidence gives every stratum its
    share, to within one item, however many strata there are.
    """
    count = min(count, len(predicted))
    sizes = np.bincount(predicted)
    equal = 1 / (sizes[predicted] * np.count_nonzero(sizes))
    chance = count * ((1 - EQUAL_SHARE) / len(predicted) + EQUAL_SHARE * equal)
    while (chance > 1 + 1e-9).any():
        certain = chance >= 1
        rest = (count - certain.sum()) / max(chance[~certain].sum(), 1e-300)
        chance = np.where(certain, 1, chance * rest)
    order = np.lexsort([rng.random(len(predicted)), confidence, predicted])
    marks = rng.uniform(1e-6, 1 - 1e-6) + np.arange(count)
    drawn = rng.permutation(order[np.searchsorted(np.cumsum(chance[order]), marks)])
    return drawn, 1 / chance[drawn]


def estimate_accuracy(
    true: Indices,
    guessed: Indices,
    weights: Floats,
    classes: Sequence[Any],
    unknown: int,
    total: int,
) -> Accuracy:
    """`unknown` of the pool's `total` items have no answer of any kind."""
    right, codes = true == guessed, range(len(classes))

    def among(inside: Mask) -> Estimate | None:
        return wilson(right[inside], weights[inside]) if inside.any() else None

    # The items that are left are themselves a sample, which matters when they are few.
    rest = wilson(right, weights, max(unknown, 1))
    wrong, most, fewest = ((1 - share) * unknown for share in (rest.estimate, *rest.interval))
    middle, low, high = (
        1 - count / total for count in (wrong, math.ceil(most), math.floor(fewest))
    )
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (true, guessed), 1)
    return Accuracy(
        middle,
        (low, high),
        wilson(right, weights),
        len(true),
        list(classes),
        [among(guessed == code) for code in codes],
        [among(true == code) for code in codes],
        confusion.tolist(),
    )


def wilson(hits: Mask, weights: Floats, population: float = np.inf) -> Estimate:
    """Wilson's interval for a weighted share, with Kish's effective size of the sample."""
    share = float(weights @ hits / weights.sum())
    size = 1 / (float(weights @ weights / weights.sum() ** 2) + 1 / population)
    low, high = wilson_bounds(np.array(share), np.array(size))
    return Estimate(share, (float(low), float(high)))


def wilson_bounds(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    middle = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = (
        Z * np.sqrt(np.abs(share * (1 - share)) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    )
    return np.where(share > 0, middle - half, 0), np.where(share < 1 - 1e-12, middle + half, 1)
