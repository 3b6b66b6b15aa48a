"""What a page does to a project, and the items that it gets back."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from askless.errors import AsklessError
from askless.labels import Chosen, task_for, typed_label
from askless.labels.givers import check_name
from askless.project.steps.undoing import StepSummary
from askless.web.cards import card, in_blind_words, tiles, with_likeliest
from askless.web.reservations import Reservations

if TYPE_CHECKING:
    from askless.api import Project

MOST_HELD, MOST_AVOIDED = 120, 1000


class Step(BaseModel):
    """Sent again with the same `key`, a step is stored once."""

    page: str = Field(max_length=64)
    do: Literal[
        "look", "answer", "settle", "confirm", "skip", "unskip", "class", "describe", "rename",
        "remove", "undo", "redo", "aim", "audit", "release", "leave", "note", "keys", "colours",
    ]  # fmt: skip
    key: str | None = Field(None, max_length=64)
    who: str | None = None
    numbering: int | None = None
    """As `progress` gave it when the page was opened."""
    known: list[str] = []
    """The labels in this step that the page took for existing classes."""
    item: str | None = None
    label: str = ""
    to: str = ""
    merges: bool = False
    """Whether the page has said that this renaming merges two classes."""
    answers: dict[str, str] = {}
    by_class: dict[str, str] = {}
    """The keys or the colours to choose."""
    picked: bool = False
    """Whether the expert picked these items, and askless did not offer them."""
    count: int = Field(100, ge=1, le=10_000)
    share: float | None = None
    of: str | int | None = None
    """The step to undo or redo: the key of this page's own, or the number of this person's."""
    holds: list[str] = Field([], max_length=4 * MOST_HELD)
    """The items that the page still has on screen or in hand."""
    avoids: list[str] = Field([], max_length=MOST_AVOIDED)
    """Items that were left out of a screenful, and are not to be offered in another."""
    wants: int = Field(0, ge=0, le=MOST_HELD)
    mode: Literal["ask", "like", "audit", "grid"] = "ask"
    among: str | None = None
    """The class that the modes `like` and `grid` are about."""


def take(
    step: Step, project: Project, reservations: Reservations, overlap: float
) -> dict[str, Any]:
    if step.do == "leave":
        reservations.release(step.page)
        return {}
    with reservations.lock:
        _check_is_current(step, project)
        step.who, before = project.person(step.who), project.position
        named, state = _apply(step, project), project.page_state()
        is_sampling = bool(state["aim"]) and state["aim"]["phase"] in ("audit", "check")
        new, lost = reservations.reserve(
            step.page,
            step.holds,
            lambda held: _pick(step, project, overlap, held),
            has_answered=step.do in ("answer", "skip"),
            is_in_order=step.mode == "audit" or (step.mode == "ask" and is_sampling),
        )
    answered = [step.item] if step.do == "answer" else list(step.answers)
    return {
        **state,
        "position_before": before,
        "name": project.path.stem if project.path else "",
        "reserved": tiles(project, new) if step.mode == "grid" else _questions(step, project, new),
        "lost": lost,
        "who": step.who,
        "conflicts": {item: said for item in answered if (said := project.conflict_over(item))},
        "named": named and in_blind_words(project, named),
        "undone": _reopened(project, named) if step.do == "undo" else None,
        "redone": _closed(named) if step.do == "redo" else None,
        "others_are_working": reservations.others_are_working(step.page),
    }


def _questions(step: Step, project: Project, items: list[Any]) -> list[dict[str, Any]]:
    cards = [card(project, item) for item in items]
    firsts = with_likeliest(project, [each for each in cards if each["label"] is None])
    by_id = {each["id"]: each for each in firsts}
    return [by_id.get(each["id"]) or _blinded(each, step.who) for each in cards]


def _blinded(shown: dict[str, Any], who: str | None) -> dict[str, Any]:
    """For a second opinion, without what other people have said."""
    own = {person: text for person, text in shown["notes"].items() if person == (who or "")}
    return shown | {"label": None, "opinions": {}, "notes": own}


def _check_is_current(step: Step, project: Project) -> None:
    progress = project.progress()
    if step.numbering not in (None, progress["numbering"]):
        raise AsklessError("The project has been updated to edited data; reload this page.")
    if gone := [name for name in step.known if name not in progress["counts"]]:
        raise AsklessError(f"Someone has renamed or deleted the class {gone[0]}; answer again.")


def check_network_has_joined(project: Project) -> None:
    """For what would wait for it, as no request may."""
    if (share := project.progress()["network_to_come"]) is not None:
        raise AsklessError(f"That needs the network, which is {share:.0%} done; go on answering.")


def _reopened(project: Project, step: StepSummary | None) -> dict[str, Any] | None:
    """The item whose answer or skip was undone. Another person's answer to it stays unseen."""
    if step is None or step.item is None or step.is_note:
        return None
    found = card(project, step.item)
    if found["label"] is None or project.who_answered(step.item) == step.who:
        return with_likeliest(project, [found])[0]
    return _blinded(found, step.who)


def _closed(step: StepSummary | None) -> str | None:
    """The item whose answer or skip was put back."""
    return None if step is None or step.item is None or step.is_note else str(step.item)


def _apply(step: Step, project: Project) -> StepSummary | None:
    """Gives the step that was undone or redone, if that is what this one did."""

    def label(text: str) -> Any:
        return typed_label(text, project.classes, padded=False)

    def answer(text: str) -> Any:
        task = task_for(project.multi_label)
        labels = list(map(label, task.members(text)))
        return labels if task.is_multi_label else labels[0]

    by: dict[str, Any] = {"who": step.who, "key": step.key}
    chosen = Chosen.PICKED.value if step.picked else None
    match step.do:
        case "settle":
            # If it has been settled meanwhile, this is one more opinion, and replaces nobody's.
            settle = project.tell if project.is_disputed(step.item) else project.second_opinion
            settle(step.item, answer(step.label), **by)
        case "answer":
            project.second_opinion(step.item, answer(step.label), chosen=chosen, **by)
        case "confirm":
            answers = {item: answer(text) for item, text in step.answers.items()}
            project.tell_all(answers, blind=True, chosen=chosen, **by)
        case "skip":
            project.skip(step.item, **by)
        case "unskip":
            project.unskip(**by)
        case "class" if not project.has_step(step.key):
            project.add_class(_new_name(step.label, project.classes, False), **by)
        case "describe":
            project.describe(step.label, step.to, **by)
        case "note":
            project.set_note(step.item, step.to, **by)
        case "keys":
            project.set_keys(dict(step.by_class.items()), **by)
        case "colours":
            project.set_colours(dict(step.by_class.items()), **by)
        case "rename" if not project.has_step(step.key):
            others = [each for each in project.classes if str(each) != step.label]
            project.rename(step.label, _new_name(step.to, others, step.merges), **by)
        case "remove":
            project.remove_class(step.label, **by)
        case "audit":
            check_network_has_joined(project)
            project.audit(step.count, **by)
        case "aim":
            project.aim(step.share, wait=False, **by)
        case "release":
            project.release_audit(**by)
        case "undo" | "redo":
            is_asked_for = step.of or step.do == "redo"
            if not (isinstance(step.of, str) or (is_asked_for and check_name(step.who))):
                raise AsklessError(f"There is nothing of yours to {step.do}.")
            return (project.undo if step.do == "undo" else project.redo)(of=step.of, **by)
    return None


def _new_name(text: str, classes: list[Any], may_exist: bool) -> Any:
    if not text.strip():
        raise AsklessError("A class needs a name.")
    label = typed_label(text, classes, padded=False)
    if not may_exist and str(label) in map(str, classes):
        raise AsklessError(f"There is a class called {label} already.")
    return label


def _pick(step: Step, project: Project, overlap: float, held: list[str]) -> list[Any]:
    def unheld(items: list[Any]) -> list[Any]:
        taken = set(held)
        return [item for item in items if str(item) not in taken][: step.wants]

    if not step.wants:
        return []
    if step.mode == "audit":
        return unheld(project.to_audit)
    can_seek = step.among and project.is_learnt(step.among) and project.progress()["prepared"]
    if step.mode == "grid":
        closed = [*held, *step.avoids]
        return project.suggestions(step.among or "", step.wants, exclude=closed) if can_seek else []
    if step.mode == "like" and can_seek:
        return project.ask(step.wants, like=step.among, exclude=held)
    again = (
        unheld(project.awaiting_second_opinion(step.who, overlap)) if overlap and step.who else []
    )
    return again + project.ask(step.wants - len(again), exclude=held)
