"""How far the labelling has come."""

from typing import Any

from askless.errors import AsklessError
from askless.labels import Answer
from askless.project.data.wells import has_wells
from askless.project.history.state import State
from askless.project.network import network_to_come
from askless.project.open_project import OpenProject
from askless.results import AimProgress, GivenAnswer, Progress, UnmatchedAnswer


def labels(project: OpenProject) -> dict[Any, Answer]:
    state, ids = project.state, project.items.ids
    return {ids[row]: state.label_of(name) for row, name in state.all_answers.items()}


def unmatched(project: OpenProject) -> list[UnmatchedAnswer]:
    state = project.state
    return [
        {"id": each.item, "label": state.label_of(each.name), "who": each.giver.who}
        for each in state.unmatched
    ]


def history(project: OpenProject) -> list[GivenAnswer]:
    state, ids = project.state, project.items.ids
    given = ((row, giver) for row, giver in state.givers.items() if state.answer_of(row))
    return [
        {
            "id": ids[row],
            "label": state.label_of(state.answer_of(row) or ""),
            "who": giver.who,
            "origin": giver.origin.value,
            "time": giver.time,
        }
        for row, giver in given
    ]


def people(project: OpenProject) -> list[str]:
    state = project.state
    return sorted(
        {each.who for row, each in state.givers.items() if each.who and state.answer_of(row)}
    )


def check_is_prepared(is_prepared: bool) -> None:
    """Refuse a request that needs every item, and must not wait for them."""
    if not is_prepared:
        raise AsklessError("The rest of the items are still being prepared; try again shortly.")


def aim_progress(state: State) -> AimProgress | None:
    if state.aiming.share is None:
        return None
    plan, answered = state.aiming.plan, len(state.answers) + len(state.audited)
    left = None
    if plan and (plan.left or plan.phase == "promised"):
        since = state.handled - plan.at
        left = 0 if plan.phase == "promised" else max(plan.left - since, 1)
        left = round(left, min(2 - len(str(left)), 0))  # It is no more exact than two figures.
    return {
        "share": state.aiming.share,
        "phase": plan.phase if plan else "teach",
        "left": left,
        "takes_most": bool(left and 2 * (answered + left) > sum(state.pool.sizes)),
    }


def progress(project: OpenProject) -> Progress:
    state, foreseen = project.state, project.foreseen
    counts = {name: state.counts[name] for name in state.classes}
    for name in state.audited.values():
        for member in state.task.members(name):
            counts[member] += 1
    return {
        "items": sum(state.pool.sizes),
        "numbering": state.pool.fit,
        "prepared": state.pool.is_whole,
        "network_to_come": network_to_come(project),
        "aim": aim_progress(state),
        "answered": len(state.answers) + len(state.audited),
        "audited": len(state.audited),
        "to_audit": len(state.held.difference(state.audited, state.skipped)),
        "audit_size": len(state.held),
        "skipped": len(state.skipped),
        "classes": list(state.classes.values()),
        "counts": counts,
        "descriptions": dict(state.descriptions),
        "multi_label": state.task.is_multi_label,
        "guessed": state.guesses.count if state.guesses else 0,
        "guesses_by_well": bool(state.guesses and state.guesses.are_by_well),
        "has_wells": has_wells(project.items),
        "learnt": [name for name in counts if name in foreseen],
        "can_predict": bool(foreseen),
    }
