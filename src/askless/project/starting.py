"""Making a new project from data and options, and opening a saved one."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from askless.cache import replacing
from askless.compat.migration import migrated
from askless.errors import AsklessError, check_count, counted, listing, warn
from askless.features import Choices, fit_transform
from askless.features.choosing import matching
from askless.labels import Answer, Label, Task, classes_in, name_of, task_for
from askless.labels.classes import check_class_count
from askless.labels.spelling import spelling_notes, with_equal_classes
from askless.project import folder
from askless.project.data.dataset import Dataset
from askless.project.data.items import Home, Items
from askless.project.data.items_change import ItemsChange
from askless.project.data.records import Fit, ProjectRecord
from askless.project.guesses.giving import GivenGuesses, NewGuesses
from askless.project.learning.methods import Methods
from askless.project.open_project import OpenProject, keep_fingerprints
from askless.project.prepared import Prepared
from askless.readers import ReadOptions
from askless.readers.answers import PassedOver, answers_in
from askless.readers.classes import read_classes
from askless.readers.pandas_tables import index_of, is_missing, is_series, rows_by_index
from askless.sources import Ids, Source, find_ids
from askless.sources.id_column import id_columns
from askless.sources.unused import Unused
from askless.store import FORMAT_VERSION, Entry, Store

MOST_SLOW_ITEMS_AT_ONCE = 20_000
MOST_ITEMS_AT_ONCE_WHEN_HURRIED = 300_000


@dataclass
class Start:
    """The arguments of `Project` that say what it starts with."""

    labels: Mapping[Any, Answer] | None = None
    classes: Any = None
    seed: int = 0
    id_column: str | None = None
    label_column: str | None = None
    features: Any = None
    show: Sequence[str] = ()
    hurry: bool = False
    guesses: GivenGuesses = field(default_factory=GivenGuesses)
    multi_label: bool = False
    use_names: bool = True


class Jobs(NamedTuple):
    """The columns that the user gave another job than to be learnt from."""

    answers: str | None = None
    guesses: Sequence[str] = ()

    @classmethod
    def of(cls, source: Source, label_column: str | None, guesses: GivenGuesses) -> Self:
        answers = source.column_named(label_column) if label_column else None
        columns = guesses.columns_in(source)
        if columns and columns[0] == answers:
            raise AsklessError(f"{answers} holds either answers or guesses; leave one option out.")
        return cls(answers, columns)

    def reserved(self, dataset: Dataset, ids: Ids) -> dict[str, Unused]:
        """These columns and that of the ids, each with the reason that it is no feature."""
        if dataset.learnt is not dataset.shown:
            return {}
        jobs = {ids.column: Unused.IDS, self.answers: Unused.ANSWERS}
        jobs |= dict.fromkeys(self.guesses, Unused.GUESSES)
        return {name: job for name, job in jobs.items() if name}


def create_project(
    data: Any,
    place: Path | None,
    methods: Methods,
    start: Start,
    scheduler: str | None,
    options: Mapping[str, Any],
) -> OpenProject:
    check_count("seed", start.seed, 0)
    reading, choices = split_options(options)
    if scheduler and not place:
        raise AsklessError("Workers share a project's folder; give a path with the scheduler.")
    task = task_for(start.multi_label)
    methods.check_can_serve(task)
    if start.guesses:
        methods.check_learner_is_built_in()
    record = ProjectRecord(
        seed=int(start.seed),
        identity=secrets.token_hex(8),
        methods=methods.to_json(),
        multi_label=bool(start.multi_label),
        use_names=bool(start.use_names),
        numbers_ascend=True,
    )
    with folder.making(place) if place else nullcontext():
        dataset = Dataset.read(data, start.features, reading, place, id_column=start.id_column)
        ids = find_ids(dataset.shown, start.id_column)
        _warn_of_rival_ids(dataset.shown, ids)
        given = _given_entries(dataset.shown, ids, start, task)
        home = Home(place, record.identity, scheduler)
        answers = {entry.row: name_of(entry.value) for entry in given if entry.row is not None}
        jobs = Jobs.of(dataset.shown, start.label_column, start.guesses)
        items = fit_items([dataset], ids, jobs, start.show, choices, home, answers)
        guesses = NewGuesses(items, _classes_of(given), task)
        if start.guesses:
            guesses.give(start.guesses)
        dataset.save(ids)
        with _new_store(place) as store:
            store.add_setting("project", asdict(record))
            change = store_items(store, items, None, is_whole=_is_prepared_at_once(items, start))
            if start.guesses:
                given.append(guesses.entry(store, change))
            store.append([Entry("items", value=asdict(change)), *given])
            keep_fingerprints(store, items, list(answers))
    if place:
        store = Store.open(place / folder.STORE)
    project = OpenProject(store, place, methods, scheduler)
    project.adopt(change, Prepared(items))
    # This makes the features now, so that nothing the caller does to the data can reach them.
    project.current_loop()
    return project


def _is_prepared_at_once(items: Items, start: Start) -> bool:
    """Whether every item is prepared at the start. If not, the first questions come from a
    sample."""
    if items.fit.is_slow:
        return len(items) <= MOST_SLOW_ITEMS_AT_ONCE
    return not start.hurry or len(items) <= MOST_ITEMS_AT_ONCE_WHEN_HURRIED


@contextmanager
def _new_store(place: Path | None) -> Iterator[Store]:
    """A store to write in. On disk, it appears whole or not at all, and is then closed."""
    with replacing(place / folder.STORE) if place else nullcontext() as draft:
        store = Store.create(draft)
        with store.writing():
            yield store
        if draft:
            store.close()
            Path(f"{draft}-journal").unlink(missing_ok=True)


def open_project(place: Path, strategy: Any, learner: Any, scheduler: str | None) -> OpenProject:
    if not folder.is_project(place):
        raise AsklessError(f"There is no project at {place}; make one with `askless init`.")
    store = Store.open(place / folder.STORE)
    if store.version < FORMAT_VERSION:
        folder.keep_out_of_git(place)
    store = migrated(store, place)
    methods = Methods(strategy, learner, store.setting("project")["methods"])
    project = OpenProject(store, place, methods, scheduler)
    if strategy is not None or learner is not None:  # The saved ones were checked at the start.
        methods.check_can_serve(project.task)
        if project.state.guesses:
            methods.check_learner_is_built_in()
    return project


def split_options(options: Mapping[str, Any], choosing: bool = True) -> tuple[ReadOptions, Choices]:
    """The options for reading, and, if features are yet to be chosen, those for choosing."""
    reading = vars(ReadOptions())
    choices = vars(Choices()) if choosing else {}
    if unknown := [name for name in options if name not in reading | choices]:
        raise AsklessError(f"There is no option {listing(unknown)} here; see docs/data.md.")
    given = {name: value for name, value in options.items() if value is not None}
    return (
        ReadOptions(**{name: given[name] for name in given.keys() & reading}),
        Choices(**{name: given[name] for name in given.keys() & choices}),
    )


def _given_entries(source: Source, ids: Ids, start: Start, task: Task) -> list[Entry]:
    """The classes and answers that data comes with."""
    labels, column = start.labels, start.label_column
    if labels is not None and not hasattr(labels, "items"):
        raise AsklessError("Give the labels as a dict from id to label.")
    declared = read_classes(start.classes, task)
    given = labels_in(source, column, [label for label, _ in declared], task) if column else {}
    if labels is not None:
        given |= _by_row(labels, source, ids, task)
    known = [label for label, _ in declared]
    answers = map(task.check, with_equal_classes(given.values(), known))
    given = dict(zip(given, answers, strict=True))
    entries = [
        Entry("describe", value=[label, text]) if text else Entry("class", value=label)
        for label, text in declared
    ]
    entries += [Entry("given", row, answer) for row, answer in given.items()]
    check_class_count(_classes_of(entries))
    return entries


def _by_row(labels: Any, source: Source, ids: Ids, task: Task) -> dict[int, Answer]:
    """Answers by row, from a dict by id or from a pandas series, in which a gap is no answer."""
    if is_series(labels):
        types = source.own_types.pandas if source.own_types else None
        index = index_of(types, slice(0, len(source)), ids) if types else None
        pairs = zip(rows_by_index(labels, ids, index).tolist(), labels, strict=True)
        return {row: task.check(label) for row, label in pairs if not is_missing(label)}
    rows = ids.rows(labels.keys()).tolist()
    return {row: task.check(label) for row, label in zip(rows, labels.values(), strict=True)}


def _warn_of_rival_ids(source: Source, ids: Ids) -> None:
    """With pandas' own numbering as the ids, an answer for the id 1 may be meant for row 0."""
    if ids.values is not None or not source.index:
        return
    for name, rival in id_columns(source).items():
        rows = ids.find(rival.series(slice(None)))
        if any(row not in (None, at) for at, row in enumerate(rows)):
            warn([f"The ids are the table's index, and not its column {name}; --id chooses that."])


def _classes_of(entries: list[Entry]) -> list[Label]:
    named = (entry.value[0] if entry.kind == "describe" else entry.value for entry in entries)
    return list({str(label): label for each in named for label in classes_in(each)}.values())


def labels_in(
    source: Source, column: str, classes: Iterable[Label], task: Task
) -> dict[int, Answer]:
    """The answers in a column, by row. What is passed over or respelt is noted in the account."""
    column = source.column_named(column)
    found = answers_in(source, column, classes, task)
    source.account.notes += spelling_notes(found.respelt) + [
        f"In {column}, took {counted(count, 'row')} for no answer ({why.value})."
        for why, count in found.passed_over.items()
        if count and why is not PassedOver.BLANK
    ]
    return found.labels


def fit_items(
    datasets: list[Dataset],
    ids: Ids,
    jobs: Jobs,
    show: Sequence[str],
    choices: Choices,
    home: Home,
    given: Mapping[int, str],
) -> Items:
    """The datasets' items, with a transform that is fitted on the first of them."""
    source, learnt = datasets[0].shown, datasets[0].learnt
    transform, roles = fit_transform(learnt, jobs.reserved(datasets[0], ids), choices, given)
    described, arrays = transform.to_parts()
    fit = Fit(
        transform=described,
        width=len(transform.fill),
        one_unit=transform.one_unit if learnt.one_unit is None else learnt.one_unit,
        is_slow=transform.is_slow,
        roles=roles,
        label_column=jobs.answers,
        has_own_features=learnt is not source,
        shown=matching(source, show),
        families=list(learnt.families) or transform.families(learnt),
        searched=_searchable(source, jobs, ids.column),
    )
    items = Items(datasets, fit, lambda: arrays, home)
    items.ids, items.transform, items.must_keep = ids, transform, True
    return items


def store_items(store: Store, items: Items, fit: int | None, **change: Any) -> ItemsChange:
    """Within a transaction, add the records that the store lacks. `fit` is its number, if any."""
    if fit is None:
        fit = store.add_numbered("fit", asdict(items.fit))
        store.add_arrays(fit, items.transform.to_parts()[1])
    for dataset in items.datasets:
        if dataset.number < 0:
            dataset.number = store.add_numbered("dataset", asdict(dataset.record))
    keep_fingerprints(store, items, items.witnesses)
    numbers = [dataset.number for dataset in items.datasets]
    return ItemsChange(fit, numbers, list(map(len, items.datasets)), **change)


def _searchable(source: Source, jobs: Jobs, id_column: str | None) -> list[str]:
    """The columns of words, in which a search looks."""
    if not source.named:
        return []
    # From all over: the first wells of a plate are often controls, which have no compound.
    some = source.take(np.unique(np.linspace(0, len(source) - 1, 24).astype(int)))
    head = source.take(slice(200))
    wordy = [
        n for n in head.user_columns if n != id_column and head.non_numbers(n) + some.non_numbers(n)
    ]
    others = (jobs.answers, *jobs.guesses)
    return [name for name in wordy if name not in others and name.lower() != "label"]
