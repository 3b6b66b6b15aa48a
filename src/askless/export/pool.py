"""The label of every item of a project."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from askless.arrays import Floats, Indices
from askless.errors import DataChanged, counted, listing, warn
from askless.export.answers_table import NOTE, answers_table
from askless.export.files import check_output
from askless.export.predictions import Columns, Predictions
from askless.export.tables import write_table
from askless.export.typed_columns import TypedColumns, has_types
from askless.project import OpenProject
from askless.project.predicting import pool_parts, predictor
from askless.project.steps.notes import as_one_text
from askless.quality.aim.evidence import is_promised
from askless.quality.aim.words import standing
from askless.quality.guesses import guessed, overruled_rows


def export_pool(
    project: OpenProject, file: Path, columns: Columns, only_overruled: bool = False
) -> list[str]:
    """Write every item's label, and give the notices for the user. Where the data is gone or has
    changed, this writes the answers alone."""
    check_output(project, file)
    try:
        table = PoolTable(project, columns, only_overruled, has_types(file))
    except DataChanged as error:
        if not project.state.all_answers:
            raise
        answers = answers_table(project, columns.who, with_notes=columns.notes)
        write_table([answers], len(answers), file)
        count = counted(len(answers), "answer")
        notices = [f"Only the {count} could be written, under their earlier ids.", str(error)]
        warn([" ".join(notices)])
        return notices
    write_table(table.parts(), table.height, file)
    warn(table.warnings())
    return table.notices()


class PoolTable:
    """The table of every item's label. Making one refuses a project that can't predict, before any
    file is touched."""

    def __init__(
        self, project: OpenProject, columns: Columns, only_overruled: bool, with_types: bool
    ) -> None:
        """If `with_types`, the data's columns have their own types, and not their written form."""
        predictor(project)  # It refuses a project that can't predict.
        self._project, self._columns = project, columns
        state, items = project.state, project.items
        self._changed = items.changed_rows()
        self._answered = np.array(list(state.all_answers), int)
        self._is_promised = is_promised(project)
        self._conflicts = {row: _as_text(state.conflict_over(row)) for row in state.conflicts}
        self._notes = {row: as_one_text(own) for row, own in state.notes.items()}
        self._typed = None
        if with_types and columns.of_the_data:
            self._typed = TypedColumns([dataset.shown for dataset in items.datasets])
        self._predictions = Predictions(
            items.ids,
            list(state.classes.values()),
            project.task,
            columns.probabilities,
            self._data_in if columns.of_the_data else None,
        )
        self.rows = overruled_rows(project)[0] if only_overruled else None
        """The rows that it has, in order, if those are not simply all."""

    @property
    def height(self) -> int:
        return len(self._project.items) if self.rows is None else len(self.rows)

    def parts(self) -> Iterable[pl.DataFrame]:
        """The table, in parts that fit in memory."""
        if self.rows is None:
            return (table for _, table in self._every_part())
        rising = np.sort(self.rows)
        wanted = [
            table[rising[(rising >= span.start) & (rising < span.stop)] - span.start]
            for span, table in self._every_part()
        ]
        return [pl.concat(wanted, how="diagonal_relaxed")[np.searchsorted(rising, self.rows)]]

    def warnings(self) -> list[str]:
        if not len(self._changed):
            return []
        ids = listing(self._project.items.ids[row] for row in self._changed)
        return [
            f"The images of {counted(len(self._changed), 'item')} have changed since the project"
            f" was made, so the model gives them no label: {ids}."
        ]

    def notices(self) -> list[str]:
        """All that the user should know of the table, with the `warnings` first."""
        state, notices = self._project.state, self.warnings()
        if self._conflicts:
            notices.append(
                f"People differ about {counted(len(self._conflicts), 'item')}. Each has the answer"
                " that stands as its label, and everyone's in the column conflict."
            )
        if self._notes and not self._columns.notes:
            count = counted(len(self._notes), "item")
            notices.append(f"Left out the notes on {count}; --notes adds them.")
        if not state.all_answers:
            notices.append("No answer has checked these labels yet, so trust no confidence.")
        if state.aiming.share:
            notices.append(standing(self._project).reason)
        return notices

    def _every_part(self) -> Iterator[tuple[slice, pl.DataFrame]]:
        spans = self._project.items.parts() if self._columns.of_the_data else None
        for span, shares in pool_parts(self._project, _single_precision, spans):
            table = self._with_answers(span, self._predictions.begin(span, shares))
            yield span, self._predictions.finish(span, table)

    def _with_answers(self, span: slice, table: pl.DataFrame) -> pl.DataFrame:
        """Add what the project knows of these rows beyond the model's labels."""
        state, rows = self._project.state, np.arange(span.start, span.stop)
        by_expert = np.isin(rows, self._answered)
        if len(self._changed):  # The model's label was for an image that is no longer there.
            is_fresh = pl.Series(by_expert | ~np.isin(rows, self._changed))
            table = table.with_columns(pl.when(is_fresh).then(pl.exclude("id", "source")))
        more = [pl.Series("source", ["model", "expert"]).gather(by_expert.astype(int))]
        if state.guesses:
            own = guessed(self._project, span)
            guess = self._predictions.answer_column("guess", own.decisions)
            guess = guess.zip_with(pl.Series(own.has_one), guess.clear(1))
            more += [guess, (guess != table["label"]).fill_null(False).alias("overruled")]
        if state.aiming.share:
            is_covered = by_expert | ~np.isin(rows, [*state.skipped, *self._changed])
            is_covered &= ~np.isin(rows, list(self._conflicts))
            more.append(pl.Series("promised", is_covered & self._is_promised))
        if self._conflicts:
            more.append(_text_column("conflict", rows, self._conflicts))
        if self._columns.who:
            names = {row: state.givers[row].who for row in rows[by_expert].tolist()}
            more.append(_text_column("who", rows, names))
        if self._columns.notes:
            more.append(_text_column(NOTE, rows, self._notes))
        return table.with_columns(more)

    def _data_in(self, span: slice) -> pl.DataFrame:
        items, rows = self._project.items, np.arange(span.start, span.stop)
        return items.frame(rows, read=self._typed.frame) if self._typed else items.frame(rows)


def _as_text(opinions: Mapping[str, str]) -> str:
    return "; ".join(f"{person or 'no name'}: {name}" for person, name in opinions.items())


def _text_column(name: str, rows: Indices, by_row: Mapping[int, str | None]) -> pl.Series:
    return pl.Series(name, rows).replace_strict(by_row, default=None, return_dtype=pl.String)


def _single_precision(shares: Floats) -> Floats:
    return shares.astype("f4")
