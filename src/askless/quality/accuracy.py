"""Drawing an audit, and what its answers say. docs/trust.md gives the method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.labels import differ
from askless.quality.intervals import Estimate, Total, Z, error_rate, lowest_share

# These parts of the sample are shared equally among the predicted classes, and among the items. The
# rest goes where errors are hardest to foretell.
BY_CLASS, BY_ITEM = 0.08, 0.12
NO_ANSWER = -1
# About this share of questions would have been labelled wrongly.
WRONG_AMONG_QUESTIONS = 0.4
# A figure is given as a range alone if items with no answer could move it by more than this.
MOST_OPEN = 0.02
ON_WEIGHTS = (
    "These are plain counts. An audit draws more of the doubtful items than the pool has, and the"
    " percentages weight each item to undo that, so they are usually higher."
)


class Audited(NamedTuple):
    """The items of the latest audits that have been reached."""

    rows: Indices
    true: Indices
    """The answers, as the task's decisions. An item that was skipped or passed over has NO_ANSWER
    throughout."""
    decided: Indices
    """The model's decisions, or the guesses, whichever is being measured."""
    weights: Floats
    """How many items each stands for, itself among them."""
    doubts: Floats
    """The model's doubt in each item when the audit was drawn. `mean_doubt` is the mean among all
    the items that could have been drawn."""
    mean_doubt: float
    later: int = 0
    """How many more answers there are than when it was drawn."""
    stale: str | None = None

    @property
    def is_answered(self) -> Mask:
        return ~differ(self.true == NO_ANSWER, np.zeros(1, bool))

    @property
    def differs(self) -> Mask:
        return differ(self.true, self.decided)

    def of_class(self, code: int, given: int | None = None) -> Audited:
        """The audit as if there were two classes: 1 for this one, and 0 for any other. On the side
        of the decisions, the class `given` may take its place."""

        def has(decisions: Indices, code: int) -> Indices:
            return (decisions[:, code] > 0 if decisions.ndim > 1 else decisions == code).astype(int)

        true = np.where(self.is_answered, has(self.true, code), NO_ANSWER)
        return self._replace(true=true, decided=has(self.decided, code if given is None else given))

    @property
    def weights_in_the_rest(self) -> Floats:
        """How many items each stands for, among those that still have no answer."""
        return (self.weights - self.is_answered).clip(1e-6)


@dataclass(frozen=True)
class Mistake(Estimate):
    """The share of the items of the class `true` whose `guess` is this other class."""

    true: Any
    guess: Any


@dataclass(frozen=True)
class GuessAccuracy(Estimate):
    """The accuracy of the guesses themselves, on all the items that have one."""

    precision: list[Estimate | None]
    recall: list[Estimate | None]
    confusion: list[list[int]]
    mistakes: list[Mistake]
    """The commonest mistakes, among the pairs of classes that the answers show."""


@dataclass(frozen=True)
class ByClass:
    """Figures with a place for each class, which is None where nothing is known."""

    precision: list[Estimate | None]
    recall: list[Estimate | None]
    missing: list[float]
    """How many of its items have other labels, by those that the audit found."""
    fewest: list[float]
    """How many items it has at the least."""


@dataclass(frozen=True)
class Accuracy(Estimate):
    """The accuracy of what `predict()` returns for the pool, where the expert's own answers count
    as right."""

    model: Estimate
    """The accuracy of the model alone, on the items that had no answer when the audit was drawn."""
    answers: int
    classes: list[Any]
    precision: list[Estimate | None]
    """The model's precision for each class, or None where the audit holds no such item. `recall` is
    likewise."""
    recall: list[Estimate | None]
    confusion: list[list[int]]
    """How many audited items of each class (rows) the model gave each class (columns). With
    several labels an item it is empty, and an item is right only if all its labels are."""
    stale: str | None = None
    """Why the audit no longer describes the project, if it does not."""
    unanswered: int = 0
    """The audit's items that were skipped or passed over. The intervals hold whatever they are."""
    guesses: GuessAccuracy | None = None
    exported: ByClass | None = None
    """The figures for the labels as they are exported, with the expert's answers. An audit that
    0.2.0 released has none."""


def draw_audit(
    predicted: Indices, doubt: Floats, count: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """Positions in random order, and how many items each stands for.

    Chances follow Neyman's allocation. A systematic sample along the items sorted by class and
    doubt gives every stratum its share, to within one item, however many strata there are.
    """
    count = min(count, len(predicted))
    sizes = np.bincount(predicted)
    equal = 1 / (sizes[predicted] * np.count_nonzero(sizes))
    spread = np.sqrt(np.minimum(doubt, 0.5) * (1 - np.minimum(doubt, 0.5)) + 1e-9, dtype=float)
    by_spread = (1 - BY_CLASS - BY_ITEM) * spread / spread.sum()
    chance = count * (BY_CLASS * equal + BY_ITEM / len(predicted) + by_spread)
    while (chance > 1 + 1e-9).any():
        certain = chance >= 1
        rest = (count - certain.sum()) / max(chance[~certain].sum(), 1e-300)
        chance = np.where(certain, 1, chance * rest)
    # In a fixed order there would be only a few possible samples, of which some are unlucky.
    order = np.lexsort([np.log(spread) + rng.normal(0, 0.15, len(doubt)), predicted])
    marks = rng.uniform(1e-6, 1 - 1e-6) + np.arange(count)
    reached = np.cumsum(chance[order])
    places = np.searchsorted(reached, marks)
    drawn = rng.permutation(order[places])
    return drawn, 1 / chance[drawn]


def estimate_accuracy(found: Audited, classes: Sequence[Any], unknown: int, total: int) -> Accuracy:
    """What an audit says of the labels. `unknown` of the pool's `total` items have no answer of any
    kind."""
    is_answered = found.is_answered
    # Later questions took hard items out of the pool, but none out of the sample. Items whose
    # answers have since been withdrawn were never in its reach.
    later, withdrawn = max(found.later, 0), min(max(-found.later, 0), unknown)
    rest = unknown + later - withdrawn
    drawn_from = float(found.weights.sum())
    doubt_left = drawn_from * found.mean_doubt - found.doubts[is_answered].sum()
    mean_left = float(doubt_left) / max(drawn_from - int(is_answered.sum()), 1)
    rate, low, high, gap = rates(found, found.weights_in_the_rest, mean_left, max(rest, 1))
    is_range = gap * rest / total > MOST_OPEN
    fewest = max(math.floor(low * rest) - later, 0)
    most = min(math.ceil(high * rest) + withdrawn, unknown)
    wrong = np.clip(
        rate * rest + WRONG_AMONG_QUESTIONS * (withdrawn - later), min(fewest, most), most
    )

    rate, low, high, gap = rates(found, found.weights, found.mean_doubt)
    bounds = 1 - high, min(1 - low + later / drawn_from, 1)
    precision, recall, confusion = by_class(found, len(classes))
    return Accuracy(
        estimate=float(1 - wrong / total),
        interval=(1 - most / total, 1 - min(fewest, most) / total),
        model=Estimate(1 - rate, bounds, is_range=gap > MOST_OPEN),
        answers=int(is_answered.sum()),
        classes=list(classes),
        precision=precision,
        recall=recall,
        confusion=confusion,
        stale=found.stale,
        unanswered=int(np.sum(~is_answered)),
        is_range=is_range,
    )


def rates(
    found: Audited, weights: Floats, mean_doubt: float, population: float = np.inf
) -> tuple[float, float, float, float]:
    """The error rate and its bounds, between which items with no answer may all go either way; and
    how much of the rate is theirs, as it counts them as wrong."""
    best, worst = (
        error_rate(wrong, weights, found.doubts, mean_doubt, population)
        for wrong in (found.differs & found.is_answered, found.differs)
    )
    low, high = min(best.interval[0], worst.interval[0]), max(best.interval[1], worst.interval[1])
    return worst.estimate, low, high, worst.estimate - best.estimate


def by_class(
    found: Audited, count: int
) -> tuple[list[Estimate | None], list[Estimate | None], list[list[int]]]:
    """Precision, recall and the confusion matrix."""
    pairs = [precision_and_recall(found.of_class(code)) for code in range(count)]
    confusion = np.zeros((count, count) if found.true.ndim == 1 else 0, int)
    if confusion.size:
        np.add.at(confusion, (found.true[found.is_answered], found.decided[found.is_answered]), 1)
    return [each[0] for each in pairs], [each[1] for each in pairs], confusion.tolist()


def precision_and_recall(found: Audited, known: int = 0) -> tuple[Estimate | None, Estimate | None]:
    """The precision and the recall of class 1. Beside the sample, so many of its items are `known`
    to have the right label."""
    weights, is_open = found.weights, ~found.is_answered
    is_given, is_member = found.decided == 1, found.true == 1
    hits = is_given & is_member

    def total(counted: Mask, among: Mask, known: int = 0) -> Total:
        own = weights[among] if among.any() else weights
        return Total(weights[counted], float(own @ own / own.sum()), known)

    def share(misses: Mask, could_be_misses: Mask) -> Estimate | None:
        right = known + weights[hits].sum()
        if not right and not misses.any():
            return None
        most_misses = misses | (is_open & could_be_misses)
        most_hits = hits | (is_open & is_given)
        low = lowest_share(total(hits, is_given, known), total(most_misses, could_be_misses))
        high = 1 - lowest_share(total(misses, could_be_misses), total(most_hits, is_given, known))
        estimate, worst = (float(right / (right + weights[m].sum())) for m in (misses, most_misses))
        bounds = min(low, estimate), max(high, estimate)
        return Estimate(estimate, bounds, is_range=estimate - worst > MOST_OPEN)

    strays, missed = is_given & ~is_member & ~is_open, is_member & ~is_given
    return share(strays, is_given), share(missed, ~is_given)


def in_the_export(found: Audited, before: Indices, later: Indices) -> ByClass:
    """Each class's figures in the export. It got so many answers `before` the audit and `later`.

    The sample stands for all that had no answer when it was drawn. Later answers took items out of
    those, and may have mended any of them, so they can only raise a figure.
    """
    result = ByClass(precision=[], recall=[], missing=[], fewest=[])
    withdrawn = max(-found.later, 0)
    for code, (earlier, since) in enumerate(zip(before.tolist(), later.tolist(), strict=True)):
        own = found.of_class(code)._replace(weights=found.weights_in_the_rest)
        is_member, is_given = own.true == 1, own.decided == 1
        known = earlier + int(is_member.sum())
        precision, recall = precision_and_recall(own, known)
        members, labelled = (known + own.weights[each].sum() for each in (is_member, is_given))
        result.precision.append(_widened(precision, found.later - since, withdrawn, labelled))
        recall = _widened(recall, since, withdrawn, members)
        result.recall.append(recall)
        result.missing.append(float(members * (1 - recall.estimate)) if recall else 0.0)
        deviation = np.sqrt(own.weights[is_member] @ own.weights[is_member])
        result.fewest.append(float(max(members - Z * deviation, known + since)))
    return result


def _widened(share: Estimate | None, mended: int, withdrawn: int, total: float) -> Estimate | None:
    """A share of about so many items in `total`, of which up to so many have since been `mended`,
    or have had their answers `withdrawn`."""
    if not share:
        return None
    gain, loss = max(mended, 0) / max(total, 1), withdrawn / max(total, 1)
    # An item is not mended unless it was wrong, so the gain is a part of what is left.
    estimate = share.estimate + (1 - share.estimate) * min(WRONG_AMONG_QUESTIONS * gain, 1)
    # The wrong labels are a whole number, which for a small class may well be none.
    most, fewest = (total * (1 - end) for end in share.interval)
    low, high = (1 - each / max(total, 1) for each in (math.ceil(most), math.floor(fewest)))
    interval = max(low - loss, 0), min(high + gain, 1)
    return replace(share, estimate=estimate, interval=interval)
