"""Where the rooms meet: ids and labels on the outside, rows and class codes within."""

from askless.cache import replacing
from askless.project.folder import is_project, is_unfinished
from askless.project.known import KnownData, read_known
from askless.project.labels import Label, typed_label
from askless.project.model import Model
from askless.project.project import Project
from askless.project.tables import write_csv, write_table, writing
from askless.readers.images.plates import column_for
from askless.strategies import DEFAULT as DEFAULT_STRATEGY
from askless.strategies import by_name as make_strategy

__all__ = [
    "DEFAULT_STRATEGY",
    "KnownData",
    "Label",
    "Model",
    "Project",
    "column_for",
    "is_project",
    "is_unfinished",
    "make_strategy",
    "read_known",
    "replacing",
    "typed_label",
    "write_csv",
    "write_table",
    "writing",
]
