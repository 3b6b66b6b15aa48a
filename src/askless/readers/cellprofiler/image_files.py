"""Finding the images that CellProfiler measured, and each cell within them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path, PureWindowsPath

import numpy as np
import polars as pl

from askless.errors import AsklessError, counted
from askless.readers.cellprofiler.properties import listed
from askless.readers.images.formats import IMAGE_ENDINGS, Scene
from askless.readers.images.formats.files import scenes_of
from askless.readers.images.loading import FileImages
from askless.readers.images.names.stains import NUCLEAR_STAIN
from askless.sources.account import Account
from askless.sources.images import REFERENCES, Reference, references_text

USUAL_SIDE = 64
MADE_BY_THE_PIPELINE = re.compile(r"outlines?$|overlay|^illum", re.IGNORECASE)


class ImageFinder:
    """Exports name folders on the machine that ran them, so images are looked for by name."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if path.lower().endswith(IMAGE_ENDINGS):
                self._by_name[_composed(path.rpartition("/")[2])].append(path)

    def columns(self, images: pl.DataFrame, channels: list[str], export: Path) -> pl.DataFrame:
        """For each row of an Image table, its file of each channel, and which frames of them."""
        found = []
        for name in channels:
            folders = images.get_column(f"PathName_{name}", default=[None] * len(images))
            pairs = zip(folders, images[f"FileName_{name}"], strict=True)
            paths = [self._locate(folder, file, export) for folder, file in pairs]
            found.append(pl.Series(f"{name} file", paths, pl.String))
        table = pl.DataFrame(found)
        frames = self._frames(images, channels, table) if found else None
        return table if frames is None else table.with_columns(frames)

    def _locate(self, folder: str | None, file: str | None, export: Path) -> str | None:
        """The path from the root of the likeliest file of this name, or else its recorded path."""
        if not file:
            return None
        recorded = PureWindowsPath(_composed(folder or ""), _composed(file))

        def agreement(path: str) -> tuple[int, int]:
            parts = Path(_composed(str((self.root / path).absolute()))).parts
            same_end = _shared(parts[::-1], recorded.parts[::-1])
            nearness_to_export = _shared(parts, export.absolute().parts)
            return same_end, nearness_to_export

        found = self._by_name.get(recorded.name, [])
        found = sorted(found, key=agreement, reverse=True) if len(found) > 1 else found
        # If two files of one name fit equally well, picking one could show the wrong cell.
        if found and (len(found) == 1 or agreement(found[0]) > agreement(found[1])):
            return found[0]
        original = Path(folder or "", file)
        return str(original) if original.is_absolute() and original.is_file() else None

    def _frames(
        self, images: pl.DataFrame, channels: list[str], files: pl.DataFrame
    ) -> pl.Series | None:
        """A movie, or a file with every channel, gives each row a frame of its own."""

        def numbers(*names: str) -> list[int]:
            name = next((name for name in names if name in images.columns), None)
            cells = images[name].cast(pl.Float64, strict=False) if name else [0] * len(images)
            return [int(np.nan_to_num(cell or 0)) for cell in cells]

        @cache
        def scenes(path: str) -> list[Scene]:
            with suppress(AsklessError):
                return scenes_of(self.root / path)
            return []

        series = [numbers(f"Series_{name}", "Metadata_Series") for name in channels]
        frames = [numbers(f"Frame_{name}", "Metadata_Frame") for name in channels]
        if not any(number > 0 for each in (*series, *frames) for number in each):
            return None
        rows = []
        for at, paths in enumerate(files.iter_rows()):
            parts = [
                _frame(path, scenes(path), series[own][at], frames[own][at])
                for own, path in enumerate(paths)
                if path
            ]
            rows.append(references_text([[part] for part in parts]) if all(paths) else None)
        return pl.Series(REFERENCES, rows, pl.String)


def _frame(path: str, scenes: list[Scene], series: int, index: int) -> Reference:
    """CellProfiler counts a file's frames as they are stored, over channels, depth and time."""
    if not 0 <= series < len(scenes):
        return Reference(path, max(series, 0))
    scene = scenes[series]
    sizes = {"T": scene.times, "Z": scene.planes, "C": 1 if scene.is_colour else scene.channels}
    if np.prod(list(sizes.values())) == 1:
        return Reference(path, series)
    at = {}
    index = max(index, 0)
    for axis in reversed(scene.frame_order[1:]):
        index, at[axis] = divmod(index, sizes[axis])
    at[scene.frame_order[0]] = index
    return Reference(path, series, at["T"], at["Z"], None if scene.is_colour else at["C"])


def channels_of(columns: Sequence[str], properties: dict[str, str]) -> list[str]:
    """The channels' names, nuclei first. What the pipeline made itself is left out."""
    names = [name.removeprefix("FileName_") for name in columns if name.startswith("FileName_")]
    shown = [each.partition("FileName_")[2] for each in listed(properties, "image_file_cols")]
    plain = [name for name in names if not MADE_BY_THE_PIPELINE.search(name)]
    loaded = [name for name in plain if {f"MD5Digest_{name}", f"Frame_{name}"} & set(columns)]
    chosen = [name for name in shown if name in names] or loaded or plain or names
    return sorted(chosen, key=lambda name: not NUCLEAR_STAIN.search(name))


def centre_columns(columns: Sequence[str], name: str, properties: dict[str, str]) -> list[str]:
    """The columns with the x and y of the object called `name`, or else of any object."""
    pairs = [[properties.get("cell_x_loc", ""), properties.get("cell_y_loc", "")]]
    starts = [f"{name}_Location_Center_", f"{name}_AreaShape_Center_"]
    for ending in ("Nuclei_Location_Center_X", "Location_Center_X", "AreaShape_Center_X"):
        starts += [column[:-1] for column in columns if column.endswith(ending)]
    pairs += [[f"{start}X", f"{start}Y"] for start in starts]
    return next((pair for pair in pairs if set(pair) <= set(columns)), [])


def crop_side(areas: pl.Series | None, properties: dict[str, str]) -> int:
    if properties.get("image_tile_size", "").isdecimal():
        return int(np.clip(int(properties["image_tile_size"]), 16, 1024))
    area = None if areas is None else areas.cast(pl.Float64, strict=False).quantile(0.9)
    return int(np.clip(2.4 * np.sqrt(area or USUAL_SIDE**2 / 6), 24, 1024))


def images_of(
    located: pl.DataFrame, root: Path, centre: list[str], side: int, account: Account
) -> FileImages | None:
    """`located` has a row of `ImageFinder.columns` for each cell."""
    files = [name for name in located.columns if name != REFERENCES]
    found = [name for name in files if located[name].count()]
    if not (found and centre) or (found != files and REFERENCES in located.columns):
        why = "No images were found" if centre or not found else "No column has the cells' places"
        account.notes.append(f"{why}, so cells show as numbers; --images names the images' folder.")
        return None
    if found != files:
        absent = [name.removesuffix(" file") for name in files if name not in found]
        account.notes.append(f"No image was found for {', '.join(absent)}.")
    if lacking := len(located) - len(located.drop_nulls(found)):
        account.notes.append(
            f"The images of {counted(lacking, 'cell')} were not found; see --images."
        )
    names = [name.removesuffix(" file") for name in found]
    images = FileImages(root, found, names=names, centre=centre, side=side, learn=False)
    images.internal = [REFERENCES] if REFERENCES in located.columns else []
    images.nuclei = 0 if NUCLEAR_STAIN.search(names[0]) else None
    return images


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _shared(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    """How many parts two paths start with alike."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
