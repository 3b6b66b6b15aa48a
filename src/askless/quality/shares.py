"""Each class's share of each group, with an interval that allows for the model's errors."""

from typing import NamedTuple

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.quality.accuracy import Audited
from askless.quality.intervals import Z, wilson_bounds

EM_STEPS = 30
# The model's estimate of a class's errors counts as much as finding one for so many of its answers.
ANSWERS_PER_ERROR, LEAST_TRUST, MOST_TRUST = 8, 0.7, 2.0
# For each class, errors that it has no doubt about, as a share of the items for each answer.
UNSUSPECTED = 0.3
# A group's errors may differ from its part of them by this share, beyond what chance does.
UNEVEN = 0.3
AUDITED_TO_HALF_BELIEVE = 20
DEVIATIONS_TO_CONTRADICT = 3.5


class Tallies(NamedTuple):
    """Numbers of items, each of shape (groups, classes) except for `confusion`."""

    answered: Indices
    labelled: Indices
    """How many items the model gave each label."""
    strays: Floats
    """How many of those it expects to be of other classes."""
    missed: Floats
    """How many of the class it expects to have given other labels."""
    confusion: Floats
    """The items that it expects of each class (rows) under each label (columns), in all."""


class GroupedAudit(NamedTuple):
    found: Audited
    groups: Indices


def class_shares(
    tallies: Tallies, taught: Indices, audit: GroupedAudit | None
) -> tuple[Floats, Floats, Floats]:
    """The shares and their 95% bounds. `taught` counts each class's answers that were learnt from.

    The model says where its errors are likely to lie, and an audit how many there really are. The
    bounds also allow for a group being a sample, as the cells of a well are.
    """
    answered, labelled = tallies.answered, tallies.labelled
    open_items = labelled.sum(axis=1, keepdims=True)
    unsuspected = UNSUSPECTED / max(float(taught.sum()), 1) * open_items
    by_doubt = tallies.missed + unsuspected, tallies.strays + unsuspected * (labelled > 0)
    by_rates = _errors_at_fixed_rates(tallies)

    def errors(own: Floats, other: Floats, is_missed: bool) -> _Errors:
        expected = np.stack([own, np.maximum(other, unsuspected * (own > 0))])
        return _errors(expected, taught, audit, is_missed)

    missed = errors(by_doubt[0], by_rates[0], is_missed=True)
    strays = errors(by_doubt[1], by_rates[1], is_missed=False)
    middle = (labelled + missed.found - strays.found).clip(0)
    middle *= open_items / middle.sum(axis=1, keepdims=True).clip(1e-9)
    high = labelled + _most_gained(missed, strays)
    low = labelled - _most_gained(strays, missed)
    if audit:
        _heed_each_groups_audit(tallies, taught, audit, missed, (middle, low, high))

    sizes = (answered.sum(axis=1, keepdims=True) + open_items).clip(1).astype(float)
    share, low, high = (
        (answered + each.clip(0, open_items)) / sizes for each in (middle, low, high)
    )
    lowest, highest = wilson_bounds(share, sizes)
    low = share - np.hypot((share - low).clip(0), share - lowest)
    high = share + np.hypot((high - share).clip(0), highest - share)
    return share, low.clip(0), high.clip(None, 1)


def with_wells_as_replicates(
    share: Floats, low: Floats, high: Floats, counts: Indices, sizes: Indices, starts: Indices
) -> tuple[Floats, Floats]:
    """Bounds that also allow for how a group's wells differ, beyond what counting their cells does.
    `counts` and `sizes` are each well's, and `starts` gives each group's first well."""
    from scipy.special import stdtrit

    wells = np.diff(starts, append=len(sizes))
    total = np.add.reduceat(sizes, starts)[:, None]
    plain = np.add.reduceat(counts, starts) / total
    strays = counts - sizes[:, None] * plain.repeat(wells, axis=0)
    freedom = np.maximum(wells - 1, 1)[:, None]
    variance = np.add.reduceat(strays**2, starts) / total**2 * wells[:, None] / freedom
    more = (stdtrit(freedom, 0.975) ** 2 * variance - Z**2 * plain * (1 - plain) / total).clip(0)
    low = share - np.sqrt((low - share) ** 2 + more)
    high = share + np.sqrt((high - share) ** 2 + more)
    return low.clip(0), high.clip(None, 1)


class _Errors(NamedTuple):
    """The errors of one kind: strays, or missed items. `least` and `most` are each group's, by the
    lower and the higher of two estimates."""

    least: Floats
    most: Floats
    factors: Floats
    """Shape (3, classes): by how much those may be off, at the least, likeliest and most."""
    found: Floats
    """For each group, its part of those that the audit found."""


def _errors(
    expected: Floats, taught: Indices, audit: GroupedAudit | None, is_missed: bool
) -> _Errors:
    """A gamma prior about what the model expects, to which the audit adds its Poisson counts."""
    from scipy.special import gammaincinv

    total = expected[0].sum(axis=0).clip(1e-9)
    shape = np.clip(taught / ANSWERS_PER_ERROR, LEAST_TRUST, MOST_TRUST)
    rate, seen, unknown = shape.copy(), np.zeros(len(total)), np.zeros(len(total))
    if audit:
        found, weights = audit.found, audit.found.weights_in_the_rest
        wrong = found.is_answered & (found.true != found.decided)
        codes = (found.true if is_missed else found.decided)[wrong]
        sums, squares = (np.bincount(codes, weights[wrong] ** p, len(total)) for p in (1, 2))
        usual = weights @ weights / weights.sum()
        each = (squares + usual**2) / (sums + usual)  # What one such error stands for.
        shape, rate = shape + sums / each, rate + total / each
        seen += sums * len(weights) / (len(weights) + AUDITED_TO_HALF_BELIEVE)
        unknown += np.bincount(found.decided, weights * ~found.is_answered, len(total))
        unknown = unknown.sum() - unknown if is_missed else unknown
    factors = np.stack([gammaincinv(shape, 0.025), shape, gammaincinv(shape, 0.975)]) / rate
    factors[2] += unknown / total
    spread = expected[1] / expected[1].sum(axis=0).clip(1e-9)
    return _Errors(expected.min(axis=0), expected.max(axis=0), factors, seen * spread)


def _most_gained(gains: _Errors, losses: _Errors) -> Floats:
    gained, lost = gains.most * gains.factors[1], losses.least * losses.factors[1]
    more, fewer = gains.most * gains.factors[2] - gained, lost - losses.least * losses.factors[0]
    variance = gained + lost
    if len(gained) > 1:  # Errors can fall unevenly only among several groups.
        variance = variance + UNEVEN**2 * (gained**2 + lost**2)
    return gained - lost + np.sqrt(more**2 + fewer**2 + Z**2 * variance)


def _errors_at_fixed_rates(tallies: Tallies) -> tuple[Floats, Floats]:
    """The missed and the strays, if a class is misread alike in every group. In a well with no
    hits, every hit is then a stray, however sure the model is of it."""
    rates = tallies.confusion / tallies.confusion.sum(axis=1, keepdims=True).clip(1e-30)
    seen = tallies.labelled
    true = 0.9 * seen + 0.1 * seen.mean(axis=1, keepdims=True)
    for _ in range(EM_STEPS):
        true = true * ((seen / (true @ rates + 1e-30)) @ rates.T)
    kept = true * np.diag(rates)
    return true - kept, (seen - kept).clip(0)


def _heed_each_groups_audit(
    tallies: Tallies,
    taught: Indices,
    audit: GroupedAudit,
    missed: _Errors,
    counts: tuple[Floats, Floats, Floats],
) -> None:
    """Where the model's account can't be right, a group's own audited items speak. That is so of a
    class that it never learnt, and of a group with far more errors than it expects."""
    middle, low, high = counts
    found = audit.found
    known = found.is_answered
    weights = found.weights_in_the_rest * known
    open_items = tallies.labelled.sum(axis=1, keepdims=True)

    def by_group(values: Floats | Mask) -> Floats:
        return np.bincount(audit.groups, values, len(middle)).astype(float)

    direct = np.zeros(middle.shape)
    np.add.at(direct, (audit.groups[known], found.true[known]), weights[known])
    direct /= by_group(weights)[:, None].clip(1e-9)
    size = (by_group(weights) ** 2 / by_group(weights**2).clip(1e-30))[:, None].clip(1e-6)
    lowest, highest = (each * open_items for each in wilson_bounds(direct, size))

    wrong = known & (found.true != found.decided)
    doubts = (found.doubts + 0.01) * known
    errors, doubted = by_group(wrong), by_group(doubts)
    expected = doubted * np.maximum((errors.sum() - errors + 2) / (doubted.sum() - doubted + 2), 1)
    contradicts = (errors - expected > DEVIATIONS_TO_CONTRADICT * np.sqrt(expected + 0.5))[:, None]
    is_unlearnt = taught == 0
    is_open = contradicts | (direct[:, is_unlearnt] > 0).any(axis=1, keepdims=True)
    in_all = (
        missed.most.sum(axis=0) * missed.factors[2] + 4 * weights.max() + 2 * missed.found.sum(0)
    )
    np.copyto(high, np.maximum(high, np.minimum(highest, in_all)), where=is_unlearnt)
    np.copyto(high, np.maximum(high, highest), where=is_open)
    np.copyto(low, np.minimum(low, lowest), where=is_open | is_unlearnt)
    np.copyto(middle, direct * open_items, where=contradicts)
