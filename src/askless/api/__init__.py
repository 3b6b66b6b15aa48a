"""The Python interface. `Project` takes its members from a file for each subject.

They hold the documentation, and leave the work to lower layers.
"""

from askless.api.base import shared_by
from askless.api.model import Model
from askless.api.project import Project
from askless.api.segmenter import Segmenter

__all__ = ["Model", "Project", "Segmenter", "shared_by"]
