"""The families of measures, for a stack of shape (pictures, planes, SIDE, SIDE)."""

import numpy as np

from askless.arrays import Floats
from askless.features.morphology.filters import (
    HALF,
    blurred,
    flat,
    local_shapes,
    places,
    rings,
)
from askless.features.morphology.shape import shapes
from askless.features.pictures import correlations

FAMILIES = ("brightness", "texture by ring", "texture by region", "regions", "shape")
TEXTURE_WIDTHS = (0.7, 1.3, 2.4, 4.5)
LEVELS, LEVELS_OF_OTHER_PLANES, MOST_PLANES_WITH_SHAPES = (0.25, 0.45, 0.65, 0.82), (0.5,), 3
QUANTILES = np.array([0.005, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.995])

_AWAY = places(HALF)[2]
_FOCUS = np.exp(-((_AWAY / 0.55) ** 4)).clip(1e-9)
_FOCUS_AND_DISC = np.stack([w / w.sum() for w in (_FOCUS, 1.0 * (_AWAY < 0.85))], 1).astype("f4")


def measure(planes: Floats, shaping: list[int], signs: list[int]) -> list[Floats]:
    """In the order of FAMILIES. `shaping` are the planes whose objects are found, of which the
    first gives the regions; `signs` say whether each plane's objects are bright or dark."""
    count, coarse = len(planes), flat(blurred(planes, 1.0))
    outlines, masks = shapes(planes[:, shaping[0]] * signs[shaping[0]], LEVELS)
    others = [shapes(planes[:, at] * signs[at], LEVELS_OF_OTHER_PLANES) for at in shaping[1:]]
    # The whole object, its edge and its core; then other levels, and other planes' objects.
    regions = np.stack(
        [masks[at] for at in (0, 1, 4, 2, 5, 6)]
        + [own[0] for _, own in others]
        + _extremes(coarse[:, shaping[0]]),
        2,
    )
    regions /= regions.sum(axis=1, keepdims=True) + 1e-3
    brightness, ground, contrast = _brightness(coarse)
    # Texture is of the picture at a standard contrast. Its own is among the other families.
    standard = (planes - ground[:, :, None, None]) / contrast[:, :, None, None]
    weights = np.concatenate([np.broadcast_to(rings(), (count, HALF**2, 3)), regions[:, :, :3]], 2)
    scales = (local_shapes(standard, width) for width in TEXTURE_WIDTHS)
    texture = np.log(
        np.hstack([maps.reshape(count, -1, HALF**2) @ weights for maps in scales]) + 1e-3
    )
    above = coarse - ground[:, :, None]
    means, variances = (
        coarse @ regions,
        np.maximum((above * above) @ regions - (above @ regions) ** 2, 0),
    )
    # Where the contrast is the stain's own, texture at its true strength tells too.
    strength = texture.reshape(count, len(TEXTURE_WIDTHS), -1, 6, 6)[:, :3, :, [0, 2, 3], 3:]
    strength = strength + np.log(contrast)[:, None, :, None, None]
    levels = np.concatenate([means, np.log(variances + 1e-6), coarse @ rings()], axis=2)
    found = [
        brightness,
        texture[:, :, :3],
        texture[:, :, 3:],
        np.hstack([levels.reshape(count, -1), strength.reshape(count, -1)]),
        np.hstack([outlines, *(own for own, _ in others)]),
    ]
    return [each.reshape(count, -1).astype("f4") for each in found]


def _extremes(values: Floats) -> list[Floats]:
    """Soft masks of the darkest and of the brightest places, which need not be in the middle."""
    focus = _FOCUS_AND_DISC[:, 0]
    centred = values - (values @ focus)[:, None]
    standard = centred / (np.sqrt((centred * centred) @ focus)[:, None] + 1e-6)
    return [np.maximum(sign * standard - 0.7, 0) * (_AWAY < 0.85) for sign in (-1, 1)]


def _brightness(values: Floats) -> tuple[Floats, Floats, Floats]:
    """The measures; and for each plane its background, and how far its object stands out."""
    around = np.sort(values[:, :, _AWAY > 0.7], axis=2)
    ground = around[:, :, around.shape[2] // 2]
    above = values - ground[:, :, None]
    focus, squared = _FOCUS_AND_DISC[:, 0], above * above
    contrast = ((squared * np.abs(above)) @ focus + 1e-9) / (squared @ focus + 1e-7)
    ordered = np.sort(above[:, :, _AWAY < 0.75], axis=2)
    quantiles = ordered[:, :, (QUANTILES * ordered.shape[2]).astype(int)]
    totals = [np.log(np.maximum(side, 0) @ _FOCUS_AND_DISC + 1e-4) for side in (above, -above)]
    levels = np.stack([ground, np.log(contrast)], axis=2)
    own = np.concatenate([levels, *totals, quantiles, quantiles / contrast[:, :, None]], axis=2)
    return np.hstack([own.reshape(len(own), -1), correlations(values, focus)]), ground, contrast
