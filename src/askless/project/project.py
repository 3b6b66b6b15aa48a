"""The one loop that Python, the command line, the page and the simulator all drive."""

import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np

from askless.cache import replacing
from askless.errors import AsklessError, check_count, listing
from askless.features import Choices, fit_transform
from askless.features.choosing import matching
from askless.pool.novelty import unfamiliar_rows
from askless.project import folder
from askless.project.batch import Batch
from askless.project.core import locked
from askless.project.finding import Finding
from askless.project.items import Items
from askless.project.labelling import Labelling
from askless.project.labels import Label, check_class_count, check_label, read_labels
from askless.project.methods import Methods
from askless.project.trust import Trust
from askless.sources import Ids, Reading, Source, find_ids
from askless.sources.opening import TABLE_ENDINGS, files_in
from askless.store import Entry, Store
from askless.strategies import Strategy

PathLike = str | os.PathLike[str]

MOST_SLOW_ITEMS_AT_ONCE = 20_000
MOST_ITEMS_AT_ONCE_WHEN_HURRIED = 300_000


class Project(Labelling, Finding, Trust):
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
        methods, (reading, choices) = Methods(strategy, learner), split_options(options)
        place = None if path is None else Path(path).resolve()
        if scheduler and not place:
            raise AsklessError("Workers share a project's folder; give a path with the scheduler.")
        with folder.making(place) if place else nullcontext():
            batch = Batch.read(data, features, reading, place)
            source, ids = batch.shown, find_ids(batch.shown, id_column)
            label_column = label_column and source.column_named(label_column)
            given = _given(source, ids, classes, labels, label_column)
            reserved = {ids.column: "the ids", label_column: "the answers"}
            jobs = {name: why for name, why in reserved.items() if name and features is None}
            transform, account = fit_transform(batch.learnt, jobs, choices)
            account |= {"label_column": label_column, "own_features": features is not None}
            account |= {
                "show": matching(source, show),
                "searched": _searchable(source, label_column),
            }
            most = MOST_ITEMS_AT_ONCE_WHEN_HURRIED if hurry else np.inf
            is_whole = len(source) <= (MOST_SLOW_ITEMS_AT_ONCE if transform.is_slow else most)
            described, arrays = transform.to_parts()
            settings = {
                "identity": secrets.token_hex(8),
                "seed": int(seed),
                "methods": methods.to_json(),
                "transform": described,
                "shape": {
                    "width": len(transform.fill),
                    "one_unit": transform.one_unit
                    if batch.learnt.one_unit is None
                    else batch.learnt.one_unit,
                    "slow": transform.is_slow,
                },
                "account": account,
                "given": sum(entry.kind == "given" for entry in given),
                "batch 0": batch.seal(ids, place),
            }
            opening = [Entry("join", value={"batches": 1, "is_whole": is_whole}), *given]
            self._attach(_start_store(place, settings, arrays, opening), place, methods, scheduler)
        if not place:
            self._loaded = Items([batch], self._store, None, None)
        items = self._now()[1]
        items.ids, items.transform = ids, transform
        # Features are made now, so that nothing the caller does to the data can reach them.
        self._ready_engine()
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
        project = cls.__new__(cls)
        project._attach(
            store, place, Methods(strategy, learner, store.setting("methods")), scheduler
        )
        project._now()  # Names any data that is missing or has changed.
        return project

    @locked
    def add(
        self, /, data: Any, *, features: Any = None, label_column: str | None = None, **options: Any
    ) -> dict[str, Any]:
        """Take in more items. Gives how many were `added`, and the share that is `unfamiliar`.

        Every answer is kept. If some of the new items are unlike the old, they are asked first.
        """
        ledger, old, old_engine = self._engine()
        if self._store.setting("account")["own_features"] != (features is not None):
            raise AsklessError(
                "Give features with the new items if, and only if, the first had them."
            )
        batch = Batch.read(data, features, Reading(**options), self.path)
        source, column = batch.shown, old.ids.column
        if any(
            f.samefile(known) for f in batch.files for each in old.batches for known in each.files
        ):
            raise AsklessError(
                f"{source.name} holds files that the project has; name only new ones."
            )
        old.transform.adapted_to(batch.learnt)
        own = find_ids(source, column) if column or old.ids.values is not None else Ids(len(source))
        ids = old.ids.followed_by(batch.distinguished(own, old.ids), source.name)
        given = _given(source, own, None, None, label_column and source.column_named(label_column))
        check_class_count([*ledger.classes, *(entry.value for entry in given)])
        record = batch.seal(ids, self.path)
        items = Items(
            [*old.batches, Batch(record, self.path) if self.path else batch],
            self._store,
            self.path,
            self._scheduler,
        )
        items.ids, items.transform, items.built = ids, old.transform, dict(old.built)
        whole = self._start_engine(items)
        share, first = unfamiliar_rows(old_engine.committee.views, whole[1].pool, len(old))
        joined = {"batches": len(items.batches), "is_whole": True, "unfamiliar": first.tolist()}
        answers = [Entry("answer", len(old) + int(entry.row or 0), entry.value) for entry in given]
        with self._store.writing():
            if self._journal.ledger().batches != len(old.batches):
                raise AsklessError("Another process added items meanwhile; add these again.")
            self._store.add_setting(f"batch {len(old.batches)}", record)
            self._store.append([Entry("join", value=joined), *answers])
        self._loaded, self._whole = items, whole
        self._tidy(items)
        return {
            "added": len(source),
            "unfamiliar": share,
            "asked_first": [ids[row] for row in first],
            "notes": list(source.notes),
        }

    @locked
    def status(self) -> dict[str, Any]:
        """Counts, advice on stopping, audited accuracy, twins that differ, and what was read."""
        ledger, engine, rows, _ = self._ready_engine()
        ids, whole = self._loaded.ids, self._journal.ledger()
        conflicts = engine.conflicts(ledger) if ledger.answers else []
        can_predict = self._methods.has_learner
        measured = can_predict and whole.answers and (whole.audited or whole.last_accuracy)
        advice = (
            asdict(self.advice())
            if can_predict
            else {"stop": False, "reason": "Advice needs your own learner."}
        )
        return {
            **self.progress(),
            "strategy": self._methods.to_json()["strategy"],
            "advice": advice,
            "accuracy": asdict(self.accuracy()) if measured else None,
            "conflicts": [
                [ids[row if rows is None else rows[row]] for row in twins] for twins in conflicts
            ],
            **self.reading,
        }

    @property
    @locked
    def reading(self) -> dict[str, Any]:
        """How the data was read: the `features` by their `kinds`, what was `left_out` or `filled`,
        and `notes`."""
        account, (ledger, items) = self._store.setting("account"), self._now()
        notes = [note for batch in items.batches for note in batch.record["notes"]]
        filled, kinds = {}, account["kinds"]
        if ledger.is_whole and self._engine() and self._whole:
            gaps = self._whole[2].tolist()
            filled = {
                n: count for n, count in zip(kinds.get("numbers", []), gaps, strict=False) if count
            }
            if "pictures" in kinds and "text" not in kinds and gaps[-1]:
                notes.append(f"{gaps[-1]:,} pictures can't be decoded, and count as average ones.")
        return {
            "features": [name for names in kinds.values() for name in names],
            "filled": filled,
            "notes": notes + self.files_beside(),
            "columns": items.batches[0].record["columns"],
            **{key: account[key] for key in ("kinds", "left_out", "models", "normalised_by")},
        }

    @locked
    def files_beside(self) -> list[str]:
        """A note on tables that have appeared in the folder that the project was made from."""
        batches = self._now()[1].batches
        folders = [origin for origin in batches[0].made_from() if origin.is_dir()]
        if not folders or batches[0].record["shown"]["is_copy"]:
            return []
        known = {file.resolve() for batch in batches for file in batch.files}
        found = (file for each in folders for file in files_in(each) if file.resolve() not in known)
        new = listing(file.name for file in found if file.name.endswith(TABLE_ENDINGS))
        return [f"New beside the data, and not in the project: {new}; see `askless add`."] * bool(
            new
        )

    def check_made_from(self, data: list[Path]) -> None:
        origins = self._now()[1].batches[0].made_from()
        if not all(any(o.exists() and d.exists() and d.samefile(o) for o in origins) for d in data):
            raise AsklessError(f"{self.path} is a project on other data; choose another folder.")


def split_options(options: Mapping[str, Any]) -> tuple[Reading, Choices]:
    known = [vars(kind()) for kind in (Reading, Choices)]
    if unknown := [name for name in options if not any(name in names for names in known)]:
        raise AsklessError(
            f"There is no option {listing(unknown)}; see docs/data.md for the options."
        )
    reading, choices = (
        {n: v for n, v in options.items() if n in names and v is not None} for names in known
    )
    return Reading(**reading), Choices(**choices)


def _start_store(
    place: Path | None, settings: dict[str, Any], arrays: dict[str, Any], opening: list[Entry]
) -> Store:
    """On disk, the store appears whole or not at all."""
    with replacing(place / folder.STORE) if place else nullcontext() as file:
        store = Store.create(file, settings, arrays)
        with store.writing():
            store.append(opening)
        if place is None:
            return store
        store.close()
        Path(f"{file}-journal").unlink(missing_ok=True)
    return folder.open_store(place)


def _given(
    source: Source,
    ids: Ids,
    classes: Iterable[Label] | None,
    labels: Mapping[Any, Label] | None,
    label_column: str | None,
) -> list[Entry]:
    """The classes and answers that data comes with."""
    if isinstance(classes, str):
        raise AsklessError(f"Give the classes as a list, such as {classes.split(',')!r}.")
    if labels is not None and not hasattr(labels, "items"):
        raise AsklessError("Give the labels as a dict from id to label.")
    declared = [] if classes is None else [check_label(label) for label in classes]
    given: dict[int, Label] = {}
    if label_column:
        cells = source.cells(label_column)
        rows = (cells.fill_nan(None) if cells.dtype.is_float() else cells).is_not_null().arg_true()
        pairs = zip(rows, read_labels(cells[rows].to_list(), declared), strict=True)
        given = {row: label for row, label in pairs if label is not None}
    if labels is not None and len(labels):
        items, values = zip(*labels.items(), strict=True)
        given |= dict(zip(ids.rows(items).tolist(), map(check_label, values), strict=True))
    check_class_count([*declared, *given.values()])
    classes_first = [Entry("class", value=label) for label in declared]
    return classes_first + [Entry("given", row, label) for row, label in given.items()]


def _searchable(source: Source, label_column: str | None) -> list[str]:
    """The columns of words."""
    if not source.named:
        return []
    head = source.take(slice(200))
    wordy = [name for name in head.columns if head.non_numbers(name)]
    return [name for name in wordy if name != label_column and name.lower() != "label"]
