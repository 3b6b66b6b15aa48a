"""The project's database. docs/format.md describes the tables."""

import io
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from askless.arrays import Arrays
from askless.errors import AsklessError

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"askl")
SECONDS_TO_WAIT_FOR_LOCK = 30

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE arrays (name TEXT PRIMARY KEY, npy BLOB NOT NULL);
CREATE TABLE actions (action INTEGER PRIMARY KEY, time TEXT NOT NULL, key TEXT UNIQUE);
CREATE TABLE log (
    position INTEGER PRIMARY KEY,
    action INTEGER NOT NULL REFERENCES actions,
    kind TEXT NOT NULL,
    row INTEGER,
    value TEXT NOT NULL,
    who TEXT
);
CREATE INDEX log_by_action ON log (action);
CREATE TRIGGER no_update BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'append only'); END;
"""

Kind = Literal[
    "given", "answer", "opinion", "skip", "unskip", "class", "rename", "remove",
    "audit", "release", "join", "undo",
]  # fmt: skip


class Entry(NamedTuple):
    kind: Kind
    row: int | None = None
    value: Any = None
    who: str | None = None


class Store:
    """An append-only log of actions, each a list of entries, beside settings written once."""

    def __init__(self, file: Path | None, mode: str) -> None:
        self._name = file or "The project"
        address = f"{file.resolve().as_uri()}?mode={mode}" if file else ":memory:"
        with self._explaining_failures():
            self._db = sqlite3.connect(
                address,
                uri=True,
                timeout=SECONDS_TO_WAIT_FOR_LOCK,
                isolation_level=None,
                check_same_thread=False,  # The project serialises its threads.
            )
            self._db.execute("PRAGMA synchronous = FULL")
            self._db.execute("PRAGMA trusted_schema = OFF")  # The file may be someone else's.
            # Unlike WAL, a rollback journal works on network drives and keeps every answer in
            # the one file. Keeping the journal between commits saves a folder sync on each.
            self._db.execute("PRAGMA journal_mode = TRUNCATE")

    @classmethod
    def create(cls, file: Path | None, settings: Mapping[str, Any], arrays: Arrays) -> Self:
        """A new store in `file`, or in memory."""
        store = cls(file, "rwc")
        with store._explaining_failures():
            store._db.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        with store.writing():
            for name, value in settings.items():
                store.add_setting(name, value)
            for name, array in arrays.items():
                np.save(npy := io.BytesIO(), array, allow_pickle=False)
                store._db.execute("INSERT INTO arrays VALUES (?, ?)", (name, npy.getvalue()))
        return store

    @classmethod
    def open(cls, file: Path) -> Self:
        store = cls(file, "rw")
        if store._query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise AsklessError(f"{file} is not an askless store; restore it from a backup.")
        if store._query("PRAGMA user_version")[0][0] > FORMAT_VERSION:
            raise AsklessError(f"{file} was saved by a newer askless; upgrade to open it.")
        if store._query("PRAGMA quick_check(1)") != [("ok",)]:
            raise AsklessError(f"{file} is damaged; restore it from a backup.")
        return store

    def setting(self, name: str) -> Any:
        found = self._query("SELECT value FROM settings WHERE name = ?", name)
        with self._explaining_failures():
            return json.loads(found[0][0] if found else "")

    def add_setting(self, name: str, value: Any) -> None:
        """Within `writing`."""
        self._db.execute("INSERT INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def arrays(self) -> Arrays:
        return {name: np.load(io.BytesIO(npy)) for name, npy in self._query("SELECT * FROM arrays")}

    def times(self) -> dict[int, str]:
        """When each action was saved."""
        return dict(self._query("SELECT action, time FROM actions"))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. What the block appends is on disk when it ends."""
        with self._explaining_failures(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def append(self, entries: Iterable[Entry], key: str | None = None) -> None:
        """Add one action, within `writing`."""
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        action = self._db.execute("INSERT INTO actions VALUES (NULL, ?, ?)", (now, key)).lastrowid
        self._db.executemany(
            "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?)",
            [(action, e.kind, e.row, json.dumps(e.value), e.who) for e in entries],
        )

    def action_with(self, key: str) -> int | None:
        found = self._query("SELECT action FROM actions WHERE key = ?", key)
        return found[0][0] if found else None

    def actions_after(self, action: int) -> dict[int, list[Entry]]:
        actions: dict[int, list[Entry]] = {}
        columns = "action, kind, row, value, who"
        query = f"SELECT {columns} FROM log WHERE action > ? ORDER BY action, position"
        with self._explaining_failures():
            for number, kind, row, value, who in self._db.execute(query, [action]).fetchall():
                actions.setdefault(number, []).append(Entry(kind, row, json.loads(value), who))
        return actions

    def close(self) -> None:
        self._db.close()

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._explaining_failures():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise AsklessError("The project is closed; open it again to go on.") from error
        except sqlite3.OperationalError as error:
            advice = "check the disk's space and your permission to write, and try again"
            raise AsklessError(f"{self._name} can't be used ({error}); {advice}.") from error
        except (sqlite3.DatabaseError, json.JSONDecodeError, UnicodeDecodeError) as error:
            advice = "restore it from a backup"
            raise AsklessError(f"{self._name} is damaged ({error}); {advice}.") from error
