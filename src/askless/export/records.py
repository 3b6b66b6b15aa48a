"""The answered items as plain records, for the tools that take JSON."""

from typing import Any

from askless.errors import AsklessError, DataChanged
from askless.explore.display import display
from askless.project import OpenProject


def answered_records(project: OpenProject) -> list[tuple[dict[str, Any], list[str]]]:
    """For each answered item, a record and its classes. The record has its `id`, and the columns
    that the expert sees, as far as those can still be had."""
    answers, items = project.state.all_answers, project.items
    try:
        items.check()
        records = display(project).sheet(list(answers)).rows(named=True) if answers else []
    except DataChanged:
        records = [{} for _ in answers]
    found = []
    for (row, name), record in zip(answers.items(), records or [{}] * len(answers), strict=True):
        # JSON has no way to write NaN, which is the one value that differs from itself.
        values = {column: value if value == value else None for column, value in record.items()}
        found.append((values | {"id": str(items.ids[row])}, project.task.members(name)))
    return found


def text_records(project: OpenProject, tool: str) -> list[tuple[str, str, list[str]]]:
    """Each item's id, text and classes."""
    if not (columns := project.items.fit.roles.kinds.get("text")):
        raise AsklessError(f"{tool} takes texts, and this project has none; export a table.")
    answers, items = project.state.all_answers, project.items
    cells = items.frame(list(answers), columns).rows() if answers else []
    return [
        (
            str(items.ids[row]),
            "\n".join(str(text) for text in texts if text),
            project.task.members(name),
        )
        for (row, name), texts in zip(answers.items(), cells, strict=True)
    ]
