"""What a page does to a project, and the items that it gets back."""

import base64
from typing import Any, Literal

from pydantic import BaseModel, Field

from askless.project import Project, typed_label
from askless.web.reservations import Reservations

MOST_HELD = 100


class Step(BaseModel):
    """Sent again with the same `key`, a step is stored once. Ids and labels travel as text."""

    page: str = Field(max_length=64)
    do: Literal[
        "look", "answer", "correct", "confirm", "skip", "unskip", "class", "rename", "remove",
        "undo", "audit", "release", "leave",
    ]  # fmt: skip
    key: str | None = Field(None, max_length=64)
    who: str | None = None
    item: str | None = None
    label: str = ""
    to: str = ""
    answers: dict[str, str] = {}
    count: int = Field(100, ge=0, le=10_000)
    of: str | None = None
    holds: list[str] = Field([], max_length=4 * MOST_HELD)
    """The items that the page still has on screen or in hand."""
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
        undone = _apply(step, project)
        new, lost = reservations.reserve(
            step.page, step.holds, lambda held: _pick(step, project, overlap, held)
        )
    progress = project.progress()
    longest = 160 if step.mode == "grid" else 512
    return {
        **progress,
        "classes": list(progress["counts"].items()),
        "name": project.path.stem if project.path else "",
        # A second opinion is given blind.
        "reserved": [card(project, item, longest=longest) | {"label": None} for item in new],
        "lost": lost,
        "undone": None if undone is None else card(project, undone),
        "othersWorking": reservations.others_are_working(step.page),
    }


def card(project: Project, item: Any, **options: Any) -> dict[str, Any]:
    """An item as JSON can carry it."""
    shown = project.show(item, **options)
    if picture := shown["picture"]:
        pixels = picture.pop("pixels")
        picture |= {"shape": pixels.shape, "bytes": base64.b64encode(pixels.tobytes()).decode()}
    return shown | {
        "id": str(item),
        "label": None if shown["label"] is None else str(shown["label"]),
    }


def _apply(step: Step, project: Project) -> Any:
    """Gives the item whose answer or skip was undone, if that is what the step did."""

    def label(text: str) -> Any:
        return typed_label(text, project.classes)

    key, who = step.key, step.who
    match step.do:
        case "answer" if project.answered_by_another(step.item, who):
            project.second_opinion(step.item, label(step.label), who=who or "", key=key)
        case "answer" | "correct":
            project.tell(step.item, label(step.label), who=who, key=key)
        case "confirm":
            project.tell_all({i: label(text) for i, text in step.answers.items()}, who=who, key=key)
        case "skip":
            project.skip(step.item, key=key)
        case "unskip":
            project.unskip(key=key)
        case "class":
            project.add_class(label(step.label), key=key)
        case "rename":
            project.rename(step.label, label(step.to), key=key)
        case "remove":
            project.remove_class(step.label, key=key)
        case "audit":
            project.audit(step.count, key=key)
        case "release":
            project.release_audit(key=key)
        case "undo":
            return project.undo(of=step.of, who=who or "", key=key)
    return None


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
        return project.suggestions(step.among or "", step.wants, exclude=held) if can_seek else []
    if step.mode == "like" and can_seek:
        return project.ask(step.wants, like=step.among, exclude=held)
    again = (
        unheld(project.awaiting_second_opinion(step.who, overlap)) if overlap and step.who else []
    )
    return again + project.ask(step.wants - len(again), exclude=held)
