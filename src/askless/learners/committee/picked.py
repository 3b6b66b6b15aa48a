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
from askless.learners import tuning
from askless.learners.calibration import Calibration, LabelCalibration
from askless.learners.committee.members import KernelSum, Mix, lead

MOST_PICKED = 1000
MOST_FAIR = 600
FEWEST_ANCHORS = 400
ANCHORS_FOR_EACH = 3
MOST_ANCHORS = 1200


class Picked(NamedTuple):
    positions: Indices
    """Where they are among all the answers."""
    points: Floats
    targets: Floats


class Shift(NamedTuple):
    in_pool: KernelSum
    for_new: KernelSum
    """The shift for items from outside the pool, of which the expert has mended none."""
    picked: Picked
    left_out: Floats
    """Each picked answer's scores from all the other answers."""
    is_mend: Mask
    doubt: float
    """The share of the labels that the fair answers alone are expected to get wrong."""


def anchor_count(picked: int) -> int:
    return min(max(ANCHORS_FOR_EACH * picked, FEWEST_ANCHORS), MOST_ANCHORS) if picked else 0


def evenly(values: Array, most: int) -> Array:
    """`most` of the values, spread evenly over them all; or all of them, if they are fewer."""
    count = min(most, len(values))
    return values[np.arange(count) * len(values) // max(count, 1)]


class Labelled(NamedTuple):
    """Some points, as the fair answers alone label them."""

    scores: Floats
    labels: Mask
    chances: Floats
    """The chance that each point's labels are right."""

    @property
    def strata(self) -> Indices:
        """Each point's best class."""
        return self.scores.argmax(axis=1)

    def leads(self, shifts: Floats | float = 0) -> Floats:
        return lead(self.scores + shifts, self.labels)


def fit_shift(
    mix: Mix,
    calibration: Calibration | LabelCalibration,
    picked: Picked,
    anchor_points: Floats,
    unanswered: float,
) -> Shift:
    """Fit the shift of the scores. The anchors stand for so many `unanswered` items."""
    own = _labelled(mix, calibration, picked.points)
    anchors = _labelled(mix, calibration, anchor_points)

    # The anchors weigh as much as the right labels that the expert seems to have passed over.
    is_mend = (own.labels != (picked.targets > 0)).any(axis=1)
    matched = _shares_matched(own, is_mend)
    doubt = float(np.clip(1 - anchors.chances.mean(), 0.02, 0.98)) if len(anchor_points) else 0.5
    least = (
        tuning.WEIGHT_OF_ANCHORS
        if mix.prior
        else tuning.WEIGHT_FOR_A_FAIR_ANSWER * (len(mix.points) + 1)
    )
    gains = (picked.targets > 0) & ~own.labels
    covered = _share_of_doubt(anchors, gains.sum(axis=0) > 0)
    passed_over = (
        tuning.PASSED_OVER * np.sum(is_mend * (1 - matched)) * (1 - doubt) / (doubt * covered)
    )
    confirmed = np.bincount(own.strata, ~is_mend * matched, own.scores.shape[1]).astype(float)
    total = min(least, tuning.WEIGHT_OF_ANCHORS) + float(passed_over)
    weights = _weights_of_anchors(anchors, total, confirmed)

    # Fit once, and again if the mends show that a whole cluster is wrong.
    regression = _Regression(mix, picked.points, anchor_points)
    pull = np.where(is_mend, 1, tuning.FIRMING + (1 - tuning.FIRMING) * matched)[:, None]
    wanted = pull * (picked.targets - own.scores)
    firmed = tuning.FIRMING * (anchors.labels - anchors.scores)
    regression.weigh_anchors(weights)
    own_shifts, anchor_shifts = regression.left_out(wanted, firmed)
    clear = tuning.CLEAR_LEAD * np.quantile(
        np.r_[own.leads(), anchors.leads()], tuning.CLEAREST_QUANTILE
    )
    kept = _kept_by_anchors(own, own_shifts, is_mend, anchors, anchor_shifts, clear)
    if (kept < 1).any():
        regression.weigh_anchors(weights * kept)
        own_shifts, anchor_shifts = regression.left_out(wanted, firmed)

    # Where most mistakes of a kind have been mended, the rest of the pool is moved less.
    mended = _shares_mended(
        gains,
        _rivals(own, own_shifts),
        _rivals(anchors, anchor_shifts),
        unanswered / max(len(anchor_points), 1),
    )
    is_foreseen = is_mend & (own.leads() < clear)
    mistakes = covered * _foreseen_doubt(calibration, anchors) * (unanswered + len(is_mend))
    expected = max(mistakes, tuning.FEWEST_MISTAKES)
    mended = np.maximum(
        mended, is_foreseen * min(is_foreseen.sum() / expected / tuning.ALL_FOUND, 1)
    )
    still_wanted = wanted * (1 - mended**2 * (1 - matched))[:, None]
    in_pool, for_new = (regression.shift(each, firmed) for each in (still_wanted, wanted))
    return Shift(in_pool, for_new, picked, own.scores + own_shifts, is_mend, doubt)


def _labelled(mix: Mix, calibration: Calibration | LabelCalibration, points: Floats) -> Labelled:
    scores = mix.scores(points)
    return Labelled(scores, *calibration.labels(scores))


class _Regression:
    """A regression on the shifts that picked answers and anchors want. Fair answers want none."""

    def __init__(self, mix: Mix, picked: Floats, anchors: Floats) -> None:
        self._mix = mix
        self._points = np.vstack([picked, anchors, evenly(mix.points, MOST_FAIR)])
        self._likeness = mix.likeness(self._points, self._points)
        self._anchors = slice(len(picked), len(picked) + len(anchors))

    def weigh_anchors(self, weights: Floats) -> None:
        noise = np.full(len(self._points), tuning.PICKED_NOISE / tuning.WEIGHT_OF_FAIR, "f4")
        noise[: self._anchors.start] = tuning.PICKED_NOISE
        noise[self._anchors] = tuning.PICKED_NOISE / weights
        self._inverse = np.linalg.inv(self._likeness + np.diag(noise))

    def shift(self, picked: Floats, anchors: Floats) -> KernelSum:
        return self._mix.with_points(self._points, self._duals(picked, anchors))

    def left_out(self, picked: Floats, anchors: Floats) -> tuple[Floats, Floats]:
        """The shift that each of the two kinds of point gets from all the others."""
        own = self._duals(picked, anchors) / np.diag(self._inverse)[:, None]
        return picked - own[: len(picked)], anchors - own[self._anchors]

    def _duals(self, picked: Floats, anchors: Floats) -> Floats:
        return self._inverse[:, : self._anchors.stop] @ np.vstack([picked, anchors], dtype="f4")


def _shares_matched(own: Labelled, is_mend: Mask) -> Floats:
    """For each picked answer, how far those of its kind are matched by those of the other kind,
    among the items that had the same label."""
    strata, chances = own.strata, own.chances
    mends = np.bincount(strata, is_mend)[strata]
    foretold = np.bincount(strata, ~is_mend * (1 - chances) / chances.clip(0.02))[strata]
    mends_matched = tuning.MORE_MENDS * foretold / (mends + 1e-9)
    confirmations_matched = tuning.MORE_CONFIRMATIONS * mends / (foretold + 1e-9)
    return np.where(is_mend, mends_matched, confirmations_matched).clip(0, 1)


def _foreseen_doubt(calibration: Calibration | LabelCalibration, anchors: Labelled) -> float:
    """The mean doubt in the anchors' labels, less the part that is due to an unchecked prior."""
    if isinstance(calibration, Calibration):
        calibration = calibration._replace(unchecked=0)
    return float(np.sum(1 - calibration.labels(anchors.scores)[1]) / max(len(anchors.scores), 1))


def _share_of_doubt(anchors: Labelled, classes: Mask) -> float:
    """How much of the doubt in their labels is over these classes. Mends that all give one class
    stand for that class's missing items, and not for all the mistakes."""
    if not classes.any() or not len(anchors.scores):
        return 1
    rivals, doubts = _rivals(anchors, 0).argmax(axis=1), 1 - anchors.chances + 1e-9
    return max(float(doubts[classes[rivals]].sum() / doubts.sum()), tuning.LEAST_OF_THE_DOUBT)


def _weights_of_anchors(anchors: Labelled, total: float, confirmed: Floats) -> Floats:
    """Share out the `total` weight: more to surer labels, and less to often `confirmed` ones."""
    strata, sureness = anchors.strata, anchors.chances**2 + 1e-3
    weights = total * sureness / max(float(sureness.sum()), 1e-9)
    replaced = confirmed[strata] / np.bincount(strata, weights)[strata]
    return weights * (1 - replaced.clip(0, tuning.MOST_REPLACED))


def _kept_by_anchors(
    own: Labelled,
    own_shifts: Floats,
    is_mend: Mask,
    anchors: Labelled,
    anchor_shifts: Floats,
    clear: float,
) -> Floats:
    """The share of its weight that each keeps. Mends of clear labels that also foretell each other
    are no stray errors at a boundary: a whole cluster is wrong, and so are its anchors."""
    lost = _lead_lost(own, own_shifts, clear)
    anchors_lost = _lead_lost(anchors, anchor_shifts, clear)
    most = tuning.BEYOND_THE_MENDS * np.median(lost[is_mend]) if is_mend.any() else 0
    return np.interp(np.minimum(anchors_lost, most), tuning.LEAD_LOST, [1, tuning.LEAST_KEPT])


def _lead_lost(points: Labelled, shifts: Floats, clear: float) -> Floats:
    """What the shifts take from the lead of each label that was `clear`."""
    return np.where(points.leads() > clear, points.leads() - points.leads(shifts), 0)


def _rivals(points: Labelled, shifts: Floats | float) -> Floats:
    """Each other class's lead over each point's label, after the shifts."""
    scores = points.scores + shifts
    best = np.where(points.labels, scores, -np.inf).max(axis=1, keepdims=True)
    return np.where(points.labels, -np.inf, scores - best)


def _shares_mended(gains: Mask, leads: Floats, anchors: Floats, stands_for: float) -> Floats:
    """For each picked answer, the share of its kind of mistake that has been mended already.

    Where the expert has found every mistake, the items like them are right, and must stay. As in
    Elkan and Noto (2008), that shows in how many of the likeliest mistakes have an answer. `gains`
    marks the class that each mend gave. `leads` and `anchors` are as `_rivals` gives them.
    """
    shares = np.zeros(gains.shape, "f4")
    for column in np.flatnonzero(gains.any(axis=0)):
        own = np.sort(leads[gains[:, column], column])
        likest = math.ceil(tuning.LIKEST * len(own))
        unmended = (
            np.sum(anchors[:, column] >= own[-likest]) + 1
        ) * stands_for + tuning.IMAGINED_UNMENDED
        shares[gains[:, column], column] = (
            likest / (likest + unmended) / tuning.MISTAKES_AMONG_LIKEST
        )
    return shares.max(axis=1).clip(0, 1)
