"""What the model makes of one item, and why."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError, check_count
from askless.labels import Label
from askless.project import OpenProject
from askless.project.asking import planned_rows
from askless.project.history.state import State
from askless.project.predicting import chances
from askless.results import WeighedAnswer

BLIND_AHEAD, MOST_RANKED = 100, 40


def blind_rows(project: OpenProject) -> set[int]:
    """The rows that wait in an audit, or come next in an aim's."""
    state = project.state
    is_auditing = state.aiming.plan and state.aiming.plan.phase == "audit"
    coming = islice(planned_rows(project, [], BLIND_AHEAD), BLIND_AHEAD) if is_auditing else ()
    return state.held.difference(state.audited).union(coming)


def likeliest(state: State, scores: Floats) -> list[list[str]]:
    """For each row of these scores or probabilities, the classes that the model ranks first."""
    names = np.array(list(state.classes), object)
    order = np.argsort(-scores[:, : len(names)], axis=1, kind="stable")
    return list(names[order[:, :MOST_RANKED]].tolist())


def likeliest_classes(project: OpenProject, items: Sequence[Any]) -> list[list[str]]:
    """For each item, the classes that the model ranks first; or none if it is to be blind."""
    rows = project.items.ids.rows(items)
    if not len(rows) or not project.can_predict_quickly:
        return [[] for _ in rows]
    ranked = likeliest(project.state, project.loop.rough_scores(project.state, rows))
    blind = blind_rows(project)
    return [[] if row in blind else own for row, own in zip(rows.tolist(), ranked, strict=True)]


def probabilities(project: OpenProject, item: Any) -> dict[Label, float]:
    """The model's probability of each class for one item, likeliest first."""
    state, row = project.state, project.items.ids.row(item)
    if row in blind_rows(project):
        raise AsklessError("This item is in an audit, which is blind; answer it first.")
    classes = list(state.classes.values())
    shares = chances(project, np.array([row]))[0, : len(classes)]
    return {classes[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}


def explain(project: OpenProject, item: Any, count: int) -> list[WeighedAnswer]:
    check_count("the number of answers", count, 1)
    project.methods.check_learner()
    state, ids = project.state, project.items.ids
    return [
        {"id": ids[row], "label": state.label_of(state.taught[row]), "weight": weight}
        for row, weight in project.loop.explain(state, ids.row(item), count)
    ]
