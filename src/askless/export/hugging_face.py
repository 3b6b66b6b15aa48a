"""Answers as a Parquet file that Hugging Face's datasets loads with its class names."""

import json
from pathlib import Path

import polars as pl

from askless.explore.display import display
from askless.export.files import check_output, writing
from askless.project import OpenProject
from askless.sources.table import column_of


def write_hugging_face(project: OpenProject, file: Path) -> None:
    check_output(project, file, (".parquet",))
    state, rows = project.state, list(project.state.all_answers)
    codes = pl.Series("label", state.columns_of(state.all_answers.values()), pl.Int64)
    ids = column_of("id", [project.items.ids[row] for row in rows])
    table = pl.DataFrame([ids, *(display(project).sheet(rows) if rows else ()), codes])
    features = {"label": {"names": list(state.classes), "_type": "ClassLabel"}}
    with writing(file) as stream:
        table.write_parquet(
            stream, metadata={"huggingface": json.dumps({"info": {"features": features}})}
        )
