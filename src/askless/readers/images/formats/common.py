"""PNG, JPEG and the other everyday formats, through Pillow."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from askless.arrays import Array
from askless.readers.images.formats.base import MOST_PIXELS, ImageFile, Scene, check_size

# An EXIF tag, whose values above 4 say that the image is stored on its side.
ORIENTATION = 274


class CommonFile(ImageFile):
    endings = (
        ".png", ".jpg", ".jpeg", ".jfif", ".jpe", ".bmp", ".webp", ".avif", ".gif", ".apng",
        ".jp2", ".j2k", ".pgm", ".ppm", ".pbm", ".pnm", ".tga",
    )  # fmt: skip

    def __init__(self, file: Path | BinaryIO) -> None:
        from PIL import Image

        try:
            image = self._image = Image.open(file)
        except Image.DecompressionBombError:
            check_size(MOST_PIXELS, 2)  # Refuses it in the usual words.
        width, height = image.size
        if image.format == "JPEG" and image.getexif().get(ORIENTATION, 1) > 4:
            width, height = height, width
        self._is_grey = Image.getmodebase(image.mode) == "L"
        if image.mode in ("P", "PA"):
            palette = np.reshape(image.getpalette() or [0, 0, 0], (-1, 3))
            self._is_grey = not np.ptp(palette, axis=1).any()
        is_movie = isinstance(file, Path) and file.suffix.lower() in (".gif", ".apng")
        frames = getattr(image, "n_frames", 1) if is_movie else 1
        channels = 1 if self._is_grey else 3
        self.scenes = [Scene(height, width, channels, frames, is_colour=not self._is_grey)]

    def read(self, scene: int, time: int, plane: int) -> Array:
        from PIL import Image, ImageOps

        self._image.seek(time)
        image: Image.Image = self._image
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            return np.atleast_3d(np.asarray(image))
        if image.has_transparency_data:
            backdrop = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(backdrop, image.convert("RGBA"))
        mode = "L" if self._is_grey else "RGB"
        return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))

    def stored_numbers(self, time: int, plane: int) -> Array:
        self._image.seek(time)
        values = np.atleast_3d(np.asarray(self._image))
        without_alpha = 1 if values.shape[2] < 3 else 3
        return values[:, :, :without_alpha]

    def close(self) -> None:
        self._image.close()
