"""The table of every item's label, for the pool or for new data."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from askless.arrays import Array, Floats, Indices, Mask
from askless.errors import DataChanged, counted, listing, warn
from askless.export.files import check_output
from askless.export.tables import write_table
from askless.labels import Label, Task, as_a_cell
from askless.project import OpenProject
from askless.project.predicting import pool_parts, predictor
from askless.project.steps.notes import as_one_text
from askless.quality.aim.evidence import is_promised
from askless.quality.aim.words import standing
from askless.quality.guesses import guessed, overruled_rows
from askless.readers.tables.labelling_tools import EXACT_ID, exact_ids
from askless.sources import Ids
from askless.sources.table import column_of

# Many tables have a column "note" of their own.
NOTE = "expert note"


@dataclass
class Predictions:
    """How to write them. `beside` gives the data's own columns for a span of rows, if wanted."""

    ids: Ids
    classes: list[Label]
    task: Task
    with_probabilities: bool
    beside: Callable[[slice], pl.DataFrame] | None
    finish: Callable[[slice, pl.DataFrame], pl.DataFrame] = lambda span, table: table

    def write(
        self, parts: Iterable[tuple[slice, Floats]], file: Path, only: Indices | None = None
    ) -> None:
        """All the rows, or `only` these, in this order."""
        if only is None:
            return write_table((table for _, table in self._tables(parts)), self.ids.count, file)
        rows = np.sort(only)
        some = [
            table[rows[(rows >= s.start) & (rows < s.stop)] - s.start]
            for s, table in self._tables(parts)
        ]
        table = pl.concat(some, how="diagonal_relaxed")[np.searchsorted(rows, only)]
        return write_table([table], len(table), file)

    def _tables(
        self, parts: Iterable[tuple[slice, Floats]]
    ) -> Iterator[tuple[slice, pl.DataFrame]]:
        for span, shares in parts:
            table = self.finish(span, self.table(self.ids.series(span), shares))
            # By these two, `tell` sees which labels were edited, and whose they are.
            last = [exact_ids(table["id"])] * self.ids.are_fragile + [
                table["label"].alias("predicted")
            ]
            table = _with_data(table, self.beside(span), self.ids.column) if self.beside else table
            yield span, table.hstack(last)

    def table(self, ids: pl.Series, shares: Floats) -> pl.DataFrame:
        columns = [
            ids,
            answer_column("label", self.task, decided := self.task.decide(shares), self.classes),
            pl.Series("confidence", self.task.chance(decided, shares).astype(float).round(6)),
            pl.repeat("model", len(ids), eager=True).alias("source"),
        ]
        for label, column in (
            zip(self.classes, shares.T, strict=False) if self.with_probabilities else ()
        ):
            columns.append(pl.Series(f"p({label})", column.astype(float).round(6)))
        return pl.DataFrame(columns)


def answer_column(name: str, task: Task, decisions: Array, classes: list[Label]) -> pl.Series:
    if not task.is_multi_label:
        return column_of(name, classes).gather(decisions)
    distinct, of_row = np.unique(np.packbits(decisions, axis=1), axis=0, return_inverse=True)
    answers = task.answers(np.unpackbits(distinct, axis=1, count=len(classes)), classes)
    return pl.Series(name, list(map(as_a_cell, answers)), pl.String).gather(of_row)


def export_pool(
    project: OpenProject,
    file: Path,
    columns: bool,
    probabilities: bool,
    who: bool,
    overruled: bool,
    with_notes: bool,
) -> list[str]:
    """Gives notices. Where the data is gone or has changed, it writes the answers alone.
    With `overruled`, it writes only the items whose guess is overruled, surest first."""
    check_output(project, file)
    state, items = project.state, project.items
    try:
        predictor(project)  # Refuses before any file is touched.
        changed = items.changed_rows()
    except DataChanged as error:
        if not state.all_answers:
            raise
        write_table([table := answers_table(project, who, with_notes=with_notes)], len(table), file)
        notes = [
            f"Only the {counted(len(table), 'answer')} could be written, under their earlier ids.",
            str(error),
        ]
        warn([" ".join(notes)])
        return notes
    answered, is_kept = np.array(list(state.all_answers), int), is_promised(project)
    conflicts = {
        row: "; ".join(
            f"{person or 'no name'}: {name}" for person, name in state.opinions[row].items()
        )
        for row in state.conflicts
    }
    written = {row: as_one_text(own) for row, own in state.notes.items()}

    def finish(span: slice, table: pl.DataFrame) -> pl.DataFrame:
        rows = np.arange(span.start, span.stop)
        by_expert: Mask = np.isin(rows, answered)
        if len(changed):  # The model's label was for a picture that is no longer there.
            is_fresh = pl.Series(by_expert | ~np.isin(rows, changed))
            table = table.with_columns(pl.when(is_fresh).then(pl.exclude("id", "source")))
        table = table.with_columns(
            pl.Series("source", ["model", "expert"]).gather(by_expert.astype(int))
        )
        if project.guesses:
            own = guessed(project, span)
            guess = answer_column("guess", project.task, own.decisions, classes)
            guess = guess.set(pl.Series(~own.has_one), None)
            table = table.with_columns(guess, overruled=(guess != table["label"]).fill_null(False))
        if state.aiming.share:
            is_covered = by_expert | ~np.isin(rows, [*state.skipped, *changed])
            is_covered &= ~np.isin(rows, list(conflicts))
            table = table.with_columns(promised=pl.Series(is_covered & is_kept))
        if conflicts:
            table = table.with_columns(_text_column("conflict", rows, conflicts))
        if who:
            names = {row: state.givers[row].who for row in rows[by_expert].tolist()}
            table = table.with_columns(_text_column("who", rows, names))
        return table.with_columns(_text_column(NOTE, rows, written)) if with_notes else table

    def beside(span: slice) -> pl.DataFrame:
        return items.frame(np.arange(span.start, span.stop))

    classes = list(state.classes.values())
    writer = Predictions(
        items.ids, classes, project.task, probabilities, beside if columns else None, finish
    )
    only = overruled_rows(project)[0] if overruled else None
    parts = pool_parts(project, _single_precision, items.parts() if columns else None)
    writer.write(parts, file, only)
    notes = [
        f"The pictures of {counted(len(changed), 'item')} have changed since the project was"
        f" made, so the model gives them no label: {listing(items.ids[row] for row in changed)}."
    ] * bool(len(changed))
    warn(notes)
    if conflicts:
        notes.append(
            f"People differ about {counted(len(conflicts), 'item')}. Each has the answer that"
            " stands as its label, and everyone's in the column conflict."
        )
    if written and not with_notes:
        notes.append(f"Left out the notes on {counted(len(written), 'item')}; --notes adds them.")
    if not state.all_answers:
        notes.append("No answer has checked these labels yet, so their confidence is only a guess.")
    return notes + ([standing(project).reason] if state.aiming.share else [])


def _text_column(name: str, rows: Indices, by_row: Mapping[int, str | None]) -> pl.Series:
    return pl.Series(name, rows).replace_strict(by_row, default=None, return_dtype=pl.String)


def answers_table(
    project: OpenProject, who: bool = True, unmatched: bool = False, with_notes: bool = False
) -> pl.DataFrame:
    """The expert's answers, from the store alone."""
    state, ids = project.state, project.items.ids
    rows = [(ids[row], name, state.givers[row]) for row, name in state.all_answers.items()]
    rows += [(each.item, each.name, each.giver) for each in state.unmatched if unmatched]
    table = pl.DataFrame(
        [
            column_of("id", [item for item, _, _ in rows]),
            column_of("label", [as_a_cell(state.label_of(name)) for _, name, _ in rows]),
            pl.Series("confidence", [1.0] * len(rows), pl.Float64),
            pl.Series(
                "source",
                ["expert"] * len(state.all_answers)
                + ["unmatched"] * (len(rows) - len(state.all_answers)),
                pl.String,
            ),
            pl.Series("who", [giver.who for _, _, giver in rows], pl.String),
        ]
    )
    if with_notes:
        written = [as_one_text(state.notes.get(row, {})) or None for row in state.all_answers]
        written += [None] * (len(rows) - len(written))
        table = table.with_columns(pl.Series(NOTE, written, pl.String))
    table = table.hstack([exact_ids(table["id"])] * ids.are_fragile)
    return table if who else table.drop("who")


def _single_precision(shares: Floats) -> Floats:
    return shares.astype("f4")


def _with_data(table: pl.DataFrame, data: pl.DataFrame, id_column: str | None) -> pl.DataFrame:
    """With the data's columns after its own, renamed where they would clash."""
    taken = {name.lower() for name in table.columns} | {"predicted", EXACT_ID}
    data = data.drop("id") if id_column == "id" else data
    return table.hstack(data.rename(lambda n: f"{n} (data)" if n.lower() in taken else n))
