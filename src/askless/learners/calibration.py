"""From scores to probabilities that mean what they say."""

from typing import NamedTuple, Self

import numpy as np

from askless.arrays import Floats, Indices

# The prior on the sharpness is log-normal, with this deviation.
SHARPNESS_SPREAD = 0.35
# A class's log odds fall a little faster than its distance behind the best score.
BEND = 1.3
# Questions seek out new classes, so the pool has fewer of them than the answers suggest.
UNSEEN_IN_THE_POOL = 0.4


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class Calibration(NamedTuple):
    sharpness: float
    unseen: float
    """The chance that an item is of a class with no answer, after Good and Turing."""

    @classmethod
    def fit(cls, left_out: Floats, codes: Indices) -> Self:
        """So that confidence best foretells which answers are predicted, each left out in turn.
        The only answer of a class can't be, and says instead how many classes are still unseen."""
        steps, sizes = np.linspace(-3, 3, 19), np.bincount(codes)[codes]
        has_fellows = sizes > 1
        # The winner's odds must outweigh more rivals when there are more classes.
        usual = 2.5 + 1.3 * np.log(left_out.shape[1])
        tried = usual * np.exp(SHARPNESS_SPREAD * steps)
        bent, is_right = _bent(left_out[has_fellows]), (left_out.argmax(1) == codes)[has_fellows]
        confidence = np.array([softmax(factor * bent).max(axis=1) for factor in tried])
        fits = np.log(np.where(is_right, confidence, 1 - confidence) + 1e-9).sum(axis=1)
        sharpness = float(softmax(fits[None] - steps**2 / 2)[0] @ tried)
        # Leaving out one of a class's few answers changes the model, so the fit is trusted less.
        trust = np.mean(1 - 1 / sizes[has_fellows]) ** 0.75 if has_fellows.any() else 0
        sharpness = float(usual * (sharpness / usual) ** trust)
        return cls(sharpness, UNSEEN_IN_THE_POOL * float(np.mean(~has_fellows)))

    def __call__(self, scores: Floats) -> Floats:
        return evened(softmax(self.sharpness * _bent(scores)), 1 - self.unseen)


def evened(shares: Floats, kept: Floats | float) -> Floats:
    """Each row moved towards even odds, but for the part that is `kept`. Its order stays."""
    even = 1 / max(shares.shape[1], 2)
    return even + (shares - even) * np.reshape(kept, (-1, 1)).astype(shares.dtype)


def _bent(scores: Floats) -> Floats:
    behind = 2 * (scores.max(axis=1, keepdims=True) - scores) + 0.2
    return behind**BEND / (-2 * BEND)
