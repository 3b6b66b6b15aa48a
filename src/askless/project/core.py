"""What every part of a project stands on: its store, its items and its engine."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from shutil import rmtree
from threading import RLock
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np

from askless.arrays import Array, Arrays, Indices
from askless.pool import Pool
from askless.project import folder
from askless.project.batch import Batch
from askless.project.engine import Engine
from askless.project.items import Items
from askless.project.journal import Journal
from askless.project.ledger import Ledger
from askless.project.methods import Methods
from askless.store import Entry, Store

P = ParamSpec("P")
T = TypeVar("T")
C = TypeVar("C", bound="Core")

ROWS_TO_START_ON = 4000


def locked(method: Callable[Concatenate[C, P], T]) -> Callable[Concatenate[C, P], T]:
    @wraps(method)
    def with_lock(self: C, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._lock:
            try:
                return method(self, *args, **kwargs)
            except FileNotFoundError:
                if not self.path:
                    raise
                self._forget()  # The cache may be deleted at any time. A method writes last.
                return method(self, *args, **kwargs)

    return with_lock


class Whole(NamedTuple):
    items: Items
    engine: Engine
    gaps: Array
    """How many cells of each feature were filled in."""


class Ready(NamedTuple):
    """The items that are prepared, which may be a sample. The ledger is in the engine's rows."""

    ledger: Ledger
    engine: Engine
    sample: Indices | None = None

    def row_at(self, place: int) -> int:
        return place if self.sample is None else int(self.sample[place])

    def place_of(self, row: int) -> int | None:
        if self.sample is None:
            return row
        at = int(np.searchsorted(self.sample, row))
        return at if at < len(self.sample) and self.sample[at] == row else None


class Core:
    path: Path | None

    def _attach(
        self, store: Store, path: Path | None, methods: Methods, scheduler: str | None
    ) -> None:
        self.path, self._store, self._methods, self._scheduler = path, store, methods, scheduler
        self._journal, self._lock, self._seed = Journal(store), RLock(), store.setting("seed")
        self._forget()

    def _forget(self) -> None:
        self._loaded = Items([], self._store, self.path, self._scheduler)
        self._whole: Whole | None = None
        self._on_sample: tuple[Indices, Engine] | None = None
        self._memory: dict[str, tuple[Any, Any]] = {}

    def _now(self) -> tuple[Ledger, Items]:
        """The state now, with what other processes have answered or added."""
        ledger, batches = self._journal.ledger(), self._loaded.batches
        if len(batches) < ledger.batches:
            later = range(len(batches), ledger.batches)
            added = [Batch(self._store.setting(f"batch {at}"), self.path) for at in later]
            self._loaded = Items(batches + added, self._store, self.path, self._scheduler)
        return ledger, self._loaded

    def _everything(self) -> Whole:
        """Every item, prepared now if they have not been."""
        ledger, items = self._now()
        if not self._whole or self._whole.items is not items:
            self._whole = self._start_engine(items)
        if not ledger.is_whole:
            joined = {"batches": ledger.batches, "is_whole": True}
            self._journal.record([Entry("join", value=joined)])
        return self._whole

    def _engine(self) -> tuple[Ledger, Items, Engine]:
        items, engine, _ = self._everything()
        ledger, latest = self._now()
        return (ledger, items, engine) if latest is items else self._engine()

    def _start_engine(self, items: Items) -> Whole:
        matrix, gaps = items.features()
        index = f"index-{items.batches[-1].record['identity']}"
        pool = Pool(matrix, self._seed, items.keeper(index), items.shape["one_unit"])
        return Whole(items, Engine(pool, self._methods.strategy, self._methods.learner), gaps)

    def _ready(self) -> Ready:
        ledger, items = self._now()
        if ledger.is_whole:
            ledger, _, engine = self._engine()
            return Ready(ledger, engine)
        rows, engine = self._on_sample = self._on_sample or self._start_on_sample(ledger, items)
        return Ready(ledger.within(rows), engine, rows)

    def _start_on_sample(self, ledger: Ledger, items: Items) -> tuple[Indices, Engine]:
        def build() -> Arrays:
            rng, size = np.random.default_rng(self._seed), min(ROWS_TO_START_ON, len(items))
            given = ledger.encoded()[0].rows[: min(self._store.setting("given"), size)]
            rows = np.union1d(rng.choice(len(items), size, replace=False), given).astype(int)
            return {"rows": rows, "matrix": items.features_of(rows)}

        keeper = items.keeper("sample")
        built = keeper.arrays("features", build) if keeper else build()
        pool = Pool(built["matrix"], self._seed, keeper, items.shape["one_unit"])
        return built["rows"], Engine(pool, self._methods.strategy, self._methods.learner)

    def _remember(self, name: str, basis: Any, build: Callable[[], T]) -> T:
        """Keep one result under `name`, for as long as `basis` is equal to what it was."""
        if name not in self._memory or self._memory[name][0] != basis:
            self._memory[name] = basis, build()
        return self._memory[name][1]

    def prepare(self) -> None:
        """Prepare every item and the index now. Other threads can go on asking meanwhile."""
        with self._lock:
            items = self._now()[1]
            items.transform  # noqa: B018 - it is read from the store, which needs the lock
        whole = self._start_engine(items)
        if self._methods.has_strategy:
            whole.engine.ask(Ledger(), 1)
        with self._lock:
            if not self._whole or self._whole.items is not items:
                self._whole = whole
            self._everything()
        self._tidy(items)

    def _tidy(self, items: Items) -> None:
        """Delete the indexes of smaller pools."""
        if self.path:
            for batch in items.batches[:-1]:
                rmtree(self.path / folder.CACHE / f"index-{batch.record['identity']}", True)

    @locked
    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
