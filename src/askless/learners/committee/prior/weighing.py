"""How far the answers bear out each term of a prior."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats
from askless.learners import tuning
from askless.learners.calibration import softmax
from askless.learners.committee.members import Members


class Term(NamedTuple):
    """A score for each class. Its weight has a normal prior, of mean `usual` and this `spread`."""

    source: str
    usual: float
    spread: float


class Weighing(NamedTuple):
    weights: Floats
    """The weight of each term."""
    useful: list[str]
    """The sources that are more likely than not to tell something."""


def missed_when_left_out(members: Members, count: int) -> Floats:
    """The matrix that takes values at the first `count` answers to what the members miss of each,
    on average, when they predict it from the others."""
    factors = members.factors[:, :count, :count]
    precisions = factors.transpose(0, 2, 1) @ factors
    return (precisions / np.einsum("eii->ei", precisions)[:, :, None]).mean(axis=0)


def weigh_terms(
    terms: Sequence[Term], inputs: Floats, wanted: Floats, chance_of_useless: Mapping[str, float]
) -> Weighing:
    """Bayesian regression of `wanted` on `inputs`, which has a row for each term.

    Each source is either useful or useless, so the result is an average over all such cases.
    """
    gram = (inputs @ inputs.T).astype(float) / tuning.PRIOR_NOISE
    pull = inputs @ wanted / tuning.PRIOR_NOISE
    sources = list(dict.fromkeys(term.source for term in terms))
    useless = np.array([chance_of_useless[source] for source in sources])
    cases = np.array(list(product((True, False), repeat=len(sources))))
    weights, evidence = [], []
    for case in cases:
        is_useful = np.array([case[sources.index(term.source)] for term in terms])
        usual = np.where(is_useful, [term.usual for term in terms], 0)
        spread = np.where(is_useful, [term.spread for term in terms], tuning.SPREAD_IF_USELESS)
        firmness = spread**-2.0
        precision, total = gram + np.diag(firmness), pull + firmness * usual
        weights.append(np.linalg.solve(precision, total))
        fit = weights[-1] @ total - firmness @ usual**2
        room = np.log(firmness).sum() - np.linalg.slogdet(precision)[1]
        chance = np.where(case, 1 - useless, useless)
        evidence.append((fit + room) / 2 + np.log(chance).sum())
    chances = softmax(np.array([evidence]))[0]
    useful = [each for each, chance in zip(sources, chances @ cases, strict=True) if chance > 0.5]
    return Weighing((chances @ np.array(weights)).astype("f4"), useful)
