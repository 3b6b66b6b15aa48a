"""Which kind of question comes next: an outlier, a hunt for a rare class, or the most useful."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from askless.arrays import Floats, Indices
from askless.execution import stack_chunks
from askless.learners import Answers, Committee
from askless.learners.committee.members import Mix, lead
from askless.learners.committee.views import Views
from askless.pool import Pool
from askless.pool.copies import Copies
from askless.strategies.auto.hunt import HUNT_EVERY, rare_class, rows_near
from askless.strategies.auto.index import SMALL_POOL, PoolIndex
from askless.strategies.auto.scout import Scout
from askless.strategies.auto.working_set import WorkingSet
from askless.strategies.base import Strategy, Turn

RANDOM_ROWS = 1600
SYNTHESISED_ROWS = 384
ROWS_IN_A_HUNT = 48
ROWS_RANKED = 400
# Scouting and hunting need answers to steer by, so the rest of a larger batch does without.
BATCH_WITH_SCOUTING = 100


@dataclass
class Auto(Strategy):
    """Asks what would most reduce doubt, and now and then looks for new and rare classes."""

    takes_several_labels = True

    def __post_init__(self) -> None:
        self._shared: Committee | None = None
        self._working: WorkingSet | None = None

    def prepare(self, pool: Pool) -> None:
        super().prepare(pool)
        self._committee = self.default_learner(pool)
        self._index = PoolIndex(self._committee.views.plain)
        self._scout = Scout(self._committee.views, self._index)
        self._copies = Copies(pool)

    def share(self, committee: Committee) -> None:
        """Prepare to ask by a committee that is there already."""
        self._shared = committee
        self.prepare(committee.views.pool)

    def default_learner(self, pool: Pool) -> Committee:
        if self._shared is None:
            self._shared = Committee(Views(pool))
        return self._shared

    def questions(self, turn: Turn) -> Iterator[int]:
        answers, working = turn.answers, self._working_set(turn.answers)
        taken = answers.fair.rows[: self._committee.taken]
        answered = self._copies.first_of(np.r_[taken, answers.rows[answers.picked]])
        useful = working.most_useful(answered, turn.free)
        # A useful prior points to rare classes already, and sets of labels are no classes.
        may_hunt = answers.sets is None and not self._committee.useful
        batch: list[int] = []
        for position in range(len(answers), len(answers) + BATCH_WITH_SCOUTING):
            row = self._scout.outlier(answers, turn.free, batch)
            if row is None and working.predicted is not None and may_hunt:
                code = rare_class(answers, working.predicted, position)
                row = None if code is None else self._on_the_edge(working.mix, code, turn, position)
            if row is None:
                row = next(useful, None)
            if row is None:
                return
            batch.append(row)
            yield row
        yield from useful

    def like(self, turn: Turn, code: int) -> Iterator[int]:
        answers = turn.answers
        examples, committee = answers.rows[answers.are_of(code)], self._committee
        mix = committee.mix(answers) if len(committee.classes_for(answers)) > 1 else None
        if mix and not len(examples):  # Only the prior tells of the class.
            yield from self._likeliest(mix, code, turn, examples)
            return
        for step in count():
            size = ROWS_IN_A_HUNT * 2**step
            rows = rows_near(self._index, examples, turn.free, size, len(answers) + step)
            if not len(rows):
                return
            if mix:
                around = rows_near(
                    self._index, examples, turn.free, max(ROWS_RANKED, size), len(answers)
                )
                likeliest = self._likeliest(mix, code, turn, around)
                # Until the committee knows the class, the two guides take turns.
                is_known = _recognises(mix, code)
                rows = likeliest if is_known else np.c_[rows, likeliest[: len(rows)]].ravel()
            yield from rows[: size // 2]

    def _likeliest(self, mix: Mix, code: int, turn: Turn, around: Indices) -> Indices:
        """The free nodes and the rows `around` a class's examples, likeliest members first."""
        committee, nodes = self._committee, self._committee.views.nodes
        rows = np.union1d(around, nodes[turn.free[nodes]])
        if not len(rows):
            return rows
        scores = stack_chunks(lambda some: mix.scores(committee.points(rows[some])), len(rows), 128)
        leads = _lead_of(scores, code) if turn.answers.sets is None else scores[:, code]
        return rows[np.argsort(-leads, kind="stable")]

    def _on_the_edge(self, mix: Mix, code: int, turn: Turn, position: int) -> int | None:
        """Of the rows around a class's examples, the one nearest to its boundary, if known."""
        examples = turn.answers.rows[turn.answers.codes == code]
        rows = rows_near(self._index, examples, turn.free, ROWS_IN_A_HUNT, position // HUNT_EVERY)
        if not len(rows):
            return None
        # The class's first answer may still be waiting for its block, and so not be in the mix.
        if code >= mix.targets.shape[1] or not _recognises(mix, code):
            return int(rows[0])
        scores = mix.scores(self._committee.points(rows))
        return int(rows[np.abs(_lead_of(scores, code)).argmin()])

    def _working_set(self, answers: Answers) -> WorkingSet:
        committee = self._committee
        committee.follow(answers)
        if not self._working or not self._working.serves(answers):
            at_epoch_start = answers.fair.first(committee.checkpoint(answers.fair))
            sample, others = map(self._copies.first_of, self._draw(at_epoch_start))
            self._working = WorkingSet(committee, answers, sample, others)
        self._working.catch_up(answers)
        return self._working

    def _draw(self, answers: Answers) -> tuple[Indices, Indices]:
        """A random sample, which is the whole of a small pool, and rows along the boundaries."""
        sample, rng = self._committee.views.nodes, self.pool.rng("working set", len(answers))
        if len(sample) > SMALL_POOL:
            sample = rng.choice(sample, RANDOM_ROWS, replace=False)
        return sample, self._index.along_boundaries(answers, SYNTHESISED_ROWS, rng)


def _lead_of(scores: Floats, code: int) -> Floats:
    return lead(scores, np.arange(scores.shape[1]) == code)


def _recognises(mix: Mix, code: int) -> bool:
    """Whether the committee gets most of a class's answers right, each left out in turn. Until it
    does, nearness to its examples is the better guide."""
    is_right = mix.left_out[mix.targets[:, code] > 0].argmax(axis=1) == code
    return bool(2 * is_right.sum() > len(is_right))
