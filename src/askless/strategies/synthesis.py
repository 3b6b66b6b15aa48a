"""Wang, Hu, Yuan and Lu's query synthesis with nearest-neighbour search, in input space.

The paper has two classes and starts from labelled rows. Here every two classes that border each
other have an opposite pair, and exploring finds the classes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from askless.arrays import Floats
from askless.errors import check_choice, check_count, check_number
from askless.learners import Answers, Follower
from askless.pool import Pool
from askless.pool.compact import CompactPool, WholePool
from askless.pool.cube import UnitCube
from askless.pool.distances import squared_norms
from askless.strategies.base import Strategy, Turn
from askless.strategies.borders import Borders

FIRST_EXPLORING_QUESTIONS = 10


@dataclass
class OppositePair:
    ends: dict[int, Floats]
    """A point for each of two classes."""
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
        if size < 1e-5 * np.linalg.norm(direction):  # A line has no perpendicular.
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
        self._cube = UnitCube(pool)
        self._compact = CompactPool(self._cube, self.compact or 0.1)  # Section 3.3.
        self._candidates = self._compact if self.compact else WholePool(self._cube, self.search)

    def checkpoint(self, answers: Answers) -> int:
        return answers.given

    def restart(self, answers: Answers) -> None:
        self._borders = Borders(self.pool.width)
        self._pairs: dict[tuple[int, int], OppositePair] = {}
        self._to_answer = np.full(len(self._compact.cells.centres), np.inf, "f4")
        for row, code in zip(answers.rows, answers.codes, strict=True):
            self._cover(self._cube.rows(row), int(code))
        self._open_pairs()

    def absorb(self, answers: Answers) -> None:
        point, code = self._cube.rows(answers.rows[-1]), int(answers.codes[-1])
        # Answers may come late or unasked, so the pair that one moves is found from where it lies.
        pairs = [self._pairs[border] for border in self._borders.current if code in border]
        if pairs and not self._explores_at(len(answers) - 1):
            pair = pairs[squared_norms(np.array([p.midpoint for p in pairs]) - point).argmin()]
            pair.ends[code] = point  # Algorithm 1, lines 6 to 10; algorithm 3, lines 8 to 12.
            pair.steps += 1
        self._cover(point, code)
        self._open_pairs()

    def questions(self, turn: Turn) -> Iterator[int]:
        self.follow(turn.answers)
        borders, cells = self._borders.current, self._compact.cells
        to_asked, taken = self._to_answer, set()
        for position in count(len(turn.answers)):
            if not borders or self._explores_at(position):
                # The cell whose rows lie farthest, in sum, from everything asked so far.
                cell = (cells.sizes * np.minimum(to_asked, 1).astype(float)).argmax()
                point = cells.centres.coordinates[cell]
            else:
                rng = self.pool.rng("synthesis", position)
                direction = rng.standard_normal(self.pool.width, dtype=np.float32)
                waiting = [border for border in borders if border not in taken] or borders
                border = waiting[rng.integers(len(waiting))]
                pair = self._pairs[border]
                if pair.steps < self.bisections and border not in taken:
                    point = pair.midpoint  # Algorithm 1.
                else:
                    point = pair.midperpendicular(direction, self.reach)
                taken.add(border)
            row = self._candidates.nearest(point, turn.free)
            if row is None:
                return
            yield row
            to_asked = np.minimum(
                to_asked, cells.centres.squared_distances_to(self._cube.rows(row))
            )

    def _explores_at(self, position: int) -> bool:
        every = self.explore_every
        return every > 0 and (position < FIRST_EXPLORING_QUESTIONS or position % every == 0)

    def _cover(self, point: Floats, code: int) -> None:
        self._borders.add(point, code)
        squared = self._compact.cells.centres.squared_distances_to(point)
        np.minimum(self._to_answer, squared, out=self._to_answer)

    def _open_pairs(self) -> None:
        """A new border starts from its classes' centroids (algorithm 3, line 1)."""
        for border in self._borders.current:
            if border not in self._pairs:
                self._pairs[border] = OppositePair({c: self._borders.centroid(c) for c in border})
