"""Where the rooms meet: ids and labels on the outside, rows and class codes within."""

from askless.project.folder import is_project
from askless.project.known import KnownData, read_known
from askless.project.labels import Label, typed_label
from askless.project.project import Project
from askless.project.tables import write_csv
from askless.strategies import DEFAULT as DEFAULT_STRATEGY
from askless.strategies import by_name as make_strategy

__all__ = [
    "DEFAULT_STRATEGY",
    "KnownData",
    "Label",
    "Project",
    "is_project",
    "make_strategy",
    "read_known",
    "typed_label",
    "write_csv",
]
