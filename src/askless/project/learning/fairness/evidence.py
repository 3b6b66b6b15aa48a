"""Whether a group of answers looks like a sample, from how it agrees with the model's labels.

Each way of choosing items foretells two things: how much the model doubts the chosen items, and how
often the answers differ from its labels. A model that is worse than it believes often differs from
a random sample too, but only a search for mistakes also lands where its doubts are.
"""

from typing import NamedTuple

import numpy as np

from askless.arrays import Floats, Mask


class Way(NamedTuple):
    """A way of choosing items, together with how good the model really is."""

    chance: float
    """Its chance before the answers are seen."""
    tilt: float
    """How many times as readily an item is chosen in full doubt as in none."""
    surprise: float
    """What is added to the log odds of a mistake that the model's doubt gives."""


# The model may be better or worse than it believes.
AT_RANDOM = [Way(0.04, 1, -2), Way(0.08, 1, -1), Way(0.15, 1, 0), Way(0.06, 1, 1), Way(0.02, 1, 2)]
# As questions are: by the model's doubt, but blind to the right class.
BY_DOUBT = [Way(0.04, 20, -1), Way(0.08, 20, 0), Way(0.04, 20, 0.7)]
BY_THE_ANSWER = [
    Way(0.1, 0, -8),  # Only confirmations.
    Way(0.04, 6, 1.8),
    Way(0.06, 20, 3),
    Way(0.15, 1000, 9),  # Only mends,
    Way(0.1, 1, 9),  # even of mistakes that the model did not suspect.
]
# A sample's middle lies at most this many times as far from the pool's as is usual, in squares.
FARTHEST_SAMPLE = 3.0
# Classes are in proportion up to this Kullback-Leibler divergence from the pool's.
MOST_DIVERGENCE = 0.25


class Comparison(NamedTuple):
    """How a group of answers compares with the labels that they replace."""

    differs: Mask
    doubts: Floats
    """The model's doubt in each of those labels."""
    mean_doubt: float
    """Its mean doubt over the whole pool."""
    agreement_by_chance: float
    off_centre: float
    """The squared distance from the middle of the items to the pool's, over a random sample's."""


def odds_of_fair(found: Comparison, useless: float, may_be_questions: bool) -> float:
    """The log odds that a group is fair.

    `useless` is the chance beforehand that the labels tell nothing.
    """
    by_doubt = [_log_chance(way, found) for way in BY_DOUBT]
    fair = [_log_chance(way, found) for way in AT_RANDOM]
    picked = [_log_chance(way, found) for way in BY_THE_ANSWER]
    if may_be_questions:
        fair += by_doubt
    else:
        picked += by_doubt
    if found.off_centre < FARTHEST_SAMPLE:
        agrees = np.clip(found.agreement_by_chance, 1e-3, 0.999)
        fair.append(np.log(useless) + np.log(np.where(found.differs, 1 - agrees, agrees)).sum())
    return float(np.logaddexp.reduce(fair) - np.logaddexp.reduce(picked))


def is_in_proportion(counts: Floats, shares: Floats) -> bool:
    """Whether answers with these `counts` by class could stand for a pool with these `shares`."""
    shares = shares / shares.sum()
    imagined = 2 / 3 * np.count_nonzero(shares)  # These make up for the gaps in a small group.
    own = (counts + imagined * shares) / (counts.sum() + imagined)
    is_there = shares > 0
    return bool(shares[is_there] @ np.log(shares[is_there] / own[is_there]) < MOST_DIVERGENCE)


def _log_chance(way: Way, found: Comparison) -> float:
    doubts, mean = found.doubts.clip(0.02, 0.98), np.clip(found.mean_doubt, 0.02, 0.98)
    chosen = (1 - doubts + way.tilt * doubts) / (1 - mean + way.tilt * mean)
    wrong = 1 / (1 + (1 - doubts) / doubts * np.exp(-way.surprise))
    answered = np.where(found.differs, wrong, 1 - wrong)
    return float(np.log(way.chance) + np.log(chosen * answered).sum())
