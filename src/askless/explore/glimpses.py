"""The little of each item that fits on a tile, or on a line of a table."""

from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.errors import AsklessError
from askless.execution import map_jobs
from askless.explore.display import display
from askless.learners.committee.schedule import epoch
from askless.project import OpenProject
from askless.project.predicting import chances
from askless.quality.guesses import guessed

THUMBNAIL, MOST_COLUMNS, LONGEST_VALUE = 128, 12, 600
MOST_COLUMNS_COMPARED, ROWS_COMPARED, LEVELS = 200, 400, 4


def glimpses(project: OpenProject, rows: Indices) -> list[dict[str, Any]]:
    """All have the same `fields`, so that they can be compared. None gives away its well."""
    if not len(rows):
        return []
    state, items, shown = project.state, project.items, display(project)

    def picture(row: int) -> dict[str, Any]:
        try:
            return {"picture": shown.picture(row, THUMBNAIL), "trouble": None}
        except AsklessError as error:
            return {"picture": None, "trouble": str(error)}

    first = picture(int(rows[0]))
    rest = (
        map_jobs(picture, rows[1:].tolist())
        if any(first.values()) or len(items.datasets) > 1
        else [first] * (len(rows) - 1)
    )
    columns = (
        []
        if first["picture"] and not items.datasets[0].shown.pictures
        else telling_columns(project)
    )
    values = items.frame(rows, columns).rows(named=True) if columns else [{}] * len(rows)
    return [
        {
            "id": items.ids[row],
            "name": shown.blind_name(row),
            "label": state.label_of(name) if (name := state.answer_of(row)) else None,
            "who": state.givers[row].who if name else None,
            "opinions": dict(state.opinions[row]) if row in state.conflicts else {},
            "is_skipped": row in state.skipped,
            "fields": [
                _field(column, value, column in items.texts) for column, value in own.items()
            ],
            **looks,
            **model,
        }
        for row, own, looks, model in zip(
            rows.tolist(), values, [first, *rest], _by_the_model(project, rows), strict=True
        )
    ]


def _field(name: str, value: Any, is_prose: bool) -> dict[str, Any]:
    text = "" if value is None or value != value else str(value)[:LONGEST_VALUE]
    return {"name": name, "value": text, "prose": is_prose}


def _by_the_model(project: OpenProject, rows: Indices) -> list[dict[str, Any]]:
    """Each row's `predicted` label, its `confidence` and its `guess`; but an audit is blind."""
    state, task, classes = project.state, project.task, list(project.state.classes.values())
    found = [dict.fromkeys(("predicted", "confidence", "guess")) for _ in rows]
    if not project.foreseen or project.sample or not project.methods.has_learner:
        return found
    decided = task.decide(shares := chances(project, rows))
    labels, confidence = (
        task.answers(decided, classes).tolist(),
        task.chance(decided, shares).tolist(),
    )
    guesses = [None] * len(rows)
    if state.guesses and not state.guesses.are_by_well:
        own = guessed(project, rows)
        guesses = np.where(own.has_one, task.answers(own.decisions, classes), None).tolist()  # type: ignore[call-overload]
    for each, row, *values in zip(found, rows.tolist(), labels, confidence, guesses, strict=True):
        if row not in state.held or row in state.audited:
            each.update(zip(list(each), values, strict=True))
    return found


def telling_columns(project: OpenProject) -> list[str]:
    """Texts, and then the columns that go most with the model's labels. They are chosen again each
    time the answers have grown by a fifth."""
    shown, start = display(project), epoch(len(project.state.taught)).start
    can_rank = len(project.foreseen) > 1 and not project.sample and project.methods.has_learner

    def rank() -> list[str]:
        names = shown.columns_to_compare()[:MOST_COLUMNS_COMPARED]
        texts = [name for name in names if name in project.items.texts]
        others = [name for name in names if name not in texts]
        if len(others) > 1 and can_rank:
            rows = project.loop.pool.sample(ROWS_COMPARED)
            table, codes = project.items.frame(rows, others), chances(project, rows).argmax(axis=1)
            others.sort(key=lambda name: -_association(table[name], codes))
        return [*texts, *others][:MOST_COLUMNS]

    return project.remember("telling columns", (start, can_rank, shown), rank)


def _association(cells: pl.Series, codes: Indices) -> float:
    """Pearson's chi-squared between classes and values, less what chance gives. Numbers are cut
    into quarters."""
    numbers = cells.cast(pl.Float64, strict=False)
    is_numeric = 2 * numbers.count() > cells.count()
    levels = (
        numbers.rank() * LEVELS // (len(cells) + 1)
        if is_numeric
        else cells.rank("dense").cast(pl.Float64)
    )
    level_of = np.unique(levels.fill_null(-1).to_numpy(), return_inverse=True)[1]
    class_of = np.unique(codes, return_inverse=True)[1]
    counts = np.zeros((level_of.max() + 1, class_of.max() + 1))
    np.add.at(counts, (level_of, class_of), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(codes)
    return float(
        ((counts - expected) ** 2 / expected).sum() - np.prod(np.subtract(counts.shape, 1))
    )
