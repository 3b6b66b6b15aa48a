"""Answers as a CellProfiler Analyst training set: the keys, the class, then the measurements."""

from pathlib import Path

import polars as pl

from askless.errors import AsklessError
from askless.export.files import check_output
from askless.export.tables import write_table
from askless.project import OpenProject

USUAL_KEYS = {"ImageNumber": "ImageNumber", "ObjectNumber": "ObjectNumber"}


def write_training_set(project: OpenProject, file: Path) -> None:
    check_output(project, file, (".csv",))
    answers, items = project.state.all_answers, project.items
    record = items.datasets[0].record
    keys = {
        k: own for k, own in (record.analysts_keys or USUAL_KEYS).items() if k in record.columns
    }
    if not keys.keys() >= USUAL_KEYS.keys():
        raise AsklessError("Analyst knows cells by ImageNumber and ObjectNumber; use such data.")
    cells = items.frame(list(answers))
    if cells.select(list(keys)).is_duplicated().any():
        raise AsklessError("Several exports share these keys; make a project of one for Analyst.")
    classes = pl.Series("Class", list(answers.values()), pl.String)
    measured = [name for name in items.fit.roles.kinds.get("numbers", []) if name in cells.columns]
    table = cells.select(list(keys)).rename(keys).with_columns(classes)
    table = table.hstack(cells.select(name for name in measured if name not in table.columns))
    write_table([table], len(table), file)
