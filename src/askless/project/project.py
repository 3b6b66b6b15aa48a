"""The one loop that Python, the command line, the page and the simulator all drive."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np

from askless.errors import AsklessError, check_count
from askless.project import folder, starting
from askless.project.batch import Batch
from askless.project.core import locked
from askless.project.finding import Finding
from askless.project.growing import Growing
from askless.project.items import Items
from askless.project.labelling import Labelling
from askless.project.labels import Label
from askless.project.methods import Methods
from askless.project.previews import Preview, previews
from askless.project.reading import reading_of, undecoded_note
from askless.project.trust import Trust
from askless.quality import Advice
from askless.sources import find_ids
from askless.store import Entry
from askless.strategies import Strategy

PathLike = str | os.PathLike[str]

MOST_SLOW_ITEMS_AT_ONCE = 20_000
MOST_ITEMS_AT_ONCE_WHEN_HURRIED = 300_000


class Project(Labelling, Growing, Finding, Trust):
    """A pool of items, an expert's answers about some of them, and predictions for the rest.

    >>> project = Project([[0.0], [0.1], [5.0], [5.1]])
    >>> for item in project.ask(2):
    ...     project.tell(item, "low" if item < 2 else "high")
    >>> project.predict().tolist()
    ['low', 'low', 'high', 'high']
    """

    def __init__(
        self,
        data: Any,
        path: PathLike | None = None,
        *,
        strategy: str | Strategy | None = None,
        learner: Any = None,
        labels: Mapping[Any, Label] | None = None,
        classes: Iterable[Label] | None = None,
        seed: int = 0,
        id_column: str | None = None,
        label_column: str | None = None,
        features: Any = None,
        show: Sequence[str] = (),
        hurry: bool = False,
        scheduler: str | None = None,
        **options: Any,
    ) -> None:
        """Start a project on an array, a DataFrame, texts, files or a folder. With `path`, it is
        kept there. docs/data.md explains `features`, `show` and the `options` for reading.

        Many slow items, such as pictures, start on a sample; with `hurry`, so does any large pool.
        """
        check_count("seed", seed, 0)
        methods, (reading, choices) = Methods(strategy, learner), starting.split_options(options)
        place = None if path is None else Path(path).resolve()
        if scheduler and not place:
            raise AsklessError("Workers share a project's folder; give a path with the scheduler.")
        with folder.making(place) if place else nullcontext():
            batch = Batch.read(data, features, reading, place)
            ids = find_ids(batch.shown, id_column)
            given = starting.given_entries(batch.shown, ids, label_column, labels, classes)
            transform, settings, arrays = starting.fit_features(
                batch, ids, label_column, show, choices
            )
            settings |= {"seed": int(seed), "methods": methods.to_json()}
            settings["batch 0"] = batch.seal(ids, place)
            most = MOST_ITEMS_AT_ONCE_WHEN_HURRIED if hurry else batch.rows
            is_whole = batch.rows <= (MOST_SLOW_ITEMS_AT_ONCE if transform.is_slow else most)
            opening = [Entry("join", value={"batches": 1, "is_whole": is_whole}), *given]
            store = starting.start_store(place, settings, arrays, opening)
        self._attach(store, place, methods, scheduler)
        if not place:
            self._loaded = Items([batch], self._store, None, None)
        items = self._now()[1]
        items.ids, items.transform = ids, transform
        # Features are made now, so that nothing the caller does to the data can reach them.
        self._ready()
        if place:
            self.ask()  # Fills the caches, so that the next process starts at once.

    @classmethod
    def open(
        cls,
        path: PathLike,
        *,
        strategy: str | Strategy | None = None,
        learner: Any = None,
        scheduler: str | None = None,
    ) -> Self:
        """Resume a saved project. A strategy or learner given here holds until it is closed."""
        place = Path(path).resolve()
        store = folder.open_store(place)
        methods = Methods(strategy, learner, store.setting("methods"))
        project = cls.__new__(cls)
        project._attach(store, place, methods, scheduler)
        project._now()  # Names any data that is missing or has changed.
        return project

    @locked
    def status(self) -> dict[str, Any]:
        """Counts, advice on stopping, audited accuracy, twins that differ, and what was read."""
        ready, (ledger, items) = self._ready(), self._now()
        conflicts = ready.engine.conflicts(ready.ledger) if ledger.answers else []
        can_predict = self._methods.has_learner
        measured = can_predict and ledger.answers and (ledger.audited or ledger.last_accuracy)
        advice = self.advice() if can_predict else Advice(False, "Advice needs your own learner.")
        return {
            **self.progress(),
            "strategy": self._methods.to_json()["strategy"],
            "advice": asdict(advice),
            "accuracy": asdict(self.accuracy()) if measured else None,
            "conflicts": [[items.ids[ready.row_at(at)] for at in twins] for twins in conflicts],
            **self.reading,
        }

    @property
    @locked
    def reading(self) -> dict[str, Any]:
        """How the data was read. `notes` has every notice as a sentence; docs/data.md explains the
        other keys."""
        ledger, items = self._now()
        reading = reading_of(items.batches, self._store.setting("account"))
        kinds, gaps = reading["kinds"], self._everything().gaps if ledger.is_whole else np.zeros(1)
        if "pictures" in kinds and (count := items.transform.undecoded(gaps)):
            reading["notes"].append(undecoded_note(count))
        counts = zip(kinds.get("numbers", []), gaps.tolist(), strict=False)
        reading["filled"] = {name: count for name, count in counts if count}
        reading["notes"] += self.files_beside()
        return reading

    def previews(self, count: int = 4) -> list[Preview]:
        """A few whole fields, channel by channel, with the outlines of their cells."""
        with self._lock:
            source = self._now()[1].batches[0].shown
        return previews(source, count)
