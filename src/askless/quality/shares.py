"""Class shares by group, allowing for audited errors."""

import numpy as np

from askless.arrays import Floats, Indices
from askless.quality.accuracy import wilson_bounds

DRAWS = 300
EM_STEPS = 40


def class_shares(
    answered: Indices, predicted: Indices, confusion: Floats | None, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Each class's share of each group, and its 95% bounds, all of shape (groups, classes).

    `answered` counts the expert's answers and `predicted` the model's. `confusion` counts audited
    items by true class (rows) and predicted class; without it, the model is taken to be right.
    """
    sizes = (answered + predicted).sum(axis=1, keepdims=True).clip(1)
    raw = (answered + predicted) / sizes
    low, high = wilson_bounds(raw, sizes.astype(float))
    if confusion is None:
        return raw, low, high
    # Jeffreys' half an item for right and half for wrong, in each true class.
    count = len(confusion)
    prior = np.where(np.eye(count), 0.5, 0.5 / max(count - 1, 1))
    draws = np.empty((DRAWS, *answered.shape), "f4")
    for draw in draws:
        errors = _normalise(rng.gamma(confusion + prior))
        seen = _normalise(rng.gamma(predicted + 0.5 / count))
        shares = _before_errors(seen, errors) * predicted.sum(axis=1, keepdims=True)
        draw[:] = (rng.gamma(answered + 1e-9) + shares) / sizes
    draws = _normalise(draws)
    middle = _normalise(np.median(draws, axis=0))
    lowest, highest = np.quantile(draws, [0.025, 0.975], axis=0)
    # A class that a group never shows may still be there, or not be there at all.
    absent = answered + predicted == 0
    return middle, np.where(absent, 0, lowest), np.where(absent, np.maximum(high, highest), highest)


def _before_errors(seen: Floats, errors: Floats) -> Floats:
    """The true shares that most likely gave the `seen` ones. Groups differ in their shares, but a
    class is misread in the same way in each, so it is P(predicted | true) that carries over."""
    shares = 0.9 * seen + 0.1 / seen.shape[1]
    for _ in range(EM_STEPS):
        shares = shares * ((seen / (shares @ errors + 1e-300)) @ errors.T)
    return shares


def _normalise(values: Floats) -> Floats:
    return values / (values.sum(axis=-1, keepdims=True) + 1e-30)
