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
        every = 1 if budget <= 50 else 5 * 10 ** max(0, len(str(budget - 1)) - 3)
    check_count("the answers between tests", every, 1)
    with data.project(**options) as project:
        answered, budget = 0, min(budget, len(data.pool) - len(project.labels))
        while answered < budget:
            for item in project.ask(min(batch, budget - answered)):
                project.tell(item, data.pool_labels[item])
                answered += 1
                if answered % every == 0 or answered == budget:
                    predicted = project.predict(data.test)
                    yield {"labels": answered, **measure(data.test_labels, predicted)}


def measure(truth: Array, predicted: Array) -> Point:
    """Balanced accuracy and macro-F1 are means over the classes that `truth` has."""
    classes, codes = np.unique(np.r_[truth, predicted].astype(str), return_inverse=True)
    true, found = np.split(codes, 2)
    hits, members, claimed = (
        np.bincount(each, minlength=len(classes)) for each in (true[true == found], true, found)
    )
    present = members > 0
    return {
        "accuracy": float(hits.sum() / len(true)),
        "balanced_accuracy": float(np.mean(hits[present] / members[present])),
        "macro_f1": float(np.mean(2 * hits[present] / (members + claimed)[present])),
    }


def average(runs: Sequence[Sequence[Point]]) -> list[Point]:
    if len(runs) == 1:
        return list(runs[0])
    curve = []
    for points in zip(*runs, strict=True):
        curve.append({"labels": points[0]["labels"]})
        for name in points[0].keys() - {"labels"}:
            values = [point[name] for point in points]
            curve[-1] |= {name: float(np.mean(values)), f"{name}_sd": float(np.std(values, ddof=1))}
    return curve
