"""What people have written about items. Each person has a note of their own."""

from collections.abc import Mapping
from typing import Any

from askless.errors import AsklessError
from askless.project.open_project import OpenProject
from askless.project.steps.answering import take_step
from askless.store import Entry

LONGEST_NOTE = 2000


def set_note(
    project: OpenProject, item: Any, text: str | None, who: str | None, key: str | None
) -> None:
    if text is not None and (not isinstance(text, str) or len(text) > LONGEST_NOTE):
        raise AsklessError(f"Give a note as text of at most {LONGEST_NOTE:,} characters.")
    text = (text or "").encode(errors="replace").decode().strip()
    take_step(project, lambda _: Entry("note", project.items.ids.row(item), text), who, key)


def notes(project: OpenProject) -> dict[Any, str]:
    return {project.items.ids[row]: as_one_text(own) for row, own in project.state.notes.items()}


def as_one_text(by_person: Mapping[str, str]) -> str:
    """An item's notes as one text. It names the people only where several have written."""
    if len(by_person) == 1:
        return next(iter(by_person.values()))
    return "; ".join(f"{person or 'no name'}: {text}" for person, text in by_person.items())
