"""A project's place on disk, and its tie to the files that it was made from."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from shutil import rmtree
from typing import Any

from askless.errors import AsklessError
from askless.store import Store

STORE = "project.sqlite"
CACHE = "cache"
# There until a new project has given its first question, so that an interrupted start can resume.
UNFINISHED = "unfinished"

Tie = dict[str, Any]


def is_project(folder: Path) -> bool:
    return (folder / STORE).is_file()


def is_unfinished(folder: Path) -> bool:
    return (folder / UNFINISHED).is_file()


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Claim a folder for a new project. Bad input leaves nothing; an interruption, the cache."""
    if is_project(folder):
        raise AsklessError(f"{folder} is already a project; open it, or choose another path.")
    existed = folder.exists()
    if existed and (not folder.is_dir() or (any(folder.iterdir()) and not is_unfinished(folder))):
        raise AsklessError(f"{folder} is in use; choose a new or empty folder for the project.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / UNFINISHED).touch()
        yield
    except (AsklessError, OSError) as error:
        if not is_project(folder):
            rmtree(folder, ignore_errors=True)
            if existed:
                folder.mkdir(exist_ok=True)
        if isinstance(error, AsklessError):
            raise
        reason = error.strerror or error
        raise AsklessError(
            f"A project can't be made at {folder} ({reason}); choose another path."
        ) from error


def open_store(folder: Path) -> Store:
    if not is_project(folder):
        raise AsklessError(f"There is no project at {folder}; make one with `askless init`.")
    return Store.open(folder / STORE)


def tie_to(file: Path, folder: Path) -> Tie:
    """How to find a file again, and to know that it is unchanged."""
    return way_to(file, folder) | {"stamp": _stamp(file), "sha256": digest(file)}


def way_to(path: Path, folder: Path) -> Tie:
    # Not resolved: the name of a link says what kind of file it is, and its target's may not.
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    same_drive = path.drive == folder.drive
    tie: Tie = {"path": Path(os.path.relpath(path, folder) if same_drive else path).as_posix()}
    if not path.is_relative_to(folder):
        tie["first_path"] = str(path)  # Finds the data when the project alone has moved.
    return tie


def follow(tie: Tie, folder: Path, probe: str = "") -> Path:
    """The file, once it is known to be as it was; or the folder, which should hold `probe`."""
    places = [Path(os.path.normpath(folder / tie["path"]))]
    places += [Path(tie["first_path"])] if "first_path" in tie else []
    if "sha256" not in tie:
        return next((place for place in places if (place / probe).exists()), places[0])
    file = next((place for place in places if place.is_file()), None)
    if file is None:
        raise AsklessError(f"The project's data is missing; put it back at {places[0]}.")
    if _stamp(file) != tie["stamp"] and digest(file) != tie["sha256"]:
        raise AsklessError(
            f"{file} has changed since the project was made, so its answers may not match its"
            " rows; put the original back."
        )
    return file


def digest(file: Path) -> str:
    return _digest(file.resolve(), tuple(_stamp(file)), file.stat().st_ctime_ns)


@lru_cache(maxsize=4096)
def _digest(file: Path, *_when: object) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]
