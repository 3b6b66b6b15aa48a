"""What every part of a project stands on: its store, its items and its engine."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from shutil import rmtree
from threading import RLock
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np

from askless.arrays import Array, Indices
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
            return method(self, *args, **kwargs)

    return with_lock


class Core:
    path: Path | None

    def _attach(
        self, store: Store, path: Path | None, methods: Methods, scheduler: str | None
    ) -> None:
        self.path, self._store, self._methods, self._scheduler = path, store, methods, scheduler
        self._journal, self._lock, self._seed = Journal(store), RLock(), store.setting("seed")
        self._loaded = Items([], store, path, scheduler)
        self._whole: tuple[Items, Engine, Array] | None = None
        self._on_sample: tuple[Indices, dict[int, int], Engine] | None = None
        self._memory: dict[str, tuple[Any, Any]] = {}

    def _now(self) -> tuple[Ledger, Items]:
        """The state now, with what other processes have answered or added."""
        ledger, batches = self._journal.ledger(), self._loaded.batches
        if len(batches) < ledger.batches:
            later = range(len(batches), ledger.batches)
            added = [Batch(self._store.setting(f"batch {at}"), self.path) for at in later]
            self._loaded = Items(batches + added, self._store, self.path, self._scheduler)
        return ledger, self._loaded

    def _engine(self) -> tuple[Ledger, Items, Engine]:
        """On every item, which are prepared now if they have not been."""
        ledger, items = self._now()
        if not self._whole or self._whole[0] is not items:
            self._whole = self._start_engine(items)
        if not ledger.is_whole:
            self._journal.record(
                [Entry("join", value={"batches": ledger.batches, "is_whole": True})]
            )
            ledger, self._on_sample = self._journal.ledger(), None
        return ledger, items, self._whole[1]

    def _start_engine(self, items: Items) -> tuple[Items, Engine, Array]:
        matrix, gaps = items.features()
        index = f"index-{items.batches[-1].record['identity']}"
        pool = Pool(matrix, self._seed, items.keeper(index), items.shape["one_unit"])
        return items, Engine(pool, self._methods.strategy, self._methods.learner), gaps

    def _ready_engine(self) -> tuple[Ledger, Engine, Indices | None, dict[int, int] | None]:
        """On the items that are prepared. If those are a sample, also its rows and their places."""
        ledger, items = self._now()
        if ledger.is_whole:
            return ledger, self._engine()[2], None, None
        if not self._on_sample:
            rng, size = np.random.default_rng(self._seed), min(ROWS_TO_START_ON, len(items))
            given = ledger.encoded()[0].rows[: min(self._store.setting("given"), size)]
            rows = np.union1d(rng.choice(len(items), size, replace=False), given).astype(int)
            keeper, one_unit = items.keeper("sample"), items.shape["one_unit"]

            def build() -> dict[str, Array]:
                return {"rows": rows, "matrix": items.features_of(rows)}

            built = keeper.arrays("features", build) if keeper else build()
            pool = Pool(built["matrix"], self._seed, keeper, one_unit)
            engine = Engine(pool, self._methods.strategy, self._methods.learner)
            places = {row: at for at, row in enumerate(built["rows"].tolist())}
            self._on_sample = built["rows"], places, engine
        rows, places, engine = self._on_sample
        return ledger.within(places), engine, rows, places

    def _remember(self, name: str, basis: Any, build: Callable[[], T]) -> T:
        """Keep one result under `name`, for as long as `basis` is equal to what it was."""
        if name not in self._memory or self._memory[name][0] != basis:
            self._memory[name] = basis, build()
        return self._memory[name][1]

    def prepare(self) -> None:
        """Prepare every item and the index now. Other threads can go on asking meanwhile."""
        with self._lock:
            items = self._now()[1]
            is_ready = self._whole and self._whole[0] is items
            if not is_ready:
                items.transform  # noqa: B018 - read from the store, which needs the lock
        if not is_ready:
            whole = self._start_engine(items)
            if self._methods.has_strategy:
                whole[1].ask(Ledger(), 1)
            with self._lock:
                self._whole = self._whole if self._whole and self._whole[0] is items else whole
        with self._lock:
            self._engine()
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
