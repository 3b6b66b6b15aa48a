"""The one loop that Python, the command line, the page and the simulator all drive."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, wraps
from pathlib import Path
from threading import RLock
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np
import polars as pl

from askless.arrays import Array, Arrays, Floats
from askless.errors import AsklessError, check_choice, check_count
from askless.features import NumericTransform
from askless.pool import Pool
from askless.project import folder, tables
from askless.project.display import Display
from askless.project.engine import Engine
from askless.project.journal import Journal
from askless.project.labels import Label, check_label, label_array, read_labels
from askless.project.methods import Methods
from askless.sources import Ids, Source, open_source
from askless.store import Entry, Store
from askless.strategies import Strategy

P = ParamSpec("P")
T = TypeVar("T")


def _locked(
    method: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    @wraps(method)
    def locked(self: "Project", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._lock:
            return method(self, *args, **kwargs)

    return locked


class Project:
    """A pool of items, an expert's answers about some of them, and predictions for the rest.

    >>> project = Project([[0.0], [0.1], [5.0], [5.1]])
    >>> for item in project.ask(2):
    ...     project.tell(item, "low" if item < 2 else "high")
    >>> project.predict().tolist()
    ['low', 'low', 'high', 'high']

    Methods that write take a `key`: of several calls with the same key, only the first is saved,
    so a call that may have failed can be repeated.
    """

    def __init__(
        self,
        data: Any,
        path: str | os.PathLike[str] | None = None,
        *,
        strategy: str | Strategy | None = None,
        learner: Any = None,
        labels: Mapping[Any, Label] | None = None,
        classes: Iterable[Label] | None = None,
        seed: int = 0,
        id_column: str | None = None,
        label_column: str | None = None,
    ) -> None:
        """Start a project on an array, a DataFrame or a file. With `path`, it is kept there."""
        check_count("seed", seed, 0)
        methods = Methods(strategy, learner)
        place = None if path is None else Path(path).resolve()
        if place:
            folder.check_vacant(place)
        source = open_source(data)
        ids = source.ids(id_column)
        label_column = label_column and source.column_named(label_column)
        opening = _opening(source, ids, classes, labels, label_column)
        reserved = {ids.column: "the ids", label_column: "the answers"}
        transform = NumericTransform.fit(source, {n: why for n, why in reserved.items() if n})
        matrix = transform.apply(source)
        settings = {
            "seed": int(seed),
            "methods": methods.to_json(),
            "ids": ids.to_json(),
            "transform": asdict(transform),
            "label_column": label_column,
            "notes": list(source.notes),
        }
        if place:
            folder.create(place, source, settings, opening)
        store = folder.open_store(place) if place else folder.start_store(None, settings, opening)
        self._attach(store, place, methods, source.file)
        self._source, self._ids = source, ids
        self._engine = self._start_engine(lambda: {"matrix": matrix})

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        strategy: str | Strategy | None = None,
        learner: Any = None,
    ) -> Self:
        """Resume a saved project. A strategy or learner given here holds until it is closed."""
        place = Path(path).resolve()
        store = folder.open_store(place)
        methods = Methods(strategy, learner, store.setting("methods"))
        project = cls.__new__(cls)
        project._attach(store, place, methods, folder.source_file(place, store))
        return project

    def _attach(self, store: Store, path: Path | None, methods: Methods, file: Path | None) -> None:
        self.path = path
        self._store, self._methods = store, methods
        self._file = file and file.absolute()
        self._journal = Journal(store)
        self._transform = NumericTransform(**store.setting("transform"))
        self._lock = RLock()

    # An opened project loads these when first needed: taking answers needs no features.

    @cached_property
    def _source(self) -> Source:
        return open_source(self._file)

    @cached_property
    def _ids(self) -> Ids:
        return Ids.from_json(self._store.setting("ids"))

    @cached_property
    def _engine(self) -> Engine:
        return self._start_engine(lambda: {"matrix": self._transform.apply(self._source)})

    @cached_property
    def _display(self) -> Display:
        hidden = {self._ids.column, self._store.setting("label_column")}
        return Display(self._source, hidden, self._transform.columns, self._engine.pool)

    def _start_engine(self, build: Callable[[], Arrays]) -> Engine:
        cache = folder.open_cache(self.path, self._store) if self.path else None
        matrix = (cache("features", build) if cache else build())["matrix"]
        pool = Pool(matrix, self._store.setting("seed"), cache)
        return Engine(pool, self._methods.strategy, self._methods.learner)

    @_locked
    def ask(
        self, n: int = 1, *, like: Label | None = None, exclude: Iterable[Any] = ()
    ) -> list[Any]:
        """The ids of the next `n` questions, spread out. Asking changes nothing.

        With `like`, they are the items most likely to be of that class. `exclude` names items that
        someone else is answering.
        """
        check_count("the number of questions", n, 0)
        self._methods.check_strategy()
        ledger, rows = self._journal.ledger(), [self._ids.row(item) for item in exclude]
        name = None if like is None else str(check_label(like))
        if name is not None and not ledger.counts[name]:
            raise AsklessError(f"No item is answered as {name!r} yet; tell askless one first.")
        return [self._ids[row] for row in self._engine.ask(ledger, n, rows, name)] if n else []

    @_locked
    def tell(self, item: Any, label: Label, *, key: str | None = None) -> None:
        """Answer for any item, or correct its answer. It is on disk when this returns."""
        self._journal.record([Entry("answer", self._ids.row(item), check_label(label))], key)

    @_locked
    def tell_all(self, answers: Any) -> int:
        """Take in a mapping from id to label, or a table with the columns `id` and `label`.

        All are saved, as one step for `undo`, or none is. Returns how many were new or changed.
        """
        ledger = self._journal.ledger()
        if isinstance(answers, Mapping):
            by_row = {self._ids.row(item): check_label(label) for item, label in answers.items()}
        else:
            by_row = tables.read_answers(open_source(answers), self._ids, ledger.classes.values())
        news = {
            row: label for row, label in by_row.items() if ledger.answers.get(row) != str(label)
        }
        self._journal.record([Entry("answer", row, label) for row, label in news.items()])
        return len(news)

    @_locked
    def skip(self, item: Any, *, key: str | None = None) -> None:
        """Leave an item out of the questions until `unskip`. It still gets a prediction."""
        self._journal.record([Entry("skip", self._ids.row(item))], key)

    @_locked
    def unskip(self, *, key: str | None = None) -> None:
        """Let the skipped items be asked again."""
        if self._journal.ledger().skipped:
            self._journal.record([Entry("unskip")], key)

    @_locked
    def add_class(self, label: Label, *, key: str | None = None) -> None:
        self._journal.record([Entry("class", value=check_label(label))], key)

    @_locked
    def rename(self, old: Label, new: Label) -> None:
        """Rename a class. Onto an existing class, this merges the two."""
        classes = self._journal.ledger().classes
        if not classes:
            raise AsklessError("There are no classes to rename; answer a few items first.")
        check_choice("class", str(check_label(old)), classes)
        self._journal.record([Entry("rename", value=[check_label(old), check_label(new)])])

    @_locked
    def undo(self, *, of: str | None = None, key: str | None = None) -> Any:
        """Withdraw the latest step, or the one saved with the key `of`.

        Returns the id of the item that the step was about, if it was about one.
        """
        rows = [entry.row for entry in self._journal.undo(of, key)]
        return self._ids[rows[0]] if len(rows) == 1 and rows[0] is not None else None

    @property
    @_locked
    def labels(self) -> dict[Any, Label]:
        """The expert's answers by id, oldest first."""
        ledger = self._journal.ledger()
        classes = ledger.classes
        return {self._ids[row]: classes[name] for row, name in ledger.answers.items()}

    @property
    @_locked
    def classes(self) -> list[Label]:
        """In order of first mention, which is the order of `predict_proba`'s columns."""
        return list(self._journal.ledger().classes.values())

    @property
    @_locked
    def skipped(self) -> list[Any]:
        return [self._ids[row] for row in self._journal.ledger().skipped]

    def predict(self, data: Any = None) -> Array:
        """A label for each row of `data`, or of the pool, where answers come back as given."""
        probabilities, classes, _ = self._predict(data)
        return label_array(classes)[probabilities.argmax(axis=1)]

    def predict_proba(self, data: Any = None) -> Floats:
        """Shape (rows, classes). With one class so far, a row sums to less than 1."""
        return self._predict(data)[0]

    @_locked
    def _predict(self, data: Any) -> tuple[Floats, list[Label], list[int]]:
        """Probabilities, their columns' classes, and the rows that the expert answered."""
        self._methods.check_learner()
        ledger, engine = self._journal.ledger(), self._engine
        features = engine.pool.matrix if data is None else self._transform.apply(open_source(data))
        probabilities = engine.predict_proba(ledger, features)
        columns = {name: column for column, name in enumerate(ledger.classes)}
        answered = list(ledger.answers) if data is None else []
        probabilities[answered] = 0
        probabilities[answered, [columns[ledger.answers[row]] for row in answered]] = 1
        return probabilities, list(ledger.classes.values()), answered

    @_locked
    def explain(self, item: Any, n: int = 5) -> list[dict[str, Any]]:
        """The answers behind an item's prediction: each one's `id`, `label` and `weight`."""
        check_count("the number of answers", n, 1)
        self._methods.check_learner()
        ledger = self._journal.ledger()
        return [
            {"id": self._ids[row], "label": ledger.classes[ledger.answers[row]], "weight": weight}
            for row, weight in self._engine.explain(ledger, self._ids.row(item), n)
        ]

    @_locked
    def outliers(self, n: int = 20) -> list[Any]:
        """The ids of the items with the lowest potential: those with fewest others near them."""
        check_count("the number of outliers", n, 0)
        return [self._ids[row] for row in self._engine.outliers()[:n]]

    def export(self, file: str | os.PathLike[str], data: Any = None) -> None:
        """Write `id`, `label`, `confidence` and `source` for each item of the pool, or of `data`.

        The file's ending picks the format.
        """
        source = None if data is None else open_source(data)
        tables.check_target(Path(file), [self._file, source.file if source else None], self.path)
        ids = self._ids
        if source:
            ids = source.ids(ids.column if ids.column in source.columns else None)
        probabilities, classes, answered = self._predict(source)
        by_expert = np.zeros(ids.count, int)
        by_expert[answered] = 1
        table = [
            tables.column("id", ids.values or list(range(ids.count))),
            tables.column("label", classes).gather(probabilities.argmax(axis=1)),
            pl.Series("confidence", probabilities.max(axis=1).round(6)),
            pl.Series("source", ["model", "expert"]).gather(by_expert),
        ]
        tables.write_table(pl.DataFrame(table), Path(file))

    @_locked
    def show(self, item: Any) -> dict[str, Any]:
        """What an expert needs to see of an item: its `fields`, or its `picture`."""
        return {"id": item, **self._display.item(self._ids.row(item))}

    @_locked
    def sheet(self, items: Sequence[Any]) -> pl.DataFrame:
        """A table of the items with a blank `label` column, to fill in for `tell_all`."""
        rows = [self._ids.row(item) for item in items]
        columns = {"id": list(items), **self._display.columns(rows), "label": [None] * len(rows)}
        return pl.DataFrame([tables.column(name, cells) for name, cells in columns.items()])

    @_locked
    def progress(self) -> dict[str, Any]:
        """The counts in `status`, which cost nothing to work out."""
        ledger = self._journal.ledger()
        return {
            "items": self._ids.count,
            "answered": len(ledger.answers),
            "skipped": len(ledger.skipped),
            "classes": list(ledger.classes.values()),
            "counts": {name: ledger.counts[name] for name in ledger.classes},
        }

    @_locked
    def status(self) -> dict[str, Any]:
        """Counts, advice on stopping, equal items with different answers, and what was read."""
        ledger = self._journal.ledger()
        conflicts = self._engine.conflicts(ledger) if ledger.answers else []
        return {
            **self.progress(),
            "strategy": self._methods.to_json()["strategy"],
            "advice": asdict(self._engine.advice(ledger)),
            "conflicts": [[self._ids[row] for row in rows] for rows in conflicts],
            **self.reading,
        }

    @property
    @_locked
    def reading(self) -> dict[str, Any]:
        """How the data was read: its `features`, what was `left_out` or `filled`, and `notes`."""
        used = asdict(self._transform)
        return {
            "features": used["columns"],
            "left_out": used["left_out"],
            "filled": used["filled"],
            "notes": self._store.setting("notes"),
        }

    def check_made_from(self, file: Path) -> None:
        if not (self._file and file.exists() and file.samefile(self._file)):
            raise AsklessError(f"{self.path} is a project on other data; choose another folder.")

    @_locked
    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _opening(
    source: Source,
    ids: Ids,
    classes: Iterable[Label] | None,
    labels: Mapping[Any, Label] | None,
    label_column: str | None,
) -> list[Entry]:
    """The classes and answers that a project starts with."""
    if isinstance(classes, str):
        raise AsklessError(f"Give the classes as a list, such as {classes.split(',')!r}.")
    if labels is not None and not hasattr(labels, "items"):
        raise AsklessError("Give the labels as a dict from id to label.")
    declared = [] if classes is None else [check_label(label) for label in classes]
    cells = read_labels(source.values(label_column), declared) if label_column else []
    given = {row: label for row, label in enumerate(cells) if label is not None}
    for item, label in () if labels is None else labels.items():
        given[ids.row(item)] = check_label(label)
    return [Entry("class", value=label) for label in declared] + [
        Entry("given", row, label) for row, label in given.items()
    ]
