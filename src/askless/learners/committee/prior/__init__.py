"""What the committee believes before any answer, from guesses and from classes' names."""

from askless.learners.committee.prior.prior import Prior

__all__ = ["Prior"]
