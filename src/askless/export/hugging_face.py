"""The answered items as a Parquet file for Hugging Face's datasets."""

from pathlib import Path

import polars as pl

from askless.errors import AsklessError
from askless.explore.display import sheet
from askless.export.files import check_output
from askless.export.tables import write_table
from askless.project import OpenProject


def write_hugging_face(project: OpenProject, file: Path) -> None:
    """Classes go by their names: only PyArrow can write what would make them a ClassLabel."""
    check_output(project, file, (".parquet",))
    answers, ids = project.state.all_answers, project.items.ids
    if not answers:
        raise AsklessError("There are no answers yet; give a few first.")
    table = sheet(project, [ids[row] for row in answers])
    named = [project.task.answer_with([*project.task.members(name)]) for name in answers.values()]
    kind = pl.List(pl.String) if isinstance(named[0], list) else pl.String
    labels = pl.Series(named, dtype=kind)
    write_table([table.with_columns(label=labels)], len(table), file)
