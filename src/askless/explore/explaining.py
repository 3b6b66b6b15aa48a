"""What the model makes of one item, and why."""

from itertools import islice
from typing import Any

import numpy as np

from askless.errors import AsklessError, check_count
from askless.labels import Label
from askless.project import OpenProject
from askless.project.asking import planned_rows
from askless.project.predicting import chances

BLIND_AHEAD = 100


def guess(project: OpenProject, item: Any) -> dict[Label, float]:
    state, row = project.state, project.items.ids.row(item)
    is_auditing = state.aiming.plan and state.aiming.plan.phase == "audit"
    is_next = is_auditing and row in islice(planned_rows(project, [], BLIND_AHEAD), BLIND_AHEAD)
    if is_next or (row in state.held and row not in state.audited):
        raise AsklessError("This item is in an audit, which is blind; answer it first.")
    shares, classes = chances(project, np.array([row]))[0], list(state.classes.values())
    return {
        classes[at]: float(shares[at]) for at in np.argsort(-shares[: len(classes)], kind="stable")
    }


def explain(project: OpenProject, item: Any, count: int) -> list[dict[str, Any]]:
    check_count("the number of answers", count, 1)
    project.methods.check_learner()
    state, ids = project.state, project.items.ids
    return [
        {"id": ids[row], "label": state.label_of(state.taught[row]), "weight": weight}
        for row, weight in project.loop.explain(state, ids.row(item), count)
    ]
