"""How the model has come on as answers were given."""

import numpy as np

from askless.labels import differ
from askless.project import OpenProject
from askless.quality.audits import audited
from askless.results import CurvePoint

ROWS_COMPARED = 2000


def learning_curve(project: OpenProject, points: int) -> list[CurvePoint]:
    state, loop = project.state, project.loop
    rows, answers = loop.pool.sample(ROWS_COMPARED), loop.answers(state)
    audit = audited(project) if state.audited else None
    wanted = np.r_[rows, audit.rows] if audit else rows
    counts = np.linspace(0, len(answers), points + 1)[1:].round().astype(int).clip(1, len(answers))
    if loop.committee.prior:  # There was a model before the first answer.
        counts = np.r_[0, counts]
    counts = np.unique(counts)
    shares = (loop.shares_from(state, answers, np.arange(count), wanted) for count in counts)
    decided = [project.task.decide(each) for each in shares]
    curve: list[CurvePoint] = []
    for count, own in zip(counts.tolist(), decided, strict=True):
        settled = 1 - np.mean(differ(own, decided[-1])[: len(rows)])
        curve.append({"answers": count, "settled": float(settled)})
        if audit:
            is_right = ~differ(own[len(rows) :], audit.true)
            weights = audit.weights * audit.is_answered
            curve[-1]["accuracy"] = float(np.average(is_right, weights=weights))
    return curve
