"""Files that come with a folder's images but are no items: thumbnails, and Cellpose's output."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from askless.readers.images.evidence import Evidence
from askless.readers.images.names.name import plain_name, tidy
from askless.readers.request import Request
from askless.sources.account import Reason

THUMBNAIL = re.compile(r"[_ .-]thumb(nail)?(?=[\0_ .-]|$)", re.IGNORECASE)
IMAGEXPRESS_THUMBNAIL = re.compile(r"(_w\d+_thumb\0*|_thumb\0+)$", re.IGNORECASE)
THUMBNAIL_FOLDER = re.compile(r"(^|/)thumb(nail)?s/", re.IGNORECASE)
# What Cellpose saves beside an image, besides its masks.
CELLPOSE_OUTPUT = re.compile(r"_(cp_output|(cp_)?outlines|(cp_)?flows|(cp_)?dP|cellprob)$")


def without_thumbnails(paths: Sequence[str], request: Request) -> list[str]:
    """A thumbnail has an image that it stands for, or a name that only ImageXpress gives."""
    marked = [path for path in paths if "thumb" in path.lower()]
    if not marked or len(marked) == len(paths):
        return list(paths)
    keys = {plain_name(path).key: path for path in paths}
    by_stem = {PurePosixPath(k).name: p for k, p in keys.items() if "thumb" not in k.lower()}
    found = set()
    pairs = {}  # Files in a folder of thumbnails, each with the image of the same name.
    for path in marked:
        text = plain_name(path).text
        has_original = THUMBNAIL.search(text) and tidy(THUMBNAIL.sub("", text)) in keys
        if has_original or IMAGEXPRESS_THUMBNAIL.search(text):
            found.add(path)
        elif THUMBNAIL_FOLDER.search(text) and (name := PurePosixPath(tidy(text)).name) in by_stem:
            pairs[path] = by_stem[name]
    if pairs:
        thumbnail, original = next(iter(pairs.items()))
        if Evidence(request.root).is_smaller(thumbnail, original):
            found.update(pairs)
    request.account.leave_out(sorted(found), Reason.THUMBNAIL)
    return [path for path in paths if path not in found]


def without_cellpose_output(paths: Sequence[str], request: Request) -> list[str]:
    request.account.leave_out(request.ending_with(("_seg.npy",)), Reason.PICKLE)
    stems = {path: path.rpartition(".")[0] for path in paths}
    known = set(stems.values())
    found = {
        path
        for path, stem in stems.items()
        if (match := CELLPOSE_OUTPUT.search(stem)) and stem[: match.start()] in known
    }
    request.account.leave_out(sorted(found), Reason.MASK)
    return [path for path in paths if path not in found]
