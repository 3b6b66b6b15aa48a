"""A project's place on disk."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from shutil import rmtree

from askless.errors import AsklessError

STORE = "project.sqlite"
CACHE = "cache"
QUESTIONS = f"{CACHE}/questions.jsonl"
OUTLINES = "outlines.sqlite"
ITEMS = "items"
TOKEN, PORT = "token", "port"
NETWORK = "network.sqlite"
# There until a new project has given its first question, so that an interrupted start can resume.
UNFINISHED = "unfinished"
# Git is to keep the answers and the project's copy of its items, and nothing else.
NOT_FOR_GIT = f"""\
# Whoever has the token can label on the page.
/{TOKEN}
# These belong to one machine, or can be made again.
/{PORT}
/{CACHE}/
/{NETWORK}
/{UNFINISHED}
/*-journal
/project.format-*.sqlite
"""


def keep_out_of_git(folder: Path) -> None:
    """Write the project's .gitignore, unless it has one or can't be written to."""
    with suppress(OSError), (folder / ".gitignore").open("x", encoding="utf-8") as file:
        file.write(NOT_FOR_GIT)


def is_project(folder: Path) -> bool:
    return (folder / STORE).is_file()


def is_unfinished(folder: Path) -> bool:
    return (folder / UNFINISHED).is_file()


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Claim a folder for a new project. Bad input leaves nothing; an interruption, the cache."""
    _check_is_new(folder)
    existed = folder.exists()
    if existed and (not folder.is_dir() or (any(folder.iterdir()) and not is_unfinished(folder))):
        raise AsklessError(f"{folder} is in use; choose a new or empty folder for the project.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            _check_is_new(folder)  # Another process may have finished before the lock was had.
            try:
                keep_out_of_git(folder)
                yield
            except AsklessError, OSError:
                if not is_project(folder):
                    rmtree(folder, ignore_errors=True)
                    if existed:
                        folder.mkdir(exist_ok=True)
                raise
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise AsklessError(
            f"A project can't be made at {folder} ({reason}); choose another path."
        ) from error


def _check_is_new(folder: Path) -> None:
    if is_project(folder):
        raise AsklessError(f"{folder} is already a project; open it, or choose another path.")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with the process that holds it."""
    with closing(sqlite3.connect(folder / UNFINISHED, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise AsklessError(f"Another askless is making {folder}; wait for it.") from error
        yield
