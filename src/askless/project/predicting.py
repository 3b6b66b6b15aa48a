"""The model's probabilities for the pool's own items."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from askless.arrays import Array, Floats, Indices
from askless.cache import shard_rows
from askless.execution import run_tasks, spans
from askless.features import Transform
from askless.project.open_project import OpenProject


@dataclass
class Predictor:
    """From features to probabilities, with a column for each of the project's classes."""

    transform: Transform
    learner: Callable[[Floats], Floats]

    def __call__(self, features: Floats) -> Floats:
        shares = self.learner(features)
        shares[self.transform.blank(features)] = 1 / max(shares.shape[1], 2)
        return shares


def predictor(project: OpenProject) -> Predictor:
    project.methods.check_learner()
    return Predictor(project.items.transform, project.loop.predictor(project.state))


def guesses(project: OpenProject, rows: Indices) -> Floats:
    """The model's own probabilities for some rows, answered or not."""
    return predictor(project)(project.loop.pool.matrix[rows])


def decisions(project: OpenProject) -> Indices:
    """Each row's class, as a column of the probabilities, with answers as they were given."""

    def build() -> Indices:
        return np.concatenate([part for _, part in pool_parts(project, project.task.decide)])

    return project.remember("decisions", project.log.position, build)


def pool_parts(
    project: OpenProject, summary: Callable[[Floats], Array], jobs: list[slice] | None = None
) -> Iterator[tuple[slice, Array]]:
    """A `summary` of the probabilities of each span of rows, with answers as they were given."""
    state, task, predict, matrix = (
        project.state,
        project.task,
        predictor(project),
        project.loop.pool.matrix,
    )
    rows, codes = (
        np.array(list(state.all_answers), int),
        state.columns_of(state.all_answers.values()),
    )

    def run(span: slice) -> Array:
        shares = predict(matrix[span])
        inside = (rows >= span.start) & (rows < span.stop)
        shares[rows[inside] - span.start] = task.certain(codes[inside], shares.shape[1])
        return summary(shares)

    jobs = jobs or spans(len(matrix), shard_rows(max(matrix.shape[1], 4 * len(state.classes), 128)))
    return zip(jobs, run_tasks(run, jobs, "Predicting", project.home.scheduler), strict=True)
