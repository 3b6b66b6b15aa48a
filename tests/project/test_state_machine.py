"""Any sequence of steps, with every feature at once, against a plain model of the answers.

After any of them the open project must equal the reopened one, and a promise that stands must agree
with the evidence.
"""

import os
import shutil
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from helpers import below, blobs
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from askless import AsklessError, AsklessWarning, Model, Project
from askless.features.pretrained import ModelFiles
from askless.features.text import USUAL_MODEL
from askless.project.steps.undoing import to_undo

ROWS, FIRST_ROWS, IN_A_WELL = 96, 84, 8
X, CODES = blobs(ROWS, spread=2.5)
NAMES = ["cooking", "gardening", "sailing"]
DEEDS = [["boil pasta", "bake bread"], ["prune roses", "mow the lawn"], ["hoist a sail", "moor"]]
IDS = [f"item{at * 7}" for at in range(ROWS)]
TRUE = {item: NAMES[code] for item, code in zip(IDS, CODES, strict=True)}
WELL = np.argsort(np.argsort(CODES, kind="stable")) // IN_A_WELL
NUMBERS = pl.DataFrame(X).with_columns(
    id=pl.Series(IDS),
    well=pl.Series([f"A{at + 1:02}" for at in WELL]),
    control=pl.Series([["negative", "positive", None][at // 4] for at in WELL]),
)
TEXTS = pl.DataFrame(
    {"id": IDS, "text": [f"we {DEEDS[c][at % 2]} on day {at}" for at, c in enumerate(CODES)]}
)
LABELS = st.sampled_from([*NAMES, 7, True])
SEEDS, COUNTS = st.integers(0, 99), st.sampled_from([1, 3, 14])


class Plain(NamedTuple):
    """What a project should hold. With several labels an item, each answer is a set."""

    labels: dict
    skipped: frozenset = frozenset()
    lost: dict = {}  # noqa: RUF012 - it is never changed
    ids: tuple = tuple(IDS[:FIRST_ROWS])


class Labelling(RuleBasedStateMachine):
    table = NUMBERS

    @initialize(several=st.booleans(), declared=st.booleans())
    def start(self, several, declared):
        self.folder, self.several = Path(tempfile.mkdtemp()), several
        classes = NAMES if declared or self.table is TEXTS else None
        options = {"id_column": "id", "multi_label": several, "classes": classes}
        self.project = Project(self.table[:FIRST_ROWS], self.folder / "p", **options)
        self.plain, self.before, self.undone = Plain({}), [], []

    def teardown(self):
        if hasattr(self, "project"):
            self.compare_with_the_reopened(carry_on=False)
            self.project.close()
            shutil.rmtree(self.folder)

    def take(self, call, **changes):
        """A step that is refused, or that changes nothing, leaves the model as it is too."""
        latest = below(self.project, to_undo, None)
        with suppress(AsklessError), warnings.catch_warnings():
            warnings.simplefilter("ignore", AsklessWarning)
            call()
        if below(self.project, to_undo, None) != latest:
            self.before.append(self.plain)
            self.plain, self.undone = self.plain._replace(**changes), []

    def tell(self, labels, **options):
        sets = {item: frozenset([label]) for item, label in labels.items()}
        answers = {item: [label] for item, label in labels.items()} if self.several else labels
        self.take(
            lambda: self.project.tell_all(answers, **options),
            labels=self.plain.labels | (sets if self.several else labels),
            skipped=self.plain.skipped - labels.keys(),
        )

    def tell_the_truth(self, items):
        self.tell({item: TRUE[item] for item in items})

    def some(self, seed, count, among=None):
        among = list(self.plain.ids if among is None else among)
        return [among[at] for at in np.random.default_rng(seed).permutation(len(among))[:count]]

    def can_predict(self):
        return self.project.progress()["can_predict"]

    @rule(seed=SEEDS, label=LABELS)
    def tell_or_correct(self, seed, label):
        self.tell(dict.fromkeys(self.some(seed, 1), label))

    @rule(count=COUNTS)
    def ask_and_tell(self, count):
        closed, asked = {*self.plain.labels, *self.plain.skipped}, self.project.ask(count)
        free = set(self.plain.ids) - closed - set(self.project.to_audit)
        assert min(count, len(free)) <= len(set(asked) - closed) == len(asked) <= count
        assert free.issuperset(asked) or self.project.progress()["aim"]  # Its sample is of all.
        self.tell_the_truth(asked)

    @rule(seed=SEEDS, count=COUNTS)
    def import_a_sample(self, seed, count):
        self.tell_the_truth(self.some(seed, count))

    @precondition(can_predict)
    @rule(seed=SEEDS, count=COUNTS)
    def mend(self, seed, count):
        labels = zip(self.plain.ids, self.project.predict(), strict=True)
        wrong = [item for item, label in labels if label not in (TRUE[item], [TRUE[item]])]
        self.tell_the_truth(self.some(seed, count, wrong))

    @precondition(can_predict)
    @rule(data=st.data(), is_a_hunt=st.booleans())
    def work_on_one_class(self, data, is_a_hunt):
        if learnt := self.project.progress()["learnt"]:
            name, project = data.draw(st.sampled_from(learnt)), self.project
            self.tell_the_truth(
                project.ask(5, like=name) if is_a_hunt else project.suggestions(name, 13)
            )

    @precondition(lambda self: self.plain.labels)
    @rule(seed=SEEDS, count=COUNTS)
    def dispute(self, seed, count):
        answers = dict.fromkeys(self.some(seed, count, self.plain.labels), "sailing")
        self.take(lambda: self.project.tell_all(answers, who="Bo", blind=True))

    @rule(seed=SEEDS)
    def skip(self, seed):
        (item,) = self.some(seed, 1)
        skipped = self.plain.skipped | {item} - self.plain.labels.keys()
        self.take(lambda: self.project.skip(item), skipped=skipped)

    @rule()
    def unskip(self):
        self.take(self.project.unskip, skipped=frozenset())

    @precondition(lambda self: self.project.classes)
    @rule(data=st.data(), new=LABELS | st.none())
    def rename_merge_or_remove(self, data, new):
        old, project = data.draw(st.sampled_from(self.project.classes)), self.project

        def now(answer):
            if self.several:
                return frozenset(new if each == old else each for each in answer) - {None}
            return new if answer == old else answer

        labels, lost = (
            {item: now(answer) for item, answer in each.items() if now(answer) is not None}
            for each in (self.plain.labels, self.plain.lost)
        )
        self.take(
            lambda: project.remove_class(old) if new is None else project.rename(old, new),
            labels=labels,
            lost=lost,
        )

    @precondition(lambda self: self.project.classes)
    @rule(data=st.data(), text=st.sampled_from([None, "food and ovens", "plants"]))
    def describe(self, data, text):
        name = data.draw(st.sampled_from(self.project.classes))
        self.take(lambda: self.project.describe(name, text))

    @rule(seed=SEEDS, text=st.sampled_from(["blurred", None]))
    def write_a_note(self, seed, text):
        self.take(lambda: self.project.set_note(self.some(seed, 1)[0], text))

    @rule(seed=SEEDS, kind=st.sampled_from(["good", "some", "shuffled", "control", "none"]))
    def give_guesses(self, seed, kind):
        ids = self.some(seed, 40 if kind == "some" else ROWS)
        labels = [TRUE[item] for item in ids]
        labels = labels[::-1] if kind == "shuffled" else labels[:10][::-1] + labels[10:]
        guesses = kind if kind in ("control", "none") else dict(zip(ids, labels, strict=True))
        self.take(lambda: self.project.update(guesses=guesses))

    @rule(share=st.sampled_from([None, 0.6, 0.8, 0.95]))
    def aim(self, share):
        self.take(lambda: self.project.aim(share))

    @rule(share=st.sampled_from([0.6, 0.8]))
    def work_for_a_promise(self, share):
        self.aim(share)
        for _ in range(7):
            if not self.project.advice().stop:
                self.ask_and_tell(8)

    @precondition(can_predict)
    @rule(
        count=st.sampled_from([4, 25]),
        answered=st.sampled_from([0, 3, 25]),
        label=LABELS | st.none(),
    )
    def audit(self, count, answered, label):
        """With a `label`, the expert has changed their mind about what the classes are."""
        earlier = set(self.project.to_audit)
        self.take(lambda: self.project.audit(count))
        drawn = self.project.to_audit
        self.plain = self.plain._replace(skipped=self.plain.skipped - (set(drawn) - earlier))
        self.tell({item: label or TRUE[item] for item in drawn[:answered]})

    @rule()
    def release_the_audit(self):
        self.take(self.project.release_audit)

    @rule(seed=SEEDS, count=st.sampled_from([60, FIRST_ROWS, ROWS]))
    def update(self, seed, count):
        """To some of the rows in another order, which may bring back those that were lost."""
        ids, every = self.some(seed, count, IDS), self.plain.lost | self.plain.labels
        self.take(
            lambda: self.project.update(self.table[[IDS.index(item) for item in ids]]),
            ids=tuple(ids),
            labels={item: answer for item, answer in every.items() if item in ids},
            lost={item: answer for item, answer in every.items() if item not in ids},
            skipped=self.plain.skipped & set(ids),
        )

    @rule()
    def add(self):
        new = [item for item in IDS if item not in {*self.plain.ids, *self.plain.lost}][:6]
        if new:
            rows = self.table[[IDS.index(item) for item in new]]
            self.take(lambda: self.project.add(rows), ids=(*self.plain.ids, *new))

    @rule(count=st.integers(1, 3))
    def undo(self, count):
        for _ in range(count):
            if self.before:
                self.project.undo()
                self.undone.append(self.plain)
                self.plain = self.before.pop()
            else:
                with pytest.raises(AsklessError, match="nothing to undo"):
                    self.project.undo()

    @precondition(lambda self: self.undone and not self.project.people)
    @rule()
    def redo(self):
        self.project.redo()
        self.before.append(self.plain)
        self.plain = self.undone.pop()

    @rule(without_caches=st.booleans(), carry_on=st.booleans())
    def reopen(self, without_caches, carry_on):
        self.compare_with_the_reopened(carry_on, without_caches)

    def compare_with_the_reopened(self, carry_on, without_caches=False):
        live, expected = self.project, self.all_that_it_says(self.project)
        if without_caches:
            shutil.rmtree(live.path / "cache")
        reopened = Project.open(live.path)
        assert self.all_that_it_says(reopened) == expected
        self.project, other = (reopened, live) if carry_on else (live, reopened)
        other.close()

    def all_that_it_says(self, project):
        said = [project.ask(4), project.status(), project.history(), project.agreement()]
        said += [project.keys, project.colours, project.notes]
        if project.progress()["can_predict"]:
            project.export(file := self.folder / "out.csv", probabilities=True)
            said += [file.read_text(), project.predict_proba().tobytes(), project.doubtful()]
        return said

    @precondition(can_predict)
    @rule()
    def save_the_model(self):
        self.project.export_model(self.folder / "model.npz")
        with warnings.catch_warnings(action="ignore", category=AsklessWarning):
            saved = Model.load(self.folder / "model.npz").predict_proba(self.table)
            assert saved == pytest.approx(self.project.predict_proba(self.table), abs=0.02)

    @invariant()
    def agrees_with_the_model(self):
        project, plain = self.project, self.plain
        as_given = frozenset if self.several else lambda label: label
        assert {item: as_given(answer) for item, answer in project.labels.items()} == plain.labels
        assert {each["id"]: as_given(each["label"]) for each in project.unmatched} == plain.lost
        assert set(project.skipped) == plain.skipped
        if plain.labels and self.can_predict():
            labels = dict(zip(plain.ids, map(as_given, project.predict()), strict=True))
            assert labels.items() >= plain.labels.items()

    @invariant()
    def a_promise_agrees_with_the_evidence(self):
        project, aim = self.project, self.project.progress()["aim"]
        if not aim:
            return
        assert (aim["phase"] == "promised") == project.advice().stop
        if not project.advice().stop:
            return
        unsettled = len(project.skipped) + len(project.agreement()["conflicts"])
        assert unsettled <= (1 - aim["share"]) * len(self.plain.ids) + 1e-9
        if project.progress()["audited"] and self.can_predict() and not project.accuracy().stale:
            assert project.accuracy().interval[1] >= aim["share"]


class LabellingTexts(Labelling):
    """Here the classes' names and descriptions count too."""

    table = TEXTS


# A longer search: EXAMPLES=400 scripts/test tests/project/test_state_machine.py
EXAMPLES = int(os.environ.get("EXAMPLES", 30))
TestLabelling = Labelling.TestCase
TestLabelling.settings = settings(max_examples=EXAMPLES, stateful_step_count=25)


def test_labelling_texts():
    if not ModelFiles.as_they_are(USUAL_MODEL, "text").version:
        pytest.skip("The sentence model can't be downloaded.")
    LabellingTexts.TestCase.settings = settings(max_examples=EXAMPLES // 4, stateful_step_count=20)
    LabellingTexts.TestCase().runTest()
