"""What every operation on a project stands on: its lock, its state, its items and its loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from shutil import rmtree
from threading import Lock, RLock
from typing import Any

import numpy as np

from askless.arrays import Array, Arrays
from askless.execution import Progress
from askless.features.network.joined import Joined
from askless.features.network.kept import KeptVectors
from askless.labels import task_for
from askless.learners import Guesses, Names
from askless.pool import Pool
from askless.project import folder
from askless.project.data.dataset import Dataset
from askless.project.data.items import Home, Items
from askless.project.data.network_items import JoinedItems
from askless.project.data.records import DatasetRecord, Fit, ProjectRecord
from askless.project.guesses.table import load_guesses
from askless.project.history.log import Log, rows_of
from askless.project.history.state import ItemsChange, State
from askless.project.learning.fairness.questions import Questions
from askless.project.learning.loop import Loop, Sample
from askless.project.learning.methods import Methods
from askless.store import Entry, Store, from_json

ROWS_TO_START_ON, IMAGES_TO_START_ON = 4000, 1000


@dataclass
class Prepared:
    """What has been worked out from one pool of items. Any of it can be made again."""

    items: Items
    loop: Loop | None = None
    gaps: Array | None = None
    sample: Sample | None = None
    results: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    joined: Prepared | None = None
    """The same with the network's features, and `network` is then the number of that fit."""
    network: int | None = None
    ready: Prepared | None = None
    """That, when it has been made and is about to join."""
    joining: Progress | None = None
    """How far the network has come, while it runs."""
    goes_without: bool = False
    """Whether the default network could not be had."""


class OpenProject:
    """Hold `lock` and call `refresh` before using it; `api.Project` does both for each call.

    A row is an item's position in the whole pool. No other numbering leaves the loop.
    """

    def __init__(
        self, store: Store, place: Path | None, methods: Methods, scheduler: str | None
    ) -> None:
        record = from_json(ProjectRecord, store.setting("project"))
        self.store, self.place, self.methods, self.seed = store, place, methods, record.seed
        self.task, self._use_names = task_for(record.multi_label), record.use_names
        self.home, self.log, self.lock = (
            Home(place, record.identity, scheduler),
            Log(store, self.task),
            RLock(),
        )
        # In memory, every pool is kept: an undo may return to one, and it has no other copy.
        self._pools: dict[tuple[int, ...], Prepared] = {}
        self.kept_vectors, self.network_lock = KeptVectors(place and place / folder.NETWORK), Lock()
        self.questions = Questions(place and place / folder.QUESTIONS)
        self.refresh()
        methods.check_can_serve(record.multi_label, self.state.guesses is not None)

    def refresh(self) -> None:
        self.log.refresh()

    @property
    def state(self) -> State:
        return self.log.state

    @property
    def items(self) -> Items:
        return self._prepared.items

    @property
    def loop(self) -> Loop:
        """Over every item. They are prepared now if they have not been, which is not logged."""
        prepared = self._prepared
        loop = prepared.loop or self.start_loop(prepared)
        loop.start_from(self.guesses, self.names)
        return loop

    @property
    def guesses(self) -> Guesses | None:
        """For every row."""
        if not (record := self.state.guesses):
            return None
        basis = record.number, tuple(record.names)
        return self.remember("guesses", basis, lambda: load_guesses(self.store, self.state))

    @property
    def names(self) -> Names | None:
        """Those of the classes, where they count."""
        is_possible = self._use_names and (self.methods.is_default or self.task.is_multi_label)
        if not is_possible or not (items := self.items).texts or not (own := self.state.wordings):
            return None
        found = self.remember("sentences", None, items.transform.sentences)
        return found and Names(own, *found)

    @property
    def foreseen(self) -> set[str]:
        """The classes that the model can give, whether by answers, guesses or names."""
        named = self.names.wordings if self.names else ()
        return {*self.state.encoded().classes, *self.state.guessed_classes, *named}

    @property
    def gaps(self) -> Array:
        """How many values of each feature were filled in."""
        self.loop  # noqa: B018 - they are counted as the features are made
        assert self._prepared.gaps is not None
        return self._prepared.gaps

    @property
    def sample(self) -> Sample | None:
        """What questions come from, until the log says that every item is prepared."""
        if self.state.pool.is_whole or (prepared := self.without_network).joined:
            return None
        prepared.sample = prepared.sample or self._start_on_sample(prepared.items)
        sample, whole = prepared.sample, self.guesses
        own = whole and self.remember(
            "sample's guesses", whole.key, lambda: whole.take(sample.rows)
        )
        sample.loop.start_from(own, self.names)
        return sample

    def remember[T](self, name: str, basis: Any, build: Callable[[], T]) -> T:
        """Keep one result under `name`, while the items are the same and `basis` is equal."""
        results = self._prepared.results
        if name not in results or results[name][0] != basis:
            results[name] = basis, build()
        return results[name][1]

    def forget(self) -> None:
        """Let go of everything that came from the cache."""
        self._pools = {}

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Within this, the state is the latest and no other process can change it."""
        with self.store.writing():
            self.refresh()
            yield
        self.refresh()

    def record(
        self, entries: Sequence[Entry], who: str | None, key: str | None, file: str | None = None
    ) -> None:
        """Save one step, within `writing`, unless one with this key is saved already."""
        if not entries or self.log.has(key):
            return
        if not self.state.pool.is_whole and self.without_network.loop:
            self.store.append([Entry("prepared")])  # Some call has needed every item meanwhile.
        keep_fingerprints(self.store, self.items, rows_of(entries))
        self.store.append(entries, who, key, file)

    def start_loop(self, prepared: Prepared) -> Loop:
        """This needs no lock."""
        items = prepared.items
        matrix, gaps = items.features()
        pool = items.pool_of(matrix, self.seed)
        loop = Loop(pool, self.methods.strategy, self.methods.learner, self.task)
        prepared.gaps, prepared.loop = gaps, loop
        return loop

    def adopt(self, change: ItemsChange, prepared: Prepared) -> None:
        """What was made for a pool before it was logged."""
        if self.place:
            self._pools = {}
        self._pools[tuple(change.datasets)] = prepared

    def prepare(self) -> None:
        """Prepare every item and the index now. Other threads can go on asking meanwhile."""
        with self.lock:
            self.refresh()
            current = self._prepared
            current.items.transform  # noqa: B018 - it is read from the store, which needs the lock
            current.items.must_keep, known = True, (self.guesses, self.names)
        (loop := self.start_loop(fresh := Prepared(current.items))).start_from(*known)
        if self.methods.has_strategy:
            loop.ask(State(self.task), 1)
        with self.lock, self.writing():
            current.loop, current.gaps = current.loop or loop, fresh.gaps
            if current is self._prepared and not self.state.pool.is_whole:
                self.store.append([Entry("prepared")])
            self.delete_old_indexes()

    def delete_old_indexes(self) -> None:
        kept = self.items.index_name(), self.items.index_name(self.items.last_of_base)
        for index in (self.place / folder.CACHE).glob("index-*") if self.place else ():
            if not index.name.startswith(kept):  # A network may be joining.
                rmtree(index, ignore_errors=True)

    def saved_network(self, number: int) -> Joined:
        network = Joined.from_parts(self.store.setting(f"fit {number}"), self.store.arrays(number))
        return replace(network, kept=self.kept_vectors)

    @property
    def _prepared(self) -> Prepared:
        own, number = self.without_network, self.state.pool.network
        if number is not None and number != own.network:
            own.joined = Prepared(JoinedItems(own.items, self.saved_network(number)))
            own.network = number
        return own.joined or own

    @property
    def without_network(self) -> Prepared:
        pool = self.state.pool
        if (key := tuple(pool.datasets)) not in self._pools:
            records = (from_json(DatasetRecord, self.store.setting(f"dataset {n}")) for n in key)
            datasets = [Dataset(r, self.place, n) for r, n in zip(records, key, strict=True)]
            fit = from_json(Fit, self.store.setting(f"fit {pool.fit}"))
            items = Items(datasets, fit, partial(self.store.arrays, pool.fit), self.home)
            self.adopt(pool, Prepared(items))
        return self._pools[key]

    def _start_on_sample(self, items: Items) -> Sample:
        def build() -> Arrays:
            count = len(items.datasets[0])
            most = IMAGES_TO_START_ON if "pictures" in items.fit.roles.kinds else ROWS_TO_START_ON
            rng, size = np.random.default_rng(self.seed), min(most, count)
            drawn, given = rng.choice(count, size, replace=False), self.state.first_given[:size]
            rows = np.union1d(drawn, given).astype(int)
            return {"rows": rows, "matrix": items.features_of(rows)}

        items.check()
        cache = items.cache("sample")
        built = cache.arrays("features", build) if cache else build()
        pool = Pool(built["matrix"], self.seed, cache, items.fit.one_unit, items.fit.families)
        loop = Loop(pool, self.methods.strategy, self.methods.learner, self.task)
        return Sample(built["rows"], loop)


def keep_fingerprints(store: Store, items: Items, rows: Sequence[int]) -> None:
    """So that these items can be found again once the user's files have been edited."""
    for dataset, own in items.by_dataset(np.unique(np.array(rows, int))):
        if dataset.can_change:
            dataset.check()
            found = items.fingerprints(dataset, own).astype("<u4")
            by_row = dict(zip(own.tolist(), map(bytes, found), strict=True))
            store.add_fingerprints(dataset.number, by_row)
