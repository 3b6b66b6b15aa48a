"""What can't be rebuilt, in SQLite: the log of answers, the settings and the items' ids."""

from askless.store.database import FORMAT_VERSION, Entry, Kind, Store

__all__ = ["FORMAT_VERSION", "Entry", "Kind", "Store"]
