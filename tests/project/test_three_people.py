"""Three people who answer, import, add, audit, undo and redo, against a plain model."""

import shutil
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import polars as pl
import pytest
from helpers import blobs, is_disputed
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from askless import AsklessError, Project

X = blobs(200, spread=3)[0]
FIRST, ADDED = 8, 2
PEOPLE, LABELS = st.sampled_from(["Ann", "Bo", "Cy"]), st.sampled_from("abc")
# Counted back from the pool's end, so that people often meet on one item, and on added ones.
PLACES = st.integers(1, 5)


@dataclass(eq=False)
class Step:
    who: str
    kind: str
    value: object = None
    is_standing: bool = True
    can_be_redone: bool = True
    taken_at: int = 0
    withdrawn_at: int = 0


@dataclass
class Plain:
    """What the standing steps add up to, by the rules in the manual."""

    items: int = FIRST
    answers: dict = field(default_factory=dict)
    skipped: set = field(default_factory=set)
    held: set = field(default_factory=set)

    def take(self, step):
        if step.kind == "tell":
            for item, (label, settles) in step.value.items():
                if settles or self.answers.get(item, (None, step.who))[1] == step.who:
                    self.answers[item] = label, step.who
                    self.skipped.discard(item)
        elif step.kind == "skip" and step.value not in self.answers:
            self.skipped.add(step.value)
        elif step.kind == "rename":
            old, new = step.value
            renamed = {i: (new if a == old else a, who) for i, (a, who) in self.answers.items()}
            self.answers = {item: each for item, each in renamed.items() if each[0]}
        elif step.kind == "audit":
            self.held |= step.value
            self.skipped -= step.value
        elif step.kind == "release":
            self.held = set()
        elif step.kind == "add":
            self.items += ADDED


class ThreePeople(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.project = Project(X[:FIRST], self.folder / "p")
        self.steps, self.withdrawn = [], []
        self.clock, self.fresh = count(), count(FIRST, ADDED)

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    @property
    def plain(self):
        plain = Plain()
        for step in self.steps:
            if step.is_standing:
                plain.take(step)
        return plain

    def took(self, who, kind, value=None):
        self.steps.append(Step(who, kind, value, taken_at=next(self.clock)))
        for step in self.withdrawn:
            step.can_be_redone &= step.who != who

    def everything(self):
        project = self.project
        progress = project.progress()
        return project.history(), project.agreement(), project.to_audit, project.classes, progress

    def answers_of_others(self, who):
        return {i for i, (_, giver) in self.plain.answers.items() if giver != who}

    @initialize()
    def start(self):
        self.project.tell_all({0: "a", 1: "b"}, who="Ann")
        self.took("Ann", "tell", {0: ("a", False), 1: ("b", False)})

    @rule(who=PEOPLE, place=PLACES, label=LABELS)
    def tell(self, who, place, label):
        item = self.plain.items - place
        settles, before = is_disputed(self.project, item), self.plain.answers.get(item)
        self.project.tell(item, label, who=who)
        self.took(who, "tell", {item: (label, settles)})
        if before and before[1] != who and before[0] != label and not settles:
            assert is_disputed(self.project, item)

    @rule(who=PEOPLE, labels=st.dictionaries(PLACES, LABELS, min_size=1))
    def tell_a_file(self, who, labels):
        plain, project = self.plain, self.project
        labels = {
            item: label
            for place, label in labels.items()
            if not is_disputed(project, item := plain.items - place)
            and plain.answers.get(item, (None,))[0] != label
        }
        if labels:
            file = self.folder / "answers.csv"
            pl.DataFrame({"id": list(labels), "label": list(labels.values())}).write_csv(file)
            told = project.tell_all(file, who=who)
            assert told.new == len(labels.keys() - plain.answers.keys())
            assert told + len(told.conflicts) + sum(told.passed_over.values()) == len(labels)
            if not told.passed_over:
                assert set(told.conflicts) == labels.keys() & self.answers_of_others(who)
            if told or told.conflicts:
                self.took(who, "tell", {item: (label, False) for item, label in labels.items()})

    @rule(who=PEOPLE, place=PLACES)
    def skip(self, who, place):
        self.project.skip(item := self.plain.items - place, who=who)
        self.took(who, "skip", item)

    @precondition(lambda self: self.plain.answers)
    @rule(who=PEOPLE, data=st.data(), new=LABELS | st.none())
    def rename_or_remove(self, who, data, new):
        old = data.draw(st.sampled_from(sorted({a for a, _ in self.plain.answers.values()})))
        self.project.rename(old, new, who=who) if new else self.project.remove_class(old, who=who)
        self.took(who, "rename", (old, new))

    @rule(who=PEOPLE)
    def add(self, who):
        start = next(self.fresh)
        self.project.add(X[start : start + ADDED], who=who)
        self.took(who, "add")

    @precondition(lambda self: self.plain.answers.keys() - self.plain.held)
    @rule(who=PEOPLE)
    def audit(self, who):
        waiting = set(self.project.to_audit)
        if drawn := set(self.project.audit(len(waiting) + 2, who=who)) - waiting:
            self.took(who, "audit", drawn)

    @precondition(lambda self: self.plain.held)
    @rule(who=PEOPLE)
    def release(self, who):
        self.project.release_audit(who=who)
        self.took(who, "release")

    @rule(who=PEOPLE, at_once_redone=st.booleans())
    def undo(self, who, at_once_redone):
        standing, before = [s for s in self.steps if s.is_standing], self.everything()
        if not (own := [step for step in standing if step.who == who]):
            with pytest.raises(AsklessError, match="nothing"):
                self.project.undo(who=who)
            return
        others = self.answers_of_others(who)
        try:
            named = self.project.undo(who=who)
        except AsklessError:  # Only someone else's later step can stand in the way.
            assert standing[-1].who != who and self.everything() == before
            return
        assert named.who == who
        if at_once_redone:
            assert self.project.redo(who=who) == named
            assert self.everything() == before
            return
        own[-1].is_standing, own[-1].can_be_redone = False, True
        own[-1].withdrawn_at = next(self.clock)
        self.withdrawn.append(own[-1])
        assert others <= self.project.labels.keys()

    @rule(who=PEOPLE)
    def redo(self, who):
        own = [step for step in self.withdrawn if step.who == who and step.can_be_redone]
        before, others = self.everything(), self.answers_of_others(who)
        try:
            self.project.redo(who=who)
        except AsklessError:
            assert self.everything() == before
            assert not own or len({step.who for step in self.steps}) > 1
            return
        self.withdrawn.remove(step := own[-1])
        step.is_standing = True
        if any(each.is_standing and each.taken_at > step.withdrawn_at for each in self.steps):
            self.steps.remove(step), self.steps.append(step)
        if step.kind != "rename":
            assert others <= self.project.labels.keys()

    @rule()
    def reopen(self):
        before = self.everything()
        self.project.close()
        self.project = Project.open(self.folder / "p")
        assert self.everything() == before

    @invariant()
    def agrees_with_the_plain_model(self):
        plain, project = self.plain, self.project
        assert {e["id"]: (e["label"], e["who"]) for e in project.history()} == plain.answers
        assert set(project.skipped) == plain.skipped
        assert set(project.to_audit) == plain.held - plain.answers.keys() - plain.skipped
        assert project.progress()["items"] == plain.items


TestThreePeople = ThreePeople.TestCase
TestThreePeople.settings = settings(max_examples=40, stateful_step_count=40)
