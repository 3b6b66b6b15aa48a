"""What can't be rebuilt, in SQLite: the log of steps, the settings and the fitted transforms."""

from askless.store.database import FORMAT_VERSION, Store
from askless.store.records import Entry, Kind, Step, from_json

__all__ = ["FORMAT_VERSION", "Entry", "Kind", "Step", "Store", "from_json"]
