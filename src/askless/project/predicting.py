"""The model's probabilities for the pool's own items."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from askless.arrays import Array, Floats, Indices
from askless.cache import shard_rows
from askless.execution import run_tasks, spans
from askless.features import Transform
from askless.labels import Answer, Task
from askless.learners import Committee
from askless.learners.guesses import Guesses
from askless.pool.usual import Usual
from askless.project.learning.loop import Predict
from askless.project.open_project import OpenProject


@dataclass
class Predictor:
    """From features to probabilities, with the task's columns for the project's classes."""

    transform: Transform
    learner: Predict
    task: Task
    has_guesses: bool = False
    """Whether the model expects each item to come with a guess of its own."""

    def __call__(
        self, features: Floats, rows: Indices | None = None, guesses: Guesses | None = None
    ) -> Floats:
        """The probabilities for these features, which are those of the pool's `rows`, or else of
        new items that may have `guesses`."""
        shares = self.learner(features, rows, guesses)
        if not self.has_guesses:
            classes = shares.shape[1] - len(self.task.columns([]))
            shares[self.transform.blank(features)] = self.task.unknown(classes)
        return shares


def predictor(project: OpenProject) -> Predictor:
    project.methods.check_learner()
    state = project.state
    learner = project.loop.predictor(state)
    return Predictor(
        project.items.transform,
        learner,
        project.task,
        has_guesses=bool(state.guesses and not state.guesses.are_by_well),
    )


def usual(project: OpenProject) -> Usual:
    return Usual(project.loop.pool, project.state.encoded().rows)


def chances(project: OpenProject, rows: Indices) -> Floats:
    """The model's own probabilities for some rows, answered or not."""
    return predictor(project)(project.loop.pool.matrix[rows], rows)


def predicted_labels(project: OpenProject, rows: Indices) -> list[Answer]:
    """The model's own labels for some rows, answered or not."""
    decided = project.task.decide(chances(project, rows))
    return list(project.task.answers(decided, list(project.state.classes.values())).tolist())


class Judged(NamedTuple):
    decided: Array
    """The model's decision for each row."""
    chances: Floats
    """Calibrated probabilities, which for any other learner are the default one's."""


def judge(project: OpenProject) -> Callable[[Indices], Judged]:
    """A function that judges rows of the pool."""
    own, task, loop = predictor(project), project.task, project.loop
    is_calibrated = isinstance(loop.learner, Committee)
    other = None if is_calibrated else replace(own, learner=loop.predictor(project.state, True))

    def judged(rows: Indices) -> Judged:
        features = loop.pool.matrix[rows]
        shares = own(features, rows)
        return Judged(task.decide(shares), other(features, rows) if other else shares)

    return judged


def doubts(project: OpenProject, rows: Indices) -> tuple[Array, Floats]:
    """The model's decision for each of some rows, and the chance that it is wrong."""
    judged, task = judge(project), project.task
    parts = (judged(rows[span]) for span in pool_spans(project, len(rows)))
    decided, doubt = zip(*((part.decided, 1 - task.chance(*part)) for part in parts), strict=True)
    return np.concatenate(decided), np.concatenate(doubt)


def pool_spans(project: OpenProject, count: int) -> list[slice]:
    """Divide `count` rows into spans that can each be predicted at once."""
    width = max(project.loop.pool.width, 4 * len(project.state.classes), 128)
    return spans(count, shard_rows(width))


def decisions(project: OpenProject) -> Array:
    """The decision for each row, with answers as they were given."""

    def build() -> Array:
        return np.concatenate([part for _, part in pool_parts(project, project.task.decide)])

    return project.remember("decisions", project.log.position, build)


def pool_parts(
    project: OpenProject, summary: Callable[[Floats], Array], jobs: list[slice] | None = None
) -> Iterator[tuple[slice, Array]]:
    """A `summary` of the probabilities of each span of rows, with answers as they were given."""
    state, task = project.state, project.task
    predict, matrix = predictor(project), project.loop.pool.matrix
    rows = np.array(list(state.all_answers), int)
    codes = state.decisions_for(state.all_answers.values())
    width = len(state.classes)

    def run(span: slice) -> Array:
        shares = predict(matrix[span], np.arange(span.start, span.stop))
        inside = (rows >= span.start) & (rows < span.stop)
        shares[rows[inside] - span.start] = task.certain(codes[inside], width)
        return summary(shares)

    jobs = jobs or pool_spans(project, len(matrix))
    return zip(jobs, run_tasks(run, jobs, "Predicting", project.home.scheduler), strict=True)
