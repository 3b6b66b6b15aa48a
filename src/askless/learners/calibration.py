"""From scores to probabilities that mean what they say."""

from typing import NamedTuple, Self

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.learners import tuning

MOST_FOR_A_LINE = 100_000
NEWTON_STEPS = 12


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def usual_sharpness(classes: int) -> float:
    """The winner's odds must outweigh more rivals when there are more classes."""
    return tuning.USUAL_SHARPNESS + tuning.SHARPNESS_FOR_MORE_CLASSES * np.log(classes)


class Calibration(NamedTuple):
    """One sharpness for all the classes."""

    sharpness: float
    unseen: float
    """The chance that an item is of a class with no answer, after Good and Turing."""
    unchecked: float
    """The doubt in a prior that answers have yet to check."""

    @classmethod
    def fit(cls, left_out: Floats, codes: Indices, foreseen: Indices | None = None) -> Self:
        """Fit it so that confidence best foretells which answers are predicted, each left out.

        The only answer of a class can't be predicted, and says instead how many classes are still
        unseen; unless the class is among those that a prior has `foreseen`.
        """
        sizes, unchecked = np.bincount(codes)[codes], 0.0
        if foreseen is not None:
            sizes = sizes + tuning.FORESEEN_AS_ANSWERS * np.isin(codes, foreseen)
            unchecked = tuning.UNCHECKED / (1 + len(codes) / tuning.ANSWERS_TO_HALVE_UNCHECKED)
        has_fellows = sizes > 1
        usual = usual_sharpness(left_out.shape[1])
        fitted = _likeliest_sharpness(left_out[has_fellows], codes[has_fellows], usual)
        # Leaving out one of a class's few answers changes the model, so the fit is trusted less.
        trust = 0.0
        if has_fellows.any():
            trust = np.mean(1 - 1 / sizes[has_fellows]) ** tuning.TRUST_IN_SHARPNESS
        unseen = tuning.UNSEEN_IN_THE_POOL * float(np.mean(~has_fellows)) if len(codes) else 0
        return cls(float(usual * (fitted / usual) ** trust), unseen, unchecked)

    def __call__(self, scores: Floats) -> Floats:
        return evened(softmax(self.logits(scores)), 1 - self.unseen - self.unchecked)

    def logits(self, scores: Floats) -> Floats:
        return self.sharpness * _bent(scores)

    def labels(self, scores: Floats) -> tuple[Mask, Floats]:
        """A flag under each row's label, and the chance that it is right."""
        return _is_best(scores), self(scores).max(axis=1)


class LabelCalibration(NamedTuple):
    """For several labels an item: one logistic curve, which all the labels share."""

    line: Floats

    @classmethod
    def fit(cls, left_out: Floats, targets: Floats) -> Self:
        some = slice(None, None, left_out.size // MOST_FOR_A_LINE + 1)
        inputs = _line_inputs(left_out[some]).reshape(-1, 3)
        targets = targets[some].ravel()
        line = usual = np.array(tuning.USUAL_LINE)
        firmness = np.array(tuning.SPREAD_OF_LINE) ** -2
        for _ in range(NEWTON_STEPS):
            chance = logistic(inputs @ line)
            slope = inputs.T @ (targets - chance) - firmness * (line - usual)
            step = np.linalg.solve(
                (inputs.T * chance * (1 - chance)) @ inputs + np.diag(firmness), slope
            )
            # A step is kept short, so that it can't overshoot.
            line = line + step / max(np.abs(step).max() / 2, 1)
        return cls(line.astype("f4"))

    def __call__(self, scores: Floats) -> Floats:
        return logistic(_line_inputs(scores) @ self.line)

    def labels(self, scores: Floats) -> tuple[Mask, Floats]:
        """A flag under each of a row's likely labels, and the chance that just those are right."""
        chances = self(scores)
        flags = (chances > 0.5) | _is_best(scores)
        return flags, np.where(flags, chances, 1 - chances).prod(axis=1)


def _likeliest_sharpness(left_out: Floats, codes: Indices, usual: float) -> float:
    """Its posterior mean, on a grid of three deviations to either side of the `usual` one."""
    deviations = np.linspace(-3, 3, 19)
    tried = usual * np.exp(tuning.SHARPNESS_SPREAD * deviations)
    bent, is_right = _bent(left_out), left_out.argmax(axis=1) == codes
    confidence = np.array([softmax(sharpness * bent).max(axis=1) for sharpness in tried])
    fits = np.log(np.where(is_right, confidence, 1 - confidence) + 1e-9).sum(axis=1)
    return float(softmax(fits[None] - deviations**2 / 2)[0] @ tried)


def _is_best(scores: Floats) -> Mask:
    return scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])


def _line_inputs(scores: Floats) -> Floats:
    best = np.broadcast_to(scores.max(axis=1, keepdims=True), scores.shape)
    return np.stack([scores, best, np.ones_like(scores)], axis=2)


def logistic(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def evened(shares: Floats, kept: Floats | float, even: Floats | float | None = None) -> Floats:
    """Each row moved towards `even` odds, but for the part that is `kept`. Its order stays."""
    even = 1 / max(shares.shape[1], 2) if even is None else even
    return even + (shares - even) * np.reshape(kept, (-1, 1)).astype(shares.dtype)


def _bent(scores: Floats) -> Floats:
    behind = 2 * (scores.max(axis=1, keepdims=True) - scores) + tuning.BEND_HEAD_START
    return behind**tuning.BEND / (-2 * tuning.BEND)
