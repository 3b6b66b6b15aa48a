"""Everything about how a project stands, at once."""

from dataclasses import asdict
from typing import Any

from askless.errors import DataChanged
from askless.project import OpenProject
from askless.project.progress import progress
from askless.project.summary import reading
from askless.quality.audits import accuracy, known_accuracy
from askless.quality.stopping import Advice, advice


def status(project: OpenProject, advise: bool) -> dict[str, Any]:
    state, can_predict = project.state, project.methods.has_learner
    picked = None
    try:
        twins = _twins(project)
        advised = Advice(False, "Advice needs your own learner.")
        advised = advice(project) if can_predict and advise else advised
        measured = known_accuracy(project)
        picked = _picked(project) if can_predict else None
    except DataChanged:
        twins, advised = [], Advice(False, "Advice needs the project's data.")
        measured = accuracy(project) if state.last_accuracy and not state.audited else None
    return {
        **progress(project),
        "strategy": project.methods.to_json()["strategy"],
        "learner": _learner(project),
        "advice": asdict(advised) if advise else None,
        "accuracy": measured and asdict(measured),
        "taught": len(state.taught),
        "picked": picked,
        "conflicts": [[project.items.ids[row] for row in rows] for rows in twins],
        "disputed": len(state.conflicts),
        "unmatched": len(state.unmatched),
        **reading(project),
    }


def _learner(project: OpenProject) -> str | None:
    """In words, unless it is the committee."""
    methods = project.methods.to_json()
    if methods["strategy"] == "auto" or project.state.guesses or project.task.is_multi_label:
        return methods["learner"]
    return methods["learner"] or f"the learner of the strategy {methods['strategy']}"


def _picked(project: OpenProject) -> int:
    """How many of the answers that the model learns from are taken for picked."""
    state, sample = project.state, project.sample
    return len(
        (sample or project).loop.answers(state.within(sample.rows) if sample else state).picked
    )


def _twins(project: OpenProject) -> list[list[int]]:
    """Groups of equal rows that were given different answers."""
    state, sample = project.state, project.sample
    if sample:
        return [sample.rows[at].tolist() for at in sample.loop.twins(state.within(sample.rows))]
    return project.loop.twins(state)
