"""The active-learning loop in rows and class codes: the next questions, and predictions."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Floats, Indices, Mask, find_sorted
from askless.errors import AsklessError
from askless.execution import one_thread
from askless.labels import Task
from askless.learners import Answers, Committee, Learner, Names, NearestPrototypes, ScikitLearner
from askless.learners.committee.prior import Prior
from askless.learners.committee.views import Views
from askless.learners.guesses import Guesses
from askless.pool import Pool
from askless.pool.copies import Copies
from askless.pool.cube import UnitCube
from askless.project.history.state import State
from askless.project.learning.fairness.sorting import Sorter
from askless.strategies import Auto, Strategy, Turn
from askless.strategies.papers.potentials import WORKING_SET, Potentials
from askless.strategies.random import at_random

MOST_FITTED_AGAIN = 500

Predict = Callable[[Floats, Indices | None, Guesses | None], Floats]
"""Gives probabilities, from features and either their rows in the pool or guesses about them."""


class Loop:
    def __init__(
        self, pool: Pool, strategy: Strategy, classifier: Any, task: Task, unasked: Indices
    ) -> None:
        """`classifier` is the user's own learner, or None for the strategy's. The `unasked` rows
        never become questions."""
        self.pool = pool
        self._unasked = unasked
        self._strategy = copy.deepcopy(strategy)
        self._classifier, self._task = classifier, task
        self._prepared = False
        self._fitted: dict[Learner, Answers] = {}
        self._closed: list[int] | None = None
        self.guesses: Guesses | None = None
        self._names: Names | None = None
        self._has_new_prior = False
        self._sorter: Sorter | None = None
        self._sorted: tuple[Answers, Answers] | None = None

    def start_from(self, guesses: Guesses | None, names: Names | None) -> None:
        """Set what is known beside the answers. It is worked on when it is first needed."""
        if guesses is not self.guesses or _wordings(names) != _wordings(self._names):
            self.guesses, self._names, self._has_new_prior = guesses, names, True

    def sample(self, size: int) -> Indices:
        """Up to `size` rows at random, in row order, of those that can become questions."""
        return self.askable(self.pool.sample(size))

    def askable(self, rows: Indices) -> Indices:
        return rows[~np.isin(rows, self._unasked)]

    def answers(self, state: State, for_committee: bool = False) -> Answers:
        """The answers as the learner takes them. Only the committee minds how they were chosen."""
        answers = state.encoded()
        if not (for_committee or isinstance(self.learner, Committee)):
            return answers
        committee = self.committee
        if not self._sorted or self._sorted[0] is not answers:
            self._sorter = self._sorter or Sorter(committee, self._task)
            with one_thread():
                self._sorted = answers, self._sorter.sorted(answers, state.encoded_choices())
        return self._sorted[1]

    def ask(
        self, state: State, count: int, exclude: Iterable[int] = (), like: str | None = None
    ) -> list[int]:
        """The rows to ask about next. `like` names a class with answers, to find more of."""
        answers = self.answers(state, for_committee=isinstance(self._strategy, Auto))
        if not self._prepared:
            self._strategy.prepare(self.pool)
            self._prepared = True
        free, exclude = self._free_rows(state), set(exclude)
        chosen: dict[int, None] = {}
        # The mask is borrowed rather than copied: it has a place for every row of the pool.
        borrowed: list[Indices] = []

        def take(row: int) -> None:
            rows = self._copies.of(row)
            borrowed.append(rows[free[rows]])
            free[rows] = False

        def copies_last() -> Iterator[int]:
            unanswered = np.ones(len(free), bool)
            unanswered[[*state.closed, *exclude, *chosen]] = False
            unanswered[self._unasked] = False
            yield from np.flatnonzero(unanswered)[:count].tolist()

        def predict_proba(features: Floats) -> Floats:
            return self._fit(self._own_learner, answers).predict_proba(features)

        turn = Turn(answers, free, predict_proba, self._classifier is not None)
        try:
            with one_thread():
                for row in exclude:
                    take(row)
                wanted = (
                    chain(state.pool.unfamiliar, self._strategy.questions(turn))
                    if like is None
                    else self._like(turn, like)
                )
                proposed = chain(wanted, at_random(self.pool, free))
                for row in chain((row for row in proposed if free[row]), copies_last()):
                    chosen[int(row)] = None
                    if len(chosen) == count:
                        break
                    take(row)
        finally:
            for rows in borrowed:
                free[rows] = True
        return list(chosen)

    def _like(self, turn: Turn, name: str) -> Iterable[int]:
        strategy, learner = self._strategy, self.learner
        if learner is not self._own_learner:  # The strategy's own learner knows too little.
            strategy = Auto()
            strategy.share(self.committee)
        return strategy.like(turn, learner.classes_for(turn.answers).index(name))

    def predictor(self, state: State, by_committee: bool = False) -> Predict:
        """The fitted model. Its columns are the task's, for the state's classes."""
        answers = self.answers(state, by_committee)
        learner = self.committee if by_committee else self.learner
        if not (names := learner.classes_for(answers)):
            raise AsklessError("There are no answers to predict from; answer a few items first.")
        if len(names) > 1:
            self._fit(learner, answers)
        if isinstance(learner, Committee):  # A copy keeps this fit while more answers come in.
            learner = copy.copy(learner)
        return predicting_by(learner, answers, state)

    def rough_scores(self, state: State, rows: Indices) -> Floats:
        """Scores that rank each row's classes about as the predictor does, but are much quicker."""
        answers, learner = self.answers(state), self.learner
        if not isinstance(learner, Committee) or len(learner.classes_for(answers)) < 2:
            return self.predictor(state)(self.pool.matrix[rows], rows, None)
        with one_thread():
            scores = learner.fair_mix(answers).scores(learner.points(rows))
        return self._widener(state, answers)(scores)

    def before_picking(self, state: State) -> tuple[Indices, Floats]:
        """The rows of the picked answers, and for each the probabilities without its own."""
        answers = self.answers(state)
        if not len(answers.picked):
            return answers.picked, np.empty((0, len(self._task.columns(state.classes))))
        committee = self.committee
        self._fit(committee, answers)
        assert committee.shift
        shares = self._widener(state, answers)(committee.calibration(committee.shift.left_out))
        return answers.rows[committee.shift.picked.positions], shares

    def shares_from(self, state: State, answers: Answers, kept: Indices, rows: Indices) -> Floats:
        """For some rows, the probabilities that only the answers at `kept` would give."""
        shares = self.learner.shares_from(answers, kept, self.pool.matrix[rows], rows)
        return self._widener(state, answers)(shares)

    def trials(
        self, state: State, answers: Answers, count: int, folds: int, rows: Indices
    ) -> Callable[[], list[Floats]]:
        """For some rows, the probabilities from all the answers, and then without each of `count`
        of their `folds`. The function that this gives needs no lock.

        Folds depend on the rows alone, so the order of the answers does not matter.
        """
        learner, widened = self.learner, self._widener(state, answers)
        order = np.argsort(answers.rows.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15))
        fold = np.arange(len(answers)) % folds
        left_out = range(-1, count)  # There is no fold -1, so the first trial has every answer.
        if isinstance(learner, Committee) and len(answers) > MOST_FITTED_AGAIN:
            run = learner.trials(answers, [fold[order.argsort()] == out for out in left_out], rows)
            return lambda: list(map(widened, run()))
        twin, features = learner.twin(), self.pool.matrix[rows]
        return lambda: [
            widened(twin.shares_from(answers, order[fold != out], features, rows))
            for out in left_out
        ]

    def _widener(self, state: State, answers: Answers) -> Callable[[Floats], Floats]:
        """A function that moves probabilities from the learner's columns to the task's."""
        columns = state.columns_of(self.learner.classes_for(answers))
        width = len(self._task.columns(state.classes))

        def widened(shares: Floats) -> Floats:
            result = np.zeros((len(shares), width))
            result[:, columns] = shares
            return result

        return widened

    @property
    def learner(self) -> Learner:
        """What predicts. Only the committee can weigh guesses, or give several labels."""
        needs_committee = self.guesses or self._names or self._task.is_multi_label
        if needs_committee or isinstance(self._own_learner, Committee):
            return self.committee  # This also takes away a prior that has been withdrawn.
        return self._own_learner

    @property
    def committee(self) -> Committee:
        """The default learner, which also judges answers and likeness for every other one."""
        committee, several = self._committee, self._task.is_multi_label
        if self._has_new_prior:
            known = self.guesses, self._names
            committee.start_from(Prior(committee.views, *known, several) if any(known) else None)
            self._fitted, self._has_new_prior = {}, False
            self._sorter = self._sorted = None
        return committee

    @property
    def views(self) -> Views:
        return self._committee.views

    def explain(self, state: State, row: int, count: int) -> list[tuple[int, float]]:
        """The answered rows with most say in a row's prediction, each with its share."""
        answers, features = self.answers(state), self.pool.matrix[row]
        if not len(answers):
            raise AsklessError("There are no answers to explain by; answer a few items first.")
        say = (
            self._fit(self.learner, answers).explain(features) if answers.class_count > 1 else None
        )
        if say is None:
            nearest = NearestPrototypes(UnitCube(self.pool), count)
            nearest.fit(answers)
            say = nearest.explain(features)
        best = np.argsort(-say, kind="stable")[:count]
        return [(int(answers.rows[at]), float(say[at])) for at in best if say[at] > 0]

    def stop_rule(self, rows: int = WORKING_SET) -> tuple[Potentials, float | None]:
        """The strategy's own rule, or else the potentials of so many `rows` with no limit."""
        own = self._strategy.stop_rule(self.pool)
        return own or (Potentials(UnitCube(self.pool), size=rows), None)

    def twins(self, state: State) -> list[list[int]]:
        """Groups of equal rows that were given different answers."""
        twins: dict[int, list[int]] = {}
        for row in state.answers:
            twins.setdefault(int(self._copies.of(row)[0]), []).append(row)
        return [rows for rows in twins.values() if len({state.answers[row] for row in rows}) > 1]

    @cached_property
    def _copies(self) -> Copies:
        return Copies(self.pool)

    @cached_property
    def _committee(self) -> Committee:
        learner = self._strategy.default_learner(self.pool)
        return learner if isinstance(learner, Committee) else Committee(Views(self.pool))

    @cached_property
    def _own_learner(self) -> Learner:
        """The user's learner, or else the strategy's."""
        if self._classifier is None:
            return self._strategy.default_learner(self.pool)
        return ScikitLearner(self.pool, self._classifier)

    def _fit(self, learner: Learner, answers: Answers) -> Learner:
        if self._fitted.pop(learner, None) is not answers:
            learner.fit(answers)
        self._fitted[learner] = answers
        return learner

    def _free_rows(self, state: State) -> Mask:
        """Rows that are not answered or skipped, nor copies of one that is, and can be asked."""
        if state.closed is not self._closed:
            self._closed, self._counted = state.closed, 0
            self._free = np.ones(len(self.pool), bool)
            self._free[self._unasked] = False
        copies = self._copies
        for row in state.closed[self._counted :]:
            self._free[copies.of(row)] = False
        self._counted = len(state.closed)
        return self._free


def _wordings(names: Names | None) -> list[tuple[str, str]] | None:
    return list(names.wordings.items()) if names else None


def predicting_by(learner: Learner, answers: Answers, state: State) -> Predict:
    """A function that predicts by this learner, which has been fitted to the answers if it has two
    classes or more."""
    names, task = learner.classes_for(answers), state.task
    columns, width = state.columns_of(names), len(task.columns(state.classes))
    # Laplace's rule of succession, for one class: the rest belongs to those with no answer yet.
    unseen = 1 / (len(answers) + 2)
    others = max(width - 1, 1 + len(task.columns([])))
    rest = 0 if len(names) > 1 else unseen / others

    def predict(features: Floats, rows: Indices | None, guesses: Guesses | None) -> Floats:
        result = np.full((len(features), width), rest, float)
        if len(names) == 1:
            result[:, columns] = 1 - unseen
        elif rows is None:
            result[:, columns] = learner.predict_new(features, guesses)
        else:
            result[:, columns] = learner.predict_pool(features, rows)
        return result

    return predict


class Sample(NamedTuple):
    """A loop over some of the pool, for the first questions while the rest is being prepared."""

    rows: Indices
    loop: Loop

    def ask(self, state: State, count: int, exclude: Iterable[int]) -> list[int]:
        at, is_here = find_sorted(self.rows, np.array(list(exclude), int))
        chosen = self.loop.ask(state.within(self.rows), count, at[is_here].tolist())
        return self.rows[chosen].tolist()

    def features_of(self, row: int) -> Floats | None:
        at, is_here = find_sorted(self.rows, row)
        return self.loop.pool.matrix[at] if is_here else None
