"""All of a project's items: their ids, their sources and their features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from askless.arrays import Array, Arrays, Floats, Indices
from askless.cache import ShardedCache, shard_rows
from askless.cache.shards import Shard, array_of, rows_of
from askless.compat.models import stored_transform
from askless.execution import run_tasks, spans
from askless.features import Transform
from askless.pool import Pool
from askless.project import folder
from askless.project.data.border import uncounted_in
from askless.project.data.dataset import Dataset
from askless.project.data.fingerprints import fingerprints
from askless.project.data.records import Fit
from askless.readers.in_memory import as_texts
from askless.readers.pandas_tables import index_of
from askless.rows import Rows
from askless.sources import Ids, Source
from askless.sources.unused import Unused

WITNESSES = 40
NUMBERS_HASHED_AT_ONCE = 1 << 21
SLOW_ROWS_IN_A_SHARD = 2000
# An index of so many rows takes in additions, until the pool has grown by this factor.
FEWEST_ROWS_IN_A_BASE, MOST_GROWTH = 500_000, 1.1


class Features(NamedTuple):
    matrix: Rows
    gaps: Array
    """How many values of each feature were filled in."""


class Home(NamedTuple):
    """Where a project's work is kept and done."""

    place: Path | None
    identity: str
    scheduler: str | None


class Items:
    """Everything is loaded when first needed: taking an answer needs no features."""

    def __init__(
        self, datasets: list[Dataset], fit: Fit, arrays: Callable[[], Arrays], home: Home
    ) -> None:
        """`arrays` gives the arrays of the fit's transform."""
        self.datasets, self.fit, self._arrays, self._home = datasets, fit, arrays, home
        self.starts = np.cumsum([0, *map(len, datasets)])
        self.must_keep = False
        """Whether its features are being made in order to be kept."""
        self.built: dict[str, Arrays] = {}
        """For a project in memory, each dataset's features by its identity."""

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def ids(self) -> Ids:
        record, place = self.datasets[-1].record, self._home.place
        if record.ids is None or place is None:
            return Ids(len(self), None, record.id_column)
        values = pl.read_parquet(record.ids.follow(place), glob=False).to_series()
        return Ids(len(self), values, record.id_column)

    @cached_property
    def uncounted(self) -> Indices:
        """The rising rows of the border cells that are left out of questions and counts."""
        found = [np.empty(0, int)]
        for start, dataset in zip(self.starts, self.datasets, strict=False):
            if dataset.record.images and dataset.record.images.leaves_out_border_cells:
                found.append(start + np.flatnonzero(uncounted_in(dataset.shown)))
        return np.concatenate(found)

    @cached_property
    def transform(self) -> Transform:
        return stored_transform(self.fit.transform, self._arrays())

    def load_transform(self) -> Transform:
        """Call this under the project's lock, before any work that uses it without the lock."""
        return self.transform

    def with_datasets(self, datasets: list[Dataset], ids: Ids) -> Items:
        """Other items, with the same fit, whose features are about to be made."""
        items = Items(datasets, self.fit, self._arrays, self._home)
        items.ids, items.transform = ids, self.transform
        items.built, items.must_keep = dict(self.built), True
        return items

    def check(self) -> None:
        for dataset in self.datasets:
            dataset.check()

    def cache(self, purpose: str) -> ShardedCache | None:
        place, identity, scheduler = self._home
        if place is None:
            return None
        origin = identity + self.fit.identity
        return ShardedCache(place / folder.CACHE / purpose, origin, self.must_keep, scheduler)

    def index_name(self, last: int = -1) -> str:
        """The name of the cache for the datasets up to the `last`."""
        return f"index-{self.datasets[last].record.identity}"

    @property
    def last_of_base(self) -> int:
        """The last of the datasets that the index is fitted to."""
        last, ends = 0, self.starts[1:].tolist()
        for at, end in enumerate(ends):
            if ends[last] < FEWEST_ROWS_IN_A_BASE or end > MOST_GROWTH * ends[last]:
                last = at
        return last

    def pool_of(self, matrix: Rows, seed: int) -> Pool:
        cache = self.cache(self.index_name())
        pool = Pool(matrix, seed, cache, self.fit.one_unit, self.fit.families)
        count = self.last_of_base + 1
        if count < len(self.datasets):
            identities = (dataset.record.identity for dataset in self.datasets)
            additions = tuple(zip(self.starts.tolist(), identities, strict=False))[count:]
            cache = self.cache(self.index_name(count - 1))
            pool.set_base(additions[0][0], replace(cache, additions=additions) if cache else None)
        return pool

    def source_of(self, row: int) -> tuple[Source, int]:
        at = int(np.searchsorted(self.starts, row, "right")) - 1
        return self.datasets[at].shown, int(row - self.starts[at])

    def by_dataset(self, rows: Indices) -> Iterator[tuple[Dataset, Indices]]:
        """Rising rows, counted within each dataset that has any of them."""
        ends = np.searchsorted(rows, self.starts)
        for at in np.flatnonzero(np.diff(ends)):
            yield self.datasets[at], rows[ends[at] : ends[at + 1]] - self.starts[at]

    def frame(
        self,
        rows: Indices | Sequence[int],
        columns: Sequence[str] | None = None,
        read: Callable[[Source, list[str]], pl.DataFrame] = lambda part, names: part.frame(names),
    ) -> pl.DataFrame:
        """The rows' values, in the order given. A column that a dataset lacks is empty there."""
        wanted, order = np.unique(np.asarray(rows, int), return_inverse=True)
        frames = []
        for dataset, own in [(self.datasets[0], wanted[:0]), *self.by_dataset(wanted)]:
            if len(own) or not len(wanted) or len(self.datasets) > 1:
                taken = dataset.shown.take(own)
                present = set(taken.columns)
                names = [
                    n for n in (taken.user_columns if columns is None else columns) if n in present
                ]
                numbered = pl.int_range(len(taken), eager=True).alias(" ")
                frames.append(
                    read(taken, names).with_columns(numbered) if names else numbered.to_frame()
                )
        frame = pl.concat(frames, how="diagonal_relaxed").drop(" ")
        return frame[order] if frame.width else frame

    @property
    def texts(self) -> list[str]:
        return [] if self.fit.has_own_features else self.fit.roles.kinds.get("text", [])

    def pandas_index(self) -> list[Any] | None:
        """Each row's value in the index of its table, if all the items came from pandas."""
        index = []
        for dataset, (start, stop) in zip(
            self.datasets, pairwise(self.starts.tolist()), strict=True
        ):
            if not (types := dataset.record.types) or not types.pandas:
                return None
            index += index_of(types.pandas, slice(start, stop), self.ids)
        return index

    def as_more_items(self, data: Any) -> Any:
        """Where the first items were a list of texts, another list is texts too, and not files."""
        first = self.datasets[0].record
        return as_texts(data) if first.columns == self.texts and not first.made_from else data

    @property
    def comparable(self) -> list[str]:
        """The columns by which a sheet's rows can be checked, texts and paths first."""
        roles, columns = self.fit.roles, self.datasets[0].record.columns
        unfit = (
            Unused.ANSWERS,
            Unused.GUESSES,
            Unused.LIKE_ANSWERS,
            Unused.RECODED_ANSWERS,
            Unused.PLATE_MAP,
            Unused.ABOUT_THE_LABELS,
        )
        skipped = {name for name, why in roles.left_out.items() if why in unfit}
        skipped |= {
            self.ids.column or "",
            self.fit.label_column or "",
            *roles.kinds.get("dates", []),
        }
        first = {*roles.kinds.get("text", []), *roles.kinds.get("pictures", [])}
        return sorted((n for n in columns if n not in skipped), key=lambda name: name not in first)

    def parts(self) -> list[slice]:
        """Spans of rows whose values fit in memory."""
        return spans(len(self), shard_rows(4 * len(self.datasets[0].shown.columns)))

    def fingerprints(self, dataset: Dataset, rows: Indices, like: Fit | None = None) -> Array:
        """Hash a dataset's rising rows, by this fit's columns or by those of a fit `like`."""
        return fingerprints(dataset.learnt.take(rows), (like or self.fit).roles)

    def all_fingerprints(self, like: Fit) -> Iterator[Array]:
        """The fingerprints of every row, in parts."""
        for dataset in self.datasets:
            for span in spans(len(dataset), NUMBERS_HASHED_AT_ONCE // len(dataset.learnt.columns)):
                yield self.fingerprints(dataset, np.arange(span.start, span.stop), like)

    @property
    def witnesses(self) -> list[int]:
        """Rows from the first to the last, which show after an edit whether the ids have held."""
        bounds = pairwise(self.starts.tolist())
        spread = (np.linspace(start, stop - 1, WITNESSES).astype(int) for start, stop in bounds)
        return np.unique(np.concatenate(list(spread))).tolist()

    def changed_rows(self) -> Indices:
        starts = zip(self.starts, self.datasets, strict=False)
        return np.concatenate([start + dataset.changed_rows() for start, dataset in starts])

    def features(self) -> Features:
        self.check()
        shards = [shard for dataset in self.datasets for shard in self._shards(dataset)]
        return Features(rows_of(shards), np.sum([array_of(s, "gaps") for s in shards], axis=0))

    def features_of(self, rows: Indices) -> Floats:
        """Make the features of some rows of the first dataset."""
        source = self.datasets[0].learnt
        return encode(self.transform.adapted_to(source), source.take(rows))["rows"]

    def _shards(self, dataset: Dataset) -> list[Shard]:
        identity = dataset.record.identity
        if (cache := self.cache("features")) is None:
            if identity not in self.built:
                source = dataset.learnt
                self.built[identity] = encode(self.transform.adapted_to(source), source)
            return [self.built[identity]]

        def builder() -> Callable[[slice], Arrays]:
            source = dataset.learnt
            transform = self.transform.adapted_to(source)
            return lambda span: transform(source.take(span))

        jobs = feature_spans(len(dataset), self.fit.width, self.fit.is_slow)
        return cache.shards(f"features {identity}", builder, jobs, "Making features")


def feature_spans(rows: int, width: int, is_slow: bool) -> list[slice]:
    return spans(rows, SLOW_ROWS_IN_A_SHARD if is_slow else shard_rows(width))


def encode(transform: Transform, source: Source) -> Arrays:
    """The features of all of a source, in memory. The transform is adapted to it already."""
    rows = np.empty((len(source), len(transform.fill)), "f4")

    def fill(span: slice) -> Array:
        part = transform(source.take(span))
        rows[span] = part["rows"]
        return part["gaps"]

    jobs = feature_spans(rows.shape[0], rows.shape[1], transform.is_slow)
    return {"rows": rows, "gaps": np.asarray(sum(run_tasks(fill, jobs, "Making features")))}
