"""The little of each item that fits on a tile, or on a line of a table."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.errors import AsklessError
from askless.execution import map_jobs
from askless.explore.display import display
from askless.explore.explaining import likeliest
from askless.labels import Answer
from askless.learners.committee.schedule import epoch
from askless.project import OpenProject
from askless.project.predicting import chances
from askless.quality.guesses import guessed_labels
from askless.results import ListedItem, Picture, Value

THUMBNAIL = 128
MOST_COLUMNS = 12
# A longer text is cut to this many characters, which start a little before the word sought.
LONGEST_VALUE, BEFORE_A_WORD = 600, 40
# A table that is no wider than this is shown whole.
FEW_COLUMNS = 30
MOST_COLUMNS_COMPARED, ROWS_COMPARED, LEVELS = 200, 400, 4


class _Looks(TypedDict):
    picture: Picture | None
    trouble: str | None


class _ByTheModel(NamedTuple):
    predicted: Answer | None = None
    confidence: float | None = None
    guess: Answer | None = None
    likeliest: list[str] | None = None


def glimpses(
    project: OpenProject, rows: Indices, columns: Sequence[str] | None = None, words: str = ""
) -> list[ListedItem]:
    """The rows as listed items, which all have the same `fields` so that they can be compared.
    Unless their `columns` are given, none gives away its well. A long text is cut so that it shows
    the first of these `words`."""
    if not len(rows):
        return []
    state, items, shown = project.state, project.items, display(project)

    def picture(row: int) -> _Looks:
        try:
            return {"picture": shown.picture(row, THUMBNAIL), "trouble": None}
        except AsklessError as error:
            return {"picture": None, "trouble": str(error)}

    first = picture(int(rows[0]))
    if any(first.values()) or len(items.datasets) > 1:
        rest = map_jobs(picture, rows[1:].tolist())
    else:  # The first has no picture, so none has.
        rest = [first] * (len(rows) - 1)
    columns = telling_columns(project) if columns is None else columns
    values = items.frame(rows, columns).rows(named=True) if columns else [{}] * len(rows)
    return [
        {
            "id": items.ids[row],
            "name": shown.blind_name(row),
            "label": state.given_label(row),
            "who": state.givers[row].who if state.answer_of(row) else None,
            "opinions": state.conflict_over(row),
            "is_skipped": row in state.skipped,
            "notes": dict(state.notes.get(row, {})),
            "in_audit": state.waits_in_audit(row),
            "fields": [
                field(column, own.get(column), column in items.texts, words) for column in columns
            ],
            "picture": looks["picture"],
            "trouble": looks["trouble"],
            "predicted": model.predicted,
            "confidence": model.confidence,
            "guess": model.guess,
            "likeliest": model.likeliest,
        }
        for row, own, looks, model in zip(
            rows.tolist(), values, [first, *rest], _by_the_model(project, rows), strict=True
        )
    ]


def field(name: str, value: Any, is_prose: bool = False, words: str = "") -> Value:
    text = "" if value is None or value != value else str(value)
    if len(text) > LONGEST_VALUE:
        places = (text.lower().find(word) for word in words.lower().split())
        start = max(min((at for at in places if at >= 0), default=0) - BEFORE_A_WORD, 0)
        stop = start + LONGEST_VALUE
        text = ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")
    return {"name": name, "value": text, "prose": is_prose}


def _by_the_model(project: OpenProject, rows: Indices) -> list[_ByTheModel]:
    """What the model makes of each row. It says nothing of one that waits in an audit."""
    if not project.can_predict_quickly:
        return [_ByTheModel()] * len(rows)
    state, task = project.state, project.task
    shares = chances(project, rows)
    decided = task.decide(shares)
    labels = task.answers(decided, list(state.classes.values())).tolist()
    confidence = task.chance(decided, shares).tolist()
    guesses, ranked = guessed_labels(project, rows), likeliest(state, shares)
    return [
        _ByTheModel()
        if state.waits_in_audit(row)
        else _ByTheModel(labels[at], confidence[at], guesses[at], ranked[at])
        for at, row in enumerate(rows.tolist())
    ]


def telling_columns(project: OpenProject) -> list[str]:
    """The columns to list: texts, and then those that go most with the model's labels. They are
    chosen again each time the answers have grown by a fifth. An array of images has none."""
    source = project.items.datasets[0].shown
    if not source.images and source.pixels(0) is not None:
        return []
    shown, start = display(project), epoch(len(project.state.taught)).start
    can_rank = len(project.foreseen) > 1 and project.can_predict_quickly

    def rank() -> list[str]:
        names = shown.columns_to_compare()[:MOST_COLUMNS_COMPARED]
        texts = [name for name in names if name in project.items.texts]
        others = [name for name in names if name not in texts]
        if len(others) > 1 and can_rank:
            rows = project.loop.pool.sample(ROWS_COMPARED)
            table, codes = project.items.frame(rows, others), chances(project, rows).argmax(axis=1)
            others.sort(key=lambda name: -_association(table[name], codes))
        ranked = [*texts, *others]
        return ranked if len(names) <= FEW_COLUMNS else ranked[:MOST_COLUMNS]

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
