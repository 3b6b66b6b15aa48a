"""What a page does to a project, and the items that it gets back."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from askless.compat.reading import segmenter_name
from askless.errors import AsklessError
from askless.explore.finding import suggestions
from askless.labels import Answer, Chosen, Label, typed_label
from askless.labels.givers import check_name
from askless.project import OpenProject, asking
from askless.project.network import check_network_has_joined
from askless.project.progress import progress
from askless.project.steps import answering, notes, styles, undoing
from askless.project.steps.undoing import StepSummary
from askless.quality import audits
from askless.sharing import SharedProject
from askless.sources.settings import POOR_OUTLINES
from askless.web.cards import Json, card, in_blind_words, tiles, with_likeliest
from askless.web.reservations import Reservations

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
    """The numbering that `progress` gave when the page was opened."""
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


def take(step: Step, shared: SharedProject, reservations: Reservations, overlap: float) -> Json:
    if step.do == "leave":
        reservations.release(step.page)
        return {}
    with reservations.lock:
        shared.read(_check_is_current, step)
        step.who, before = shared.read(
            lambda project: (project.log.person(step.who), project.log.position)
        )
        named = _save(shared, step)
        state = shared.read(_state)
        is_sampling = bool(state["aim"]) and state["aim"]["phase"] in ("audit", "check")
        new, lost = reservations.reserve(
            step.page,
            step.holds,
            lambda held: shared.read(_pick, step, overlap, held),
            has_answered=step.do in ("answer", "skip"),
            is_in_order=step.mode == "audit" or (step.mode == "ask" and is_sampling),
        )
    return {
        **state,
        **shared.read(_effects, step, named, new),
        "position_before": before,
        "lost": lost,
        "who": step.who,
        "others_are_working": reservations.others_are_working(step.page),
    }


def _state(project: OpenProject) -> Json:
    """What every view needs to know: the progress, with all about each class in one place."""
    state, found = project.state, progress(project)
    classes = [
        {
            "name": name,
            "count": found["counts"][name],
            "description": found["descriptions"].get(name, ""),
            **style._asdict(),
        }
        for name, style in styles.styles(project).items()
    ]
    return {
        **{key: value for key, value in found.items() if key not in ("counts", "descriptions")},
        "name": project.place.stem if project.place else "",
        "position": project.log.position,
        "classes": classes,
        "renamed": list(state.renamed.items()),
        "notes": len(state.notes),
        "auditors": list(state.auditors),
        "outlines": about_outlines(project),
    }


def about_outlines(project: OpenProject) -> Json | None:
    """None unless the project was made from files of images, on which outlines can be taught."""
    record = project.items.datasets[0].record
    if not (images := record.images) or not record.made_from:
        return None
    return {
        "segmenter": segmenter_name(images),
        "are_cells": images.cells,
        "quality": images.quality,
        "are_poor": images.quality is not None and images.quality < POOR_OUTLINES,
    }


def _effects(project: OpenProject, step: Step, named: StepSummary | None, new: list[Any]) -> Json:
    """What the page is told of its step. `named` is the step that it undid or redid, and the `new`
    items are the page's next."""
    answered = [step.item] if step.do == "answer" else list(step.answers)
    opinions = {item: project.state.conflict_over(project.items.ids.row(item)) for item in answered}
    return {
        "reserved": tiles(project, new) if step.mode == "grid" else _questions(project, step, new),
        "conflicts": {item: said for item, said in opinions.items() if said},
        "named": in_blind_words(project, named) if named else None,
        "undone": _reopened(project, named) if step.do == "undo" else None,
        "redone": _closed(named) if step.do == "redo" else None,
    }


def _questions(project: OpenProject, step: Step, items: list[Any]) -> list[Json]:
    cards = [card(project, item) for item in items]
    unanswered = with_likeliest(project, [each for each in cards if each["label"] is None])
    by_id = {each["id"]: each for each in unanswered}
    return [by_id.get(each["id"]) or _blinded(each, step.who) for each in cards]


def _blinded(shown: Json, who: str | None) -> Json:
    """A card for a second opinion, without what other people have said."""
    own = {person: text for person, text in shown["notes"].items() if person == (who or "")}
    return shown | {"label": None, "opinions": {}, "notes": own}


def _check_is_current(project: OpenProject, step: Step) -> None:
    if step.numbering not in (None, project.state.pool.fit):
        raise AsklessError(
            "The project has been updated, and its items have changed; reload this page."
        )
    classes = project.state.classes
    if gone := [name for name in step.known if name not in classes]:
        raise AsklessError(f"Someone has renamed or deleted the class {gone[0]}; answer again.")


def _reopened(project: OpenProject, step: StepSummary | None) -> Json | None:
    """The item whose answer or skip was undone. Another person's answer to it stays unseen."""
    if step is None or step.item is None or step.is_note:
        return None
    found, row = card(project, step.item), project.items.ids.row(step.item)
    if found["label"] is None or project.state.givers[row].who == step.who:
        return with_likeliest(project, [found])[0]
    return _blinded(found, step.who)


def _closed(step: StepSummary | None) -> str | None:
    """The item whose answer or skip was put back."""
    return None if step is None or step.item is None or step.is_note else str(step.item)


def _save(shared: SharedProject, step: Step) -> StepSummary | None:
    """Save the step. If it is an undo or a redo, give the step that it undid or redid."""
    match step.do:
        case "look":
            pass
        case "aim":
            shared.aim(step.share, False, step.who, step.key)
        case "undo" | "redo":
            return shared.change(_undo_or_redo, step)
        case "answer" | "settle" | "confirm":
            shared.change(_answer, step)
        case _:
            shared.change(_edit, step)
    return None


def _undo_or_redo(project: OpenProject, step: Step) -> StepSummary:
    """A page may take back a step whose key it has, or else one of the person who is named."""
    has_its_key = isinstance(step.of, str)
    is_asked_for = step.of or step.do == "redo"
    if not (has_its_key or (is_asked_for and check_name(step.who))):
        raise AsklessError(f"There is nothing of yours to {step.do}.")
    operation = undoing.undo if step.do == "undo" else undoing.redo
    return operation(project, step.of, step.who, step.key)


def _answer(project: OpenProject, step: Step) -> None:
    """An answer from the page replaces another person's only where it settles their conflict."""
    chosen = Chosen.PICKED.value if step.picked else None
    if step.do == "confirm":
        answers = {item: _as_answer(project, text) for item, text in step.answers.items()}
        answering.tell_all(project, answers, step.who, step.key, chosen, blind=True)
        return
    # If it has been settled meanwhile, this is one more opinion, and replaces nobody's.
    settles = step.do == "settle" and project.items.ids.row(step.item) in project.state.conflicts
    answer = _as_answer(project, step.label)
    answering.tell(project, step.item, answer, step.who, step.key, chosen, blind=not settles)


def _as_answer(project: OpenProject, text: str) -> Answer | None:
    classes, task = project.state.classes.values(), project.task
    return task.answer_with(
        [typed_label(name, classes, padded=False) for name in task.members(text)]
    )


def _edit(project: OpenProject, step: Step) -> None:
    who, key, classes = step.who, step.key, list(project.state.classes.values())
    match step.do:
        case "skip":
            answering.skip(project, step.item, who, key)
        case "unskip":
            answering.unskip(project, who, key)
        case "class" if not project.log.has(key):
            answering.add_class(project, _new_name(step.label, classes, may_exist=False), who, key)
        case "describe":
            answering.describe(project, step.label, step.to, who, key)
        case "note":
            notes.set_note(project, step.item, step.to, who, key)
        case "keys":
            styles.set_keys(project, dict(step.by_class.items()), who, key)
        case "colours":
            styles.set_colours(project, dict(step.by_class.items()), who, key)
        case "rename" if not project.log.has(key):
            others = [each for each in classes if str(each) != step.label]
            answering.rename(project, step.label, _new_name(step.to, others, step.merges), who, key)
        case "remove":
            answering.remove_class(project, step.label, who, key)
        case "audit":
            check_network_has_joined(project)
            audits.audit(project, step.count, who, key)
        case "release":
            audits.release(project, who, key)


def _new_name(text: str, classes: list[Label], may_exist: bool) -> Label:
    if not text.strip():
        raise AsklessError("A class needs a name.")
    label = typed_label(text, classes, padded=False)
    if not may_exist and str(label) in map(str, classes):
        raise AsklessError(f"There is a class called {label} already.")
    return label


def _pick(project: OpenProject, step: Step, overlap: float, held: list[str]) -> list[Any]:
    """The next items for this page, apart from those that any page has `held`."""

    def not_held(items: list[Any]) -> list[Any]:
        taken = set(held)
        return [item for item in items if str(item) not in taken][: step.wants]

    if not step.wants:
        return []
    if step.mode == "audit":
        return not_held(audits.to_audit(project))
    can_seek = step.among and step.among in project.foreseen and project.state.pool.is_whole
    if step.mode == "grid":
        closed = [*held, *step.avoids]
        return suggestions(project, step.among or "", step.wants, closed) if can_seek else []
    if step.mode == "like" and can_seek:
        return asking.ask(project, step.wants, step.among, held)
    again = []
    if overlap and step.who:
        again = not_held(asking.awaiting_second_opinion(project, step.who, overlap))
    return again + asking.ask(project, step.wants - len(again), None, held)
