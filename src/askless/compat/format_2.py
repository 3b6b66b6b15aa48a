"""The committee of a model that was saved in format 1 or 2, which must predict as it did."""

from functools import cached_property

import numpy as np

from askless.arrays import Floats, Indices
from askless.learners.committee.committee import Committee
from askless.learners.committee.members import lead
from askless.learners.committee.novelty import Familiarity
from askless.learners.committee.spectrum import Nearest
from askless.learners.committee.views import Views

# Against a prior, the answers of a class count as this many while no other class has any.
MOST_OF_A_LONE_CLASS = 4
# An answer confirms the prior if its class led the prior's scores by this much.
CLEAR_LEAD = 0.1


class Format2Committee(Committee):
    """It takes every answer for fair. Against a prior, though, a class counts for little more than
    twice all the others."""

    def __init__(self, views: Views) -> None:
        super().__init__(views, is_rough=True)
        self._shares_in_learning = _shares_of_confirmations

    def _shares_in_weighing(self, codes: Indices) -> Floats:
        return _shares(codes)

    def _familiarity(self) -> Familiarity:
        return self._by_the_nearest

    @cached_property
    def _by_the_nearest(self) -> Familiarity:
        return _ByTheNearest(self.views, "whitened_graph")


class _ByTheNearest(Familiarity):
    _doubted_between, _nodes_measured = (0.945, 0.968), 4000

    def _strangeness(self, nearest: Nearest) -> Floats:
        return nearest.squared[:, 0]


def _shares(codes: Indices) -> Floats:
    sizes = np.bincount(codes)[codes]
    return np.minimum((MOST_OF_A_LONE_CLASS + 2 * (len(codes) - sizes)) / sizes, 1).astype("f4")


def _shares_of_confirmations(foreseen: Floats, targets: Floats, codes: Indices) -> Floats:
    return np.where(lead(foreseen, targets > 0) > CLEAR_LEAD, _shares(codes), 1)
