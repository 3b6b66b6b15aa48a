"""Finding every file in a folder. Those that can't be data are counted under a reason."""

import os
from collections import deque
from pathlib import Path

from askless.sources.account import Account, Reason

HIDDEN_STARTS = (".", "~$", "__MACOSX")
HIDDEN_NAMES = ("Thumbs.db", "desktop.ini")
ZARR_MARKS = (".zgroup", ".zattrs", "zarr.json")


def is_zarr(folder: Path) -> bool:
    """Whether a folder is a Zarr store, which is one image or one plate."""
    return any(os.path.isfile(folder / mark) for mark in ZARR_MARKS)  # noqa: PTH113 - never raises


def scan(root: Path, starts: list[str], account: Account) -> list[str]:
    """The files at or under `starts`, in name order. Paths are from `root`, which is the start "".

    Links are followed, after the real folders, and no folder is read twice.
    """
    found: list[str] = []
    seen: set[str] = set()
    waiting: deque[tuple[str, Reason | None]] = deque()
    for start in starts:
        if (root / start).is_dir() and not is_zarr(root / start):
            waiting.append((start, None))
        else:
            found.append(start)
    while waiting:
        folder, why = waiting.popleft()
        if (real := os.path.realpath(root / folder)) in seen:
            account.leave_out([_printable(folder)], Reason.REPEATED_FOLDER)
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
        except OSError as error:
            account.leave_out([_printable(folder) or "."], Reason.UNREADABLE, str(error.strerror))
            continue
        if why is None and _is_project({entry.name for entry in entries}):
            why = Reason.PROJECT
        for entry in entries:
            path = f"{folder}/{entry.name}" if folder else entry.name
            reason = why or _fault(entry)
            is_folder = _is_folder(entry)
            if is_folder and not (reason and entry.is_symlink()) and not is_zarr(Path(entry.path)):
                if entry.is_symlink():
                    waiting.append((path, reason))
                else:
                    waiting.appendleft((path, reason))
            elif reason:
                account.leave_out([_printable(path)], reason)
            else:
                found.append(path)
    return sorted(set(found))


def _is_project(names: set[str]) -> bool:
    is_starting = "unfinished" in names and names <= {"unfinished", "cache", "items"}
    return is_starting or "project.sqlite" in names


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112


def _fault(entry: os.DirEntry[str]) -> Reason | None:
    if entry.name.startswith(HIDDEN_STARTS) or entry.name in HIDDEN_NAMES:
        return Reason.HIDDEN
    if _printable(entry.name) != entry.name:
        return Reason.BAD_NAME
    if entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110
        return Reason.BROKEN_LINK
    return None if entry.is_file() or entry.is_dir() else Reason.OTHER_KIND


def _printable(path: str) -> str:
    return path if path.isascii() else path.encode(errors="replace").decode()
