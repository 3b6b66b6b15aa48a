"""How an aim stands, in a few sentences."""

from typing import NamedTuple

from askless.errors import counted, listing
from askless.project import OpenProject
from askless.project.progress import aim_progress
from askless.quality.aim.evidence import (
    errors_allowed,
    errors_to_spare,
    holding_up,
    is_promised,
    model_of,
    objection,
)
from askless.quality.classes import ClassSizes, audit_of_classes, class_sizes, glancing, shortfalls

DOING = {
    "teach": "teaching the model",
    "check": "checking the least sure labels",
    "audit": "auditing random items",
}
# With fewer answers, and no guesses or names, nothing is known of the classes' sizes.
FEWEST_TO_SIZE_CLASSES = 15


class Standing(NamedTuple):
    is_promised: bool
    lead: str
    """How far it has come."""
    left: int | None
    """About how many more answers it takes."""
    note: str
    """What stands in its way, and what it does not cover."""

    @property
    def reason(self) -> str:
        return f"{self.lead} {self.note}".strip()


def standing(project: OpenProject) -> Standing:
    state, progress = project.state, aim_progress(project.state)
    assert state.aiming.share and progress
    share = f"{100 * state.aiming.share:g}%"
    if is_promised(project):
        lead = f"With 95% confidence, at least {share} of all the labels are right."
        return Standing(True, lead, 0, " ".join(_on_classes(project, is_final=True)))
    if len(state.skipped) > errors_to_spare(state):
        return Standing(False, f"{share} can't be promised now.", None, _why_blocked(project))
    notes, left = _obstacles(project), progress["left"] or None
    lead = f"The aim is {share}; a few more answers will show what it takes."
    if left:
        doing = DOING[progress["phase"]]
        lead = f"About {counted(left, 'more answer')} to promise {share}; now {doing}."
    if progress["takes_most"]:
        lead += " You would label most items yourself, so consider a lower aim."
    return Standing(False, lead, left, " ".join(notes + _on_classes(project, is_final=False)))


def _why_blocked(project: OpenProject) -> str:
    state = project.state
    assert state.aiming.share
    causes, remedies = [], []
    if count := len(state.skipped):
        causes.append(f"{counted(count, 'item')} {'is' if count == 1 else 'are'} skipped")
        remedies.append("bring them back")
    if count := len(state.conflicts):
        causes.append(f"{counted(count, 'conflict')} {'is' if count == 1 else 'are'} open")
        remedies.append("settle the conflicts")
    allowed = errors_allowed(state.aiming.share, len(project.items))
    return (
        f"{' and '.join(causes)}. Each counts as wrong, and only {allowed:,} may be;"
        f" {', '.join(remedies)}, or lower the aim."
    )


def _obstacles(project: OpenProject) -> list[str]:
    state, found = project.state, []
    if why := state.aiming.withdrawn:
        found.append(f"The promise was withdrawn, as {why}.")
    elif why := objection(project):
        found.append(f"There can be no promise yet, as {why}.")
    if why and state.audited:
        found.append("Release the audit to let the model learn from it.")
    if state.conflicts:
        found.append(f"Each open conflict counts as wrong, and there are {len(state.conflicts):,}.")
    if (row := holding_up(project)) is not None:
        item = project.items.ids[row]
        found.append(f"Later answers can't count until item {item} is answered or skipped.")
    return found


def _on_classes(project: OpenProject, is_final: bool) -> list[str]:
    """Warnings about small classes. An aim counts all the labels together, so a small class hardly
    matters to it."""
    state, size = project.state, len(project.items)
    assert state.aiming.share
    allowed = errors_allowed(state.aiming.share, size)
    if not allowed or len(state.all_answers) == size:
        return []
    if not (sizes := _sizes(project)):
        return [f"It will not protect a class of {counted(allowed, 'item')} or fewer."]
    found, commonest = [], int(sizes.labelled.argmax())
    if not project.task.is_multi_label and sizes.labelled[commonest] >= size - allowed:
        found.append(f"Labelling every item {sizes.names[commonest]} would about meet this aim.")
    small = [
        name
        for at, name in enumerate(sizes.names)
        if sizes.labelled[at] <= allowed and at != commonest
    ]
    if small:
        found.append(f"It does not protect {listing(small)}, of which every item could be missed.")
    if is_final:
        found += shortfalls(sizes, audit_of_classes(project), not state.audited)
    return found


def _sizes(project: OpenProject) -> ClassSizes | None:
    state = project.state
    is_known = len(state.taught) >= FEWEST_TO_SIZE_CLASSES or state.guesses or project.names
    can_predict = state.classes and project.foreseen and project.methods.has_learner
    if not (is_known and can_predict) or project.sample:
        return None
    basis = model_of(state), list(state.classes)
    glance = project.remember("glance", basis, lambda: glancing(project.loop, state)())
    sizes_in = class_sizes(state, state)
    return sizes_in(glance)
