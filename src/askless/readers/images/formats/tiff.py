"""TIFF, with the axes that OME, ImageJ and microscopes' own metadata give it."""

import logging
import math
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from askless.arrays import Array
from askless.readers.images.formats.base import ImageFile, Scene, channels_last, on_white
from askless.readers.images.formats.ome_xml import OmeImage, read_ome_xml
from askless.readers.images.formats.units import pixel_size

# The values of the tag PhotometricInterpretation.
MINISWHITE, RGB, PALETTE, CMYK, YCBCR = 0, 2, 3, 5, 6
YCBCR_TO_RGB = np.array([[1, 1, 1], [0, -0.344136, 1.772], [1.402, -0.714136, 0]], "f4")
JPEG_COMPRESSIONS = (6, 7)
# tifffile's letters: channels, samples and wavelengths; unnamed axes; positions and tiles.
CHANNEL_AXES = "CSE"
UNNAMED_AXES = "QI"
SCENE_AXES = "RMP"
MOST_CHANNELS_LAST = 8
LARGEST_SHARE_OF_A_THUMBNAIL = 0.3

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # The account names bad files.


class TiffFile(ImageFile):
    endings = (".tif", ".tiff", ".btf", ".tf8", ".tf2", ".lsm", ".stk")

    def __init__(self, file: Path) -> None:
        import tifffile

        self._tiff = tifffile.TiffFile(file)
        self._parts: list[tuple[_Series, int]] = []
        self.scenes = []
        every = self._tiff.series
        ome = read_ome_xml(self._tiff.ome_metadata or "") if every[0].kind == "ome" else []
        areas = [each.keyframe.imagelength * each.keyframe.imagewidth for each in every]
        for at, each in enumerate(every):
            is_small = areas[at] < LARGEST_SHARE_OF_A_THUMBNAIL * max(areas)
            if (is_small and not ome) or (areas[at] < max(areas) and each.keyframe.is_reduced):
                continue
            named = (image for image in ome if image.name == each.name)
            about = ome[at] if len(ome) == len(every) else next(named, OmeImage())
            series = _Series(each)
            for position in range(series.count(SCENE_AXES)):
                self._parts.append((series, position))
                self.scenes.append(series.scene(about))

    def read(self, scene: int, time: int, plane: int) -> Array:
        series, position = self._parts[scene]
        return series.as_seen(series.read(position, time, plane))

    def stored_numbers(self, time: int, plane: int) -> Array:
        return self._parts[0][0].read(0, time, plane)

    def parts(self, scene: int) -> list[Path]:
        series = self._parts[scene][0].series
        pages = filter(None, series.pages) if series.is_multifile else ()
        return sorted({Path(page.parent.filehandle.path).resolve() for page in pages})

    def close(self) -> None:
        self._tiff.close()


class _Series:
    """One of tifffile's series, with a meaning given to each of its axes."""

    def __init__(self, series: Any) -> None:
        self.series = series
        self._page = series.keyframe
        self._axes: str = series.axes
        # tifffile saves an array with its channels last as a great many pages of a few columns.
        shape = series.shape
        if re.search("[QI]YX$", self._axes) and shape[-1] <= MOST_CHANNELS_LAST < shape[-3] / 2:
            self._axes = f"{self._axes[:-3]}YXS"
        # Unnamed axes are the planes, unless there are two, or a depth is named: then they end in
        # channels, as they do in ImageJ.
        unnamed = [at for at, axis in enumerate(self._axes) if axis in UNNAMED_AXES]
        if unnamed and (len(unnamed) > 1 or "Z" in self._axes) and "C" not in self._axes:
            self._axes = f"{self._axes[: unnamed[-1]]}C{self._axes[unnamed[-1] + 1 :]}"
        if "X" in self._axes[:-1] and self._axes[-1] in UNNAMED_AXES:
            self._axes = f"{self._axes[:-1]}S"
        self._depth = "".join(set(self._axes) - set(f"YXT{CHANNEL_AXES}{SCENE_AXES}"))

    def count(self, axes: str) -> int:
        """The product of the sizes of those of these axes that the series has."""
        sizes = zip(self._axes, self.series.shape, strict=True)
        return math.prod(size for axis, size in sizes if axis in axes)

    def scene(self, about: OmeImage) -> Scene:
        page, channels = self._page, self.count(CHANNEL_AXES)
        if self._palette is not None:
            channels *= self._palette.shape[1]
        elif self._has_alpha or (page.photometric == CMYK and channels == 4):
            channels -= 1
        names = about.channels or self._channel_names()
        in_colour = page.photometric in (RGB, PALETTE, CMYK, YCBCR) and page.bitspersample <= 8
        stored = [axis if axis in "TC" else "Z" for axis in self._axes if axis not in "YXS"]
        is_slices = self.series.kind == "imagej" and self._axes == "ZYX"
        planes = self.count(self._depth)
        return Scene(
            height=self.count("Y"),
            width=self.count("X"),
            channels=channels,
            times=self.count("T"),
            planes=planes,
            channel_names=tuple(names) if len(names) == channels else (),
            is_colour=in_colour and channels == 3,
            is_plain_stack=planes > 1 and (is_slices or not self._names_its_depth()),
            are_slices=is_slices,
            frame_order="".join(dict.fromkeys([*stored, *"TZC"])),
            name=about.name,
            plate=about.plate,
            well=about.well,
            pixel_size=about.pixel_size or self._imagej_pixel_size(),
        )

    def read(self, position: int, time: int, plane: int) -> Array:
        series, shape = self.series, self.series.shape
        index: list[Any] = [slice(None)] * len(shape)
        for axes, wanted in ((SCENE_AXES, position), ("T", time), (self._depth, plane)):
            own = [at for at, axis in enumerate(self._axes) if axis in axes]
            places = np.unravel_index(wanted, [shape[at] for at in own]) if own else ()
            for at, place in zip(own, places, strict=True):
                index[at] = int(place)
        axes = "".join(a for a, i in zip(self._axes, index, strict=True) if i == slice(None))
        outer = len(shape) - self._page.ndim
        if len(axes) == len(shape):
            pixels = series.asarray()
        elif shape[outer:] == self._page.shape and len(series) == np.prod(shape[:outer]):
            pages = np.arange(len(series)).reshape(shape[:outer])[tuple(index[:outer])]
            pixels = series.parent.asarray(key=pages.ravel().tolist(), series=series)
            pixels = pixels.reshape(*pages.shape, *shape[outer:])[(..., *index[outer:])]
        else:  # Its frames are not pages, as in ImageJ's files of over 4 GB.
            pixels = np.array(self._whole[tuple(index)])
        return channels_last(pixels, axes)

    def as_seen(self, pixels: Array) -> Array:
        """Stored values as the grey levels or colours that a viewer would show."""
        page = self._page
        if self._palette is not None:
            return self._palette.take(pixels, axis=0).reshape(*pixels.shape[:2], -1)
        top = 2**page.bitspersample - 1 if pixels.dtype.kind == "u" else 1
        if page.photometric == CMYK and pixels.shape[2] == 4:
            paper = 1 - pixels.astype("f4") / top
            return paper[:, :, :3] * paper[:, :, 3:]
        if page.photometric == YCBCR and page.compression not in JPEG_COMPRESSIONS:
            centred = (pixels - np.array([0, 1, 1], "f4") * (top + 1) / 2) / np.float32(top)
            return (centred @ YCBCR_TO_RGB).clip(0, 1)
        alpha = None
        if self._has_alpha:
            alpha = pixels[:, :, -1:]
            pixels = pixels[:, :, :-1]
        if page.photometric == MINISWHITE:
            pixels = ~pixels if pixels.dtype == bool else top - pixels
        if pixels.dtype == np.uint8 and page.bitspersample < 8:
            pixels = pixels * (255 // top)
        return pixels if alpha is None else on_white(pixels, alpha)

    @cached_property
    def _whole(self) -> Array:
        if self.series.dataoffset is None:
            return self.series.asarray()
        return self.series.asarray(out="memmap")

    @cached_property
    def _palette(self) -> Array | None:
        """Shape (values, 1) if it is grey, and else (values, 3). ImageJ's only tints a channel."""
        page = self._page
        if page.photometric != PALETTE or page.colormap is None or self.series.parent.is_imagej:
            return None
        colours = page.colormap.T
        colours = colours if colours.max() > 255 else colours.astype(np.uint8)
        return colours if np.ptp(colours, axis=1).any() else colours[:, :1]

    @cached_property
    def _has_alpha(self) -> bool:
        page = self._page
        if not (page.extrasamples and page.extrasamples[-1]) or "C" in self._axes:
            return False
        if self.series.kind != "shaped":
            return True
        # Unless it is told otherwise, tifffile saves any four channels as colours and alpha.
        last = self.read(0, 0, 0)[:, :, -1]
        opaque = last == (np.iinfo(last.dtype).max if last.dtype.kind in "ui" else 1)
        is_transparency = opaque.mean() > 0.02 and (opaque | (last == 0)).mean() > 0.5
        return bool(is_transparency or (last.dtype == np.uint8 and not np.ptp(last)))

    def _names_its_depth(self) -> bool:
        return set(self._depth).isdisjoint(UNNAMED_AXES)

    def _imagej_pixel_size(self) -> float | None:
        """A TIFF's resolution counts only if ImageJ names its unit. Others write a default."""
        about = self.series.parent.imagej_metadata or {}
        across, down = self._page.resolution
        if not (across and down and "unit" in about):
            return None
        return pixel_size(
            (1 / across, about["unit"]), (1 / down, about.get("yunit", about["unit"]))
        )

    def _channel_names(self) -> list[str]:
        tiff = self.series.parent
        names = None
        if self.series.kind == "imagej":
            names = (tiff.imagej_metadata or {}).get("Labels")
        elif self.series.kind == "shaped":
            channel = (tiff.shaped_metadata or [{}])[0].get("Channel")
            names = channel.get("Name") if isinstance(channel, dict) else None
        elif tiff.is_metaseries:
            names = (tiff.metaseries_metadata or {}).get("PlaneInfo", {}).get("_IllumSetting_")
        return [names] if isinstance(names, str) else list(map(str, names or ()))
