"""Libraries' errors about a file, as one sentence for the user."""

import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from askless.errors import AsklessError

DAMAGE: tuple[type[BaseException], ...] = (
    ValueError,
    EOFError,
    zipfile.BadZipFile,
    sqlite3.Error,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)


@contextmanager
def explaining(file: Path, *also: type[Exception]) -> Iterator[None]:
    """`also` are the errors with which some library says that a file is not of its format."""
    damage = (*DAMAGE, *also)
    try:
        yield
    except AsklessError:
        raise
    except OSError as error:
        reason = error.strerror or error
        raise AsklessError(f"{file} can't be read ({reason}); check the file.") from error
    except damage as error:
        raise AsklessError(
            f"{file.name} is not a whole {file.suffix} file of plain values; save it again."
        ) from error
