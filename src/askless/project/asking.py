"""The next questions."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from askless.errors import AsklessError, check_count
from askless.labels import Chosen, Label
from askless.labels.classes import check_label
from askless.labels.spelling import equal_class
from askless.project.folder import UNFINISHED
from askless.project.open_project import OpenProject


def ask(project: OpenProject, count: int, like: Label | None, exclude: Iterable[Any]) -> list[Any]:
    check_count("the number of questions", count, 0)
    project.methods.check_strategy()
    state, ids = project.state, project.items.ids
    name = None if like is None else str(equal_class(check_label(like), state.classes.values()))
    if name is not None and name not in project.foreseen:
        if state.counts[name]:
            raise AsklessError("The model has yet to learn that class; end the aim, and it will.")
        raise AsklessError(f"No item is answered as {name!r} yet; tell askless one first.")
    taken = [ids.row(item) for item in exclude]
    rows = [] if name else list(islice(planned_rows(project, taken, count), count))
    if len(rows) < count:
        rows += _by_the_strategy(project, count - len(rows), taken + rows, name)
    if len(rows) < count and state.aiming.share and not name:  # An aim covers border cells too.
        rest = np.setdiff1d(project.items.uncounted, [*state.closed, *taken, *rows])
        rows += rest[: count - len(rows)].tolist()
    project.remember("finished", None, lambda: _mark_finished(project))
    project.questions.note(state, rows, Chosen.SOUGHT if name else Chosen.ASKED)
    return [ids[row] for row in rows]


def _by_the_strategy(
    project: OpenProject, count: int, taken: list[int], like: str | None
) -> list[int]:
    state, sample = project.state, project.sample
    # A sample can't serve a search for one class, and its second half makes poor questions.
    if sample and not like:
        used = len(state.within(sample.rows).closed)
        if used + count <= len(sample.rows) / 2:
            return sample.ask(state, count, taken)
    return project.loop.ask(state, count, taken, like)


def fill_caches(project: OpenProject) -> None:
    """Let the next process start at once. This asks as if there were no answers, because the
    model that they give is not cached."""
    project.methods.check_strategy()
    project.current_loop().ask(project.state.within(np.empty(0, int)), 1)
    _mark_finished(project)


def planned_rows(project: OpenProject, taken: list[int], count: int) -> Iterator[int]:
    """At least `count` of the questions that an aim needs, if it needs any in particular."""
    state, passed = project.state, set(taken)
    if not (plan := state.aiming.plan) or not state.aiming.attempt or plan.phase == "promised":
        return
    rows = plan.rows + attempts_sample(project, len(taken) + count)
    for row in rows:
        if not (row in passed or row in state.skipped or state.answer_of(row)):
            passed.add(row)
            yield row


def attempts_sample(project: OpenProject, beyond: int) -> list[int]:
    """As much of an aim's sample as can have been answered, and so many rows `beyond` that."""
    state, attempt = project.state, project.state.aiming.attempt
    assert attempt
    used = state.handled - len(attempt.known)
    size = 1 << (max(used, 0) + beyond + 200).bit_length()
    return project.remember(
        "sample",
        (attempt.digest, len(attempt.known), size),
        lambda: attempt.sample(len(project.items), size).tolist(),
    )


def _mark_finished(project: OpenProject) -> None:
    if project.place:
        with suppress(OSError):
            (project.place / UNFINISHED).unlink()


def awaiting_second_opinion(project: OpenProject, who: str, share: float) -> list[Any]:
    """The items that others have answered, and that lie in the `share` to be answered twice."""
    state, ids, who = project.state, project.items.ids, project.log.person(who) or who
    # Multiples of the golden ratio spread evenly, whatever the rows are.
    chosen = (row for row in state.answers if row * 0.6180339887 % 1 < share)
    return [
        ids[row]
        for row in chosen
        if state.givers[row].who not in (None, who)
        and row not in state.opinions
        and (row, who) not in state.declined
    ]
