"""A project's place on disk, and its tie to the data that it was made from."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from askless.cache import ArrayCache, replacing
from askless.errors import AsklessError
from askless.sources import Source
from askless.store import Entry, Store

STORE = "project.sqlite"
CACHE = "cache"


def is_project(folder: Path) -> bool:
    return (folder / STORE).is_file()


def check_vacant(folder: Path) -> None:
    if is_project(folder):
        raise AsklessError(f"{folder} is already a project; open it, or choose another path.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AsklessError(f"{folder} is in use; choose a new or empty folder for the project.")


def start_store(file: Path | None, settings: dict[str, Any], opening: Sequence[Entry]) -> Store:
    store = Store.create(file, settings)
    with store.writing():
        store.append(opening)
    return store


def create(folder: Path, source: Source, settings: dict[str, Any], opening: list[Entry]) -> None:
    """The folder appears whole or not at all."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder) as draft:
            draft.mkdir()
            file = source.file or source.save(draft)
            settings = {**settings, "source": _describe(file, draft)}
            start_store(draft / STORE, settings, opening).close()
    except OSError as error:
        raise AsklessError(
            f"A project can't be made at {folder} ({error.strerror}); choose another path."
        ) from error


def open_store(folder: Path) -> Store:
    if not is_project(folder):
        raise AsklessError(f"There is no project at {folder}; make one with `askless init`.")
    return Store.open(folder / STORE)


def open_cache(folder: Path, store: Store) -> ArrayCache:
    origin = [store.setting("source")["sha256"], store.setting("seed"), store.setting("transform")]
    return ArrayCache(folder / CACHE, repr(origin))


def source_file(folder: Path, store: Store) -> Path:
    """The data file, once it is known to be as it was."""
    recorded = store.setting("source")
    places = [Path(os.path.normpath(folder / recorded["path"])), Path(recorded["first_path"])]
    file = next((place for place in places if place.is_file()), None)
    if file is None:
        raise AsklessError(f"The project's data is missing; put it back at {places[0]}.")
    if _stamp(file) != recorded["stamp"] and _digest(file) != recorded["sha256"]:
        raise AsklessError(
            f"{file} has changed since the project was made, so its answers may not match its"
            " rows; put the original back."
        )
    return file


def _describe(file: Path, folder: Path) -> dict[str, Any]:
    # Not resolved: the name of a link says what kind of file it is, and its target's may not.
    file = file.parent.resolve() / file.name
    same_drive = file.drive == folder.drive
    return {
        "path": Path(os.path.relpath(file, folder) if same_drive else file).as_posix(),
        "first_path": str(file),  # Finds the data when the project alone has moved.
        "stamp": _stamp(file),
        "sha256": _digest(file),
    }


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
