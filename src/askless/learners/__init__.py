"""From answers to class probabilities."""

from askless.learners.answers import Answers, Follower
from askless.learners.base import Learner
from askless.learners.committee import Committee
from askless.learners.names import Names
from askless.learners.prototypes import NearestNeighbour, NearestPrototypes
from askless.learners.svm import SupportVectors, SVMSettings
from askless.learners.wrapper import ScikitLearner

__all__ = [
    "Answers",
    "Committee",
    "Follower",
    "Learner",
    "Names",
    "NearestNeighbour",
    "NearestPrototypes",
    "SVMSettings",
    "ScikitLearner",
    "SupportVectors",
]
