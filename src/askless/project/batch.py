"""The data that one `init` or `add` brought, and how a saved project finds it again."""

import hashlib
import os
import secrets
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import polars as pl

from askless.cache import Cache
from askless.errors import AsklessError
from askless.project import folder
from askless.sources import Ids, Pictures, Reading, Shelf, Source, open_files, open_source

Record = dict[str, Any]


class Batch:
    """`shown` is what the expert sees. `learnt` is the same, or else the user's own features."""

    def __init__(self, record: Record, place: Path | None) -> None:
        self.record, self._place, self.rows = record, place, int(record["rows"])
        self._files: dict[str, list[Path]] = {
            role: [folder.follow(tie, place) for tie in record[role]["files"]]
            for role in ("shown", "learnt")
            if place and role in record
        }

    @classmethod
    def read(cls, data: Any, features: Any, reading: Reading, place: Path | None) -> Self:
        shelf = shelf_in(place, reading.table) if place else None
        shown = learnt = open_source(data, reading, shelf)
        if features is not None:
            learnt = open_source(features, None, shelf_in(place) if place else None)
            if len(learnt) != len(shown):
                raise AsklessError(
                    f"{learnt.name} has {len(learnt):,} rows and {shown.name} has {len(shown):,}"
                    " items; give one row of features for each item, in the same order."
                )
        batch = cls({"rows": len(shown), "name": shown.name, "notes": list(shown.notes)}, None)
        batch.record["table"] = reading.table
        named = data if isinstance(data, list | tuple) else [data]
        paths = [
            Path(each)
            for each in named
            if isinstance(each, os.PathLike) or (each is data and isinstance(each, str))
        ]
        batch.record["made_from"] = [folder.way_to(path, place) for path in paths] if place else []
        batch.shown, batch.learnt = shown, learnt
        return batch

    def distinguished(self, own: Ids, earlier: Ids) -> Ids:
        """Ids that askless made from paths or object numbers start again in each folder. Where
        they would clash with earlier ones, they get the folder's name in front."""
        if "id" not in self.shown.reserved or own.values is None or earlier.values is None:
            return own
        if not own.values.is_in(earlier.values.cast(pl.String).implode()).any():
            return own
        return Ids(own.count, f"{self.shown.name}/" + own.values, own.column)

    def seal(self, ids: Ids, place: Path | None) -> Record:
        """Its record for the store, once what must be kept is on disk. `ids` are all the pool's."""
        names = self.shown.columns if self.shown.named else list(self.shown.reserved)
        self.record |= {
            "identity": secrets.token_hex(4),
            "ids": {"file": None, "column": ids.column},
        }
        self.record["columns"] = names
        if place:
            own = place / "items" / self.record["identity"]
            self._save(own, place)
            if ids.values is not None:
                ids.values.to_frame().write_parquet(own / "ids.parquet")
                self.record["ids"]["file"] = folder.tie_to(own / "ids.parquet", place)
            for file in filter(Path.is_file, own.rglob("*")):
                with file.open("r+b") as stream:
                    os.fsync(stream.fileno())
            # The same data has the same name in the cache, so that an interrupted `add` resumes.
            digests = [
                t["sha256"]
                for r in ("shown", "learnt")
                for t in self.record.get(r, {}).get("files", [])
            ]
            self.record["identity"] = hashlib.sha256(
                repr([digests, self.record["table"], ids.count]).encode()
            ).hexdigest()[:12]
        return self.record

    def _save(self, own: Path, place: Path) -> None:
        for role, source in {"learnt": self.learnt, "shown": self.shown}.items():
            if role == "shown" or source is not self.shown:
                (own / role).mkdir(parents=True)
                files = source.files or [source.save(own / role)]
                pictures = source.pictures and asdict(source.pictures)
                if source.pictures and pictures:
                    first = source.take([0]).values(source.pictures.files[0])[0]
                    pictures |= {"root": folder.way_to(source.pictures.root, place), "probe": first}
                self.record[role] = {
                    "files": [folder.tie_to(file, place) for file in files],
                    "is_copy": not source.files,
                    "reserved": dict(source.reserved),
                    "pictures": pictures,
                }

    @cached_property
    def shown(self) -> Source:
        return self._reopen("shown")

    @cached_property
    def learnt(self) -> Source:
        return self._reopen("learnt") if "learnt" in self.record else self.shown

    @property
    def files(self) -> list[Path]:
        """Its input files, which nothing may overwrite."""
        if self._files:
            return [file for files in self._files.values() for file in files]
        return [file.absolute() for source in (self.shown, self.learnt) for file in source.files]

    def made_from(self) -> list[Path]:
        """The paths that the user named."""
        place = self._place
        return [folder.follow(tie, place) for tie in self.record["made_from"]] if place else []

    def _reopen(self, role: str) -> Source:
        assert self._place
        saved, files = self.record[role], self._files[role]
        table = self.record["table"] if role == "shown" and not saved["is_copy"] else None
        digests = {file: tie["sha256"] for file, tie in zip(files, saved["files"], strict=True)}
        source = open_files(files, table, shelf_in(self._place, table, digests))
        source.reserved, source.name = saved["reserved"], self.record["name"]
        if pictures := dict(saved["pictures"] or {}):
            root = folder.follow(pictures.pop("root"), self._place, pictures.pop("probe") or "")
            source.pictures = Pictures(root, **pictures)
        return source


def shelf_in(
    place: Path, table: str | None = None, digests: dict[Path, str] | None = None
) -> Shelf:
    """`digests` are those already known of the files."""
    cache = Cache(place / folder.CACHE / "tables")

    def shelf(file: Path, fill: Callable[[Path], None]) -> Path:
        return cache.folder(
            f"table {(digests or {}).get(file) or folder.digest(file)} {table}", fill
        )

    return shelf
