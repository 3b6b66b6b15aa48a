"""All of a project's items: their ids, their sources and their features."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array, Arrays, Floats, Indices
from askless.cache import Cache
from askless.execution import run_tasks, spans
from askless.features import Transform
from askless.project import folder
from askless.project.batch import Batch
from askless.project.keeper import Keeper, shard_rows
from askless.readers.images import format_1
from askless.rows import Rows, open_rows
from askless.sources import Ids, Source
from askless.sources.settings import ImageSettings
from askless.store import Store

SLOW_ROWS_IN_A_SHARD = 1000


class Items:
    """Everything is loaded when first needed: taking an answer needs no features."""

    def __init__(
        self, batches: list[Batch], store: Store, place: Path | None, scheduler: str | None
    ) -> None:
        self.batches, self._store, self._place, self._scheduler = batches, store, place, scheduler
        self._starts = np.cumsum([0, *(batch.rows for batch in batches)])
        self.shape: dict[str, Any] = store.setting("shape")
        """The features' `width`, and whether they have `one_unit` or are `slow` to make."""
        self._identity = store.setting("identity")
        self.built: dict[int, Arrays] = {}
        """For a project in memory, each batch's features."""

    def __len__(self) -> int:
        return int(self._starts[-1])

    @cached_property
    def ids(self) -> Ids:
        saved = self.batches[-1].record["ids"]
        if saved["file"] is None or self._place is None:
            return Ids(len(self), None, saved["column"])
        values = pl.read_parquet(folder.follow(saved["file"], self._place), glob=False).to_series()
        return Ids(len(self), values, saved["column"])

    @cached_property
    def transform(self) -> Transform:
        return Transform.from_parts(self._store.setting("transform"), self._store.arrays())

    @cached_property
    def image_settings(self) -> ImageSettings | None:
        """How the first pictures were read, so that later ones are read alike."""
        record = self.batches[0].record
        if "images" not in record:
            return format_1.settings_of(self.transform.all_columns)
        return record["images"] and ImageSettings(**record["images"])

    def changed_rows(self) -> Indices:
        starts = zip(self._starts, self.batches, strict=False)
        return np.concatenate([start + batch.changed_rows() for start, batch in starts])

    def keeper(self, purpose: str) -> Keeper | None:
        if self._place is None:
            return None
        cache = Cache(self._place / folder.CACHE / purpose, self._identity)
        return Keeper(cache, self._scheduler)

    def source_of(self, row: int) -> tuple[Source, int]:
        at = int(np.searchsorted(self._starts, row, "right")) - 1
        return self.batches[at].shown, int(row - self._starts[at])

    def frame(
        self, rows: Indices | Sequence[int], columns: Sequence[str] | None = None
    ) -> pl.DataFrame:
        """The rows' cells, in the order given. A column that a batch lacks is empty there."""
        wanted, order = np.unique(np.asarray(rows, int), return_inverse=True)
        ends, frames = np.searchsorted(wanted, self._starts), []
        for at, batch in enumerate(self.batches):
            if ends[at] < ends[at + 1] or not at:
                taken = batch.shown.take(wanted[ends[at] : ends[at + 1]] - self._starts[at])
                present = set(taken.columns)
                names = [
                    n for n in (taken.user_columns if columns is None else columns) if n in present
                ]
                numbered = pl.int_range(len(taken), eager=True).alias(" ")
                frames.append(
                    taken.frame(names).with_columns(numbered) if names else numbered.to_frame()
                )
        frame = pl.concat(frames, how="diagonal_relaxed").drop(" ")
        return frame[order] if frame.width else frame

    def parts(self) -> Iterator[slice]:
        """Spans of rows whose cells fit in memory."""
        return iter(spans(len(self), shard_rows(4 * len(self.batches[0].shown.columns))))

    def features(self) -> tuple[Rows, Array]:
        """The matrix, and how many gaps each of its columns had."""
        keeper = self.keeper("features")
        if keeper is None:
            for at, batch in enumerate(self.batches):
                if at not in self.built:
                    self.built[at] = encode(self.transform, batch.learnt)
            blocks = [self.built[at]["rows"] for at in range(len(self.batches))]
            gaps = sum(each["gaps"] for each in self.built.values())
            return blocks[0] if len(blocks) == 1 else np.vstack(blocks), np.asarray(gaps)
        shards = [shard for batch in self.batches for shard in self._shards(batch, keeper)]
        gaps = sum(np.load(shard / "gaps.npy") for shard in shards)
        return open_rows([shard / "rows.npy" for shard in shards]), np.asarray(gaps)

    def features_of(self, rows: Indices) -> Floats:
        """For some rows of the first batch, made now."""
        source = self.batches[0].learnt
        return encode(self.transform.adapted_to(source), source.take(rows), adapted=True)["rows"]

    def _shards(self, batch: Batch, keeper: Keeper) -> list[Path]:
        step = SLOW_ROWS_IN_A_SHARD if self.shape["slow"] else shard_rows(self.shape["width"])
        jobs, key = spans(batch.rows, step), f"features {batch.record['identity']}"

        def builder() -> Callable[[slice], Arrays]:
            source = batch.learnt
            transform = self.transform.adapted_to(source)
            return lambda span: transform(source.take(span))

        return keeper.shards(key, builder, jobs, "Making features")


def encode(transform: Transform, source: Source, adapted: bool = False) -> Arrays:
    """The features of all of a source, in memory."""
    transform = transform if adapted else transform.adapted_to(source)
    rows = np.empty((len(source), len(transform.fill)), "f4")

    def fill(span: slice) -> Array:
        part = transform(source.take(span))
        rows[span] = part["rows"]
        return part["gaps"]

    step = SLOW_ROWS_IN_A_SHARD if transform.is_slow else shard_rows(rows.shape[1])
    gaps = sum(run_tasks(fill, spans(len(source), step), "Making features"))
    return {"rows": rows, "gaps": np.asarray(gaps)}
