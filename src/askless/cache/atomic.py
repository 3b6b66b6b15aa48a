"""Writing a file or folder so that nobody ever sees half of it."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `target` if the block succeeds."""
    draft = target.with_name(f".{secrets.token_hex(6)}.draft")
    try:
        yield draft
        if target.is_dir() and draft.is_dir():
            target.rmdir()  # Refuses a folder with anything in it.
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink(missing_ok=True)


def stamp_of(file: Path) -> list[int]:
    """The file's size and time. While those are unchanged, the file is taken to be unchanged."""
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]
