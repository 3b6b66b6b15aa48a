"""Answers as a CellProfiler Analyst training set: the keys, the class, then the measurements."""

from pathlib import Path

import polars as pl

from askless.errors import AsklessError
from askless.project import Project, write_table

KEYS = ["ImageNumber", "ObjectNumber"]


def write_training_set(project: Project, file: Path) -> None:
    project.check_target(file, (".csv",))
    labels, reading = project.labels, project.reading
    if not set(KEYS) <= set(reading["columns"]):
        raise AsklessError("Analyst knows cells by ImageNumber and ObjectNumber; use such data.")
    cells = project.cells(list(labels))
    if cells.select(KEYS).is_duplicated().any():
        raise AsklessError("Several exports share these keys; make a project of one for Analyst.")
    classes = pl.Series("Class", list(map(str, labels.values())), pl.String)
    measured = [name for name in reading["kinds"].get("numbers", []) if name in cells.columns]
    table = cells.select(KEYS).with_columns(classes).hstack(cells.select(measured))
    write_table([table], len(table), file)
