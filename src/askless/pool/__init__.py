"""The geometry of the unlabelled rows. Nothing here knows of labels or files."""

from askless.pool.pool import Pool

__all__ = ["Pool"]
