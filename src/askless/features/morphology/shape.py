"""The object in the middle of an image, as it is at several levels of brightness."""

from collections.abc import Sequence

import numpy as np

from askless.arrays import Floats, Mask
from askless.features.morphology.filters import SIDE, blurred, flat, places

_DOWN, _ACROSS, _AWAY = places(SIDE)
_MOMENTS = np.stack([_DOWN**0, _DOWN, _ACROSS, _DOWN**2, _ACROSS**2, _DOWN * _ACROSS], axis=1)
_NEAR = np.flatnonzero(_AWAY < 0.5)
_NEARNESS = np.exp(-((_AWAY[_NEAR] / 0.3) ** 2) / 2)
# An image that is flipped or given a quarter turn has the same pixels among these.
_IS_EVEN = (np.abs(_DOWN) * SIDE // 2 + np.abs(_ACROSS) * SIDE // 2) % 4 == 0
_JUDGED = np.flatnonzero((_AWAY < 0.6) & _IS_EVEN | (_AWAY < 1.2) & _IS_EVEN & (_AWAY * 16 % 2 < 1))
# Pixels join those beside them, but not those of the next image in the stack.
_WITHIN_AN_IMAGE = np.array([np.zeros((3, 3)), [[0, 1, 0], [1, 1, 1], [0, 1, 0]], np.zeros((3, 3))])


def shapes(plane: Floats, levels: Sequence[float]) -> tuple[Floats, list[Floats]]:
    """For a stack with bright objects: their measures, and for each level two soft masks, of the
    object's inside and of its edge. A level is a share of the way from dark to bright."""
    values = flat(blurred(plane, 1.0, SIDE))
    ordered = np.sort(values[:, _JUDGED], axis=1)
    low, high = (ordered[:, [int(share * len(_JUDGED))]] for share in (0.05, 0.985))
    measures, masks = [], []
    for level in levels:
        bright = values > low + (high - low) * level
        own, inside, edge = _measure(_middle_object(bright))
        measures.append(own)
        masks += [inside, edge]
        if level in levels[1::2]:  # With its other parts, as a dividing nucleus has.
            measures.append(_measure(bright & (_AWAY < 0.75))[0])
    return np.hstack(measures), masks


def _middle_object(bright: Mask) -> Mask:
    from scipy import ndimage

    labels, count = ndimage.label(bright.reshape(-1, SIDE, SIDE), _WITHIN_AN_IMAGE)
    labels = flat(labels)
    near = labels[:, _NEAR]
    nearness = np.bincount(near.ravel(), np.tile(_NEARNESS, len(near)), count + 1)
    nearness[0] = 0
    best = near[np.arange(len(near)), nearness[near].argmax(axis=1)]
    return labels == np.where(best > 0, best, -1)[:, None]


def _measure(mask: Mask) -> tuple[Floats, Floats, Floats]:
    weights, square = mask.astype("f4"), mask.reshape(-1, SIDE, SIDE)
    sums = weights @ _MOMENTS
    area = sums[:, 0] + 1
    _, down, across, tall, wide, skew = (sums / area[:, None]).T
    tall, wide, skew = tall - down**2, wide - across**2, skew - down * across
    spread = tall + wide + 1e-4
    above, beside = square[:, 1:] & square[:, :-1], square[:, :, 1:] & square[:, :, :-1]
    pairs = flat(above).sum(axis=1, dtype="u2") + flat(beside).sum(axis=1, dtype="u2").astype(int)
    blocks = flat(above[:, :, 1:] & above[:, :, :-1]).sum(axis=1, dtype="u2")
    halved = blurred(weights.reshape(square.shape), 0.8)
    sharp, soft, softer = map(flat, (halved, blurred(halved, 1.2), blurred(halved, 3)))
    # A blurred shape spills into its own bays.
    bays = [
        np.log((np.maximum(each - level, 0) * (1 - sharp)).sum(axis=1) / area + 1e-4)
        for each, level in ((soft, 0.5), (softer, 0.4))
    ]
    measures = [
        np.log(area),
        np.log((4 * area - 2 * pairs) / np.sqrt(area)),  # The perimeter.
        np.hypot(tall - wide, 2 * skew) / spread,
        np.log(spread / area),
        np.log(np.maximum(tall * wide - skew**2, 1e-8) / area**2),
        np.arcsinh(area - 1 - pairs + blocks),  # Euler's number: parts less holes.
        np.hypot(down, across),
        *bays,
        soft.max(axis=1),
        softer.max(axis=1),
    ]
    return np.stack(measures, axis=1), sharp * soft, soft * (1 - soft)
