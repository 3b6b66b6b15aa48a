"""What can be rebuilt: arrays on disk, written atomically, keyed by what made them."""

from askless.cache.arrays import ArrayCache
from askless.cache.atomic import replacing

__all__ = ["ArrayCache", "replacing"]
