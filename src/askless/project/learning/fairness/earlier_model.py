"""The labels that a group of answers replaced: those that the fair answers before it gave."""

from functools import cached_property

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.labels import Task
from askless.learners import Answers, Committee
from askless.project.learning.fairness.evidence import Comparison

ROWS_OF_THE_POOL = 400
# However large it is, a sample that a person took is off centre by this share of the variance.
UNEVEN = 0.03


class EarlierModel:
    """A committee of the fair answers before a group. It is fitted only when it is first used."""

    def __init__(self, committee: Committee, task: Task, answers: Answers) -> None:
        self._committee = committee
        self._task = task
        self._answers = answers
        self.names = committee.classes_for(answers)
        self._classes = [name for name in self.names if name not in task.columns([])]

    def lacks(self, group: Answers) -> Mask:
        """Which answers have a class that it does not know."""
        return (group.targets @ ~np.isin(group.classes, self.names))[group.codes] > 0

    def compare(self, group: Answers) -> Comparison:
        labels, doubts = self._labels(group.rows)
        pool_labels, pool_doubts = self._pool
        flags, is_new = self._flags(group), self.lacks(group)
        shares = np.array([(pool_labels == each).all(axis=1).mean() for each in flags])
        return Comparison(
            differs=is_new | (labels != flags[group.codes]).any(axis=1),
            doubts=doubts,
            mean_doubt=float(pool_doubts.mean()),
            agreement_by_chance=float(np.mean(shares[group.codes] * ~is_new)),
            off_centre=self.off_centre(group.rows),
        )

    def counts_and_shares(self, group: Answers) -> tuple[Floats, Floats]:
        """For each class that it knows, the count in the group and the share of the pool."""
        counts = self._flags(group)[group.codes].sum(axis=0, dtype=float)
        return counts, self._pool[0].mean(axis=0) + 1e-9

    def off_centre(self, rows: Indices) -> float:
        views = self._committee.views
        own, pool = views.whitened(rows), views.whitened(views.pool.sample(ROWS_OF_THE_POOL))
        by_chance = pool.var(axis=0).sum() * (1 / len(own) + 1 / len(pool) + UNEVEN)
        return float(np.sum((own.mean(axis=0) - pool.mean(axis=0)) ** 2) / (by_chance + 1e-9))

    def _flags(self, group: Answers) -> Mask:
        """For each of the group's codes, a flag under each class that this model knows."""
        flags = np.zeros((group.class_count, len(self._classes)), bool)
        for name, column in zip(group.classes, group.targets.T, strict=True):
            if name in self._classes:
                flags[:, self._classes.index(name)] = column > 0
        return flags

    @cached_property
    def _fitted(self) -> Committee:
        twin = self._committee.twin()
        twin.fit(self._answers)
        return twin

    @cached_property
    def _pool(self) -> tuple[Mask, Floats]:
        return self._labels(self._committee.views.pool.sample(ROWS_OF_THE_POOL))

    def _labels(self, rows: Indices) -> tuple[Mask, Floats]:
        """A flag under each row's labels, and the doubt in them."""
        task, columns = self._task, self._task.columns(self._classes)
        shares = np.zeros((len(rows), len(columns)))
        found = self._fitted.predict_pool(self._committee.views.pool.matrix[rows], rows)
        shares[:, [columns.index(name) for name in self.names]] = found
        decided = task.decide(shares)
        return task.flags(decided, len(self._classes)), 1 - task.chance(decided, shares)
