"""The next questions."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from askless.errors import AsklessError, check_count
from askless.labels import Label
from askless.labels.classes import check_label
from askless.project.folder import UNFINISHED
from askless.project.open_project import OpenProject


def ask(project: OpenProject, count: int, like: Label | None, exclude: Iterable[Any]) -> list[Any]:
    check_count("the number of questions", count, 0)
    project.methods.check_strategy()
    state, ids = project.state, project.items.ids
    name = None if like is None else str(check_label(like))
    if name is not None and not state.counts[name]:
        raise AsklessError(f"No item is answered as {name!r} yet; tell askless one first.")
    taken, sample = list(map(ids.row, exclude)), project.sample
    # A sample can't serve a hunt, or so many questions.
    if (
        sample
        and not name
        and len(state.within(sample.rows).closed) + count <= len(sample.rows) / 2
    ):
        rows = sample.ask(state, count, taken) if count else []
    else:
        rows = project.loop.ask(state, count, taken, name) if count else []
    project.remember("finished", None, lambda: _mark_finished(project))
    return [ids[row] for row in rows]


def _mark_finished(project: OpenProject) -> None:
    if project.place:
        with suppress(OSError):
            (project.place / UNFINISHED).unlink()


def awaiting_second_opinion(project: OpenProject, who: str, share: float) -> list[Any]:
    state, ids = project.state, project.items.ids
    # Multiples of the golden ratio spread evenly, whatever the rows are.
    chosen = (row for row in state.answers if row * 0.6180339887 % 1 < share)
    return [
        ids[row]
        for row in chosen
        if state.givers[row].who not in (None, who)
        and row not in state.opinions
        and (row, who) not in state.declined
    ]
