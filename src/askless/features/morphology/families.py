"""The families of measures, for a stack of shape (images, planes, SIDE, SIDE)."""

import numpy as np

from askless.arrays import Floats
from askless.features.images import correlations
from askless.features.morphology.filters import (
    HALF,
    blurred,
    flat,
    local_shapes,
    places,
    rings,
)
from askless.features.morphology.shape import shapes
from askless.features.morphology.spots import fine_detail, peaks, spottiness, strongest_blob

# Each family, and what its features are called when the user is told that they have changed.
FAMILIES = {
    "brightness": "how the channels go together",
    "texture by ring": "texture",
    "texture by region": "texture",
    "texture by level": "texture",
    "texture together": "texture",
    "spots": "spots",
    "regions": "the parts' brightness",
    "shape": "shape",
}
TEXTURE_WIDTHS = (0.7, 1.3, 2.4, 4.5)
# Objects are outlined at these shares of the way from dark to bright.
LEVELS = (0.25, 0.45, 0.65, 0.82)
LEVELS_OF_OTHER_PLANES = (0.5,)
MOST_PLANES_WITH_SHAPES = 3
MOST_PLANES_COMPARED = 8
QUANTILES = np.array([0.005, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.995])
# For each of a plane's measures of brightness, in order.
RISES_WITH_BRIGHTNESS = [True] * 4 + [False] * (2 + 2 * len(QUANTILES))
BANDS = np.array([0, 0.3, 0.6, 0.9, 1.2], "f4")
BAND_WIDTH = 0.18

_AWAY = places(HALF)[2]
_FOCUS = np.exp(-((_AWAY / 0.55) ** 4)).clip(1e-9)
_FOCUS_AND_DISC = np.stack([w / w.sum() for w in (_FOCUS, 1.0 * (_AWAY < 0.85))], 1).astype("f4")
_WIDE_FOCUS = np.exp(-((_AWAY / 0.6) ** 4)).clip(1e-9)
_WIDE_FOCUS /= _WIDE_FOCUS.sum()


def measure(
    planes: Floats,
    detailed: Floats,
    shaping: list[int],
    signs: list[int],
    parts: Floats | None = None,
) -> list[Floats]:
    """The measures of each of the FAMILIES, in order.

    `detailed` is the first shaping plane at its full size.
    `shaping` are the planes whose objects are found, of which the first gives the regions; `signs`
    say whether each plane's objects are bright or dark. `parts` are three regions that are known,
    of shape (images, HALF * HALF, 3), which take the place of the first three that are found.
    """
    first = shaping[0]
    count = len(planes)
    coarse = flat(blurred(planes, 1.0))
    outlines, masks = shapes(planes[:, first] * signs[first], LEVELS)
    others = [shapes(planes[:, at] * signs[at], LEVELS_OF_OTHER_PLANES) for at in shaping[1:]]
    # The whole object, its edge and its core; then other levels, and other planes' objects.
    regions = np.stack(
        [masks[at] for at in (0, 1, 4, 2, 5, 6)]
        + [own[0] for _, own in others]
        + _extremes(coarse[:, first]),
        2,
    )
    if parts is not None:
        regions[:, :, :3] = parts
    regions /= regions.sum(axis=1, keepdims=True) + 1e-3
    brightness, ground, contrast = _brightness(coarse)
    above = coarse - ground[:, :, None]
    # Texture is of the image at a standard contrast. Its own is among the other families.
    standard = (planes - ground[:, :, None, None]) / contrast[:, :, None, None]
    scales = [flat(local_shapes(standard, width)) for width in TEXTURE_WIDTHS]
    weights = np.concatenate([np.broadcast_to(rings(), (count, HALF**2, 3)), regions[:, :, :3]], 2)
    texture = np.log(np.hstack([m.reshape(count, -1, HALF**2) @ weights for m in scales]) + 1e-3)
    own_maps = np.hstack([maps[:, first] for maps in scales])
    variances = np.maximum((above * above) @ regions - (above @ regions) ** 2, 0)
    levels = np.concatenate([coarse @ regions, np.log(variances + 1e-6), coarse @ rings()], axis=2)
    # Where the contrast is the stain's own, texture at its true strength tells too.
    # The axes are images, widths, planes, kinds of texture and places. This takes the three finest
    # widths, edges and both kinds of line, and the three regions that follow the rings.
    by_kind = texture.reshape(count, len(TEXTURE_WIDTHS), -1, 6, 6)
    strength = by_kind[:, :3, :, [0, 2, 3], 3:]
    strength = strength + np.log(contrast)[:, None, :, None, None]
    height = above[:, first] / contrast[:, [first]] * signs[first]
    found = [
        [brightness],
        [texture[:, :, :3]],
        [texture[:, :, 3:]],
        _by_level(own_maps, coarse, height),
        [_together(own_maps, coarse[:, shaping])],
        [
            *map(peaks, scales),
            *map(spottiness, scales),
            fine_detail(detailed, contrast[:, [first]], weights),
            strongest_blob(height, coarse[:, shaping]),
        ],
        [levels, strength, *_together_in_parts(above[:, :MOST_PLANES_COMPARED], regions)],
        [outlines, *(own for own, _ in others)],
    ]
    return [np.hstack([each.reshape(count, -1) for each in own], dtype="f4") for own in found]


def _by_level(maps: Floats, coarse: Floats, height: Floats) -> list[Floats]:
    """Texture and colour within bands of brightness, which needs no object to be found."""
    exponent = -np.square((height[:, None] - BANDS[:, None]) / np.float32(BAND_WIDTH)) / 2
    bands = np.exp(exponent.clip(-14)) * _WIDE_FOCUS
    areas = bands.sum(axis=2, keepdims=True)
    bands = (bands / areas).transpose(0, 2, 1)
    return [np.log(maps @ bands + 1e-3), np.log(areas + 1e-3), coarse @ bands]


def _together(maps: Floats, coarse: Floats) -> Floats:
    """Which kinds of texture are found in the same places, and at which brightness."""
    kinds = np.flatnonzero(np.arange(maps.shape[1]) % 6 != 1)  # Spots are much like bright lines.
    values = np.hstack([np.sqrt(maps.take(kinds, axis=1)), coarse])
    return correlations(values, _WIDE_FOCUS)


def _together_in_parts(above: Floats, regions: Floats) -> list[Floats]:
    return [correlations(above, regions[:, None, :, at]) for at in (0, 2)]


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
