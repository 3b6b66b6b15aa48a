"""The expert's answers, for other tools. A new format is a file here, and a line in WRITERS."""

from pathlib import Path

from askless.errors import AsklessError, check_choice
from askless.export.analyst import write_training_set
from askless.export.answers_table import answers_table
from askless.export.files import check_output
from askless.export.folders import write_class_folders
from askless.export.hugging_face import write_hugging_face
from askless.export.json_lines import write_doccano, write_prodigy
from askless.export.label_studio import write_label_studio
from askless.export.tables import write_table
from askless.project import OpenProject


def write_answers_table(project: OpenProject, file: Path) -> None:
    check_output(project, file)
    table = answers_table(project, unmatched=True, with_notes=bool(project.state.notes))
    write_table([table], len(table), file)


WRITERS = {
    "table": write_answers_table,
    "label-studio": write_label_studio,
    "analyst": write_training_set,
    "doccano": write_doccano,
    "prodigy": write_prodigy,
    "hugging-face": write_hugging_face,
    "folders": write_class_folders,
}
FOR_ONE_LABEL = ("analyst", "folders")


def export_answers(project: OpenProject, target: Path, to: str) -> None:
    check_choice("format", to, WRITERS)
    if project.task.is_multi_label and to in FOR_ONE_LABEL:
        raise AsklessError(f"The format {to} holds one label an item; use --to table.")
    WRITERS[to](project, target)
