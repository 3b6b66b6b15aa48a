"""Normalising to negative controls: each plate's get the usual median and spread."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from askless.arrays import Floats, Indices, thinned
from askless.errors import listing
from askless.features.normalising import Normaliser, groups_in
from askless.screen import Control, Design, controls_in
from askless.sources import Source

FEWEST_CELLS = 20
MOST_CELLS = 1200

Encode = Callable[[Source], Floats]


@dataclass
class ToControls(Normaliser):
    """A plate is judged by its controls alone, so it may hold any number of hits. Its `column` is
    empty where all the items are on one plate."""

    controls: str = ""
    marks: list[int] = field(default_factory=list)
    """For each group, a checksum of its controls, as another plate may have the same name."""
    lacking: list[str] = field(default_factory=list)
    """The plates that have too few controls, in the data that it was last adapted to."""

    @classmethod
    def fit_to(cls, source: Source, column: str | None, encode: Encode) -> Self | None:
        """Fit to the groups in `column`, or else to plates, if most have negative controls."""
        design = Design.of(source)
        if not design or not design.control:
            return None
        empty = np.empty((0, 0), "f4")
        blank = cls(column or design.plate or "", [], empty, empty, controls=design.control)
        members = blank._negatives(source)
        if 2 * sum(len(rows) >= FEWEST_CELLS for rows in members.values()) < len(members):
            return None
        return blank.adapted_to(source, encode)

    @property
    def needed_columns(self) -> list[str]:
        return []

    def like(self, source: Source, encode: Encode) -> Self:
        empty = np.empty((0, 0), "f4")
        return replace(self, groups=[], centres=empty, spreads=empty, marks=[]).adapted_to(
            source, encode
        )

    def adapted_to(self, source: Source, encode: Encode) -> Self:
        design = Design.of(source)
        plate = design.plate if design else None
        control = design.control if design else None
        own = replace(
            self,
            column=self.column if self.column in source.columns else plate or "",
            controls=self.controls if self.controls in source.columns else control or "",
        )
        members = own._negatives(source)
        usable = {name: rows for name, rows in members.items() if len(rows) >= FEWEST_CELLS}
        marks = [_mark(source, rows) for rows in usable.values()]
        figures = [
            self._figures(source, rows, mark, encode)
            for rows, mark in zip(usable.values(), marks, strict=True)
        ]
        usual = (
            (self.centres[0], self.spreads[0]) if len(self.centres) else np.median(figures, axis=0)
        )
        centres, spreads = np.array([usual, *figures], "f4").swapaxes(0, 1)
        lacking = [name or source.name for name in members if name not in usable]
        return replace(
            own, groups=list(usable), centres=centres, spreads=spreads, marks=marks, lacking=lacking
        )

    def notes(self) -> list[str]:
        if not self.lacking:
            return []
        return [
            f"With no negative controls to go by, {listing(self.lacking)} could not be normalised;"
            " mark some in --plate-map."
        ]

    def _figures(
        self, source: Source, rows: Indices, mark: int, encode: Encode
    ) -> tuple[Floats, Floats]:
        if mark in self.marks:
            at = 1 + self.marks.index(mark)
            return self.centres[at], self.spreads[at]
        features = encode(source.take(thinned(rows, MOST_CELLS)))
        centre = np.median(features, axis=0)
        return centre, np.median(np.abs(features - centre), axis=0)

    def _negatives(self, source: Source) -> dict[str, Indices]:
        """Each group's rows that are in negative control wells."""
        table = groups_in(source, self.column).to_frame("group").with_row_index("row")
        roles = controls_in(source.column(self.controls)) if self.controls else pl.lit("")
        rows = pl.col("row").filter(pl.col("role") == Control.NEGATIVE.value)
        members = table.with_columns(role=roles).group_by("group").agg(rows).sort("group")
        return {name: np.array(own, int) for name, own in members.rows()}


def _mark(source: Source, rows: Indices) -> int:
    some = source.take(thinned(rows, 5))
    return zlib.crc32(
        repr(some.frame(some.columns[:200]).rows()).encode(), zlib.crc32(rows.tobytes())
    )
