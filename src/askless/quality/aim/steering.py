"""Choosing between teaching the model, checking its least sure labels and auditing."""

from dataclasses import asdict
from typing import Any

import numpy as np

from askless.arrays import Floats, Indices
from askless.errors import check_number
from askless.project import OpenProject
from askless.project.history.aims import Phase, Plan
from askless.project.history.state import State
from askless.project.network import network_to_come
from askless.project.predicting import doubts
from askless.project.steps.answering import take_step
from askless.quality.aim.costs import Doubts, with_learning, without_learning
from askless.quality.aim.evidence import (
    errors_to_spare,
    evidence_needed,
    evidence_of,
    is_promised,
    model_of,
    objection,
)
from askless.store import Entry

FEWEST_ANSWERS = 15
# A plan is made again after this many answers, or this share more of them.
ANSWERS_IN_A_PLAN, SHARE_IN_A_PLAN = 5, 0.04
ROWS_FOR_A_GLANCE, ROWS_FOR_CHECKS, CHECKS_LISTED = 6000, 20_000, 100
# The model's own estimate of its errors counts as much as finding this many.
ERRORS_OF_PRIOR = 4
# A new attempt must look this much cheaper than going on, and the old must have found errors.
CHEAPER, ERRORS_TO_GIVE_UP = 0.7, 3
# After other evidence has ended an attempt, the model is taken to make this many times its errors.
SURPRISE_OF_AN_OBJECTION = 2.0


def set_aim(project: OpenProject, share: float | None, who: str | None, key: str | None) -> None:
    if share is not None:
        check_number("the aim, a share such as 0.95,", share, 0, 1, above=True)
        project.methods.check_learner()
    value = None if share is None else float(share)
    take_step(
        project, lambda s: Entry("aim", value=value) if value != s.aiming.share else None, who, key
    )


def steer(project: OpenProject) -> None:
    """After any step: log a new plan, if there is an aim and the plan is out of date."""
    state, position = project.state, project.log.position
    if state.aiming.share is None or not project.methods.has_learner:
        return
    if not state.pool.is_whole or network_to_come(project) is not None:
        return
    is_kept = is_promised(project)
    if not _needs_new_plan(state, is_kept):
        return
    phase, left, more = ("promised", 0, {}) if is_kept else _next(project)
    value = asdict(Plan(phase, left, state.handled, state.pool.datasets)) | more
    with project.writing():
        if project.log.position == position:  # Or else whoever wrote meanwhile steers.
            project.store.append([Entry("plan", value=value)])


def _needs_new_plan(state: State, is_promise_kept: bool) -> bool:
    plan = state.aiming.plan
    if not plan:
        return is_promise_kept or len(state.answers) >= FEWEST_ANSWERS
    if is_promise_kept or plan.phase == "promised":
        return is_promise_kept != (plan.phase == "promised")
    is_blocked = errors_to_spare(state) < len(state.skipped)
    if is_blocked != (plan.phase == "blocked"):
        return True
    answers = len(state.answers) - len(state.taught) if state.aiming.attempt else len(state.answers)
    return not 0 <= state.handled - plan.at < max(ANSWERS_IN_A_PLAN, SHARE_IN_A_PLAN * answers)


def _next(project: OpenProject) -> tuple[Phase, int, dict[str, Any]]:
    """The phase, the answers left, and anything more for the log."""
    state = project.state
    if state.aiming.attempt and (why := objection(project)):
        was_promised = state.aiming.plan and state.aiming.plan.phase == "promised"
        more: dict[str, Any] = {"surprise": max(state.aiming.surprise, SURPRISE_OF_AN_OBJECTION)}
        if was_promised:
            more["withdrawn"] = why
        return "teach", 0, more
    breaking = errors_to_spare(state) + 1 - len(state.skipped)
    if breaking <= 0:
        return "blocked", 0, {}
    if not state.taught:  # The answers have been taken back.
        return "teach", 0, {}
    if state.aiming.attempt:
        return _within_attempt(project, breaking)
    return _learning(project, breaking)


def _learning(project: OpenProject, breaking: int) -> tuple[Phase, int, dict[str, Any]]:
    state = project.state
    answers = len(state.answers)
    needed = evidence_needed(state.aiming.attempts(state))
    found = _least_sure(project, ROWS_FOR_A_GLANCE, state.aiming.surprise)[1]
    route = with_learning(found, answers, breaking, needed)
    # The strategy's questions mend more errors than the least sure items do, while they teach.
    if route.before >= max(ANSWERS_IN_A_PLAN, SHARE_IN_A_PLAN * answers):
        return "teach", route.answers, {}
    if objection(project):  # The model expects less than the audit found, so its count is no guide.
        return "teach", 0, {}
    begins = {
        "number": state.aiming.attempts(state),
        "digest": state.digest,
        "expected": found.errors,
        "ratio": min(found.errors / breaking, 0.8),
    }
    return "audit", route.answers, {"begins": begins}


def _within_attempt(project: OpenProject, breaking: int) -> tuple[Phase, int, dict[str, Any]]:
    state, evidence = project.state, evidence_of(project)
    assert state.aiming.attempt
    seen = state.aiming.attempt.expected * len(evidence.bad) / evidence.population
    surprise = (
        state.aiming.surprise * (ERRORS_OF_PRIOR + evidence.bad.sum()) / (ERRORS_OF_PRIOR + seen)
    )
    rows, found = _least_sure(project, ROWS_FOR_CHECKS, surprise)
    counts = np.unique(np.r_[0, np.geomspace(ANSWERS_IN_A_PLAN, found.items + 5, 20).round()])
    lacking = np.array([evidence.lacking(more) for more in found.among_least_sure(counts)])
    going_on = without_learning(found, breaking, lacking, counts)
    afresh = with_learning(
        found, len(state.answers), breaking, evidence_needed(state.aiming.attempts(state) + 1)
    )
    if evidence.bad.sum() >= ERRORS_TO_GIVE_UP and afresh.answers < CHEAPER * going_on.answers:
        return "teach", afresh.answers, {"surprise": float(surprise)}
    if going_on.before:
        return "check", going_on.answers, {"rows": rows[:CHECKS_LISTED].tolist()}
    return "audit", going_on.answers, {}


def _least_sure(project: OpenProject, most: int, surprise: float) -> tuple[Indices, Doubts]:
    """The open rows among a sample of `most`. Audits have shown `surprise` times as many errors as
    the model expected."""
    state, rows = project.state, project.loop.pool.sample(most)

    def judged() -> Floats:
        return doubts(project, rows)[1]

    doubt = project.remember(f"doubts of {len(rows)}", model_of(state), judged)
    is_open = ~np.isin(rows, [*state.all_answers, *state.skipped])
    order = np.argsort(-doubt[is_open], kind="stable")
    count = len(project.items) - len(state.all_answers) - len(state.skipped)
    falling = (doubt[is_open][order] * surprise).clip(1e-9, 1)
    return rows[is_open][order], Doubts(falling, count / max(len(order), 1))
