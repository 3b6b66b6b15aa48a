"""The data that one `init` or `add` brought, and how a saved project finds it again."""

import hashlib
import os
import secrets
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.cache import Cache
from askless.errors import AsklessError
from askless.project import folder
from askless.readers import Context, ReadOptions, open_files, open_source, paths_in
from askless.readers.images.saving import pictures_from_json, pictures_to_json
from askless.sources import Ids, Shelf, Source
from askless.sources.account import Account
from askless.sources.extended import Extended
from askless.sources.pictures import BODY, NUCLEUS
from askless.sources.unused import Unused

Record = dict[str, Any]
ROLES = ("shown", "learnt")


class Batch:
    """`shown` is what the expert sees. `learnt` is the same, or else the user's own features."""

    def __init__(self, record: Record, place: Path | None) -> None:
        self.record, self._place, self.rows = record, place, int(record["rows"])
        self._files: dict[str, list[Path]] = {
            role: [folder.follow(tie, place) for tie in record[role]["files"]]
            for role in ROLES
            if place and role in record
        }

    @classmethod
    def read(
        cls,
        data: Any,
        features: Any,
        options: ReadOptions,
        place: Path | None = None,
        context: Context | None = None,
    ) -> Self:
        context = replace(
            context or Context(), shelf=shelf_in(place, options.table) if place else None
        )
        shown = learnt = open_source(data, options, context)
        if features is not None:
            learnt = open_source(features, None, Context(shelf_in(place) if place else None))
            if len(learnt) != len(shown):
                raise AsklessError(
                    f"{learnt.name} has {len(learnt):,} rows and {shown.name} has {len(shown):,}"
                    " items; give one row of features for each item, in the same order."
                )
        batch = cls({"rows": len(shown), "name": shown.name, "table": options.table}, None)
        batch.record["columns"] = shown.user_columns if shown.named else list(shown.reserved)
        batch.record["account"] = shown.account.to_json()
        batch.record["images"] = shown.settings and asdict(shown.settings)
        if file := options.plate_map or context.remembered_map:
            batch.record["plate_map"] = folder.way_to(file, place or Path.cwd())
        if place:
            batch.record["made_from"] = [folder.way_to(path, place) for path in paths_in(data)]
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
        identity = secrets.token_hex(4)
        self.record["ids"] = {"file": None, "column": ids.column}
        if place:
            self._save(own := place / "items" / identity, place)
            if ids.values is not None:
                ids.values.to_frame().write_parquet(own / "ids.parquet")
                self.record["ids"]["file"] = folder.tie_to(own / "ids.parquet", place)
            for file in filter(Path.is_file, own.rglob("*")):
                with file.open("r+b") as stream:
                    os.fsync(stream.fileno())
            # The same data has the same name in the cache, so that an interrupted `add` resumes.
            roles = [self.record[role] for role in ROLES if role in self.record]
            digests = [tie["sha256"] for role in roles for tie in role["files"]]
            content = repr([digests, self.record["table"], ids.count])
            identity = hashlib.sha256(content.encode()).hexdigest()[:12]
        self.record["identity"] = identity
        return self.record

    def _save(self, own: Path, place: Path) -> None:
        for role, source in {"learnt": self.learnt, "shown": self.shown}.items():
            if role == "shown" or source is not self.shown:
                (own / role).mkdir(parents=True)
                files = source.files or [source.save(own / role)]
                pictures = source.pictures and pictures_to_json(source.pictures)
                if source.pictures and pictures:
                    first = source.take(slice(1000)).column(source.pictures.files[0]).max()
                    pictures |= {"root": folder.way_to(source.pictures.root, place), "probe": first}
                self.record[role] = {
                    "files": [folder.tie_to(file, place) for file in files],
                    "inputs": [folder.way_to(file, place) for file in source.inputs],
                    "is_copy": not source.files,
                    "reserved": dict(source.reserved),
                    "pictures": pictures,
                }
                if source.files and isinstance(source, Extended):
                    source.added.write_parquet(added := own / role / "added.parquet")
                    self.record[role]["added"] = folder.tie_to(added, place)

    @cached_property
    def account(self) -> Account:
        return Account.from_json(self.record.get("account", self.record))

    @property
    def plate_map(self) -> Path | None:
        tie, saved = self.record.get("plate_map"), self.record.get("shown", {})
        if not tie and Unused.PLATE_MAP in saved.get("reserved", {}).values():
            tie = saved["inputs"][-1]  # In format 1.
        return folder.follow(tie, self._place or Path.cwd()) if tie else None

    def changed_rows(self) -> Indices:
        """Those whose pictures are there, but are no longer the ones that were read."""
        saved = self.record.get("shown")
        if saved and not (saved["pictures"] and saved["pictures"]["checked"]):
            return np.empty(0, int)
        if not (pictures := self.shown.pictures) or not pictures.checked:
            return np.empty(0, int)
        since = saved["files"][0]["stamp"][1] if saved else 0
        own = self.shown.frame(
            [n for n in pictures.columns if n not in (*pictures.centre, BODY, NUCLEUS)]
        )
        fields = own.unique(maintain_order=True)
        changed = fields.filter(
            pl.Series([pictures.has_changed(item, since) for item in fields.iter_rows(named=True)])
        )
        found = own.with_row_index(" row").join(changed, own.columns, "semi", nulls_equal=True)
        return found[" row"].to_numpy().astype(int)

    @cached_property
    def shown(self) -> Source:
        return self._reopen("shown")

    @cached_property
    def learnt(self) -> Source:
        return self._reopen("learnt") if "learnt" in self.record else self.shown

    @property
    def inputs(self) -> list[Path]:
        """The files that it was read from, which nothing may overwrite."""
        if not self._place:
            sources = (self.shown, self.learnt)
            return [file.absolute() for each in sources for file in (*each.files, *each.inputs)]
        ties = [tie for role in self._files for tie in self.record[role]["inputs"]]
        others = [folder.follow(tie, self._place) for tie in ties]
        return [file for files in self._files.values() for file in files] + others

    def repeats(self, earlier: "Batch") -> bool:
        """Whether it has one of that batch's table files, or starts with the same picture."""
        known = [file for file in earlier.inputs if file.exists()]
        if any(file.samefile(other) for file in self.shown.files for other in known):
            return True
        firsts = [each.shown.take([0]) for each in (self, earlier)]
        pictures = [
            f.pictures and f.pictures.root / str(f.values(f.pictures.files[0])[0]) for f in firsts
        ]
        is_folder = self.shown.pictures and "id" in self.shown.reserved
        return bool(
            is_folder
            and pictures[1]
            and pictures[0]
            and pictures[0].resolve() == pictures[1].resolve()
        )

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
        if len(source) != self.rows:
            raise AsklessError(
                f"{files[0]} now reads as {len(source):,} items and not {self.rows:,}; open the"
                " project with the askless that made it."
            )
        if "added" in saved:
            added = folder.follow(saved["added"], self._place)
            source = Extended(source, pl.read_parquet(added, glob=False))
            source.files = files
        source.reserved, source.name = saved["reserved"], self.record["name"]
        if pictures := dict(saved["pictures"] or {}):
            root = folder.follow(pictures.pop("root"), self._place, pictures.pop("probe") or "")
            source.pictures = pictures_from_json(pictures, root)
        return source


def shelf_in(
    place: Path, table: str | None = None, digests: dict[Path, str] | None = None
) -> Shelf:
    """`digests` are those already known of the files."""
    cache = Cache(place / folder.CACHE / "tables")

    def shelf(file: Path, fill: Callable[[Path], None]) -> Path:
        digest = (digests or {}).get(file) or folder.digest(file)
        return cache.folder(f"table {digest} {table} {file.name}", fill)

    return shelf
