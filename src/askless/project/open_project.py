"""What every operation on a project stands on: its lock, its state, its items and its loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from shutil import rmtree
from threading import RLock
from typing import Any

import numpy as np

from askless.arrays import Array, Arrays
from askless.labels import task_for
from askless.learners import Names
from askless.learners.guesses import Guesses
from askless.pool import Pool
from askless.project import folder
from askless.project.data.dataset import Dataset
from askless.project.data.items import Home, Items
from askless.project.data.items_change import ItemsChange
from askless.project.data.network_items import JoinedItems, Networks
from askless.project.data.records import DatasetRecord, Fit, ProjectRecord
from askless.project.guesses.table import StandingGuesses
from askless.project.history.log import Log, rows_of
from askless.project.history.state import State
from askless.project.learning.fairness.questions import Questions
from askless.project.learning.loop import Loop, Sample
from askless.project.learning.methods import Methods
from askless.project.prepared import Prepared
from askless.store import Entry, Store, from_json

ROWS_TO_START_ON, IMAGES_TO_START_ON = 4000, 1000


class OpenProject:
    """Hold `lock` and call `refresh` before using it; `SharedProject` does both for each call.

    A row is an item's position in the whole pool. No other numbering leaves the loop.
    """

    def __init__(
        self, store: Store, place: Path | None, methods: Methods, scheduler: str | None
    ) -> None:
        record = from_json(ProjectRecord, store.setting("project"))
        self.store, self.place, self.methods, self.seed = store, place, methods, record.seed
        self.task, self._use_names = task_for(record.multi_label), record.use_names
        self.home = Home(place, record.identity, scheduler)
        self.log = Log(store, State(self.task, record.numbers_ascend))
        self.lock = RLock()
        # In memory, every pool is kept: an undo may return to one, and it has no other copy.
        self._pools: dict[tuple[int, ...], Prepared] = {}
        self.networks = Networks(store, place)
        self.questions = Questions(place / folder.QUESTIONS if place else None)
        self.refresh()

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
        """The loop over every item. If they are not prepared, they are now, which is not logged."""
        prepared = self._prepared
        loop = prepared.loop or self.start_loop(prepared)
        loop.start_from(self.guesses, self.names)
        return loop

    @property
    def standing_guesses(self) -> StandingGuesses | None:
        if not (record := self.state.guesses):
            return None
        load = partial(StandingGuesses.load, self.store, record, self.state.pool)
        kept = self.remember("guesses", (record.number, tuple(record.names)), load)
        return kept._replace(record=record)  # An undo makes a new record for the same arrays.

    @property
    def guesses(self) -> Guesses | None:
        """The guesses about every row, as the learner takes them."""
        standing = self.standing_guesses
        return standing.by_row if standing else None

    @property
    def names(self) -> Names | None:
        """The classes' names and descriptions, where texts are compared with them."""
        if not self._use_names or not self.methods.uses_committee(self.task):
            return None
        if not self.items.texts or not (wordings := self.state.wordings):
            return None
        sentences = self.remember("sentences", None, self.items.transform.sentences)
        return Names(wordings, *sentences) if sentences else None

    @property
    def can_predict_quickly(self) -> bool:
        """Whether there is a model of every item, so that predicting a few takes no long work."""
        return bool(self.foreseen) and not self.sample and self.methods.has_learner

    @property
    def foreseen(self) -> set[str]:
        """The classes that the model can give, whether by answers, guesses or names."""
        named = self.names.wordings if self.names else ()
        return {*self.state.encoded().classes, *self.state.guessed_classes, *named}

    @property
    def gaps(self) -> Array:
        """How many values of each feature were filled in."""
        prepared = self._prepared
        if prepared.gaps is None:
            self.start_loop(prepared)
        return prepared.gaps

    @property
    def sample(self) -> Sample | None:
        """What questions come from, until the log says that every item is prepared."""
        if self.state.pool.is_whole:
            return None
        prepared = self.without_network
        if prepared.network.joined:
            return None
        sample = prepared.sample = prepared.sample or self._start_on_sample(prepared.items)
        guesses = self.guesses
        if guesses:
            take = partial(guesses.take, sample.rows)
            guesses = self.remember("sample's guesses", guesses.key, take)
        sample.loop.start_from(guesses, self.names)
        return sample

    def current_loop(self) -> Loop:
        """The loop that questions come from now, which is the sample's while there is one."""
        sample = self.sample
        return sample.loop if sample else self.loop

    def state_in_current_loop(self) -> State:
        """The state, with rows as that loop numbers them."""
        sample = self.sample
        return self.state.within(sample.rows) if sample else self.state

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
        """Make the features of its items, and a loop over them. This needs no lock."""
        items = prepared.items
        matrix, gaps = items.features()
        pool = items.pool_of(matrix, self.seed)
        loop = Loop(pool, self.methods.strategy, self.methods.learner, self.task, items.uncounted)
        prepared.gaps, prepared.loop = gaps, loop
        return loop

    def adopt(self, change: ItemsChange, prepared: Prepared) -> None:
        """Keep what was made for a pool before that pool was logged."""
        if self.place:
            self._pools = {}
        self._pools[tuple(change.datasets)] = prepared

    def prepare(self) -> None:
        """Prepare every item and the index now. Other threads can go on asking meanwhile."""
        with self.lock:
            self.refresh()
            current = self._prepared
            current.items.load_transform()
            current.items.must_keep = True
            guesses, names = self.guesses, self.names
        fresh = Prepared(current.items)
        loop = self.start_loop(fresh)
        loop.start_from(guesses, names)
        if self.methods.has_strategy:
            loop.ask(State(self.task), 1)
        with self.lock, self.writing():
            current.loop, current.gaps = current.loop or loop, fresh.gaps
            if current is self._prepared and not self.state.pool.is_whole:
                self.store.append([Entry("prepared")])
            self.delete_old_indexes()

    def delete_old_indexes(self) -> None:
        kept = self.items.index_name(), self.items.index_name(self.items.last_of_base)
        if not self.place:
            return
        for index in (self.place / folder.CACHE).glob("index-*"):
            if not index.name.startswith(kept):  # A network may be joining.
                rmtree(index, ignore_errors=True)

    @property
    def _prepared(self) -> Prepared:
        own, number = self.without_network, self.state.pool.network
        if number is not None and number != own.network.fit:
            own.network.joined = Prepared(JoinedItems(own.items, self.networks.load(number)))
            own.network.fit = number
        return own.network.joined or own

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
            size = min(most, count)
            drawn = np.random.default_rng(self.seed).choice(count, size, replace=False)
            given = self.state.first_given[:size]
            rows = np.union1d(drawn, given).astype(int)
            return {"rows": rows, "matrix": items.features_of(rows)}

        items.check()
        cache = items.cache("sample")
        built = cache.arrays("features", build) if cache else build()
        pool = Pool(built["matrix"], self.seed, cache, items.fit.one_unit, items.fit.families)
        unasked = np.flatnonzero(np.isin(built["rows"], items.uncounted))
        loop = Loop(pool, self.methods.strategy, self.methods.learner, self.task, unasked)
        return Sample(built["rows"], loop)


def keep_fingerprints(store: Store, items: Items, rows: Sequence[int]) -> None:
    """Store what finds these rows' items again once the user's files have been edited."""
    for dataset, own in items.by_dataset(np.unique(np.array(rows, int))):
        if dataset.can_change:
            dataset.check()
            found = items.fingerprints(dataset, own).astype("<u4")
            by_row = dict(zip(own.tolist(), map(bytes, found), strict=True))
            store.add_fingerprints(dataset.number, by_row)
