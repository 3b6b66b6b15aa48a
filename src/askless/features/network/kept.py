"""A network's vectors, kept by the pixels that they came from, so that none is made twice."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from askless.arrays import Floats


class KeptVectors:
    """With no file, the vectors last as long as this object. They can always be made again, so a
    file that can't be read or written only costs time."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._file,)

    def find(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
        with self._lock, suppress(sqlite3.Error):
            found = self._connection.execute(query, keys)
            return {key: np.frombuffer(vector, "<f2") for key, vector in found}
        return {}

    def keep(self, vectors: Mapping[bytes, Floats]) -> None:
        rows = ((key, vector.astype("<f2").tobytes()) for key, vector in vectors.items())
        with self._lock, suppress(sqlite3.Error), self._connection as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        with suppress(sqlite3.Error):
            return _connect(self._file or "")
        return _connect("")


def _connect(file: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, check_same_thread=False)
    connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    return connection
