"""A screen's result as a file."""

import json
from pathlib import Path

import polars as pl

from askless.export.files import writing
from askless.export.tables import write_table
from askless.results import Hits


def write_hits(found: Hits, file: Path) -> None:
    """Write the whole result as JSON, or else a table with a row for each well and its plate's
    Z'."""
    if file.suffix.lower() == ".json":
        with writing(file) as stream:
            stream.write(json.dumps(found, indent=1).encode())
        return
    z_prime = {plate["plate"]: plate["z_prime"] for plate in found["plates"]}
    rows = [
        {**w, "flags": "; ".join(w["flags"]), "z_prime": z_prime[w["plate"]]}
        for w in found["wells"]
    ]
    table = pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.String})
    write_table([table.with_columns(pl.col(pl.Float64).round_sig_figs(5))], len(table), file)
