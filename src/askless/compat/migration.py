"""Bringing an older store up to date. Nothing else knows its tables or its settings."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from askless.cache import replacing
from askless.compat.format_1.images import settings_of
from askless.compat.reading import FORMAT_1_MARK
from askless.errors import AsklessError
from askless.labels import Chosen
from askless.sources.unused import Unused
from askless.store import FORMAT_VERSION, Store
from askless.store.database import SCHEMA

COPY = "project.format-{}.sqlite"


def migrated(store: Store, place: Path) -> Store:
    """The store in today's format. It is upgraded in one transaction after a copy has been kept,
    or only in memory where nothing can be written."""
    if store.version == FORMAT_VERSION:
        return store
    with suppress(AsklessError, OSError), store.writing():
        if store.version < FORMAT_VERSION:  # Or else another process was quicker.
            _keep_copy(Path(store.name), place / COPY.format(store.version))
            UPGRADES[store.version](store.connection)
    if store.version == FORMAT_VERSION:
        return store
    in_memory = Store(None, "rwc")
    with closing(store), store.explaining_failures():
        store.connection.backup(in_memory.connection)
        with in_memory.writing():
            UPGRADES[in_memory.version](in_memory.connection)
    in_memory.name = store.name
    in_memory.connection.execute("PRAGMA query_only = ON")  # An answer there would be lost.
    return in_memory


def _keep_copy(file: Path, copy: Path) -> None:
    # Through SQLite: to open and close the file in any other way would release its locks.
    with (
        replacing(copy) as draft,
        closing(sqlite3.connect(file)) as old,
        closing(sqlite3.connect(draft)) as new,
    ):
        old.backup(new)


def _from_format_2(database: sqlite3.Connection) -> None:
    database.execute(f"ALTER TABLE entries ADD COLUMN chosen TEXT DEFAULT '{Chosen.UNRECORDED}'")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _from_format_1(database: sqlite3.Connection) -> None:
    old = {name: json.loads(value) for name, value in database.execute("SELECT * FROM settings")}
    for statement in ("DROP TRIGGER no_update", "DROP TRIGGER no_delete", "DROP TABLE settings"):
        database.execute(statement)
    database.execute("ALTER TABLE arrays RENAME TO old_arrays")
    for statement in SCHEMA:
        database.execute(statement)
    batches = [old[f"batch {at}"] for at in range(sum(name.startswith("batch ") for name in old))]
    settings = {
        "project": {name: old[name] for name in ("seed", "identity", "methods")},
        "fit 0": _fit(old),
        **{f"dataset {at}": _dataset(batch, old["transform"]) for at, batch in enumerate(batches)},
    }
    database.executemany(
        "INSERT INTO settings VALUES (?, ?)", [(n, json.dumps(v)) for n, v in settings.items()]
    )
    database.execute("INSERT INTO arrays SELECT 0, name, npy FROM old_arrays")
    database.execute(
        "INSERT INTO steps SELECT action, time, key,"
        " (SELECT max(who) FROM log WHERE log.action = actions.action), NULL FROM actions"
    )
    query = "SELECT position, action, kind, row, value FROM log ORDER BY position"
    count = 0  # The number of batches that the pool had.
    entries = []
    for position, step, kind, row, value in database.execute(query).fetchall():
        if kind == "join":
            joined = json.loads(value)
            earlier_count = count
            count = joined.pop("batches")
            if count == earlier_count:
                kind, value = "prepared", "null"
            else:
                sizes = [batch["rows"] for batch in batches[:count]]
                pool = {"fit": 0, "datasets": list(range(count)), "sizes": sizes}
                kind, value = "items", json.dumps(pool | joined)
        entries.append((position, step, kind, row, value, Chosen.UNRECORDED.value))
    database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", entries)
    for table in ("log", "actions", "old_arrays"):
        database.execute(f"DROP TABLE {table}")


def _fit(old: dict[str, Any]) -> dict[str, Any]:
    shape, account = old["shape"], old["account"]
    return {
        "transform": old["transform"],
        "width": shape["width"],
        "one_unit": shape["one_unit"],
        "is_slow": shape["slow"],
        "roles": {name: account[name] for name in ("kinds", "left_out", "normalised_by", "models")},
        "label_column": account["label_column"],
        "has_own_features": account["own_features"],
        "shown": account["show"],
        "searched": account["searched"],
    }


def _dataset(batch: dict[str, Any], transform: dict[str, Any]) -> dict[str, Any]:
    sources: dict[str, Any] = {role: batch[role] for role in ("shown", "learnt") if role in batch}
    shown = sources["shown"]
    paths = {}
    for source in sources.values():
        if images := source["pictures"]:
            root, probe = images.pop("root"), images.pop("probe") or ""
            source["pictures"] = {
                "settings": images | {"format": 1},
                "root": root,
                "probe": probe,
            }
    if shown["pictures"] and not shown["pictures"]["settings"]["checked"]:
        paths["images"] = shown["pictures"]["root"]
    if Unused.PLATE_MAP in shown["reserved"].values():
        paths["plate_map"] = shown["inputs"][-1]
    if "learnt" in sources and not sources["learnt"]["is_copy"]:
        paths["features"] = {
            n: sources["learnt"]["files"][0].get(n) for n in ("path", "first_path")
        }
    return {
        **{name: batch[name] for name in ("name", "rows", "columns", "made_from", "identity")},
        "account": {"notes": batch["notes"]},
        "options": {FORMAT_1_MARK: True} | ({"table": batch["table"]} if batch["table"] else {}),
        "paths": paths,
        "images": asdict(settings_of(transform["all_columns"])),
        "id_column": batch["ids"]["column"],
        "ids": batch["ids"]["file"],
        **sources,
    }


UPGRADES = {1: _from_format_1, 2: _from_format_2}
