"""Image files of any format: what they hold, their pixels, and whether they have changed."""

import unicodedata
import weakref
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError, DataChanged, MissingExtra
from askless.readers.images.formats import ACQUISITION_ENDINGS, FORMATS, ImageFile, Scene
from askless.readers.images.formats.base import check_size
from askless.readers.images.formats.common import CommonFile
from askless.readers.images.formats.ome_zarr import OmeZarr
from askless.readers.images.formats.tiff import TiffFile
from askless.sources.images import BadImage, Reference, Stack

MOST_CHANNELS = 64
# A larger file stays open between reads, and its checksum is of blocks spread through it.
LARGE_FILE = 1 << 25
BLOCKS_CHECKED = 64
BLOCK = 1 << 16

Stamp = tuple[int, int]
"""A file's size, and the time at which it was last changed."""


def scenes_of(file: Path, stack: Stack = "depth") -> list[Scene]:
    """`stack` says what the pages of a plain stack are."""
    with _opened(file) as image:
        return [_with_stack(scene, stack) for scene in image.scenes]


def parts_of(file: Path) -> set[Path]:
    """The other files that an image is spread over."""
    with _opened(file) as image:
        parts = {part for at in range(len(image.scenes)) for part in image.parts(at)}
    return parts - {file.resolve()}


def read_pixels(file: Path, part: Reference | None = None, stack: Stack = "depth") -> Floats:
    """Shape (height, width, channels), upright, with whole numbers scaled to run from 0 to 1."""
    return scaled(read_unscaled(file, part, stack))


def read_unscaled(file: Path, part: Reference | None, stack: Stack) -> Array:
    """The same pixels in the file's own type of number."""
    _, at, time, plane, channel = part or Reference("")
    with _opened(file) as image:
        scene = image.scenes[at]
        check_size(scene.height, scene.width)
        if scene.is_plain_stack and stack == "time":
            plane = time  # The file holds its time points as planes.
            time = None
        times = range(scene.times) if time is None else [time]
        planes = range(scene.planes) if plane is None else [plane]
        if scene.is_plain_stack and stack == "channels":
            layers = [image.read(at, times[0], page) for page in planes[:MOST_CHANNELS]]
            pixels = np.concatenate(layers, axis=2)
        else:
            frames = (image.read(at, each, depth) for each in times for depth in planes)
            pixels = next(frames)
            for frame in frames:
                pixels = np.maximum(pixels, frame)
        return pixels[:, :, :MOST_CHANNELS] if channel is None else pixels[:, :, [channel]]


def read_numbers(file: Path, pages: Sequence[int]) -> Array:
    """A mask's values as they are stored, of shape (pages, height, width, channels). The pages are
    counted through the planes of each time point in turn."""
    with _opened(file) as image:
        scene = image.scenes[0]
        check_size(scene.height, scene.width)
        return np.stack([image.stored_numbers(*divmod(page, scene.planes)) for page in pages])


def scale_of(pixels: Array) -> float:
    """What `scaled` divides these pixels by."""
    return float(np.iinfo(pixels.dtype).max) if pixels.dtype.kind in "ui" else 1.0


def scaled(pixels: Array) -> Floats:
    if pixels.dtype.kind in "ui":
        return np.divide(pixels, np.float32(scale_of(pixels)), dtype="f4")
    return np.nan_to_num(pixels.astype("f4"), copy=False, posinf=0, neginf=0)


def locate(root: Path, path: str) -> Path:
    """macOS writes an accent as a mark after its letter, where a table has them as one."""
    if path.isascii():
        return root / path
    forms = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
    return next((root / form for form in forms if (root / form).exists()), root / path)


def files_of(root: Path, references: Sequence[Reference]) -> list[Path]:
    """Every file that these pixels come from."""
    found: list[Path] = []
    for path, scene in dict.fromkeys(each[:2] for each in references):
        file = locate(root, path)
        if not path.lower().endswith(CommonFile.endings + TiffFile.endings) and file.is_dir():
            with _opened(file) as image:
                found += image.parts(scene)
        else:
            found.append(file)
    return found


def stamp(files: Sequence[Path]) -> int:
    """A number that changes with the files' sizes and times, and costs no reading."""
    return _as_one(list(map(_stamp, files)))


def stamp_and_checksum(files: Sequence[Path]) -> tuple[int, int]:
    stamps = list(map(_stamp, files))
    total = 0
    for file, (size, _) in zip(files, stamps, strict=True):
        with (
            _explaining(file),
            file.open("rb", buffering=0 if size <= LARGE_FILE else -1) as stream,
        ):
            if size <= LARGE_FILE:
                total = zlib.crc32(stream.read(), total)
                continue
            for start in np.linspace(0, size - BLOCK, BLOCKS_CHECKED).astype(int).tolist():
                stream.seek(start)
                total = zlib.crc32(stream.read(BLOCK), total)
    return _as_one(stamps), total


def _as_one(stamps: list[Stamp]) -> int:
    return zlib.crc32(repr(stamps).encode())


def _stamp(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError as error:
        raise DataChanged(f"{file} can't be read ({error.strerror}); put it back.") from error
    if not status.st_size and not file.is_dir():
        raise BadImage(f"{file.name} is empty; save it again.")
    return status.st_size, status.st_mtime_ns


def _with_stack(scene: Scene, stack: Stack) -> Scene:
    if not scene.is_plain_stack or stack == "depth":
        return scene
    if stack == "time":
        return scene._replace(times=scene.planes, planes=1)
    channels = min(scene.channels * scene.planes, MOST_CHANNELS)
    return scene._replace(channels=channels, planes=1, channel_names=(), is_colour=False)


@contextmanager
def _opened(file: Path) -> Iterator[ImageFile]:
    size, changed = _stamp(file)
    with _explaining(file):
        if size > LARGE_FILE or file.name.lower().endswith(ACQUISITION_ENDINGS):
            kept = _kept_open(file, (size, changed))
            with kept.lock:
                yield kept.image
        else:
            with closing(_open(file)) as image:
                yield image


def _open(file: Path) -> ImageFile:
    ending = file.suffix.lower()
    kind = OmeZarr if file.is_dir() else next((f for f in FORMATS if ending in f.endings), None)
    if kind in (None, CommonFile, TiffFile):  # These are often saved under each other's endings.
        with file.open("rb") as stream:
            kind = TiffFile if stream.read(2) in (b"II", b"MM") else CommonFile
    assert kind
    return kind(file)


class _KeptOpen:
    """Opening a file of many scenes takes far longer than reading one of them."""

    def __init__(self, file: Path) -> None:
        self.image = _open(file)
        self.lock = Lock()
        weakref.finalize(self, self.image.close)


@lru_cache(maxsize=4)
def _kept_open(file: Path, _version: Stamp) -> _KeptOpen:
    return _KeptOpen(file)


@contextmanager
def _explaining(file: Path) -> Iterator[None]:
    try:
        yield
    except MissingExtra, MemoryError:
        raise
    except AsklessError as error:
        raise BadImage(f"{file.name} {error}.") from error
    except PermissionError as error:
        raise AsklessError(f"{file} can't be read ({error.strerror}); check it.") from error
    except Exception as error:  # Each decoder has errors of its own.
        raise BadImage(f"{file.name} is not a whole image; save it again.") from error
