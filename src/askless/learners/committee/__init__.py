"""The default learner, and the views of the pool that its members see."""

from askless.learners.committee.committee import Committee

__all__ = ["Committee"]
