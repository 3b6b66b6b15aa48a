"""The user's data as items: their ids, their columns, and what to show of each."""

from askless.sources.base import Source
from askless.sources.ids import Ids
from askless.sources.matrix import MatrixSource
from askless.sources.opening import open_source
from askless.sources.table import TableSource

__all__ = ["Ids", "MatrixSource", "Source", "TableSource", "open_source"]
