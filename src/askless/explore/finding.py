"""Finding items by likeness, strangeness or class."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from askless.arrays import Indices
from askless.errors import check_count
from askless.labels import Chosen, Label, classes_in
from askless.pool.distances import nearest, squared_norms
from askless.project import OpenProject
from askless.project.predicting import chances
from askless.project.steps.answering import existing_class
from askless.strategies.auto.index import PoolIndex

ROWS_FOR_SUGGESTIONS = 5000
ROWS_NEAR_AN_ITEM = 20_000
ROWS_FOR_PROTOTYPES = 4000


def outliers(project: OpenProject, count: int) -> list[Any]:
    check_count("the number of outliers", count, 0)
    return [project.items.ids[row] for row in project.loop.stop_rule()[0].outliers()[:count]]


def similar(project: OpenProject, item: Any, count: int) -> list[Any]:
    check_count("the number of items", count, 0)
    ids = project.items.ids
    return [ids[row] for row in similar_rows(project, ids.row(item), count)]


def similar_rows(project: OpenProject, row: int, count: int) -> Indices:
    views = project.loop.views
    others = np.ones(len(project.items), bool)
    others[row] = False
    index = PoolIndex(views.plain)
    rows = index.around(index.space.rows(row), others, max(ROWS_NEAR_AN_ITEM, count))
    squared = squared_norms(views.whitened(rows) - views.whitened(np.array([row])))
    return rows[squared.argsort(kind="stable")[:count]]


def suggestions(
    project: OpenProject, label: Label, count: int, exclude: Iterable[Any]
) -> list[Any]:
    check_count("the number of items", count, 0)
    state, ids = project.state, project.items.ids
    name = str(existing_class(state, label))
    rows = project.loop.sample(ROWS_FOR_SUGGESTIONS + 2 * len(state.closed))
    rows = np.setdiff1d(rows, [*state.closed, *map(ids.row, exclude)])
    if not len(rows):
        return []
    task = project.task
    shares = chances(project, rows)
    (column,) = state.columns_of([name])
    ranked = np.argsort(shares[:, column], kind="stable")
    ranked = ranked[task.flags(task.decide(shares[ranked]), len(state.classes))[:, column]]
    if len(ranked) > count:  # Take many of the least sure, and ever fewer of the surer ones.
        skips = (np.linspace(0, 1, count) ** 3 * (len(ranked) - count)).astype(int)
        ranked = ranked[np.arange(count) + skips]
    offered = rows[ranked[::-1]].tolist()
    project.questions.note(state, offered, Chosen.SOUGHT)
    return [ids[row] for row in offered]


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
                if len(found[label]) < count:
                    found[label].append(ids[answers.rows[at]])
    return found
