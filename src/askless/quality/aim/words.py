"""How an aim stands, in a sentence or two."""

from askless.errors import counted
from askless.project import OpenProject
from askless.project.progress import aim_progress
from askless.quality.aim.evidence import errors_allowed, holding_up, is_promised

DOING = {
    "teach": "teaching the model",
    "check": "checking the least sure labels",
    "audit": "auditing random items",
}


def standing(project: OpenProject) -> tuple[bool, str, int | None]:
    """Whether the promise can be made, why, and about how many answers are left."""
    state, size, progress = project.state, len(project.items), aim_progress(project.state)
    assert state.aiming.share and progress
    share, allowed = f"{100 * state.aiming.share:g}%", errors_allowed(state.aiming.share, size)
    if is_promised(project):
        return True, f"With 95% confidence, at least {share} of all the labels are right.", 0
    if len(state.skipped) > allowed:
        reason = (
            f"{share} can't be promised while {counted(len(state.skipped), 'item')} are skipped, as"
            f" each counts as wrong and only {allowed:,} may be; bring them back, or lower the aim."
        )
        return False, reason, None
    if not (left := progress["left"]):
        return False, f"The aim is {share}; a few more answers will show what it takes.", None
    reason = (
        f"About {counted(left, 'more answer')} to promise {share}; now {DOING[progress['phase']]}."
    )
    if (row := holding_up(project)) is not None:
        item = project.items.ids[row]
        reason += f" Later answers can't count until item {item} is answered or skipped."
    if progress["takes_most"]:
        reason += " You would label most items yourself, so consider a lower aim."
    return False, reason, left
