"""Finding items by text, likeness, strangeness or class."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from askless.errors import AsklessError, check_choice, check_count
from askless.labels import Label, classes_in
from askless.labels.classes import check_label
from askless.pool.distances import nearest, squared_norms
from askless.project import OpenProject
from askless.project.predicting import chances
from askless.strategies.auto.index import PoolIndex

ROWS_FOR_SUGGESTIONS = 5000
ROWS_NEAR_AN_ITEM = 20_000
ROWS_FOR_PROTOTYPES = 4000


def outliers(project: OpenProject, count: int) -> list[Any]:
    check_count("the number of outliers", count, 0)
    return [project.items.ids[row] for row in project.loop.stop_rule()[0].outliers()[:count]]


def similar(project: OpenProject, item: Any, count: int) -> list[Any]:
    check_count("the number of items", count, 0)
    items, views = project.items, project.loop.views
    row, others = items.ids.row(item), np.ones(len(items), bool)
    others[row] = False
    rows = PoolIndex(views.plain).around(
        views.plain.rows(row), others, max(ROWS_NEAR_AN_ITEM, count)
    )
    squared = squared_norms(views.whitened(rows) - views.whitened(np.array([row])))
    return [items.ids[each] for each in rows[squared.argsort(kind="stable")[:count]]]


def search(project: OpenProject, text: str, count: int) -> list[Any]:
    check_count("the number of items", count, 0)
    items, wanted = project.items, text.strip().lower()
    found: list[int] = []
    with suppress(AsklessError):
        found.append(items.ids.row(text))
    columns = items.fit.searched
    for span in items.parts() if wanted and (columns or items.ids.values is not None) else ():
        rows = np.arange(span.start, span.stop)
        values = items.frame(rows, columns).get_columns() if columns else []
        if items.ids.values is not None:
            values.append(items.ids.series(span).alias(" id"))
        holds = pl.all().cast(pl.String).str.to_lowercase().str.contains(wanted, literal=True)
        hits = pl.DataFrame(values).select(pl.any_horizontal(holds)).to_series().arg_true()
        found += (hits.head(count).to_numpy() + span.start).tolist()
        if len(found) > count:
            break
    return [items.ids[row] for row in dict.fromkeys(found)][:count]


def suggestions(
    project: OpenProject, label: Label, count: int, exclude: Iterable[Any]
) -> list[Any]:
    check_count("the number of items", count, 0)
    state, ids, name = project.state, project.items.ids, str(check_label(label))
    check_choice("class", name, state.classes)
    rows = project.loop.pool.sample(ROWS_FOR_SUGGESTIONS + 2 * len(state.closed))
    rows = np.setdiff1d(rows, [*state.closed, *map(ids.row, exclude)])
    if not len(rows):
        return []
    task = project.task
    shares, (column,) = chances(project, rows), state.columns_of([name])
    ranked = np.argsort(shares[:, column], kind="stable")
    ranked = ranked[task.flags(task.decide(shares[ranked]), len(state.classes))[:, column]]
    if len(ranked) > count:
        skips = (np.linspace(0, 1, count) ** 3 * (len(ranked) - count)).astype(int)
        ranked = ranked[np.arange(count) + skips]
    return [ids[row] for row in rows[ranked[::-1]]]


def prototypes(project: OpenProject, count: int) -> dict[Label, list[Any]]:
    state, ids = project.state, project.items.ids
    answers = state.encoded()
    found: dict[Label, list[Any]] = {label: [] for label in state.classes.values()}
    if len(answers):
        views = project.loop.views
        sample = views.whitened(views.nodes[:ROWS_FOR_PROTOTYPES])
        owner = nearest(sample, views.whitened(answers.rows))
        for at in np.argsort(-np.bincount(owner, minlength=len(answers)), kind="stable"):
            for label in classes_in(state.label_of(state.taught[answers.rows[at]])):
                found[label] += [ids[answers.rows[at]]] * (len(found[label]) < count)
    return found
