"""What the log adds up to: the items, answers, skips, classes and audits that stand."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Array, Indices
from askless.labels import NO_LABEL, Answer, Chosen, Giver, Label, Origin, Task, classes_in, name_of
from askless.labels.wording import wordings
from askless.learners import Answers
from askless.project.data.items_change import ItemsChange, Place
from askless.project.guesses.record import GuessRecord
from askless.project.history.aims import Aiming, digest_of
from askless.project.history.class_list import ClassList, Mention
from askless.project.history.encoding import Choice, Choices, Encoding
from askless.store import Entry, Step

ANSWERING = ("given", "answer", "opinion")


class Outcome(Enum):
    """What an entry did. Taking back an earlier step must not change this for someone else's."""

    DONE = auto()
    AUDITED = auto()
    """An answer that measures the model, and does not teach it."""
    SECOND = auto()
    """An answer beside the one that stands."""
    VOID = auto()
    """It names a class or an audit that is not there, or draws items that have answers."""


@dataclass
class Audit:
    rows: list[int]
    weights: list[float]
    """How many items each row stands for."""
    items: int
    """The size of the pool when it was drawn; `answers` is the number of answers then."""
    answers: int
    doubts: list[float] = field(default_factory=list)
    """The model's doubt in each row, if that was recorded."""
    mean_doubt: float = 0.0
    """The model's mean doubt in all the rows that could have been drawn."""


class Unmatched(NamedTuple):
    """An answer whose item is no longer in the data."""

    item: Any
    name: str
    giver: Giver
    place: Place
    choice: Choice
    opinions: dict[str, str]
    """Each person's answer, if they were in conflict."""
    in_data: str | None


class State:
    """A class is known by its name, which is its label as text. So is an answer, whose name
    joins its classes' names where it has several."""

    def __init__(self, task: Task, numbers_ascend: bool = False) -> None:
        self.task = task
        self.pool = ItemsChange(0, [], [])
        self.latest_network: int | None = None
        """The fit of the last network to join, with these items or with earlier ones."""
        self.answers: dict[int, str] = {}
        """The name of each answer that is learnt from, by row and oldest first."""
        self.audited: dict[int, str] = {}
        """The name of each answer of an audit, by row. These are kept from learning."""
        self.givers: dict[int, Giver] = {}
        """Who gave each answer that stands, in the order in which they were given."""
        self.choices: dict[int, Choice] = {}
        self.unmatched: list[Unmatched] = []
        self.audits: list[Audit] = []
        self.auditors: dict[str | None, None] = {}
        """The people who drew the audits."""
        self.held: set[int] = set()
        """The audits' rows, answered or not."""
        self.last_accuracy: dict[str, Any] | None = None
        """What the audits showed when they were released."""
        self.aiming = Aiming()
        self.skipped: dict[int, None] = {}
        self.declined: set[tuple[int, str | None]] = set()
        """Answered rows, each with someone who skipped giving a second opinion of it."""
        self.counts: Counter[str] = Counter()
        self.closed: list[int] = []
        """Rows answered, skipped or held. It only grows; when one reopens, it is replaced."""
        self.opinions: dict[int, dict[str, str]] = {}
        """For rows that several people answered, what each one said."""
        self.conflicts: dict[int, None] = {}
        """The rows on which people differ, until someone settles it."""
        self.confirmed: set[int] = set()
        """The rows whose answer was given a second time."""
        self.first_given: list[int] = []
        """The rows whose answers the project was made with."""
        self.in_data: dict[int, str] = {}
        """The answer that the data last gave for each row, whether or not it stands."""
        self.renamed: dict[str, str | None] = {}
        """Each name that a class no longer has, with its present one; or None if it is deleted."""
        self.descriptions: dict[str, str] = {}
        self.keys: dict[str, str] = {}
        """The keys that the user chose, by class. An empty one means no key."""
        self.colours: dict[str, str] = {}
        self.notes: dict[int, dict[str, str]] = {}
        """What people have written, by row and then by person."""
        self.mentioned: set[str] = set()
        """The classes that the latest step named, and of those, any that it `merged_into`."""
        self.merged_into: set[str] = set()
        self._guesses: GuessRecord | None = None
        self._settled: set[int] = set()
        self._class_list = ClassList(numbers_ascend)
        self._declared: set[str] = set()
        self._encoding: Encoding | None = None
        self._encoded: Answers | None = None

    def emptied(self) -> State:
        """The same project's state before its first step."""
        return State(self.task, self._class_list.numbers_ascend)

    @property
    def _labels(self) -> dict[str, Label]:
        return self._class_list.labels

    @property
    def classes(self) -> dict[str, Label]:
        """The classes that are declared or in use, by name."""
        apart = {*self.audited.values(), *self.aiming.taught_answers}
        kept = self._declared.union(*map(self.task.members, apart), self.guessed_classes)
        return {n: label for n, label in self._labels.items() if self.counts[n] or n in kept}

    @property
    def declared(self) -> list[Label]:
        """The classes that were named beforehand, by the user or by guesses."""
        return [self._labels[name] for name in self._declared.union(self.guessed_classes)]

    @property
    def has_declared_all(self) -> bool:
        """Whether the user named every class beforehand."""
        return self._declared.issuperset(self.classes)

    @property
    def guesses(self) -> GuessRecord | None:
        record = self._guesses
        return record if record and record.applies_to(self.pool) else None

    @property
    def guessed_classes(self) -> list[str]:
        names = self.guesses.names if self.guesses else ()
        return [name for name in dict.fromkeys(names) if name and name in self._labels]

    @property
    def wordings(self) -> dict[str, str]:
        """What the model may compare texts with, for the declared classes."""
        if self.aiming.attempt:
            return self.aiming.attempt.wordings
        return wordings(
            (name for name in self._labels if name in self._declared), self.descriptions
        )

    @property
    def handled(self) -> int:
        """How many items are answered or skipped."""
        return len(self.answers) + len(self.audited) + len(self.skipped)

    @property
    def all_answers(self) -> dict[int, str]:
        """The name of each answer by row: first those that teach, and then those of audits."""
        return self.answers | self.audited if self.audited else self.answers

    @property
    def taught(self) -> dict[int, str]:
        """What the model has learnt from."""
        return self.aiming.attempt.taught if self.aiming.attempt else self.answers

    @property
    def known(self) -> tuple[object, ...]:
        """What the model knows beside the answers."""
        record = self.guesses
        guesses = (record.number, record.names) if record else None
        return guesses, self.wordings

    @property
    def digest(self) -> int:
        pool = self.pool
        return digest_of(
            self.answers, sorted(self.audited), pool.datasets, pool.network, self.known
        )

    @property
    def to_audit(self) -> list[int]:
        drawn = (row for audit in self.audits for row in audit.rows)
        return [row for row in drawn if row not in self.audited and row not in self.skipped]

    def answer_of(self, row: int) -> str | None:
        return self.answers.get(row) or self.audited.get(row)

    def label_of(self, name: str) -> Answer:
        """The answer with this name, as it was given."""
        labels = [self._labels.get(each, each) for each in self.task.members(name)]
        answer = self.task.answer_with(labels)
        assert answer is not None
        return answer

    def given_label(self, row: int) -> Answer | None:
        """The row's answer as it was given, if it has one."""
        name = self.answer_of(row)
        return self.label_of(name) if name else None

    def waits_in_audit(self, row: int) -> bool:
        """Whether the row is yet to be answered blind, so that no prediction may be shown."""
        return row in self.held and row not in self.audited

    def conflict_over(self, row: int) -> dict[str, str]:
        """Each person's answer about the row, if they differ and that is not settled."""
        return dict(self.opinions[row]) if row in self.conflicts else {}

    def decisions_for(self, names: Iterable[str]) -> Array:
        """Answers as the task's decisions."""
        return self.task.encode(names, self.classes)

    def columns_of(self, names: Any) -> Indices:
        """Where these classes are among the probabilities' columns."""
        column = {name: at for at, name in enumerate(self.task.columns(self.classes))}
        return np.array([column[name] for name in names], int)

    def encoded(self) -> Answers:
        """The answers for learning."""
        if self._encoded is None:
            given = min(len(self.first_given), len(self.taught))
            self._encoded = self._current_encoding().answers(given)
        return self._encoded

    def encoded_choices(self) -> Choices:
        return self._current_encoding().choices()

    def _current_encoding(self) -> Encoding:
        self._encoding = self._encoding or Encoding(self.task, self.taught, self.choices)
        return self._encoding

    def within(self, rows: Indices) -> State:
        """The state that a pool of only these rows would have."""
        part, position = State(self.task), {row: at for at, row in enumerate(rows.tolist())}
        part._class_list, part._declared = self._class_list, set(self.classes)
        for row, name in self.answers.items():
            if row in position:
                part.choices[position[row]] = self.choices[row]
                part._learn(position[row], name)
        part.closed = [position[row] for row in self.closed if row in position]
        return part

    def apply(self, step: Step) -> list[Outcome]:
        is_first = not self.pool.datasets and step.entries[0].kind == "items"
        giver = Giver(Origin.FILE if step.file else Origin.EXPERT, step.who, step.time)
        self.mentioned, self.merged_into = set(), set()
        outcomes = []
        for entry in step.entries:
            if entry.kind in ANSWERING and entry.row is not None and not self.answer_of(entry.row):
                chosen = Chosen.RANDOM if entry.row in self.held else entry.chosen
                self.choices[entry.row] = Choice(Chosen(chosen or Chosen.UNKNOWN), step.number)
            outcomes.append(self._apply(entry, giver) or Outcome.DONE)
        if is_first:
            self.first_given = list(self.answers)
        return outcomes

    def _apply(self, entry: Entry, giver: Giver) -> Outcome | None:
        match entry.kind, entry.row, entry.value:
            case ("opinion", int(row), label):
                return self._give_opinion(row, self._mention(label), giver)
            case ("answer", int(row), label):
                if row in self.conflicts:
                    self._settled.add(row)
                return self._answer(row, self._mention(label), giver)
            case ("given", int(row), label):
                name = self.in_data[row] = self._mention(label)
                return self._answer(row, name, giver._replace(origin=Origin.DATA))
            case ("skip", int(row), _) if self.answer_of(row):
                self.declined.add((row, giver.who))
            case ("skip", int(row), _):
                self.skipped[row] = None
                self.closed.append(row)
            case ("unskip", _, _):
                self.skipped, self.declined = {}, set()
                self._reopen()
            case ("class", _, label):
                self._declared.add(self._mention(label, Mention.DECLARED))
            case ("describe", _, [label, text]):
                name = self._mention(label, Mention.DECLARED)
                self._declared.add(name)
                self.descriptions = {
                    n: t for n, t in (self.descriptions | {name: text}).items() if t
                }
            case ("key", _, [label, key]):
                self.keys = {name: "" if own == key else own for name, own in self.keys.items()}
                self.keys[str(label)] = key
            case ("colour", _, [label, colour]):
                self.colours[str(label)] = colour
            case ("note", int(row), text):
                said = self.notes.pop(row, {}) | {giver.who or "": text}
                if kept := {person: own for person, own in said.items() if own}:
                    self.notes[row] = kept
            case ("guesses", _, record):
                self._end_attempt()
                self._take_guesses(GuessRecord(**record) if record else None)
            case ("rename", _, [old, new]):
                return self._rename(str(old), new)
            case ("remove", _, label):
                was_there = str(label) in self.classes
                self._end_attempt()
                self._declared.discard(str(label))
                self._relabel(str(label), None)
                return None if was_there else Outcome.VOID
            case ("audit", _, drawn):
                self.auditors[giver.who] = None
                return self._draw(Audit(**drawn))
            case ("release", _, accuracy):
                return self._release(accuracy)
            case ("aim", _, share):
                self.aiming.share, self.aiming.plan, self.aiming.withdrawn = share, None, None
                if share is None:
                    self._end_attempt()
            case ("plan", _, planned):
                if self.aiming.follow(self, **planned):
                    self._encoding = self._encoded = None
            case ("items", _, change):
                self._end_attempt()
                self.aiming = Aiming(self.aiming.share)
                self._change_items(ItemsChange(**change))
            case ("prepared", _, None):
                self.pool = replace(self.pool, is_whole=True)
            case ("prepared", _, {"network": fit, "datasets": datasets}):
                self.latest_network = fit
                if datasets == self.pool.datasets:  # An undo may have brought back other items.
                    self.pool = replace(self.pool, is_whole=True, network=fit)
        return None

    def _mention(self, answer: Answer, how: Mention = Mention.ANSWERED) -> str:
        """Note that the answer's classes were mentioned, and give its name."""
        for label in classes_in(answer):
            self._class_list.mention(label, how)
            self.renamed.pop(str(label), None)
            self.mentioned.add(str(label))
        return name_of(answer) if isinstance(answer, list) else str(answer)

    def _take_guesses(self, record: GuessRecord | None) -> None:
        self._guesses = record
        if record:
            record.names = [
                self._mention(label, Mention.GUESSED) if self.task.is_a_class(label) else NO_LABEL
                for label in record.labels
            ]

    def _give_opinion(self, row: int, name: str, giver: Giver) -> Outcome | None:
        """An opinion takes the place of that person's own answer, and never of someone else's."""
        standing = self.answer_of(row)
        owner = self.givers[row].who if standing else giver.who
        outcome = self._answer(row, name, giver) if owner == giver.who else Outcome.SECOND
        if standing and (owner != giver.who or (row in self.opinions and row not in self._settled)):
            said = self.opinions.setdefault(row, {})
            said[owner or ""] = standing
            said[giver.who or ""] = name
            if name == standing:
                self.confirmed.add(row)
            is_open = name != standing if row in self._settled else len(set(said.values())) > 1
            if is_open:
                self.conflicts[row] = None
            elif row not in self._settled:
                self.conflicts.pop(row, None)
        return outcome

    def _answer(self, row: int, name: str, giver: Giver) -> Outcome | None:
        if self.answer_of(row) == name:
            self.confirmed.add(row)
        else:
            self.confirmed.discard(row)
        self.givers.pop(row, None)
        self.givers[row] = giver
        self.skipped.pop(row, None)
        self.conflicts.pop(row, None)
        if row in self.held:
            self.audited[row] = name
            return Outcome.AUDITED
        self._learn(row, name)
        return None

    def _learn(self, row: int, name: str) -> None:
        was = self.answers.get(row)
        self.answers[row] = name
        self.closed.append(row)
        for member in self.task.members(name):
            self.counts[member] += 1
        for member in self.task.members(was) if was else ():
            self.counts[member] -= 1
        if self.aiming.attempt:
            return
        if was:
            self._encoding = None
        elif self._encoding:
            self._encoding.add(row, name, self.choices[row])
        self._encoded = None

    def _end_attempt(self) -> None:
        if self.aiming.end_attempt(self):
            self._encoding = self._encoded = None

    def _draw(self, audit: Audit) -> Outcome | None:
        overlaps = any(row in self.answers or row in self.held for row in audit.rows)
        self.audits.append(audit)
        self.held.update(audit.rows)
        self.closed += audit.rows
        for row in audit.rows:
            self.skipped.pop(row, None)
        return Outcome.VOID if overlaps else None

    def _release(self, accuracy: dict[str, Any] | None) -> Outcome | None:
        outcome = None if self.audits else Outcome.VOID
        for row, name in self.audited.items():
            self._learn(row, name)
        self.audits, self.auditors, self.audited, self.held = [], {}, {}, set()
        self.last_accuracy = accuracy or self.last_accuracy
        if accuracy and (attempt := self.aiming.attempt):
            attempt.most_accurate = min(attempt.most_accurate, accuracy["interval"][1])
        self._reopen()
        return outcome

    def _reopen(self) -> None:
        self.closed = [*self.answers, *self.held, *self.skipped]

    def _rename(self, old: str, label: Label) -> Outcome | None:
        new, classes = str(label), self.classes
        if old not in self._labels:
            return Outcome.VOID
        if new != old and new in classes:
            self._end_attempt()
            self._class_list.remove(old)
            self.merged_into.add(new)
            self.keys.pop(old, None)
            self.colours.pop(old, None)
        else:
            self._class_list.rename(old, label)
        self._declared = {new if name == old else name for name in self._declared}
        self._relabel(old, new)
        return None if old in classes else Outcome.VOID

    def _relabel(self, old: str, new: str | None) -> None:
        """With no `new` name, the class goes. Answers go with it, and their rows reopen, unless
        items may have several labels."""

        def renamed(name: str | None) -> str | None:
            return new if name == old else name

        def mended(name: str) -> str | None:
            kept = list(filter(None, map(renamed, self.task.members(name))))
            answer = self.task.answer_with([*kept])
            return None if answer is None else name_of(answer)

        def mend(names: dict[Any, str]) -> dict[Any, str]:
            return {key: kept for key, name in names.items() if (kept := mended(name))}

        def by_new_name(texts: dict[str, str]) -> dict[str, str]:
            return {
                to: texts.get(to, text) for name, text in texts.items() if (to := renamed(name))
            }

        self.answers, self.audited = mend(self.answers), mend(self.audited)
        self.in_data = mend(self.in_data)
        history = self.renamed | {old: old}
        self.renamed = {was: renamed(now) for was, now in history.items() if was != new}
        if attempt := self.aiming.attempt:
            attempt.taught, attempt.wordings = mend(attempt.taught), by_new_name(attempt.wordings)
        self.descriptions = by_new_name(self.descriptions)
        self.keys, self.colours = by_new_name(self.keys), by_new_name(self.colours)
        if self._guesses:
            self._guesses.rename(old, new)
        self.opinions = {r: mend(said) for r, said in self.opinions.items() if self.answer_of(r)}
        self.conflicts = {
            r: None for r in self.conflicts if len(set(self.opinions.get(r, {}).values())) > 1
        }
        self._settled &= self.opinions.keys()
        self.unmatched = [
            each._replace(
                name=name,
                opinions=mend(each.opinions),
                in_data=mended(each.in_data) if each.in_data else None,
            )
            for each in self.unmatched
            if (name := mended(each.name))
        ]
        self._recount()

    def _recount(self) -> None:
        self.counts = Counter(m for name in self.answers.values() for m in self.task.members(name))
        self._encoding = self._encoded = None
        self._reopen()

    def _change_items(self, change: ItemsChange) -> None:
        if change.moves is None:
            self.pool = replace(change, unfamiliar=[*change.unfamiliar, *self.pool.unfamiliar])
            return
        new: dict[int, int] = dict(change.moves)  # type: ignore[arg-type]

        def moved(by_row: dict[int, Any]) -> dict[int, Any]:
            return {new[row]: value for row, value in by_row.items() if row in new}

        self.unmatched += [
            self._unmatched(*each) for each in change.lost if self.answer_of(each[0])
        ]
        self.answers, self.audited = moved(self.answers), moved(self.audited)
        self.givers, self.opinions = moved(self.givers), moved(self.opinions)
        self.choices, self.in_data = moved(self.choices), moved(self.in_data)
        self.skipped, self.conflicts = moved(self.skipped), moved(self.conflicts)
        self.notes = moved(self.notes)
        self._settled = set(moved(dict.fromkeys(self._settled)))
        self.confirmed = set(moved(dict.fromkeys(self.confirmed)))
        self.first_given = list(moved(dict.fromkeys(self.first_given)))
        self.declined = {(new[row], who) for row, who in self.declined if row in new}
        for audit in self.audits:
            kept = moved(dict(zip(audit.rows, audit.weights, strict=True)))
            # With some of its sample gone, it no longer stands for the pool.
            audit.items = audit.items if len(kept) == len(audit.rows) else 0
            audit.doubts = list(moved(dict(zip(audit.rows, audit.doubts, strict=False))).values())
            audit.rows, audit.weights = list(kept), list(kept.values())
        self.held = {row for audit in self.audits for row in audit.rows}
        self.pool = change
        self._restore({Place(*each[:-1]): each[-1] for each in change.found})
        self._recount()

    def _unmatched(self, row: int, item: Any) -> Unmatched:
        name = self.answer_of(row)
        assert name
        return Unmatched(
            item=item,
            name=name,
            giver=self.givers[row],
            place=self.pool.place_of(row),
            choice=self.choices[row],
            opinions=self.conflict_over(row),
            in_data=self.in_data.get(row),
        )

    def _restore(self, rows: dict[Place, int]) -> None:
        for each in self.unmatched:
            if (row := rows.get(each.place)) is None:
                continue
            self.answers[row] = each.name
            self.givers[row] = each.giver
            self.choices[row] = each.choice
            if len(set(each.opinions.values())) > 1:
                self.opinions[row], self.conflicts[row] = each.opinions, None
            if each.in_data:
                self.in_data[row] = each.in_data
        self.unmatched = [each for each in self.unmatched if each.place not in rows]
