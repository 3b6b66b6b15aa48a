"""Answers as a CellProfiler Analyst training set: the keys, the class, then the measurements."""

from pathlib import Path

import polars as pl

from askless.errors import AsklessError
from askless.export.files import check_output
from askless.export.tables import write_table
from askless.project import OpenProject

KEYS = ["ImageNumber", "ObjectNumber"]


def write_training_set(project: OpenProject, file: Path) -> None:
    check_output(project, file, (".csv",))
    answers, items = project.state.all_answers, project.items
    if not set(KEYS) <= set(items.datasets[0].record.columns):
        raise AsklessError("Analyst knows cells by ImageNumber and ObjectNumber; use such data.")
    cells = items.frame(list(answers))
    if cells.select(KEYS).is_duplicated().any():
        raise AsklessError("Several exports share these keys; make a project of one for Analyst.")
    classes = pl.Series("Class", list(answers.values()), pl.String)
    measured = [name for name in items.fit.roles.kinds.get("numbers", []) if name in cells.columns]
    table = cells.select(KEYS).with_columns(classes).hstack(cells.select(measured))
    write_table([table], len(table), file)
