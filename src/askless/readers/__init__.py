"""Files to items, with an account of how they were read."""

from askless.readers.opening import Reading, open_files, open_source

__all__ = ["Reading", "open_files", "open_source"]
