"""Any sequence of steps, against a plain model."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from helpers import blobs
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from askless import AsklessError, Project

X = blobs(24, spread=3)[0]
ITEMS, LABELS = st.integers(0, len(X) - 1), st.sampled_from(["a", "b", "c", 7, True])


class Labelling(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.project = Project(X, self.folder / "p")
        self.states = [({}, frozenset())]

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    def step(self, labels=None, skipped=None):
        before = self.states[-1]
        labels = before[0] if labels is None else labels
        self.states.append((labels, (before[1] if skipped is None else skipped) - labels.keys()))

    @rule(item=ITEMS, label=LABELS)
    def tell_or_correct(self, item, label):
        self.project.tell(item, label)
        self.step(self.states[-1][0] | {item: label})

    @rule(count=st.integers(1, 5), label=LABELS)
    def ask_and_tell(self, count, label):
        labels, skipped = self.states[-1]
        asked = self.project.ask(count)
        assert len(set(asked) - labels.keys() - skipped) == min(
            count, len(X) - len(labels) - len(skipped)
        )
        for item in asked:
            self.tell_or_correct(item, label)

    @rule(item=ITEMS)
    def skip(self, item):
        self.project.skip(item)
        self.step(skipped=self.states[-1][1] | {item})

    @precondition(lambda self: self.states[-1][0])
    @rule(data=st.data(), new=LABELS | st.none())
    def rename_merge_or_remove(self, data, new):
        old, labels = data.draw(st.sampled_from(self.project.classes)), self.states[-1][0]
        self.project.remove_class(old) if new is None else self.project.rename(old, new)
        renamed = {item: new if label == old else label for item, label in labels.items()}
        self.step({item: label for item, label in renamed.items() if label is not None})

    @rule()
    def undo(self):
        if len(self.states) == 1:
            with pytest.raises(AsklessError, match="nothing to undo"):
                self.project.undo()
        else:
            self.project.undo()
            self.states.pop()

    @rule(without_caches=st.booleans(), carry_on=st.booleans())
    def reopen(self, without_caches, carry_on):
        live = self.project
        expected = live.ask(4), live.classes, live.predict_proba() if live.labels else None
        if without_caches:
            shutil.rmtree(live.path / "cache")
        reopened = Project.open(live.path)
        assert (reopened.ask(4), reopened.classes) == expected[:2]
        if live.labels:
            np.testing.assert_array_equal(reopened.predict_proba(), expected[2])
        self.project, other = (reopened, live) if carry_on else (live, reopened)
        other.close()

    @invariant()
    def agrees_with_the_model(self):
        labels, skipped = self.states[-1]
        assert list(self.project.labels.items()) == list(labels.items())
        assert set(self.project.skipped) == skipped
        assert set(self.project.classes) == set(labels.values())
        if labels:
            assert list(self.project.predict()[list(labels)]) == list(labels.values())


TestLabelling = Labelling.TestCase
TestLabelling.settings = settings(max_examples=25, stateful_step_count=25)
