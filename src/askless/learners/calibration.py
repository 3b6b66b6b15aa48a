"""From scores to probabilities that mean what they say."""

import numpy as np

from askless.arrays import Floats, Indices

# The prior on the sharpness is log-normal, with this deviation.
SHARPNESS_SPREAD = 0.35


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def fit_sharpness(left_out: Floats, codes: Indices) -> float:
    """The factor on the scores under which the answers, each left out in turn, are likeliest."""
    steps = np.linspace(-3, 3, 19)
    # The winner's odds must outweigh more rivals when there are more classes.
    usual = 2.5 + 1.3 * np.log(left_out.shape[1])
    tried, rows = usual * np.exp(SHARPNESS_SPREAD * steps), np.arange(len(codes))
    fits = [np.log(softmax(factor * left_out)[rows, codes] + 1e-9).sum() for factor in tried]
    return float(softmax(np.array([fits]) - steps**2 / 2)[0] @ tried)
