"""An open project: its lock, its log, the state that the log adds up to, and the loop."""

from askless.project.folder import is_project, is_unfinished
from askless.project.open_project import OpenProject

__all__ = ["OpenProject", "is_project", "is_unfinished"]
