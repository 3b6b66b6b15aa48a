"""The steps that give answers, skip items and edit classes."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any, Self

import numpy as np
import polars as pl

from askless.callers import each_for_the_caller
from askless.errors import AsklessError, check_choice, counted, listing, warn
from askless.labels import Answer, Chosen, Label, name_of
from askless.labels.choices import check_chosen
from askless.labels.classes import MOST_CLASSES, check_class_count, check_label
from askless.labels.spelling import as_declared, equal_class, spelling_notes, with_equal_classes
from askless.labels.wording import LONGEST_DESCRIPTION, check_description
from askless.project.history.state import State
from askless.project.open_project import OpenProject
from askless.readers import ReadOptions, paths_in
from askless.readers.answers import AnswerSheet, PassedOver, read_answers
from askless.readers.pandas_tables import is_missing, is_series, rows_by_index
from askless.store import Entry


class Effect(Enum):
    NEW = "new"
    CHANGED = "changed"
    SETTLED = "settled"
    CONFLICT = "conflict"
    AGREED = "agreed"


class Told(int):
    """How many answers were new or changed, with the account of the rest."""

    new: int
    changed: int
    """Corrections, and answers that settle a conflict."""
    settled: int
    """How many of the changed answers settled a conflict."""
    conflicts: list[Any]
    """The ids of the items whose answer differs from another person's, which still stands."""
    agreed: int
    """Answers that another person had given too."""
    passed_over: dict[str, int]
    """The number of rows that were no answers, by the reason."""
    new_classes: list[Label]
    respelt: dict[str, Label]
    """Each label that was taken for a class with another spelling."""

    @classmethod
    def of(
        cls, counts: Counter[Effect], conflicts: list[Any], passed_over: Counter[PassedOver]
    ) -> Self:
        changed = counts[Effect.CHANGED] + counts[Effect.SETTLED]
        told = cls(counts[Effect.NEW] + changed)
        told.new, told.changed, told.agreed = counts[Effect.NEW], changed, counts[Effect.AGREED]
        told.conflicts, told.settled = conflicts, counts[Effect.SETTLED]
        told.passed_over = {reason.value: count for reason, count in passed_over.items() if count}
        return told

    def sentences(self) -> list[str]:
        lines = [f"Saved {counted(self.new, 'new answer')}, and changed {self.changed:,}."]
        if self.new_classes:
            lines.append(f"New classes: {listing(self.new_classes, 30)}.")
        lines += spelling_notes(self.respelt)
        if self.settled:
            lines.append(f"That settled {counted(self.settled, 'conflict')} with other people.")
        if self.agreed:
            lines.append(f"{self.agreed:,} agreed with another person's.")
        if self.conflicts:
            lines.append(
                f"{len(self.conflicts):,} differed from another person's, which still stands, and"
                f" opened a conflict: {listing(self.conflicts)}. See `askless agreement`."
            )
        lines += [f"Passed over {n:,} ({why})." for why, n in self.passed_over.items()]
        return each_for_the_caller(lines)


def tell(
    project: OpenProject,
    item: Any,
    label: Any,
    who: str | None,
    key: str | None,
    chosen: str | None,
    blind: bool = False,
) -> None:
    label = project.task.check(label)
    who = project.log.person(who)
    how = check_chosen(chosen)
    with project.writing():
        state, row = project.state, project.items.ids.row(item)
        (label,) = _as_the_classes_are(state, [label])
        if len(state.counts) >= MOST_CLASSES or isinstance(label, list) or state.guesses:
            check_class_count([*state.classes, label])
        how = how or project.questions.how_chosen(state, [row]).get(row)
        entry = _entry(state, row, label, who, blind, how)
        effect = _effect(state, entry, who)
        project.record([entry], who, key)
    if effect is Effect.CONFLICT and not blind:
        owner = project.state.givers[row].who
        whose = f"{owner}'s" if owner else "An earlier"
        warn(
            [
                f"{whose} answer {project.state.answer_of(row)} still stands for item {item}, and"
                f" {who}'s {name_of(label)} is kept beside it as a conflict; to settle that, tell"
                " the right label once more."
            ]
        )


def tell_all(
    project: OpenProject,
    answers: Any,
    who: str | None,
    key: str | None,
    chosen: str | None,
    blind: bool,
    options: ReadOptions | None = None,
) -> Told:
    who, stated = project.log.person(who), check_chosen(chosen)
    ids, classes, fit = project.items.ids, project.state.classes, project.state.pool.fit
    project.items.check()
    if isinstance(answers, Mapping) or is_series(answers):
        sheet = _sheet_of(project, answers)
    else:
        if isinstance(answers, pl.Series | list | np.ndarray) and not paths_in(answers):
            raise AsklessError("These answers have no ids; give a dict from id to label.")
        known, options = list(classes.values()), options or ReadOptions()
        sheet = read_answers(answers, known, project.task, project.items, options)
    with project.writing():
        state, entries, effects = project.state, [], {}
        if state.pool.fit != fit:
            raise AsklessError("Another process updated the project meanwhile; tell it again.")
        check_class_count([*state.classes, *sheet.labels.values()])
        how = dict.fromkeys(sheet.edited, Chosen.MEND)
        how = project.questions.how_chosen(state, list(sheet.labels)) | how
        for row, label in sheet.labels.items():
            entry = _entry(state, row, label, who, blind, stated or how.get(row))
            if _is_repeat(state, entry, who, sheet, row in sheet.exported):
                sheet.passed_over[PassedOver.REPEATED] += 1
            else:
                entries.append(entry)
                effects[row] = _effect(state, entry, who)
        project.record(entries, who, key, sheet.name)
    conflicts = [ids[row] for row, effect in effects.items() if effect is Effect.CONFLICT]
    told = Told.of(Counter(effects.values()), conflicts, sheet.passed_over)
    told.new_classes = [
        label for name, label in project.state.classes.items() if name not in classes
    ]
    told.respelt = sheet.respelt
    return told


def _sheet_of(project: OpenProject, answers: Any) -> AnswerSheet:
    """A sheet from a dict by id, or from a pandas series, in which a gap is no answer."""
    sheet, ids = AnswerSheet(None), project.items.ids
    if is_series(answers):
        rows = rows_by_index(answers, ids, project.items.pandas_index())
        pairs = zip(rows.tolist(), answers, strict=True)
        given = [(row, label) for row, label in pairs if not is_missing(label)]
        sheet.passed_over[PassedOver.BLANK] = len(answers) - len(given)
    else:
        given = list(zip(ids.rows(answers).tolist(), answers.values(), strict=True))
    labels = _as_the_classes_are(project.state, (label for _, label in given))
    sheet.take((ids[row], row, label) for (row, _), label in zip(given, labels, strict=True))
    return sheet


def _as_the_classes_are(state: State, answers: Iterable[Any]) -> list[Answer]:
    """A program's answers, checked, with each label spelt as the class that it stands for."""
    task, declared = state.task, state.declared
    respelt = (as_declared(task.check(answer), declared) for answer in answers)
    return [task.check(each) for each in with_equal_classes(respelt, state.classes.values())]


def _entry(
    state: State, row: int, label: Answer, who: str | None, blind: bool, chosen: Chosen | None
) -> Entry:
    """An answer takes the place of any other. An opinion never takes that of someone else's."""
    overrules = not blind and (who is None or row in state.conflicts)
    return Entry("answer" if overrules else "opinion", row, label, chosen.value if chosen else None)


def _is_repeat(
    state: State, entry: Entry, who: str | None, sheet: AnswerSheet, is_exported: bool
) -> bool:
    """Whether an entry only repeats an earlier one. A file that is told twice changes nothing, and
    settles no conflict that it opened."""
    assert entry.row is not None
    row, name = entry.row, name_of(entry.value)
    if who and sheet.name and state.opinions.get(row, {}).get(who) == name:
        return True
    if not state.answer_of(row):
        return False
    is_own = who is None or state.givers[row].who == who
    if state.answer_of(row) != name:  # An export must not take back what was corrected since.
        return is_exported and is_own and sheet.shows_edits
    return is_exported or (is_own and not (row in state.conflicts and entry.kind == "answer"))


def _effect(state: State, entry: Entry, who: str | None) -> Effect:
    assert entry.row is not None
    if not (standing := state.answer_of(entry.row)):
        return Effect.NEW
    if entry.kind == "answer" and entry.row in state.conflicts:
        return Effect.SETTLED
    if entry.kind == "answer" or state.givers[entry.row].who == who:
        return Effect.CHANGED
    return Effect.AGREED if standing == name_of(entry.value) else Effect.CONFLICT


def take_step(
    project: OpenProject, build: Callable[[State], Entry | None], who: str | None, key: str | None
) -> None:
    """Save the entry that `build` gives, if any. It sees the state that the step will be saved
    upon, and may refuse."""
    who = project.log.person(who)
    with project.writing():
        if not project.log.has(key) and (entry := build(project.state)):
            project.record([entry], who, key)


def skip(project: OpenProject, item: Any, who: str | None, key: str | None) -> None:
    take_step(project, lambda _: Entry("skip", project.items.ids.row(item)), who, key)


def unskip(project: OpenProject, who: str | None, key: str | None) -> None:
    take_step(project, lambda s: Entry("unskip") if s.skipped or s.declined else None, who, key)


def add_class(project: OpenProject, label: Label, who: str | None, key: str | None) -> None:
    def build(state: State) -> Entry:
        checked = equal_class(state.task.check_class(label), state.classes.values())
        check_class_count([*state.classes, checked])
        return Entry("class", value=checked)

    take_step(project, build, who, key)


def describe(
    project: OpenProject, label: Label, text: str | None, who: str | None, key: str | None
) -> None:
    def build(state: State) -> Entry:
        return Entry("describe", value=[existing_class(state, label), check_description(text)])

    take_step(project, build, who, key)


def rename(project: OpenProject, old: Label, new: Label, who: str | None, key: str | None) -> None:
    who = project.log.person(who)
    with project.writing():
        if project.log.has(key):
            return
        state = project.state
        old = existing_class(state, old)
        others = [label for name, label in state.classes.items() if name != str(old)]
        new = equal_class(state.task.check_class(new), others)
        entries = [Entry("rename", value=[old, new])]
        texts = dict.fromkeys(filter(None, map(state.descriptions.get, (str(new), str(old)))))
        if len(texts) > 1:  # A merged class holds what either of the two did.
            entries.append(Entry("describe", value=[new, "; ".join(texts)[:LONGEST_DESCRIPTION]]))
        project.record(entries, who, key)


def remove_class(project: OpenProject, label: Label, who: str | None, key: str | None) -> None:
    take_step(project, lambda state: Entry("remove", value=existing_class(state, label)), who, key)


def existing_class(state: State, label: Label) -> Label:
    if not state.classes:
        raise AsklessError("There are no classes yet; answer a few items first.")
    label = equal_class(check_label(label), state.classes.values())
    check_choice("class", str(label), state.classes)
    return label
