"""Wang, Hu, Yuan and Lu's query synthesis with nearest-neighbour search, in input space.

The paper has two classes and starts from labelled rows. Here every two classes that border each
other have an opposite pair, and exploring finds the classes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.errors import check_choice, check_count, check_number
from askless.learners import Answers, Follower
from askless.pool import Pool
from askless.pool.clusters import Space
from askless.pool.cube import UnitCube
from askless.pool.distances import squared_norms
from askless.strategies.base import Strategy, Turn
from askless.strategies.covering import Covering
from askless.strategies.papers.borders import Borders
from askless.strategies.papers.compact import CompactPool, WholePool

FIRST_EXPLORING_QUESTIONS = 10


@dataclass
class OppositePair:
    ends: dict[int, Floats]
    """A point for each of two classes."""
    rows: dict[int, Indices]
    """The rows whose mean each end is."""
    steps: int = 0

    @property
    def midpoint(self) -> Floats:
        one, other = self.ends.values()
        return (one + other) / 2

    def midperpendicular(self, direction: Floats, reach: float) -> Floats:
        """Algorithm 2, with lambda equal to `reach` times the distance between the ends."""
        one, other = self.ends.values()
        axis = one - other
        squared_length = float(axis @ axis)
        if squared_length == 0:
            return one
        across = direction - float(direction @ axis) / squared_length * axis
        size = float(np.linalg.norm(across))
        if size <= 1e-5 * np.linalg.norm(direction):  # A line has no perpendicular.
            return self.midpoint
        return self.midpoint + across * (reach * squared_length**0.5 / size)


@dataclass
class Synthesis(Strategy, Follower):
    """Computes a point on a class boundary, and asks for the real item nearest to it."""

    bisections: int = 3
    """The paper's b: how many steps of binary search start each pair."""
    reach: float = 0.5
    """The paper's lambda, as a share of the distance between the pair's ends."""
    compact: float = 0.1
    """The compact pool's size: a share of the rows if below 1, else a count. 0 uses every row."""
    search: str = "auto"
    """How to search every row: exact, approximate, or auto, which is exact on small pools."""
    explore_every: int = 3
    """One question in this many looks for new classes. 0 explores only until two are known."""

    def __post_init__(self) -> None:
        check_count("bisections", self.bisections, 0)
        check_number("reach", self.reach, 0, 1000)
        check_number("compact", self.compact, 0)
        check_choice("search", self.search, ("auto", "exact", "approximate"))
        check_count("explore_every", self.explore_every, 0)

    def prepare(self, pool: Pool) -> None:
        super().prepare(pool)
        self._space = self._make_space()
        self._compact = CompactPool(self._space, self.compact or 0.1)  # Section 3.3.
        self._candidates = self._compact if self.compact else WholePool(self._space, self.search)

    def checkpoint(self, answers: Answers) -> int:
        return answers.given

    def restart(self, answers: Answers) -> None:
        self._borders = Borders(len(self._space.rows(0)))
        self._pairs: dict[tuple[int, int], OppositePair] = {}
        self._covering = Covering(self._compact)
        for row, code in zip(answers.rows, answers.codes, strict=True):
            self._note(self._space.rows(row), int(code))
        self._open_pairs(answers)

    def absorb(self, answers: Answers) -> None:
        point, code = self._space.rows(answers.rows[-1]), int(answers.codes[-1])
        # Answers may come late or unasked, so the pair that one moves is found from where it lies.
        pairs = [self._pairs[border] for border in self._borders.current if code in border]
        if pairs and not self._explores_at(len(answers) - 1):
            pair = pairs[squared_norms(np.array([p.midpoint for p in pairs]) - point).argmin()]
            # Algorithm 1, lines 6 to 10; algorithm 3, lines 8 to 12.
            pair.ends[code], pair.rows[code] = point, answers.rows[-1:]
            pair.steps += 1
        self._note(point, code)
        self._open_pairs(answers)

    def questions(self, turn: Turn) -> Iterator[int]:
        self.follow(turn.answers)
        borders, covering = self._borders.current, self._covering
        taken: set[tuple[int, int]] = set()
        for position in count(len(turn.answers)):
            if not borders or self._explores_at(position):
                row = self._candidates.nearest(covering.widest_gap(), turn.free)
            else:
                rng = self.pool.rng("synthesis", position)
                waiting = [border for border in borders if border not in taken] or borders
                border = waiting[self.pool.rng("border", position).integers(len(waiting))]
                pair = self._pairs[border]
                bisects = pair.steps < self.bisections and border not in taken  # Algorithm 1.
                row = self._query(pair, 0 if bisects else self.reach, rng, turn.free)
                taken.add(border)
            if row is None:
                return
            yield row
            covering = covering.plus(self._space.rows(row))

    def _make_space(self) -> Space:
        return UnitCube(self.pool)

    def _query(
        self, pair: OppositePair, reach: float, rng: np.random.Generator, free: Mask
    ) -> int | None:
        """The free row nearest to the point at `reach` along a random midperpendicular."""
        direction = rng.standard_normal(self.pool.width, dtype=np.float32)
        return self._candidates.nearest(pair.midperpendicular(direction, reach), free)

    def _explores_at(self, position: int) -> bool:
        every = self.explore_every
        return every > 0 and (position < FIRST_EXPLORING_QUESTIONS or position % every == 0)

    def _note(self, point: Floats, code: int) -> None:
        self._borders.add(point, code)
        self._covering = self._covering.plus(point)

    def _open_pairs(self, answers: Answers) -> None:
        """A new border starts from its classes' centroids (algorithm 3, line 1)."""
        for border in self._borders.current:
            if border not in self._pairs:
                self._pairs[border] = OppositePair(
                    {code: self._borders.centroid(code) for code in border},
                    {code: answers.rows[answers.codes == code] for code in border},
                )
