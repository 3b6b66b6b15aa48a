"""What picked answers add to the scores that the fair answers give.

An expert who mends labels shows the model only its mistakes, and leaves the right labels alone.
Taken as a sample, such answers say that the model is always wrong. So they are set against anchors:
random items that keep their labels, and stand for all that the expert passed over. A regression on
both shifts the scores where mends outweigh anchors, and leaves them as they are elsewhere.

Where one label has both mends and confirmations, in about the proportion that the model expects,
nothing was passed over. Such answers are matched, as a screenful's are, and count in full.
"""

import math
from typing import NamedTuple

import numpy as np

from askless.arrays import Array, Floats, Indices, Mask
from askless.learners.calibration import Calibration, LabelCalibration
from askless.learners.committee.members import KernelSum, Mix

MOST_PICKED, MOST_FAIR = 1000, 600
FEWEST_ANCHORS, ANCHORS_FOR_EACH, MOST_ANCHORS = 400, 3, 1200
# The variance of an answer about its score, and what a fair answer weighs beside a picked one.
NOISE, WEIGHT_OF_FAIR = 0.3, 2.0
# The anchors together weigh as much as this many answers. Each mend adds this share of the right
# labels that the model expects for every wrong one.
WEIGHT_OF_ANCHORS, PASSED_OVER = 70.0, 0.7
# With no guesses or names, they start from no more than this for each fair answer.
WEIGHT_FOR_A_FAIR_ANSWER = 2.0
# Confirmations may take the place of this much of their label's anchors.
MOST_REPLACED = 0.8
# Mends and confirmations match if there are at most so many times as many as the others foretell.
MORE_MENDS, MORE_CONFIRMATIONS = 4.0, 8.0
# A label that was left alone, or only confirmed, is moved this much of the way towards certainty.
FIRMING = 0.25
# Among the items that are most like a class's mends, about this share are mistakes too.
LIKEST, MISTAKES_AMONG_LIKEST = 0.4, 0.6


class Picked(NamedTuple):
    positions: Indices
    """Among the answers."""
    points: Floats
    targets: Floats


class Shift(NamedTuple):
    in_pool: KernelSum
    for_new: KernelSum
    """For items from outside the pool, of which the expert has mended none."""
    picked: Picked
    left_out: Floats
    """Each picked answer's scores from all the other answers."""
    is_mend: Mask
    doubt: float
    """The share of the labels that the fair answers alone are expected to get wrong."""


def anchor_count(picked: int) -> int:
    return min(max(ANCHORS_FOR_EACH * picked, FEWEST_ANCHORS), MOST_ANCHORS) if picked else 0


def evenly(values: Array, most: int) -> Array:
    """At most so many, spread over them all."""
    count = min(most, len(values))
    return values[np.arange(count) * len(values) // max(count, 1)]


def fit_shift(
    mix: Mix,
    calibration: Calibration | LabelCalibration,
    picked: Picked,
    anchors: Floats,
    unanswered: float,
) -> Shift:
    """The `anchors` are points, which stand for so many `unanswered` items."""
    count, fair = len(picked.points), evenly(mix.points, MOST_FAIR)
    points = np.vstack([picked.points, anchors, fair])
    own, anchored = slice(count), slice(count, count + len(anchors))
    scores = mix.scores(points[: anchored.stop])
    labels, chances = calibration.labels(scores)
    is_mend = (labels[own] != (picked.targets > 0)).any(axis=1)
    strata = scores.argmax(axis=1)
    matched = _shares_matched(strata[own], is_mend, chances[own])

    wanted = np.zeros((len(points), scores.shape[1]), "f4")  # The fair answers want no shift.
    pull = np.where(is_mend, 1, FIRMING + (1 - FIRMING) * matched)
    wanted[own] = (picked.targets - scores[own]) * pull[:, None]
    wanted[anchored] = FIRMING * (labels[anchored] - scores[anchored])

    doubt = float(np.clip(1 - chances[anchored].mean(), 0.02, 0.98)) if len(anchors) else 0.5
    least = WEIGHT_OF_ANCHORS if mix.prior else WEIGHT_FOR_A_FAIR_ANSWER * (len(mix.points) + 1)
    passed_over = PASSED_OVER * np.sum(is_mend * (1 - matched)) * (1 - doubt) / doubt
    confirmed = np.bincount(strata[own], ~is_mend * matched, scores.shape[1]).astype(float)
    total = min(least, WEIGHT_OF_ANCHORS) + passed_over
    weights = np.r_[
        np.ones(count),
        _weights_of_anchors(strata[anchored], chances[anchored], total, confirmed),
        np.full(len(fair), WEIGHT_OF_FAIR),
    ]

    inverse = np.linalg.inv(mix.likeness(points, points) + np.diag(NOISE / weights).astype("f4"))
    duals = inverse @ wanted
    left_out = scores + (wanted - duals / np.diag(inverse)[:, None])[: anchored.stop]
    leads = left_out - np.where(labels, left_out, -np.inf).max(axis=1, keepdims=True)
    mended = _shares_mended(
        (picked.targets > 0) & ~labels[own],
        leads[own],
        np.where(labels[anchored], -np.inf, leads[anchored]),
        unanswered / max(len(anchors), 1),
    )
    wanted[own] *= (1 - mended**2 * (1 - matched))[:, None]
    in_pool, for_new = (mix.with_points(points, each) for each in (inverse @ wanted, duals))
    return Shift(in_pool, for_new, picked, left_out[own], is_mend, doubt)


def _shares_matched(strata: Indices, is_mend: Mask, chances: Floats) -> Floats:
    """For each picked answer, how far those of its kind are matched by those of the other kind,
    among the items that had the same label. `chances` are that each label was right."""
    mends = np.bincount(strata, is_mend)[strata]
    foretold = np.bincount(strata, ~is_mend * (1 - chances) / chances.clip(0.02))[strata]
    mends_matched = MORE_MENDS * foretold / (mends + 1e-9)
    confirmations_matched = MORE_CONFIRMATIONS * mends / (foretold + 1e-9)
    return np.where(is_mend, mends_matched, confirmations_matched).clip(0, 1)


def _weights_of_anchors(
    strata: Indices, chances: Floats, total: float, confirmed: Floats
) -> Floats:
    """The surer labels get more of the `total`, and those that were often `confirmed` less."""
    sureness = chances**2 + 1e-3
    weights = total * sureness / sureness.sum()
    replaced = confirmed[strata] / np.bincount(strata, weights)[strata]
    return weights * (1 - replaced.clip(0, MOST_REPLACED))


def _shares_mended(gains: Mask, leads: Floats, anchors: Floats, stands_for: float) -> Floats:
    """For each picked answer, the share of its kind of mistake that has been mended already.

    Where the expert has found every mistake, the items like them are right, and must stay. As in
    Elkan and Noto (2008), that shows in how many of the likeliest mistakes have an answer. `gains`
    marks the class that each mend gave. `leads` and `anchors` have each class's lead over the
    row's label.
    """
    shares = np.zeros(gains.shape, "f4")
    for column in np.flatnonzero(gains.any(axis=0)):
        own = np.sort(leads[gains[:, column], column])
        likest = math.ceil(LIKEST * len(own))
        unmended = (np.sum(anchors[:, column] >= own[-likest]) + 1) * stands_for
        shares[gains[:, column], column] = likest / (likest + unmended) / MISTAKES_AMONG_LIKEST
    return shares.max(axis=1).clip(0, 1)
