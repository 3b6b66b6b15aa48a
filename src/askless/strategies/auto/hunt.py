"""Finding more examples of one class, anywhere in the pool."""

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.learners import Answers
from askless.pool.distances import squared_norms
from askless.strategies.auto.index import PoolIndex

LATEST_EXAMPLES = 500
# A query starts from the middle of so many examples that lie near each other.
FELLOWS = 8
ROWS_COMPARED = 12_000
PUSH = 2.0

HUNT_EVERY = 4
# A class is rare while it is predicted for less than this part of an even share.
RARE = 0.1
ENOUGH_ANSWERS = 12
PATIENCE = 60


def rare_class(answers: Answers, predicted: Floats, position: int) -> int | None:
    """The class to hunt at `position`, if this turn is one for a hunt.

    `predicted` holds each class's share of the pool. A class that hunts fail to add to, such as a
    slip of the keyboard, is soon left alone.
    """
    if position % HUNT_EVERY != 1 or not len(answers):
        return None
    counts, latest = np.bincount(answers.codes), np.zeros(answers.class_count, int)
    latest[answers.codes] = np.maximum(np.arange(len(answers)), answers.given)
    shares = np.pad(predicted, (0, len(counts)))[: len(counts)]
    wanted = (shares < RARE / len(counts)) & (counts < ENOUGH_ANSWERS)
    codes = np.flatnonzero(wanted & (position - latest < PATIENCE))
    return int(codes[position // HUNT_EVERY % len(codes)]) if len(codes) else None


def rows_near(index: PoolIndex, examples: Indices, free: Mask, count: int, turn: int) -> Indices:
    """Free rows around a class's examples, likeliest first. Each `turn` starts elsewhere."""
    points = index.space.rows(examples[-LATEST_EXAMPLES:])
    anchor = points[-1 - turn % len(points)]
    middle = points[squared_norms(points - anchor).argsort(kind="stable")[:FELLOWS]].mean(axis=0)
    # In many dimensions a crowd's fringe is nearer to a lone example than its own kind is. A query
    # pushed away from the crowd finds its kind.
    pushed = middle + PUSH * (middle - index.crowd_at(middle))
    rows = index.around((middle + pushed) / 2, free, max(ROWS_COMPARED, count))
    around = index.space.rows(rows)
    beyond = squared_norms(around - pushed).argsort(kind="stable")
    nearest = squared_norms(around - middle).argsort(kind="stable")
    # The two orders take turns, and a row that is in both comes only once.
    both = np.roll(np.c_[beyond[:count], nearest[:count]], turn, axis=1).ravel()
    _, firsts = np.unique(both, return_index=True)
    in_order = both[np.sort(firsts)]
    return rows[in_order]
