"""Where the rooms meet: ids and labels on the outside, rows and class codes within."""

from askless.cache import replacing
from askless.project.folder import is_project, is_unfinished
from askless.project.inspecting import Inspection, inspect
from askless.project.known import KnownData, read_known
from askless.project.labels import Label, typed_label
from askless.project.model import Model
from askless.project.project import Project
from askless.project.reading import in_words
from askless.project.tables import check_target, write_csv, write_table, writing
from askless.strategies import DEFAULT as DEFAULT_STRATEGY
from askless.strategies import by_name as make_strategy

__all__ = [
    "DEFAULT_STRATEGY",
    "Inspection",
    "KnownData",
    "Label",
    "Model",
    "Project",
    "check_target",
    "in_words",
    "inspect",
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
