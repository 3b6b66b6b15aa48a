"""QuPath's measurements, whose first columns say where an object is and what it is called."""

import re
from pathlib import Path

from askless.readers.options import ReadOptions
from askless.sources import Source
from askless.sources.unused import Unused

CENTROID = re.compile(r"Centroid [XY]( \S+)?")
# An object's name repeats its class, once it has one.
ABOUT_THE_OBJECT = ("Image", "Object type", "Name", "Parent", "ROI", "TMA core", "TMA Core")
CLASSES = ("Class", "Classification")


def is_qupath_file(file: Path) -> bool:
    """QuPath saves one image's measurements as .txt."""
    with file.open("rb") as stream:
        return b"\tCentroid X" in stream.readline(1 << 16)


def as_qupath(source: Source, options: ReadOptions) -> Source | None:
    centroids = list(filter(CENTROID.fullmatch, source.columns))
    about = [name for name in source.columns if name in ABOUT_THE_OBJECT]
    if not (centroids and about):
        return None
    classes = {name: Unused.LIKE_ANSWERS for name in source.columns if name in CLASSES}
    source.reserved = {
        **source.reserved,
        **dict.fromkeys(about + centroids, Unused.BOOKKEEPING),
        **classes,
    }
    source.account.assume("read as QuPath's measurements", "by the names of its columns", "--use")
    return source
