"""Image files as arrays."""

import io
from pathlib import Path

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError

TIFF = (".tif", ".tiff")
IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".gif", *TIFF)
MOST_PIXELS = 80_000_000
MOST_CHANNELS = 64


class BadImage(AsklessError):
    """A file that is there, but can't be decoded."""


def read_content(file: Path) -> bytes:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise AsklessError(f"{file} can't be read ({error.strerror}); put it back.") from error
    if not content:
        raise AsklessError(f"{file} is empty; save it again.")
    return content


def read_pixels(file: Path, content: bytes | None = None) -> Floats:
    """Shape (height, width, channels), upright, with whole numbers scaled to run from 0 to 1."""
    content = content or read_content(file)
    try:
        is_tiff = content[:2] in (b"II", b"MM")
        pixels = np.atleast_3d((_decode_tiff if is_tiff else _decode)(io.BytesIO(content)))
    except Exception as error:  # Each decoder has errors of its own.
        reason = error if isinstance(error, AsklessError) else "is not a whole image"
        raise BadImage(f"{file.name} {reason}; save it again.") from error
    if pixels.dtype.kind in "ui":
        return pixels.astype("f4") / np.float32(np.iinfo(pixels.dtype).max)
    return np.nan_to_num(pixels.astype("f4"), posinf=0, neginf=0)


def with_channels(pixels: Floats, count: int) -> Floats:
    """Grey fills every channel, colour turns grey, and else channels are dropped or left black."""
    if pixels.shape[2] == count:
        return pixels
    if 1 in (count, pixels.shape[2]):
        return pixels.mean(axis=2, keepdims=True).repeat(count, axis=2)
    return np.pad(pixels[:, :, :count], [(0, 0), (0, 0), (0, max(count - pixels.shape[2], 0))])


def _check_size(pixels: int) -> None:
    if pixels > MOST_PIXELS:
        raise AsklessError(f"has over {MOST_PIXELS:,} pixels")


def _decode(stream: io.BytesIO) -> Array:
    from PIL import Image, ImageOps

    try:
        image: Image.Image = Image.open(stream)
    except Image.DecompressionBombError:
        _check_size(MOST_PIXELS + 1)
    _check_size(image.width * image.height)
    ImageOps.exif_transpose(image, in_place=True)
    if image.has_transparency_data and image.mode != "I;16":
        grey = image.mode in ("L", "LA")
        backdrop = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(backdrop, image.convert("RGBA")).convert(
            "L" if grey else "RGB"
        )
    if image.mode not in ("1", "L", "RGB", "F") and not image.mode.startswith("I"):
        image = image.convert("RGB")
    return np.asarray(image)


def _decode_tiff(stream: io.BytesIO) -> Array:
    """A stack in depth or time becomes its brightest projection."""
    import tifffile

    with tifffile.TiffFile(stream) as tiff:
        series, page = tiff.series[0], tiff.pages.first
        _check_size(series.size // 8)
        _check_size(page.imagewidth * page.imagelength)
        pixels, axes = series.asarray(), series.axes
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE and not tiff.is_imagej:
            pixels, axes = page.colormap.T[pixels], axes + "S"  # type: ignore[union-attr]
        elif page.photometric == tifffile.PHOTOMETRIC.RGB and page.extrasamples and axes[-1] == "S":
            pixels = pixels[..., :3] if page.extrasamples[0] else pixels  # Alpha is no channel.
    stacked = [at for at, (n, size) in enumerate(zip(axes, pixels.shape, strict=True))
               if n in "ZT" or (n not in "YX" and size > MOST_CHANNELS)]  # fmt: skip
    pixels = pixels.max(axis=tuple(stacked), keepdims=True)
    pixels = np.moveaxis(pixels, [axes.index("Y"), axes.index("X")], [0, 1])
    return pixels.reshape(*pixels.shape[:2], -1)[:, :, :MOST_CHANNELS]
