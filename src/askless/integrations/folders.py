"""Answers as a folder for each class, which is how most image and text libraries read them."""

import re
from collections.abc import Iterable
from pathlib import Path

from askless.errors import AsklessError
from askless.project import Project, replacing

UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$')
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def write_class_folders(project: Project, target: Path) -> None:
    """Pictures keep their files; crops of cells become TIFFs; anything else becomes text."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AsklessError(f"{target} is in use; choose a new or empty folder.")
    labels = project.labels
    folders, names = safe_names(map(str, project.classes)), safe_names(map(str, labels))
    with replacing(target.resolve()) as draft:
        draft.mkdir()
        for item, label in labels.items():
            (place := draft / folders[str(label)]).mkdir(exist_ok=True)
            content, ending = project.as_file(item)
            name = names[str(item)]
            (place / (name if name.endswith(ending) else name + ending)).write_bytes(content)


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
