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
from askless.learners import Answers, Committee, Learner, NearestPrototypes, ScikitLearner
from askless.learners.committee.views import Views
from askless.pool import Pool
from askless.pool.copies import Copies
from askless.pool.cube import UnitCube
from askless.project.state import State
from askless.strategies import Strategy, Turn
from askless.strategies.papers.potentials import Potentials
from askless.strategies.random import at_random

Predict = Callable[[Floats, bool], Floats]
"""From features, and whether they are from outside the pool, to probabilities."""


class Loop:
    def __init__(self, pool: Pool, strategy: Strategy, classifier: Any) -> None:
        """`classifier` is the user's own learner, or None for the strategy's."""
        self.pool = pool
        self._strategy = copy.deepcopy(strategy)
        self._classifier = classifier
        self._prepared = False
        self._fitted: Answers | None = None
        self._closed: list[int] | None = None

    def ask(
        self, state: State, count: int, exclude: Iterable[int] = (), like: str | None = None
    ) -> list[int]:
        """`like` names a class with answers, to find more of."""
        if not self._prepared:
            self._strategy.prepare(self.pool)
            self._prepared = True
        (answers, names), free = state.encoded(), self._free_rows(state)
        exclude = set(exclude)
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
            yield from np.flatnonzero(unanswered)[:count]

        own_learner = self._classifier is not None
        turn = Turn(answers, free, lambda rows: self._fit(answers).predict_proba(rows), own_learner)
        try:
            with one_thread():
                for row in exclude:
                    take(row)
                wanted = (
                    chain(state.pool.unfamiliar, self._strategy.questions(turn))
                    if like is None
                    else self._strategy.like(turn, names.index(like))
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

    def predictor(self, state: State, by_committee: bool = False) -> Predict:
        """Its columns are in the order of the state's classes."""
        answers, names = state.encoded()
        if not names:
            raise AsklessError("There are no answers to predict from; answer a few items first.")
        columns, width = state.columns_of(names), len(state.classes)
        learner = self._fit(answers) if len(names) > 1 else None
        if learner and by_committee:
            (learner := self.committee).fit(answers)
        # Laplace's rule of succession, for one class: the rest belongs to those with no answer yet.
        unseen = 1 / (len(answers) + 2)

        def predict(features: Floats, are_new: bool) -> Floats:
            result = np.full(
                (len(features), width), 0 if learner else unseen / max(width - 1, 1), float
            )
            result[:, columns] = 1 - unseen
            if learner:
                result[:, columns] = (learner.predict_new if are_new else learner.predict_proba)(
                    features
                )
            return result

        return predict

    @cached_property
    def committee(self) -> Committee:
        """The default learner, which also judges answers and likeness for every other one."""
        learner = self._strategy.default_learner(self.pool)
        return learner if isinstance(learner, Committee) else Committee(Views(self.pool))

    def explain(self, state: State, row: int, count: int) -> list[tuple[int, float]]:
        """The answered rows with most say in a row's prediction, each with its share."""
        answers, features = state.encoded()[0], self.pool.matrix[row]
        if not len(answers):
            raise AsklessError("There are no answers to explain by; answer a few items first.")
        say = self._fit(answers).explain(features) if answers.class_count > 1 else None
        if say is None:
            nearest = NearestPrototypes(UnitCube(self.pool), count)
            nearest.fit(answers)
            say = nearest.explain(features)
        best = np.argsort(-say, kind="stable")[:count]
        return [(int(answers.rows[at]), float(say[at])) for at in best if say[at] > 0]

    def stop_rule(self) -> tuple[Potentials, float | None]:
        return self._strategy.stop_rule(self.pool)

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
    def learner(self) -> Learner:
        if self._classifier is None:
            return self._strategy.default_learner(self.pool)
        return ScikitLearner(self.pool, self._classifier)

    def _fit(self, answers: Answers) -> Learner:
        if answers is not self._fitted:
            self._fitted = None
            self.learner.fit(answers)
            self._fitted = answers
        return self.learner

    def _free_rows(self, state: State) -> Mask:
        """Rows that are not answered or skipped, nor copies of one that is."""
        if state.closed is not self._closed:
            self._closed, self._counted = state.closed, 0
            self._free = np.ones(len(self.pool), bool)
        copies = self._copies
        for row in state.closed[self._counted :]:
            self._free[copies.of(row)] = False
        self._counted = len(state.closed)
        return self._free


class Sample(NamedTuple):
    """A loop over some of the pool, for the first questions while the rest is being prepared."""

    rows: Indices
    loop: Loop

    def ask(self, state: State, count: int, exclude: Iterable[int]) -> list[int]:
        at, is_here = find_sorted(self.rows, np.array(list(exclude), int))
        return self.rows[
            self.loop.ask(state.within(self.rows), count, at[is_here].tolist())
        ].tolist()

    def features_of(self, row: int) -> Floats | None:
        at, is_here = find_sorted(self.rows, row)
        return self.loop.pool.matrix[at] if is_here else None
