"""A bounded set of rows that stands for the pool, with the committee's doubt about each."""

from collections.abc import Iterator

import numpy as np

from askless.arrays import Floats, Indices, Mask, find_sorted
from askless.execution import map_jobs, spans
from askless.learners import Answers, Committee
from askless.learners.committee.kernels import BIAS, Linear
from askless.learners.committee.members import Mix
from askless.learners.committee.prior import NAMES
from askless.strategies.auto.shortlist import Shortlist

# The shortlist is this share of the working set, and there are twice as many reference rows.
SHORTLIST_SHARE = 0.08
SHORTEST_SHORTLIST = 160
ANSWERS_AT_ONCE = 100
ANSWERS_BEFORE_DOUBT = 4
# Powers of doubt: a row's odds of being shortlisted, its worth there, and a reference row's weight.
ODDS_POWER = 4
WORTH_POWER = 2
REFERENCE_POWER = 6
# Names go wrong for whole clusters at once, which their typical rows mend best.
WORTH_POWER_BY_NAMES = 0.7
LEAST_DOUBT = 0.01
# With several labels an item, a label is given about when its score reaches this share of the best
# one, or reaches this score.
SHARE_OF_THE_BEST = 0.7
ENOUGH_FOR_A_LABEL = 0.4


class WorkingSet:
    """Lasts for one epoch of the committee, and keeps each row's likeness to each answer."""

    predicted: Floats | None
    """Each class's share of the pool, once there are enough answers to doubt anything."""
    mix: Mix
    """What those shares come from."""

    def __init__(
        self, committee: Committee, answers: Answers, sample: Indices, others: Indices
    ) -> None:
        """`sample` stands for the pool; `others` are only candidates. Rows may repeat."""
        rows = np.r_[sample, others]
        self._rows = rows
        self._sample = slice(len(sample))
        self._distinct, self._firsts = np.unique(rows, return_index=True)
        self._points = committee.points(rows)
        self._committee = committee
        self.members = committee.members
        self._blocks = committee.blocks
        self._rng = committee.views.pool.rng
        # A linear member scores rows more quickly from its weights than from their likeness.
        kept = {at: k for at, k in enumerate(self.members.kernels) if not isinstance(k, Linear)}
        self._likeness_of = {at: kernel.against(self._points) for at, kernel in kept.items()}
        self._likeness = {at: np.empty((len(self.members.codes), len(rows)), "f4") for at in kept}
        self._blocks_seen = 0
        self._is_by_names = committee.useful == [NAMES]
        self._shortlist_size = max(round(SHORTLIST_SHARE * len(rows)), SHORTEST_SHORTLIST)
        # Fitting the shift takes far longer than a question may, so it too lasts for the epoch.
        self._picked = _picked_in(answers)
        self._shift = committee.shift_of_epoch(answers)
        self._shifts = self._shift(self._points).T if self._shift else None

    def serves(self, answers: Answers) -> bool:
        """Whether it is still the one for these answers, which the committee has followed."""
        return self.members is self._committee.members and self._picked == _picked_in(answers)

    def catch_up(self, answers: Answers) -> None:
        """Take in the answers that the committee has."""
        if self._blocks_seen == len(self._blocks):
            return
        for block in self._blocks[self._blocks_seen :]:
            parts = spans(block.stop - block.start, ANSWERS_AT_ONCE)
            jobs = [slice(block.start + part.start, block.start + part.stop) for part in parts]
            map_jobs(self._measure, jobs, at_once=len(jobs) > 1)
        count = self._count = self._blocks[-1].stop
        self._shortlists: dict[int, Shortlist] = {}
        self._doubt = np.ones(len(self._rows), "f4")
        self.predicted = None
        has_learnt = count >= ANSWERS_BEFORE_DOUBT and np.ptp(self.members.codes[:count]) > 0
        if has_learnt or self._committee.prior:
            self.mix = self._committee.mix_of_blocks(answers)
            self.mix.shift = self._shift
            scores = self._score(self.mix)
            best = scores.max(axis=0)
            if answers.sets is None:
                is_chosen = scores == best
                worst_chosen = best
            else:
                is_chosen = scores >= _least_for_a_label(best)
                worst_chosen = np.where(is_chosen, scores, 2).min(axis=0)
            best_other = np.where(is_chosen, -1, scores).max(axis=0)
            self._doubt = np.clip(1 - worst_chosen + best_other, LEAST_DOUBT, 1)
            self.predicted = is_chosen[:, self._sample].mean(axis=1)
        self._blocks_seen = len(self._blocks)

    def _measure(self, answers: slice) -> None:
        for at, likeness_of in self._likeness_of.items():
            self._likeness[at][answers] = likeness_of(self.members.points[answers])

    def _score(self, mix: Mix) -> Floats:
        """Shape (classes, rows)."""
        scores = np.zeros((mix.duals.shape[2], len(self._rows)), "f4")
        if mix.prior:
            scores += mix.prior(self._points).T
        if self._shifts is not None:
            scores += self._shifts
        for at in np.flatnonzero(mix.weights).tolist():
            if at in self._likeness:
                scores += mix.duals[at].T @ self._likeness[at][: len(mix.points)]
            else:
                scores += mix.kernels[at].scorer(mix.points, mix.duals[at])(self._points).T
        return scores

    def most_useful(self, answered: Indices, free: Mask) -> Iterator[int]:
        """A large batch moves on to longer shortlists, so that there is always a choice."""
        size = self._shortlist_size * (3 if self.predicted is None else 1)
        while True:
            if size not in self._shortlists:
                self._shortlists[size] = self._shortlist(answered, size)
            shortlist = self._shortlists[size]
            if len(shortlist.rows) < size:
                yield from shortlist.picks(free, len(shortlist.rows))
                return
            yield from shortlist.picks(free, size // 3)
            size *= 4

    def _shortlist(self, answered: Indices, size: int) -> Shortlist:
        at, is_here = find_sorted(self._distinct, answered)
        short = np.delete(self._firsts, at[is_here])
        rng, doubt = self._rng("shortlist", self._count), self._doubt
        short = np.sort(short[_draw(doubt[short] ** ODDS_POWER, size, rng)[0]])
        matter = doubt[self._sample] ** REFERENCE_POWER
        reference, weights = _draw(matter, 2 * self._shortlist_size, rng)
        kernel = self.members.kernels[0]
        factor = self.members.factors[0, : self._count, : self._count]
        likeness = self._likeness[0][: self._count]
        explained = factor @ likeness.take(short, axis=1)
        points = self._points.take(short, axis=0)
        covariance = kernel.against(self._points.take(reference, axis=0))(points)
        covariance -= (explained.T @ factor) @ likeness.take(reference, axis=1)
        covariance *= np.sqrt(weights)
        variance = 1 + BIAS - np.einsum("ij,ij->j", explained, explained)
        worth = doubt[short] ** (WORTH_POWER_BY_NAMES if self._is_by_names else WORTH_POWER)
        return Shortlist(
            rows=self._rows[short],
            points=points,
            kernel=kernel,
            worth=worth,
            variance=variance,
            covariance=covariance,
            explained=explained,
        )


def _picked_in(answers: Answers) -> tuple[object, ...]:
    """While this is equal, so are the picked answers and the classes' columns."""
    if answers.is_picked is None:
        return ()
    rows, codes = answers.rows[answers.picked], answers.codes[answers.picked]
    sets = None if answers.sets is None else answers.sets[codes].tobytes()
    return rows.tobytes(), codes.tobytes(), sets, answers.classes


def _least_for_a_label(best: Floats) -> Floats:
    """With several labels an item, about the least score for which a label is given."""
    return np.minimum(np.minimum(SHARE_OF_THE_BEST * best, best), ENOUGH_FOR_A_LABEL)


def _draw(weights: Floats, count: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Priority sampling: the heavier, the likelier, with new weights that keep sums unbiased."""
    if len(weights) <= count:
        return np.arange(len(weights)), weights
    priority = weights / (1 - rng.random(len(weights), np.float32))
    order = np.argpartition(-priority, count)
    drawn = np.sort(order[:count])
    return drawn, np.maximum(weights[drawn], priority[order[count]])
