"""Drawing audits, releasing them, and what their answers measure."""

from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Floats, Indices
from askless.errors import AsklessError, check_count
from askless.project import OpenProject
from askless.project.answering import take_step
from askless.project.predicting import guesses, predictor
from askless.project.state import Audit, State
from askless.quality.accuracy import Accuracy, draw_audit, estimate_accuracy
from askless.store import Entry

# Of a larger pool, an audit is drawn from a random sample of this many.
ROWS_TO_AUDIT_FROM = 50_000
# Questions take the hardest items out of the pool, but not out of an earlier audit's sample.
LATER_ANSWERS_THAT_STALE = 0.02


class Audited(NamedTuple):
    """The answered items of the latest audits. Classes are columns of the probabilities."""

    rows: Indices
    true: Indices
    guessed: Indices
    weights: Floats
    stale: str | None


def audit(project: OpenProject, size: int, who: str | None, key: str | None) -> list[Any]:
    check_count("the size of the audit", size, 0)

    def draw(state: State) -> Entry | None:
        return _drawn(project, size - len(state.to_audit)) if len(state.to_audit) < size else None

    if len(project.state.to_audit) < size:
        predictor(project)  # The slow work, while others can still write.
        take_step(project, draw, who, key)
    return to_audit(project)[:size]


def _drawn(project: OpenProject, count: int) -> Entry | None:
    state, size, task = project.state, len(project.items), project.task
    rng = project.loop.pool.rng("audit", project.log.position)
    rows = np.setdiff1d(np.arange(size), [*state.answers, *state.held], assume_unique=True)
    if not (population := len(rows)):
        return None
    if population > ROWS_TO_AUDIT_FROM:
        rows = np.sort(rng.choice(rows, ROWS_TO_AUDIT_FROM, replace=False))
    shares = guesses(project, rows)
    at, weights = draw_audit(task.decide(shares), task.confidence(shares), count, rng)
    drawn = Audit(
        rows[at].tolist(), (weights * population / len(rows)).tolist(), size, len(state.answers)
    )
    return Entry("audit", value=asdict(drawn))


def to_audit(project: OpenProject) -> list[Any]:
    return [project.items.ids[row] for row in project.state.to_audit]


def release(project: OpenProject, who: str | None, key: str | None) -> None:
    measured = project.state.audited and project.state.answers
    shown = asdict(accuracy(project)) if measured else None

    def build(state: State) -> Entry:
        if not state.audits:
            raise AsklessError("There is no audit to release; draw one with `askless audit`.")
        return Entry("release", value=shown)

    take_step(project, build, who, key)


def accuracy(project: OpenProject) -> Accuracy:
    state, size = project.state, len(project.items)
    if not state.audited:
        if state.last_accuracy:
            why = "The audit's answers were released for learning; draw a new audit."
            return replace(Accuracy.from_json(state.last_accuracy), stale=why)
        raise AsklessError(
            "Only an audit can measure accuracy; draw one with `askless audit`, and answer it."
        )
    found, classes = audited(project), list(state.classes.values())
    unanswered = size - len(state.all_answers)
    estimate = estimate_accuracy(
        found.true, found.guessed, found.weights, classes, unanswered, size
    )
    return replace(estimate, stale=found.stale)


def audited(project: OpenProject) -> Audited:
    state = project.state
    done = [audit for audit in state.audits if not state.audited.keys().isdisjoint(audit.rows)]
    rows, weights = [], []
    for each in done:  # Audits of the same pool are pooled, each by its number of answers.
        if not _staleness(each, done[-1].items, done[-1].answers):
            answered = [at for at, row in enumerate(each.rows) if row in state.audited]
            rows += [each.rows[at] for at in answered]
            weights += [each.weights[at] * len(each.rows) for at in answered]
    return Audited(
        np.array(rows),
        state.columns_of(state.audited[row] for row in rows),
        project.task.decide(guesses(project, np.array(rows))),
        np.array(weights),
        _staleness(done[-1], len(project.items), len(state.answers)),
    )


def _staleness(audit: Audit, items: int, answers: int) -> str | None:
    if audit.items != items:
        return "Items were added or changed after the audit was drawn; draw a new audit."
    if (later := answers - audit.answers) > LATER_ANSWERS_THAT_STALE * max(
        items - audit.answers, 0
    ):
        return f"{later:,} answers came after the audit, so it may read low; draw another."
    return None
