"""Simulated runs, and their measures."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from askless.arrays import Array
from askless.errors import check_count
from askless.simulate.labelled import LabelledData

METRICS = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "macro_f1": "Macro-F1"}

type Point = dict[str, float]
"""`labels` and each metric. An average of runs also has each metric's deviation, as NAME_sd."""


def learning_curve(
    data: LabelledData, budget: int, batch: int = 1, every: int | None = None, **options: Any
) -> Iterator[Point]:
    """Test after `every` answers and at the end. `options` go to the project."""
    check_count("the budget", budget, 1)
    check_count("the batch size", batch, 1)
    if every is None:
        every = _usual_step(budget)
    check_count("the answers between tests", every, 1)
    with data.project(**options) as project:
        answered = 0
        budget = min(budget, len(data.pool) - len(project.labels))
        while answered < budget:
            for item in project.ask(min(batch, budget - answered)):
                project.tell(item, data.pool_labels[item])
                answered += 1
                if answered % every == 0 or answered == budget:
                    predicted = project.predict(data.test)
                    yield {"labels": answered, **measure(data.test_labels, predicted)}


def _usual_step(budget: int) -> int:
    """Every answer up to a budget of 50, every 5 up to 1,000, every 50 up to 10,000, and so on."""
    if budget <= 50:
        return 1
    step = 5
    while budget > 200 * step:
        step *= 10
    return step


def measure(truth: Array, predicted: Array) -> Point:
    """Balanced accuracy and macro-F1 are means over the classes that `truth` has."""
    classes, codes = np.unique(np.r_[truth, predicted].astype(str), return_inverse=True)
    true, found = np.split(codes, 2)
    hits = np.bincount(true[true == found], minlength=len(classes))
    members = np.bincount(true, minlength=len(classes))
    claimed = np.bincount(found, minlength=len(classes))
    present = members > 0
    return {
        "accuracy": float(hits.sum() / len(true)),
        "balanced_accuracy": float(np.mean(hits[present] / members[present])),
        "macro_f1": float(np.mean(2 * hits[present] / (members + claimed)[present])),
    }


def average(runs: Sequence[Sequence[Point]]) -> list[Point]:
    """The mean of some runs that were tested after the same numbers of answers."""
    if len(runs) == 1:
        return list(runs[0])
    curve = []
    for points in zip(*runs, strict=True):
        curve.append({"labels": points[0]["labels"]})
        for name in points[0].keys() - {"labels"}:
            values = [point[name] for point in points]
            curve[-1] |= {name: float(np.mean(values)), f"{name}_sd": float(np.std(values, ddof=1))}
    return curve
