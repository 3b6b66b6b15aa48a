"""From answers to class probabilities."""

from askless.learners.answers import Answers, Follower
from askless.learners.base import Learner
from askless.learners.prototypes import NearestNeighbour, NearestPrototypes
from askless.learners.wrapper import ScikitLearner

__all__ = [
    "Answers",
    "Follower",
    "Learner",
    "NearestNeighbour",
    "NearestPrototypes",
    "ScikitLearner",
]
