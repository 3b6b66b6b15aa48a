"""Answers as a folder for each class, which is how most image and text libraries read them."""

import io
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from askless.cache import replacing
from askless.errors import AsklessError, DataChanged
from askless.explore.display import Display
from askless.export.files import check_folder_of
from askless.project import OpenProject
from askless.project.data.items import Items
from askless.sources.images import Reference

UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$')
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def write_class_folders(project: OpenProject, target: Path) -> None:
    """Write a file for each answer. Images keep their files, crops of cells become TIFFs, and
    anything else becomes text."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AsklessError(f"{target} is in use; choose a new or empty folder.")
    check_folder_of(target)
    items, answers = project.items, project.state.all_answers
    folders = safe_names(project.state.classes)
    names = safe_names(str(items.ids[row]) for row in answers)
    with replacing(target.resolve()) as draft:
        draft.mkdir()
        for row, label in answers.items():
            place = draft / folders[label]
            place.mkdir(exist_ok=True)
            try:
                content, ending = _as_file(items, row)
            except DataChanged as error:  # The answer is still there, in the file's name and place.
                content, ending = str(error).encode(), ".missing"
            name = names[str(items.ids[row])]
            (place / (name if name.endswith(ending) else name + ending)).write_bytes(content)


def _as_file(items: Items, row: int) -> tuple[bytes, str]:
    """An item as the content of a file, with the file's ending."""
    source, local = items.source_of(row)
    if (pixels := source.pixels(local)) is None:  # Only an image's file is ever copied.
        fields = Display(items).fields(row)
        prose = [field["value"] for field in fields if field["prose"]]
        return "\n".join(prose or [f"{f['name']}: {f['value']}" for f in fields]).encode(), ".txt"
    if (images := source.images) and not images.centre:
        layers = images.layers(source.image_item(local))
        file = images.root / layers[0][0].path
        if layers == ((Reference(layers[0][0].path),),) and file.is_file():
            return file.read_bytes(), file.suffix
    from tifffile import imwrite

    tiff = io.BytesIO()
    imwrite(tiff, np.moveaxis(pixels, 2, 0), imagej=True, metadata={"axes": "CYX"})
    return tiff.getvalue(), ".tif"


def safe_names(texts: Iterable[str]) -> dict[str, str]:
    """File names that stay in their folder, and differ even where letter case does not count."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for text in texts:
        name = base = UNSAFE.sub("_", text.encode()[-150:].decode(errors="ignore")) or "_"
        number = 1
        while name.casefold() in taken or DEVICE.fullmatch(name):
            number += 1
            name = f"{number}_{base}"
        names[text] = name
        taken.add(name.casefold())
    return names
