"""Everything about how a project stands, at once."""

from dataclasses import asdict
from typing import cast

from askless.errors import DataChanged
from askless.project import OpenProject
from askless.project.progress import progress
from askless.project.summary import reading
from askless.quality.audits import accuracy, known_accuracy
from askless.quality.stopping import Advice, advice
from askless.results import AccuracyFields, AdviceFields, Status


def status(project: OpenProject, advise: bool) -> Status:
    state, methods = project.state, project.methods
    advised: Advice | None = Advice(False, "Advice needs your own learner.")
    picked = None
    try:
        twins, measured = _twins(project), known_accuracy(project)
        if methods.has_learner:
            advised = advice(project) if advise else None
            picked = len(project.current_loop().answers(project.state_in_current_loop()).picked)
    except DataChanged:
        twins, advised = [], Advice(False, "Advice needs the project's data.")
        measured = accuracy(project) if state.last_accuracy and not state.audited else None
    return {
        **progress(project),
        "strategy": methods.to_json()["strategy"],
        "learner": _learner(project),
        "advice": cast(AdviceFields, asdict(advised)) if advise and advised else None,
        "accuracy": cast(AccuracyFields, asdict(measured)) if measured else None,
        "taught": len(state.taught),
        "picked": picked,
        "conflicts": [[project.items.ids[row] for row in rows] for rows in twins],
        "disputed": len(state.conflicts),
        "unmatched": len(state.unmatched),
        **reading(project),
    }


def _learner(project: OpenProject) -> str | None:
    """The learner in words, or None for the committee."""
    saved = project.methods.to_json()
    if saved["learner"]:
        return saved["learner"]
    if project.state.guesses or (
        project.methods.has_strategy and project.methods.uses_committee(project.task)
    ):
        return None
    return f"the learner of the strategy {saved['strategy']}"


def _twins(project: OpenProject) -> list[list[int]]:
    """Groups of equal rows that were given different answers."""
    state, sample = project.state, project.sample
    if sample:
        return [sample.rows[at].tolist() for at in sample.loop.twins(state.within(sample.rows))]
    return project.loop.twins(state)
