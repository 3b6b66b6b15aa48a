"""One simulated run."""

from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np

from askless.errors import check_count
from askless.project import KnownData, Project


class Point(TypedDict):
    labels: int
    accuracy: float


def learning_curve(
    data: KnownData, budget: int, batch: int = 1, every: int | None = None, **options: Any
) -> Iterator[Point]:
    """Test accuracy after `every` answers and at the end. `options` go to the project."""
    check_count("the budget", budget, 1)
    check_count("the batch size", batch, 1)
    budget = min(budget, len(data.pool))
    if every is None:
        every = 1 if budget <= 50 else 5 * 10 ** max(0, len(str(budget - 1)) - 3)
    check_count("the answers between tests", every, 1)
    with Project(data.pool, **options) as project:
        answered = 0
        while answered < budget:
            for item in project.ask(min(batch, budget - answered)):
                project.tell(item, data.pool_labels[item])
                answered += 1
                if answered % every == 0 or answered == budget:
                    right = project.predict(data.test) == data.test_labels
                    yield Point(labels=answered, accuracy=float(np.mean(right)))
