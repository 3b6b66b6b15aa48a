"""The size of a pixel in micrometres, from the lengths and units that files give."""

import math

# The units as OME-XML, OME-Zarr and ImageJ spell them. Inches are missing on purpose: they are a
# printer's unit, and a resolution such as 72 dots an inch says nothing of the specimen.
MICROMETRES_IN = {
    **dict.fromkeys(["nm", "nanometer", "nanometre"], 1e-3),
    **dict.fromkeys(["um", "\u00b5m", "\u03bcm", "\\u00b5m", "micron", "microns"], 1.0),
    **dict.fromkeys(["micrometer", "micrometre"], 1.0),
    **dict.fromkeys(["mm", "millimeter", "millimetre"], 1e3),
    **dict.fromkeys(["cm", "centimeter", "centimetre"], 1e4),
    **dict.fromkeys(["m", "meter", "metre"], 1e6),
}
# A larger pixel is no microscope's, but a default: 300 dots an inch make 85 micrometres.
LARGEST_PIXEL = 50
TOLERANCE_OF_A_SQUARE = 0.01

type Length = tuple[object, object]
"""A number and its unit, as a file has them. Either may be missing, or be nonsense."""


def pixel_size(width: Length, height: Length) -> float | None:
    """In micrometres, or None unless the pixels are square and of a believable size."""
    across, down = _in_micrometres(*width), _in_micrometres(*height)
    is_square = math.isclose(across, down, rel_tol=TOLERANCE_OF_A_SQUARE)
    return across if is_square and 0 < across <= LARGEST_PIXEL else None


def _in_micrometres(number: object, unit: object) -> float:
    try:
        return float(str(number)) * MICROMETRES_IN[str(unit).lower()]
    except KeyError, ValueError:
        return math.nan
