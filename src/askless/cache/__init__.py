"""What can be rebuilt: files written atomically, checked when read, keyed by what made them."""

from askless.cache.atomic import replacing, stamp_of
from askless.cache.folders import Cache
from askless.cache.shards import ShardedCache, shard_rows

__all__ = ["Cache", "ShardedCache", "replacing", "shard_rows", "stamp_of"]
