"""Other tools: notebooks, Label Studio, CellProfiler Analyst, and folders of classes."""

from askless.integrations.analyst import write_training_set
from askless.integrations.folders import write_class_folders
from askless.integrations.label_studio import is_label_studio, read_label_studio, write_label_studio
from askless.integrations.notebook import show_in_notebook, summary_html

WRITERS = {
    "label-studio": write_label_studio,
    "analyst": write_training_set,
    "folders": write_class_folders,
}

__all__ = ["WRITERS", "is_label_studio", "read_label_studio", "show_in_notebook", "summary_html"]
