"""Drawing audits, releasing them, and what their answers measure."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from askless.arrays import Array, Indices
from askless.errors import AsklessError, check_count
from askless.project import OpenProject
from askless.project.history.state import Audit, State
from askless.project.predicting import chances, doubts, predictor
from askless.project.steps.answering import take_step
from askless.quality.accuracy import (
    NO_ANSWER,
    Accuracy,
    Audited,
    draw_audit,
    estimate_accuracy,
    in_the_export,
)
from askless.quality.guesses import guessed, measure_guesses
from askless.store import Entry, from_json

# Of a larger pool, an audit is drawn from a random sample of this many.
ROWS_TO_AUDIT_FROM = 50_000
# Questions take the hardest items out of the pool, but not out of an earlier audit's sample.
LATER_ANSWERS_THAT_STALE = 0.02
LEAST_DOUBT_IF_OVERRULED = 0.2


def audit(project: OpenProject, size: int, who: str | None, key: str | None) -> list[Any]:
    check_count("the size of the audit", size, 0)

    def draw(state: State) -> Entry | None:
        return _drawn(project, size - len(state.to_audit)) if len(state.to_audit) < size else None

    if len(project.state.to_audit) < size:
        predictor(project)  # The slow work, while others can still write.
        take_step(project, draw, who, key)
    return to_audit(project)[:size]


def _drawn(project: OpenProject, count: int) -> Entry | None:
    state, size = project.state, len(project.items)
    rng = project.loop.pool.rng("audit", project.log.position)
    rows = np.setdiff1d(np.arange(size), [*state.answers, *state.held], assume_unique=True)
    if not (population := len(rows)):
        return None
    if population > ROWS_TO_AUDIT_FROM:
        rows = np.sort(rng.choice(rows, ROWS_TO_AUDIT_FROM, replace=False))
    decided, doubt = doubts(project, rows)
    unsure = doubt
    if project.guesses:  # The audit measures them too, so it needs some that are overruled.
        is_overruled = guessed(project, rows).are_overruled_by(decided)
        unsure = np.where(is_overruled, doubt.clip(LEAST_DOUBT_IF_OVERRULED), doubt)
    at, weights = draw_audit(_strata(decided), unsure, count, rng)
    drawn = Audit(
        rows=rows[at].tolist(),
        weights=(weights * population / len(rows)).tolist(),
        items=size,
        answers=len(state.answers),
        doubts=doubt[at].round(5).tolist(),
        mean_doubt=float(doubt.mean()),
    )
    return Entry("audit", value=asdict(drawn))


def _strata(decided: Array) -> Indices:
    """The class by which each item is drawn. With several labels an item, that is its rarest."""
    if decided.ndim == 1:
        return decided
    rarity = decided / decided.sum(axis=0).clip(1).astype("f4")
    return np.c_[np.full(len(decided), 1e-9, "f4"), rarity].argmax(axis=1)


def to_audit(project: OpenProject) -> list[Any]:
    return [project.items.ids[row] for row in project.state.to_audit]


def release(project: OpenProject, who: str | None, key: str | None) -> None:
    measured = project.state.audited and project.foreseen
    shown = asdict(accuracy(project)) if measured else None

    def build(state: State) -> Entry:
        if not state.audits:
            raise AsklessError("There is no audit to release; draw one with `askless audit`.")
        return Entry("release", value=shown)

    take_step(project, build, who, key)


def known_accuracy(project: OpenProject) -> Accuracy | None:
    """The accuracy, if an audit has been answered and there are labels for it to measure."""
    state = project.state
    is_measured = project.methods.has_learner and project.foreseen
    return accuracy(project) if is_measured and (state.audited or state.last_accuracy) else None


def accuracy(project: OpenProject) -> Accuracy:
    return project.remember("accuracy", project.log.position, lambda: _accuracy(project))


def _accuracy(project: OpenProject) -> Accuracy:
    state, size = project.state, len(project.items)
    if not state.audited:
        if state.last_accuracy:
            why = "The audit's answers were released for learning; draw a new audit."
            return replace(from_json(Accuracy, state.last_accuracy), stale=why)
        raise AsklessError(
            "Only an audit can measure accuracy; draw one with `askless audit`, and answer it."
        )
    found, classes = audited(project), list(state.classes.values())
    unanswered = size - len(state.all_answers)
    measured = estimate_accuracy(found, classes, unanswered, size)
    flags = project.task.flags(state.decisions_for(state.answers.values()), len(classes))
    before, later = np.split(flags, [len(flags) - max(found.later, 0)])
    exported = in_the_export(found, before.sum(axis=0), later.sum(axis=0))
    return replace(measured, guesses=measure_guesses(project, found), exported=exported)


def audited(project: OpenProject) -> Audited:
    """The audited items so far. Audits of the same pool are pooled, each by the number of its items
    that were reached."""
    state, size = project.state, len(project.items)
    done = [audit for audit in state.audits if not state.audited.keys().isdisjoint(audit.rows)]
    pooled = [each for each in done if not _staleness(each, done[-1].items, done[-1].answers)]
    rows, weights, drawn_doubts = [], [], []
    for each in pooled:
        # The order is random, so the items after the last answer are only a smaller sample's loss.
        # Those before it were left out by someone who could see them.
        last = max(at for at, row in enumerate(each.rows) if row in state.audited)
        reached = [at for at, row in enumerate(each.rows) if at <= last or row in state.skipped]
        rows += [each.rows[at] for at in reached]
        weights += [each.weights[at] * len(each.rows) for at in reached]
        drawn_doubts += [each.doubts[at] if each.doubts else 0 for at in reached]
    first = pooled[0]
    answered = [row for row in rows if row in state.audited]
    decided = project.task.decide(chances(project, np.array(rows)))
    true = np.full(decided.shape, NO_ANSWER)
    true[np.isin(rows, answered)] = state.decisions_for(state.audited[row] for row in answered)
    has_doubts = all(each.doubts for each in pooled)
    population = max(first.items - first.answers, len(rows)) if first.items else sum(first.weights)
    return Audited(
        rows=np.array(rows),
        true=true,
        decided=decided,
        weights=np.array(weights) * population / sum(weights),
        doubts=np.array(drawn_doubts) if has_doubts else np.zeros(len(rows)),
        mean_doubt=first.mean_doubt if has_doubts else 0.0,
        later=len(state.answers) - first.answers,
        stale=_staleness(done[-1], size, len(state.answers)),
    )


def _staleness(audit: Audit, items: int, answers: int) -> str | None:
    if audit.items != items:
        return "Items were added or changed after the audit was drawn; draw a new audit."
    later = answers - audit.answers
    if later > LATER_ANSWERS_THAT_STALE * max(items - audit.answers, 0):
        return (
            f"{later:,} answers came after the audit, so it says less than it could; draw another."
        )
    return None
