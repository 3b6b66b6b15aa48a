"""About how many answers each way to an aim would take, by the model's own doubts."""

from typing import NamedTuple

import numpy as np

from askless.arrays import Floats

# Errors fall as this power of the number of answers, besides those that the answers mend.
LEARNING_POWER = 0.25
# The evidence that is lost by not knowing beforehand how rare the errors are.
LOST_TO_HEDGING = 0.3
# Checks are made only if they save more than this share of the answers.
SAVED_BY_CHECKS = 0.1


class Doubts(NamedTuple):
    """The model's doubts about a sample of the items that are neither answered nor skipped."""

    falling: Floats
    stands_for: float
    """How many items each one of the sample stands for."""

    @property
    def items(self) -> int:
        return round(len(self.falling) * self.stands_for)

    @property
    def errors(self) -> float:
        return float(self.falling.sum() * self.stands_for)

    def among_least_sure(self, counts: Floats) -> Floats:
        """The errors to expect among so many of the items."""
        sums = np.r_[0, self.falling.cumsum()] * self.stands_for
        return np.interp(counts, np.arange(len(sums)) * self.stands_for, sums)


class Route(NamedTuple):
    before: int
    """The answers that go on the least sure items first."""
    audit: int

    @property
    def answers(self) -> int:
        return self.before + self.audit


def audit_size(errors: Floats, breaking: Floats, items: Floats, needed: Floats | float) -> Floats:
    """How long a random sample must be, if it turns out as expected. Each error that it finds is
    mended, so one more may be left. Answering all but too few to break the aim also does."""
    errors, breaking, items = (
        each[:, None] for each in np.broadcast_arrays(errors, breaking, items)
    )
    items = np.maximum(items, 1)
    sizes = items * np.geomspace(1 / items[:, 0].max(), 0.999, 160)
    rate = (errors / items).clip(1e-9, 1 - 1e-9)
    whole = (breaking + rate * sizes) / items
    rest = breaking / (items - sizes)
    evidence = sizes * _divergence(rate, whole) + (items - sizes) * _divergence(rest, whole)
    suffices = (rest >= 1) | ((evidence >= np.reshape(needed, (-1, 1))) & (rate < whole))
    return np.where(suffices, sizes, items).min(axis=1)


def with_learning(doubts: Doubts, answers: int, breaking: int, needed: float) -> Route:
    """The best number of further answers for the model to learn from, and then an audit."""
    counts = _counts(doubts.items)
    errors = doubts.errors - doubts.among_least_sure(counts)
    errors *= (1 + counts / answers) ** -LEARNING_POWER
    breaks = np.full(len(counts), breaking)
    audits = audit_size(errors, breaks, doubts.items - counts, needed + LOST_TO_HEDGING)
    return _cheapest(counts, audits)


def without_learning(doubts: Doubts, breaking: int, lacking: Floats, counts: Floats) -> Route:
    """The best number of checks within an attempt, and then an audit. Mending an error adds to the
    evidence that is `lacking`."""
    mended = doubts.among_least_sure(counts)
    errors, items = np.full(len(counts), doubts.errors), np.full(len(counts), doubts.items)
    audits = audit_size(errors, breaking + mended, items, lacking)
    audits = np.where(lacking > 0, audits, 0)
    is_worth_it = counts + audits < (1 - SAVED_BY_CHECKS) * audits[0]
    return _cheapest(counts, np.where(is_worth_it | (counts == 0), audits, np.inf))


def _counts(most: int) -> Floats:
    return np.unique(np.r_[0, np.geomspace(1, max(most, 1), 60).round()])


def _cheapest(counts: Floats, audits: Floats) -> Route:
    best = np.argmin(counts + audits)
    return Route(int(counts[best]), int(np.ceil(audits[best])))


def _divergence(one: Floats, other: Floats) -> Floats:
    one, other = one.clip(1e-12, 1 - 1e-12), other.clip(1e-12, 1 - 1e-12)
    return one * np.log(one / other) + (1 - one) * np.log((1 - one) / (1 - other))
