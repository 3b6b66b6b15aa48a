"""What can be rebuilt: files written atomically, checked when read, keyed by what made them."""

from askless.cache.atomic import replacing
from askless.cache.folders import Cache

__all__ = ["Cache", "replacing"]
