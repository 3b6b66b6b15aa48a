"""Files to items, with an account of how they were read."""

from askless.readers.opening import open_source, paths_in
from askless.readers.options import ReadOptions
from askless.readers.request import Context
from askless.readers.tables.files import open_files

__all__ = ["Context", "ReadOptions", "open_files", "open_source", "paths_in"]
