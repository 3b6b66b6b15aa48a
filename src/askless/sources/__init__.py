"""The user's data as items: their ids, their columns, and what to show of each."""

from askless.sources.base import Source
from askless.sources.id_column import find_ids
from askless.sources.ids import Ids
from askless.sources.images import Images
from askless.sources.matrix import MatrixSource, SparseSource
from askless.sources.stacked import Shelf, Stacked
from askless.sources.table import TableSource

__all__ = [
    "Ids",
    "Images",
    "MatrixSource",
    "Shelf",
    "Source",
    "SparseSource",
    "Stacked",
    "TableSource",
    "find_ids",
]
