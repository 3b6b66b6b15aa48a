"""The expert's answers as a table, from the store alone, whatever has happened to the data."""

import polars as pl

from askless.labels import as_a_cell
from askless.project import OpenProject
from askless.project.steps.notes import as_one_text
from askless.readers.tables.labelling_tools import exact_ids
from askless.sources.table import column_of

# Many tables have a column "note" of their own.
NOTE = "expert note"


def answers_table(
    project: OpenProject, who: bool = True, unmatched: bool = False, with_notes: bool = False
) -> pl.DataFrame:
    state, ids = project.state, project.items.ids
    standing = state.all_answers
    lost = state.unmatched if unmatched else []
    items = [ids[row] for row in standing] + [each.item for each in lost]
    names = [*standing.values(), *(each.name for each in lost)]
    columns = [
        column_of("id", items),
        column_of("label", [as_a_cell(state.label_of(name)) for name in names]),
        pl.Series("confidence", [1.0] * len(items), pl.Float64),
        pl.Series("source", ["expert"] * len(standing) + ["unmatched"] * len(lost), pl.String),
    ]
    if who:
        people = [state.givers[row].who for row in standing] + [each.giver.who for each in lost]
        columns.append(pl.Series("who", people, pl.String))
    if with_notes:
        written = [as_one_text(state.notes.get(row, {})) or None for row in standing]
        columns.append(pl.Series(NOTE, written + [None] * len(lost), pl.String))
    if ids.are_fragile:
        columns.append(exact_ids(columns[0]))
    return pl.DataFrame(columns)
