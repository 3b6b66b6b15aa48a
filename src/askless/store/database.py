"""The project's database. docs/format.md describes the tables."""

import io
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import numpy as np

from askless.arrays import Arrays
from askless.errors import AsklessError, StorageError
from askless.store.records import Entry, Step

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"askl")
SECONDS_TO_WAIT_FOR_LOCK = 30
# zlib's level. A higher one saves little more, and makes `init` wait.
COMPRESSION = 3

SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE arrays (fit INTEGER, name TEXT, npy BLOB NOT NULL, PRIMARY KEY (fit, name))",
    """CREATE TABLE steps (
        step INTEGER PRIMARY KEY, time TEXT NOT NULL, key TEXT UNIQUE, who TEXT, file TEXT)""",
    """CREATE TABLE entries (
        position INTEGER PRIMARY KEY, step INTEGER NOT NULL REFERENCES steps,
        kind TEXT NOT NULL, row INTEGER, value TEXT NOT NULL, chosen TEXT)""",
    """CREATE TABLE fingerprints (
        dataset INTEGER, row INTEGER, hashes BLOB NOT NULL, PRIMARY KEY (dataset, row)
    ) WITHOUT ROWID""",
    "CREATE INDEX entries_by_step ON entries (step)",
    *(
        f"CREATE TRIGGER no_{change} BEFORE {change} ON entries"
        " BEGIN SELECT RAISE(ABORT, 'append only'); END"
        for change in ("update", "delete")
    ),
)


class Store:
    """An append-only log of steps, beside settings that are each written once."""

    def __init__(self, file: Path | None, mode: str) -> None:
        self.name = file or "The project"
        address = f"{file.resolve().as_uri()}?mode={mode}" if file else ":memory:"
        with self.explaining_failures():
            self.connection = sqlite3.connect(
                address,
                uri=True,
                timeout=SECONDS_TO_WAIT_FOR_LOCK,
                isolation_level=None,
                check_same_thread=False,  # The project serialises its threads.
            )
            self.connection.execute("PRAGMA synchronous = FULL")
            self.connection.execute("PRAGMA trusted_schema = OFF")  # It may be someone else's.
            # Unlike WAL, a rollback journal works on network drives and keeps every answer in
            # the one file. Keeping the journal between commits saves a folder sync on each.
            self.connection.execute("PRAGMA journal_mode = TRUNCATE")

    @classmethod
    def create(cls, file: Path | None) -> Self:
        """A new store in `file`, or in memory."""
        store = cls(file, "rwc")
        with store.writing():
            for statement in SCHEMA:
                store.connection.execute(statement)
        return store

    @classmethod
    def open(cls, file: Path) -> Self:
        store = cls(file, "rw")
        if store._query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise AsklessError(f"{file} is not an askless store; restore it from a backup.")
        if store.version > FORMAT_VERSION:
            raise AsklessError(f"{file} was saved by a newer askless; upgrade to open it.")
        if store._query("PRAGMA quick_check(1)") != [("ok",)]:
            raise AsklessError(f"{file} is damaged; restore it from a backup.")
        return store

    @property
    def version(self) -> int:
        return self._query("PRAGMA user_version")[0][0]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. What the block adds is on disk when it ends, or none of it is."""
        with self.explaining_failures(), self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    def setting(self, name: str) -> Any:
        found = self._query("SELECT value FROM settings WHERE name = ?", name)
        with self.explaining_failures():
            return json.loads(found[0][0] if found else "")

    def add_setting(self, name: str, value: Any) -> None:
        self.connection.execute("INSERT INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def add_numbered(self, series: str, value: Any) -> int:
        """Store the value as the setting "`series` N", with the next N, and give N."""
        (number,) = self._query("SELECT count(*) FROM settings WHERE name LIKE ?", f"{series} %")[0]
        self.add_setting(f"{series} {number}", value)
        return number

    def arrays(self, fit: int) -> Arrays:
        found = self._query("SELECT name, npy FROM arrays WHERE fit = ?", fit)
        with self.explaining_failures():
            return {name: np.load(io.BytesIO(_unpacked(npy))) for name, npy in found}

    def add_arrays(self, fit: int, arrays: Arrays) -> None:
        for name, array in arrays.items():
            npy = io.BytesIO()
            np.save(npy, array, allow_pickle=False)
            packed = zlib.compress(npy.getvalue(), COMPRESSION)
            self.connection.execute("INSERT INTO arrays VALUES (?, ?, ?)", (fit, name, packed))

    def fingerprints(self, dataset: int) -> dict[int, bytes]:
        return dict(self._query("SELECT row, hashes FROM fingerprints WHERE dataset = ?", dataset))

    def add_fingerprints(self, dataset: int, by_row: Mapping[int, bytes]) -> None:
        values = [(dataset, row, hashes) for row, hashes in by_row.items()]
        self.connection.executemany("INSERT OR IGNORE INTO fingerprints VALUES (?, ?, ?)", values)

    def append(
        self,
        entries: Iterable[Entry],
        who: str | None = None,
        key: str | None = None,
        file: str | None = None,
    ) -> None:
        """Add one step."""
        about = datetime.now(UTC).isoformat(timespec="milliseconds"), key, who, file
        step = self.connection.execute(
            "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?)", about
        ).lastrowid
        self.connection.executemany(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)",
            [(step, kind, row, json.dumps(value), chosen) for kind, row, value, chosen in entries],
        )

    def step_with(self, key: str | None) -> int | None:
        found = [] if key is None else self._query("SELECT step FROM steps WHERE key = ?", key)
        return found[0][0] if found else None

    def steps_after(self, number: int) -> list[Step]:
        steps: list[Step] = []
        query = (
            "SELECT step, time, who, file, kind, row, value, chosen"
            " FROM entries JOIN steps USING (step) WHERE step > ? ORDER BY step, position"
        )
        with self.explaining_failures():
            found = self.connection.execute(query, [number]).fetchall()
            for *about, kind, row, value, chosen in found:
                if not steps or steps[-1].number != about[0]:
                    steps.append(Step._make([*about, []]))
                steps[-1].entries.append(Entry(kind, row, json.loads(value), chosen))
        return steps

    def close(self) -> None:
        self.connection.close()

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self.explaining_failures():
            return self.connection.execute(sql, values).fetchall()

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise StorageError("The project is closed; open it again to go on.") from error
        except sqlite3.OperationalError as error:
            advice = "check the disk's space and your permission to write, and try again"
            raise StorageError(f"{self.name} can't be used ({error}); {advice}.") from error
        except (
            sqlite3.DatabaseError,
            json.JSONDecodeError,
            UnicodeDecodeError,
            zlib.error,
        ) as error:
            advice = "restore it from a backup"
            raise StorageError(f"{self.name} is damaged ({error}); {advice}.") from error


def _unpacked(stored: bytes) -> bytes:
    """An array is a .npy file, which may be compressed."""
    return stored if stored.startswith(np.lib.format.MAGIC_PREFIX) else zlib.decompress(stored)
