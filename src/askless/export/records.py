"""The answered items as plain records, for the tools that take JSON."""

from typing import Any

from askless.errors import AsklessError, DataChanged
from askless.explore.display import display
from askless.project import OpenProject


def answered_records(project: OpenProject) -> list[tuple[dict[str, Any], list[str]]]:
    """Each item's `id` and the columns that the expert sees, as far as those can still be had; and
    its classes."""
    answers, items = project.state.all_answers, project.items
    try:
        items.check()
        records = display(project).sheet(list(answers)).rows(named=True) if answers else []
    except DataChanged:
        records = [{} for _ in answers]
    # JSON has no way to write a number that is not one.
    return [
        (
            {n: v if v == v else None for n, v in record.items()} | {"id": str(items.ids[row])},
            project.task.members(name),
        )
        for (row, name), record in zip(answers.items(), records or [{}] * len(answers), strict=True)
    ]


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
