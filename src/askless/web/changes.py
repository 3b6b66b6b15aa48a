"""The page's long changes to a project: other outlines, or another option for reading."""

from collections.abc import Mapping
from threading import Lock
from typing import Any

from askless.background import Job
from askless.errors import AsklessError, counted
from askless.project import OpenProject
from askless.project.guesses.giving import GivenGuesses
from askless.project.steps import undoing
from askless.project.updates.updating import update
from askless.results import Updated
from askless.segmentation.choice import TAUGHT
from askless.sharing import SharedProject
from askless.teaching import Teacher
from askless.web.jobs import Order, Outcome, learn
from askless.web.settings import value_of


class Changes:
    """None of them holds the project's lock while it works, so that people can go on answering."""

    def __init__(self, shared: SharedProject) -> None:
        self._shared = shared
        self._teacher: Teacher | None = None
        self._numbering: int | None = None
        """That of the project's items when the teacher read its fields."""
        self._lock = Lock()

    def teacher(self) -> Teacher:
        """It is made when it is first needed, and again when the project's data is read anew."""
        with self._lock:
            numbering = self._shared.read(_numbering)
            if not self._teacher or numbering != self._numbering:
                self._teacher = self._shared.apart(Teacher.of, self._teacher)
                self._numbering = numbering
            return self._teacher

    def carry_out(self, order: Order, job: Job[Outcome]) -> Outcome:
        if order.do == "learn":
            learn(self.teacher(), job)
            return Outcome()
        if order.do == "undo":
            job.begin("Undoing that")
            return self._undo(order)
        if order.do == "apply" or (order.option, order.value) == ("segmenter", TAUGHT):
            return self._apply_outlines(order, job)
        job.begin("Reading the data again")
        return self._update({order.option: value_of(order.option, order.value)}, order.who)

    def _apply_outlines(self, order: Order, job: Job[Outcome]) -> Outcome:
        teacher = self.teacher()
        learn(teacher, job)
        segmenter = teacher.finished()
        job.begin("Finding the cells in every field")
        outcome = self._update({"segmenter": segmenter}, order.who)
        with self._lock:  # The teacher has these fields already, and keeps what it has learnt.
            self._numbering = self._shared.read(_numbering)
        return outcome

    def _update(self, options: Mapping[str, Any], who: str | None) -> Outcome:
        outcome = self._shared.apart(_update, options, who)
        if outcome.has_changed_items:
            self._shared.prepare_in_background()
        return outcome

    def _undo(self, order: Order) -> Outcome:
        if order.step is None or not self._shared.read(_is_an_update, order.step):
            raise AsklessError("That change no longer stands, so there is nothing to undo.")
        self._shared.change(undoing.undo, order.step, order.who, order.key)
        lines = ["That is undone. The items and their answers are as they were before it."]
        return Outcome(lines, has_changed_items=True)


def _numbering(project: OpenProject) -> int:
    return project.state.pool.fit


def _updates(project: OpenProject) -> list[int]:
    """The numbers of the standing steps that changed the items, without the project's first."""
    return [step.number for step in project.log.standing if step.entries[0].kind == "items"][1:]


def _is_an_update(project: OpenProject, step: int) -> bool:
    return step in _updates(project)


def _update(project: OpenProject, options: Mapping[str, Any], who: str | None) -> Outcome:
    before = _updates(project)
    found = update(project, None, None, GivenGuesses(), who, options)
    if (after := _updates(project)) == before:
        return Outcome(["The project is like that already, so nothing has changed."])
    images = project.items.datasets[0].record.images
    lines = _in_words(found, "cell" if images and images.cells else "item")
    return Outcome(lines, step=after[-1], has_changed_items=True)


def _in_words(found: Updated, noun: str) -> list[str]:
    lines = [f"The project now has {counted(found['items'], noun)}."]
    followed, lost = found["by_id"] + found["by_content"], len(found["unmatched"])
    if followed or lost:
        own = f"its {noun}" if followed == 1 else f"their {noun}s"
        lines.append(f"{counted(followed, 'answer')} followed {own}, and {lost:,} did not.")
    if lost:
        lines.append("Those are kept, but are not learnt from.")
    return [*lines, "You can undo this here, or later with askless undo."]
