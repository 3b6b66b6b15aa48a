"""How the model has come on as answers were given."""

import numpy as np

from askless.project import OpenProject
from askless.quality.audits import audited

ROWS_COMPARED = 2000


def learning_curve(project: OpenProject, points: int) -> list[dict[str, float]]:
    state, loop = project.state, project.loop
    rows, (answers, names) = loop.pool.sample(ROWS_COMPARED), state.encoded()
    found = audited(project) if state.audited else None
    features = loop.pool.matrix[np.r_[rows, found.rows if found else rows[:0]]]
    columns, curve = state.columns_of(names), []
    counts = np.unique(np.linspace(0, len(answers), points + 1)[1:].round().astype(int).clip(1))
    shares = (loop.learner.shares_from(answers, np.arange(count), features) for count in counts)
    decided = [columns[project.task.decide(each)] for each in shares]
    for count, guessed in zip(counts.tolist(), decided, strict=True):
        settled = np.mean((guessed == decided[-1])[: len(rows)])
        curve.append({"answers": count, "settled": float(settled)})
        if found:
            right = guessed[len(rows) :] == found.true
            curve[-1]["accuracy"] = float(
                np.average(right, weights=found.weights * found.is_answered)
            )
    return curve
