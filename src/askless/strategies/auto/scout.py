"""Looking for classes that no answer has shown yet."""

import math

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask
from askless.execution import stack_chunks
from askless.learners import Answers, Follower
from askless.learners.committee.schedule import epoch
from askless.learners.committee.views import Views
from askless.pool.distances import Points, nearest, squared_norms
from askless.strategies.auto.index import PoolIndex

ROWS_TESTED_FOR_ISOLATION = 100_000
MOST_ISOLATED = 2000
FIRST_SCOUT = 10
SCOUT_EVERY = 4
# A blatant outlier is this many times as strange as the median row.
BLATANT = 100.0
# Each turn that brings no new class raises that bar by this factor.
BAR_AFTER_MISS = 1.1
FIRST_ROUTINE_SCOUT = 64
ISOLATION_RANK = 3
MOST_MISSES = 200
LATEST_ANSWERS = 20_000


class Scout(Follower):
    """Offers the strangest landmark: one that is far from other rows, and from every answer."""

    def __init__(self, views: Views, index: PoolIndex) -> None:
        self._views = views
        # Format 1 cached other landmarks. A new key spares its features, unlike a new recipe.
        found = views.pool.remember("landmarks by clusters", lambda: _find_landmarks(views, index))
        self._rows, self._isolation = found["rows"], found["isolation"]
        self._is_typical = found["is_typical"]
        self._points = Points(views.whitened(self._rows))

    def outlier(self, answers: Answers, free: Mask, batch: list[int]) -> int | None:
        """The row to ask after those of `batch`, if this turn is one for an outlier."""
        position = len(answers) + len(batch)
        is_square = position >= FIRST_ROUTINE_SCOUT and math.isqrt(position) ** 2 == position
        routine = is_square or (answers.class_count < 2 and position % 2 == 0)
        if position < FIRST_SCOUT or not (routine or position % SCOUT_EVERY == 0):
            return None
        self.follow(answers)
        squared = self._squared
        for point in self._views.whitened(np.array(batch, int)):
            squared = np.minimum(squared, self._points.squared_distances_to(point))
        strangeness = np.sqrt(squared * self._isolation)
        best = np.where(free[self._rows], strangeness, -1).argmax()
        newest_class = (answers.codes == answers.class_count - 1).argmax() if len(answers) else 0
        misses = min((position - max(newest_class, answers.given)) // SCOUT_EVERY, MOST_MISSES)
        bar = BLATANT * BAR_AFTER_MISS**misses * float(np.median(strangeness[self._is_typical]))
        worth_asking = free[self._rows[best]] and (routine or strangeness[best] > bar)
        return int(self._rows[best]) if worth_asking else None

    def checkpoint(self, answers: Answers) -> int:
        return epoch(len(answers)).start

    def restart(self, answers: Answers) -> None:
        self._squared = np.full(len(self._rows), 1e15, "f4")
        if len(answers):
            answered = self._views.whitened(answers.rows[-LATEST_ANSWERS:])
            points = self._points.coordinates
            self._squared = squared_norms(points - answered[nearest(points, answered)])

    def absorb(self, answers: Answers) -> None:
        squared = self._points.squared_distances_to(self._views.whitened(answers.rows[-1:])[0])
        np.minimum(self._squared, squared, out=self._squared)


def _find_landmarks(views: Views, index: PoolIndex) -> Arrays:
    """The most isolated rows, beside typical ones from every corner of the pool."""
    typical, tested = views.nodes[:MOST_ISOLATED], views.pool.sample(ROWS_TESTED_FOR_ISOLATION)
    if index.clusters:
        typical = index.clusters.layer(0)
        tested = np.unique(np.r_[tested, typical, index.clusters.rims()])

    def isolation_of(rows: Indices) -> Floats:
        return stack_chunks(
            lambda chunk: views.isolation(rows[chunk], ISOLATION_RANK), len(rows), 128
        )

    isolated = tested[np.argsort(-isolation_of(tested), kind="stable")[:MOST_ISOLATED]]
    rows = np.union1d(typical, isolated)
    return {"rows": rows, "isolation": isolation_of(rows), "is_typical": np.isin(rows, typical)}
