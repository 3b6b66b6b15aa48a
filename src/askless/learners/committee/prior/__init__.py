"""What the committee believes before any answer. `prior.py` says where that comes from."""

from askless.learners.committee.prior.prior import NAMES, Prior

__all__ = ["NAMES", "Prior"]
