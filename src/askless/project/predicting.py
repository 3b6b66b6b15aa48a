"""The model's probabilities for the pool's own items."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from askless.arrays import Array, Floats, Indices
from askless.cache import shard_rows
from askless.execution import run_tasks, spans
from askless.features import Transform
from askless.learners import Committee
from askless.pool.usual import Usual
from askless.project.loop import Predict
from askless.project.open_project import OpenProject


@dataclass
class Predictor:
    """From features to probabilities, with a column for each of the project's classes."""

    transform: Transform
    learner: Predict

    def __call__(self, features: Floats, are_new: bool = False) -> Floats:
        shares = self.learner(features, are_new)
        shares[self.transform.blank(features)] = 1 / max(shares.shape[1], 2)
        return shares


def predictor(project: OpenProject) -> Predictor:
    project.methods.check_learner()
    return Predictor(project.items.transform, project.loop.predictor(project.state))


def usual(project: OpenProject) -> Usual:
    return Usual(project.loop.pool, project.state.encoded()[0].rows)


def guesses(project: OpenProject, rows: Indices) -> Floats:
    """The model's own probabilities for some rows, answered or not."""
    return predictor(project)(project.loop.pool.matrix[rows])


class Judged(NamedTuple):
    decided: Indices
    """The model's class for each row, as a column of the probabilities."""
    chances: Floats
    """Calibrated probabilities, which for any other learner are the default one's."""

    @property
    def doubt(self) -> Floats:
        return 1 - self.chances[np.arange(len(self.decided)), self.decided]


def judge(project: OpenProject) -> Callable[[Floats], Judged]:
    own, task, loop = predictor(project), project.task, project.loop
    is_calibrated = isinstance(loop.learner, Committee)
    other = None if is_calibrated else replace(own, learner=loop.predictor(project.state, True))

    def judged(features: Floats) -> Judged:
        shares = own(features)
        return Judged(task.decide(shares), other(features) if other else shares)

    return judged


def doubts(project: OpenProject, rows: Indices) -> tuple[Indices, Floats]:
    """The model's class for each of some rows, and the chance that it is wrong."""
    judged, matrix = judge(project), project.loop.pool.matrix
    parts = (judged(matrix[rows[span]]) for span in pool_spans(project, len(rows)))
    decided, doubt = zip(*((part.decided, part.doubt) for part in parts), strict=True)
    return np.concatenate(decided), np.concatenate(doubt)


def pool_spans(project: OpenProject, count: int) -> list[slice]:
    """Of as many rows as can be predicted at once."""
    width = max(project.loop.pool.width, 4 * len(project.state.classes), 128)
    return spans(count, shard_rows(width))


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

    jobs = jobs or pool_spans(project, len(matrix))
    return zip(jobs, run_tasks(run, jobs, "Predicting", project.home.scheduler), strict=True)
