"""From data and options to the store of a new project."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from askless.arrays import Arrays
from askless.cache import replacing
from askless.errors import AsklessError, listing
from askless.features import Choices, Transform, fit_transform
from askless.features.choosing import matching
from askless.project import folder
from askless.project.batch import Batch
from askless.project.labels import Label, check_class_count, check_label, read_labels
from askless.readers import ReadOptions
from askless.sources import Ids, Source
from askless.sources.unused import Unused
from askless.store import Entry, Store


def split_options(options: Mapping[str, Any], choosing: bool = True) -> tuple[ReadOptions, Choices]:
    """Those on how to read, and, if features are yet to be chosen, those on how to choose."""
    reading, choices = vars(ReadOptions()), vars(Choices()) if choosing else {}
    if unknown := [name for name in options if name not in reading | choices]:
        raise AsklessError(f"There is no option {listing(unknown)} here; see docs/data.md.")
    given = {name: value for name, value in options.items() if value is not None}
    return (
        ReadOptions(**{name: given[name] for name in given.keys() & reading}),
        Choices(**{name: given[name] for name in given.keys() & choices}),
    )


def given_entries(
    source: Source,
    ids: Ids,
    label_column: str | None,
    labels: Mapping[Any, Label] | None = None,
    classes: Iterable[Label] | None = None,
) -> list[Entry]:
    """The classes and answers that data comes with."""
    if isinstance(classes, str):
        raise AsklessError(f"Give the classes as a list, such as {classes.split(',')!r}.")
    if labels is not None and not hasattr(labels, "items"):
        raise AsklessError("Give the labels as a dict from id to label.")
    declared = [] if classes is None else [check_label(label) for label in classes]
    given: dict[int, Label] = {}
    if label_column:
        series = source.column(source.column_named(label_column))
        rows = (
            (series.fill_nan(None) if series.dtype.is_float() else series).is_not_null().arg_true()
        )
        pairs = zip(rows, read_labels(series[rows].to_list(), declared), strict=True)
        given = {row: label for row, label in pairs if label is not None}
    if labels is not None and len(labels):
        items, values = zip(*labels.items(), strict=True)
        given |= dict(zip(ids.rows(items).tolist(), map(check_label, values), strict=True))
    check_class_count([*declared, *given.values()])
    classes_first = [Entry("class", value=label) for label in declared]
    return classes_first + [Entry("given", row, label) for row, label in given.items()]


def other_jobs(batch: Batch, ids: Ids, label_column: str | None) -> dict[str, Unused]:
    """The columns that can't be features, as they are the ids or the answers."""
    answers = label_column and batch.shown.column_named(label_column)
    jobs = {ids.column: Unused.IDS, answers: Unused.ANSWERS} if batch.learnt is batch.shown else {}
    return {name: job for name, job in jobs.items() if name}


def fit_features(
    batch: Batch, ids: Ids, label_column: str | None, show: Sequence[str], choices: Choices
) -> tuple[Transform, dict[str, Any], Arrays]:
    """The transform, the settings that describe it and the data, and its arrays."""
    source, own_features = batch.shown, batch.learnt is not batch.shown
    label_column = label_column and source.column_named(label_column)
    transform, roles = fit_transform(batch.learnt, other_jobs(batch, ids, label_column), choices)
    account = asdict(roles) | {
        "label_column": label_column,
        "own_features": own_features,
        "show": matching(source, show),
        "searched": _searchable(source, label_column),
    }
    one_unit = transform.one_unit if batch.learnt.one_unit is None else batch.learnt.one_unit
    shape = {"width": len(transform.fill), "one_unit": one_unit, "slow": transform.is_slow}
    described, arrays = transform.to_parts()
    return transform, {"transform": described, "shape": shape, "account": account}, arrays


def start_store(
    place: Path | None, settings: dict[str, Any], arrays: Arrays, opening: list[Entry]
) -> Store:
    """On disk, the store appears whole or not at all."""
    given = sum(entry.kind == "given" for entry in opening)
    settings = settings | {"identity": secrets.token_hex(8), "given": given}
    with replacing(place / folder.STORE) if place else nullcontext() as file:
        store = Store.create(file, settings, arrays)
        with store.writing():
            store.append(opening)
        if place is None:
            return store
        store.close()
        Path(f"{file}-journal").unlink(missing_ok=True)
    return folder.open_store(place)


def _searchable(source: Source, label_column: str | None) -> list[str]:
    """The columns of words."""
    if not source.named:
        return []
    head = source.take(slice(200))
    wordy = [name for name in head.user_columns if head.non_numbers(name)]
    return [name for name in wordy if name != label_column and name.lower() != "label"]
