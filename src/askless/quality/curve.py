"""How the model has come on as answers were given."""

import numpy as np

from askless.labels import differ
from askless.project import OpenProject
from askless.quality.audits import audited

ROWS_COMPARED = 2000


def learning_curve(project: OpenProject, points: int) -> list[dict[str, float]]:
    state, loop = project.state, project.loop
    rows, answers = loop.pool.sample(ROWS_COMPARED), loop.answers(state)
    found = audited(project) if state.audited else None
    wanted, curve = np.r_[rows, found.rows if found else rows[:0]], []
    counts = np.linspace(0, len(answers), points + 1)[1:].round().astype(int).clip(1, len(answers))
    counts = np.unique(np.r_[counts, [0] * bool(loop.committee.prior)].astype(int))
    shares = (loop.shares_from(state, answers, np.arange(count), wanted) for count in counts)
    decided = list(map(project.task.decide, shares))
    for count, guessed in zip(counts.tolist(), decided, strict=True):
        settled = 1 - np.mean(differ(guessed, decided[-1])[: len(rows)])
        curve.append({"answers": count, "settled": float(settled)})
        if found:
            right = ~differ(guessed[len(rows) :], found.true)
            curve[-1]["accuracy"] = float(
                np.average(right, weights=found.weights * found.is_answered)
            )
    return curve
