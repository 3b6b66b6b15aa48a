"""The data that one `init` or `add` brought, and how a saved project finds it again."""

import hashlib
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.cache import Cache, replacing
from askless.compat.reading import open_like_earlier, segmenter_name, stored_images, stored_options
from askless.errors import DataChanged
from askless.project import folder
from askless.project.data.records import DatasetRecord, SavedImages, SavedSource
from askless.project.data.ties import Tie, digest
from askless.readers import Context, ReadOptions, open_files, open_source, paths_in
from askless.readers.images.cells.segmenter_file import (
    load_segmenter,
    segmenter_arrays,
    write_segmenter,
)
from askless.readers.images.saving import images_to_json
from askless.readers.own_features import in_order_of
from askless.segmentation.choice import Segmentation
from askless.sources import Ids, Source, Stacked
from askless.sources.account import Account
from askless.sources.extended import Extended
from askless.sources.images import BODY, EMBEDDED, NUCLEUS, UNCOUNTED
from askless.sources.own_types import OwnTypes
from askless.sources.stacked import unshelve

ROWS_PROBED = 1000


class Dataset:
    """`shown` is what the expert sees. `learnt` is the same, or else the user's own features."""

    def __init__(self, record: DatasetRecord, place: Path | None, number: int = -1) -> None:
        """`number` is the record's in the store, once it has one."""
        self.record = record
        self.number = number
        self._place = place
        self._is_checked = False

    @classmethod
    def read(
        cls,
        data: Any,
        features: Any,
        options: ReadOptions,
        place: Path | None = None,
        context: Context | None = None,
        id_column: str | None = None,
    ) -> Self:
        context = replace(context or Context(), shelf=TableShelf.of(place, options.variant))
        shown = learnt = open_like_earlier(data, options, context)
        if features is not None:
            shelf = TableShelf.of(place, ReadOptions().variant)
            learnt = in_order_of(shown, open_source(features, None, Context(shelf)), id_column)
        given = {name: value for name, value in vars(options).items() if value is not None}
        given.pop("segmenter", None)  # The images' settings have its name.
        given["plate_map"] = options.plate_map or context.remembered_map
        given["features"] = next(iter(paths_in(features)), None)
        base = place or Path.cwd()
        paths = {name: value for name, value in given.items() if isinstance(value, Path)}
        record = DatasetRecord(
            name=shown.name,
            rows=len(shown),
            columns=shown.user_columns if shown.named else list(shown.reserved),
            account=shown.account.to_json(),
            made_from=[Tie.to_path(path, base) for path in paths_in(data)],
            options={
                n: value for n, value in given.items() if value is not None and n not in paths
            },
            paths={name: Tie.to_path(path, base) for name, path in paths.items()},
            images=shown.settings,
            plate_aliases={plate: list(names) for plate, names in shown.plate_aliases.items()},
            analysts_keys=dict(shown.analysts_keys),
        )
        record.types = shown.own_types
        return cls.holding(record, place, shown, learnt)

    @classmethod
    def holding(
        cls, record: DatasetRecord, place: Path | None, shown: Source, learnt: Source
    ) -> Self:
        dataset = cls(record, place)
        dataset.shown, dataset.learnt = shown, learnt
        if shown.segmentation:
            dataset.segmenter = shown.segmentation
        return dataset

    def with_source(self, shown: Source, plate_map: Path | None, keeps_features: bool) -> Self:
        """The same items, with other columns beside them, ready to be saved again."""
        record = self.record
        paths = (
            {"plate_map": Tie.to_path(plate_map, self._place or Path.cwd())} if plate_map else {}
        )
        if record.shown and record.shown.is_copy:
            shown.files = ()
        record = replace(
            record,
            columns=shown.user_columns if shown.named else record.columns,
            account=shown.account.to_json() if plate_map else record.account,
            paths=record.paths | paths,
            identity=record.identity if keeps_features else "",
        )
        learnt = shown if self.learnt is self.shown else self.learnt
        return self.holding(record, self._place, shown, learnt)

    def __len__(self) -> int:
        return self.record.rows

    @cached_property
    def shown(self) -> Source:
        assert self.record.shown
        return self._reopen(self.record.shown, stored_options(self.record.options))

    @cached_property
    def learnt(self) -> Source:
        if not self.record.learnt:
            return self.shown
        return self._reopen(self.record.learnt, stored_options(self.record.options).emptied())

    @cached_property
    def segmenter(self) -> Segmentation | str | None:
        """What found its cells, so that it can find those of more fields; or just its name."""
        if self.record.segmenter and self._place:
            return load_segmenter(self.record.segmenter.follow(self._place))
        return segmenter_name(self.record.images)

    @cached_property
    def account(self) -> Account:
        return Account.from_json(self.record.account)

    @property
    def made_from(self) -> list[Path]:
        return [tie.locate(self._place or Path.cwd()) for tie in self.record.made_from]

    def path_for(self, option: str) -> Path | None:
        tie = self.record.paths.get(option)
        return tie.locate(self._place or Path.cwd()) if tie else None

    @property
    def inputs(self) -> list[Path]:
        """The files that it was read from, which nothing may overwrite."""
        if not self._place or not self._saved:
            sources = (self.shown, self.learnt)
            return [file.absolute() for each in sources for file in (*each.files, *each.inputs)]
        return [tie.locate(self._place) for each in self._saved for tie in each.files + each.inputs]

    @property
    def can_change(self) -> bool:
        """Whether its rows are in the user's own files, and not in the project's."""
        return any(not each.is_copy for each in self._saved)

    def check(self) -> None:
        """Refuse files that are missing or have changed. A process looks once."""
        if self._place and not self._is_checked:
            for tie in (tie for each in self._saved for tie in each.files):
                tie.follow(self._place)
            self._is_checked = True

    def changed_rows(self) -> Indices:
        """The rows whose images are there, but are no longer the ones that were read."""
        saved = self.record.shown
        if saved and not (saved.pictures and saved.pictures.settings["checked"]):
            return np.empty(0, int)
        if not (images := self.shown.images) or not images.checked:
            return np.empty(0, int)
        stamp = saved.files[0].stamp if saved else None
        since = stamp[-1] if stamp else 0  # A stamp ends with the time at which it was saved.
        of_a_cell = (*images.centre, BODY, NUCLEUS, UNCOUNTED)
        own = self.shown.frame([name for name in images.columns if name not in of_a_cell])
        fields = own.unique(maintain_order=True)
        differ = pl.Series([images.has_changed(f, since) for f in fields.iter_rows(named=True)])
        found = own.with_row_index(" row").join(
            fields.filter(differ), own.columns, "semi", nulls_equal=True
        )
        return found[" row"].to_numpy().astype(int)

    def save(self, ids: Ids) -> None:
        """Complete its record, and put on disk what must be kept. `ids` are the whole pool's."""
        record, place = self.record, self._place
        own_name = secrets.token_hex(4)
        record.id_column = ids.column
        pandas = record.types.pandas if record.types else None
        if (
            pandas
            and pandas.index
            and self.shown.index
            and ids.values is not None
            and not ids.column
        ):
            pandas.index, pandas.ids_are_the_index = None, True  # They need not be stored twice.
        if not record.shown:  # What was found since it was read belongs in its account too.
            record.account = self.shown.account.to_json()
        if place:
            own = place / folder.ITEMS / own_name
            record.shown = _save(self.shown, own / "shown", place)
            is_apart = self.learnt is not self.shown
            record.learnt = _save(self.learnt, own / "learnt", place) if is_apart else None
            if ids.values is not None:
                ids.values.to_frame().write_parquet(own / "ids.parquet")
                record.ids = Tie.to_content(own / "ids.parquet", place)
            if (found_by := self.shown.segmentation) and found_by.model:
                record.segmenter = _save_segmenter(found_by, place)
            for file in filter(Path.is_file, own.rglob("*")):
                with file.open("r+b") as stream:
                    os.fsync(stream.fileno())
            # The same data has the same name in the cache, so that an interrupted `add` resumes.
            digests = []
            for each in self._saved:
                digests += [tie.sha256 for tie in each.files]
                if each.added:
                    digests.append(each.added.sha256)
            content = repr([digests, stored_options(record.options).variant, ids.count])
            own_name = hashlib.sha256(content.encode()).hexdigest()[:12]
        record.identity = record.identity or own_name
        self._is_checked = True

    @property
    def _saved(self) -> list[SavedSource]:
        return [each for each in (self.record.shown, self.record.learnt) if each]

    def _reopen(self, saved: SavedSource, options: ReadOptions) -> Source:
        """A table that has changed can still be seen as it was, for as long as it is cached."""
        place = self._place
        if saved.is_copy:
            options = options.emptied()
        assert place
        digests = {tie.locate(place): tie.sha256 or "" for tie in saved.files}
        shelf = TableShelf(Cache(place / folder.CACHE / "tables"), options.variant, digests)
        try:
            source = open_files([tie.follow(place) for tie in saved.files], options, shelf)
        except DataChanged:
            if (cached := shelf.cached()) is None:
                raise
            source = cached
        if len(source) != len(self):
            raise DataChanged(
                f"{self.record.name} now has {len(source):,} items and not {len(self):,}; carry"
                " the answers over to it with `askless update`."
            )
        if saved.added:
            files = source.files
            source = Extended(source, pl.read_parquet(saved.added.follow(place), glob=False))
            source.files = files
        source.reserved = saved.reserved
        source.name = self.record.name
        source.plate_aliases = self.record.plate_aliases
        if saved.is_copy:  # The types of the copy's own file are not the data's.
            source.own_types = self.record.types or OwnTypes()
        source.inputs = [tie.locate(place) for tie in saved.inputs]
        if images := saved.pictures:
            root = images.root.locate(place, images.probe)
            source.images = stored_images(images.settings, root)
        return source


def _save_segmenter(segmentation: Segmentation, place: Path) -> Tie:
    """It is named by its content, so that all the datasets that it segments share one file."""
    content = hashlib.sha256()
    for array in segmenter_arrays(segmentation).values():
        content.update(array.tobytes())
    file = place / folder.ITEMS / f"segmenter-{content.hexdigest()[:12]}.npz"
    if not file.exists():
        with replacing(file) as draft, draft.open("wb") as stream:
            write_segmenter(segmentation, stream)
            stream.flush()
            os.fsync(stream.fileno())
    return Tie.to_content(file, place)


def _save(source: Source, own: Path, place: Path) -> SavedSource:
    own.mkdir(parents=True)
    files = [Tie.to_content(file, place) for file in source.files or [source.save(own)]]
    inputs = [Tie.to_path(file, place) for file in source.inputs]
    saved = SavedSource(
        files, is_copy=not source.files, reserved=dict(source.reserved), inputs=inputs
    )
    if images := source.images:
        probe = ""
        if images.files != [EMBEDDED]:
            probe = str(source.take(slice(ROWS_PROBED)).column(images.files[0]).max() or "")
        root = Tie.to_path(images.root, place)
        saved.pictures = SavedImages(images_to_json(images), root, probe)
    if source.files and isinstance(source, Extended):
        source.added.write_parquet(own / "added.parquet")
        saved.added = Tie.to_content(own / "added.parquet", place)
    return saved


@dataclass
class TableShelf:
    """Tables in a project's cache, where any row is quick to reach."""

    cache: Cache
    variant: str | None
    """The options that change how a file is read."""
    digests: dict[Path, str] | None = None
    """The files' checksums, where they are known already."""

    @classmethod
    def of(cls, place: Path | None, variant: str | None) -> Self | None:
        """The shelf for new data, or None for a project that is only in memory."""
        if place is None:
            return None
        return cls(Cache(place / folder.CACHE / "tables", must_keep=True), variant)

    def __call__(self, file: Path, fill: Callable[[Path], None]) -> Path | None:
        return self.cache.folder(self._key(file), fill)

    def cached(self) -> Source | None:
        """The files as they were, without looking at them."""
        keys = {file: self._key(file) for file in self.digests or ()}
        if not all(map(self.cache.holds, keys.values())):
            return None
        parts = [
            p for file, key in keys.items() for p in unshelve(self.cache.place(key), file.name)
        ]
        return Stacked(parts, parts[0].name)

    def _key(self, file: Path) -> str:
        return f"table {(self.digests or {}).get(file) or digest(file)} {self.variant}"
