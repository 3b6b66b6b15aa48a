"""Each well's cells, counted by class."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from askless.arrays import Indices, Mask
from askless.errors import AsklessError
from askless.screen.design import Design, controls_in
from askless.screen.wells import Well
from askless.sources import Source
from askless.sources.spelling import parse_numbers

# The factor to micromolar, in which doses are compared where their units differ.
UNITS = {"pm": 1e-6, "nm": 1e-3, "um": 1, "\u00b5m": 1, "\u03bcm": 1, "mm": 1e3, "m": 1e6}


def design_for_hits(source: Source, control: str | None) -> Design:
    if not (design := Design.of(source, control)):
        raise AsklessError(
            f"The items of {source.name} have no wells; give them a column called well, or find the"
            " wells in the files' names with --pattern."
        )
    return design


def places_in(source: Source, design: Design, plate: str) -> pl.DataFrame:
    """A column of text for each of the design's. Items with no plate are on `plate`."""
    columns = [
        source.column(name).cast(pl.String).alias(role)
        if name
        else pl.repeat(None, len(source), dtype=pl.String, eager=True).alias(role)
        for role, name in design._asdict().items()
    ]
    tidy = pl.all().str.strip_chars().replace("", None)
    table = pl.DataFrame(columns).select(tidy).with_columns(pl.col("plate").fill_null(plate))
    names = {name: str(Well.parse(name) or name) for name in table["well"].drop_nulls().unique()}
    return table.with_columns(pl.col("well").replace(names))


class WellCounts(NamedTuple):
    wells: pl.DataFrame
    """Each one's plate, well, control, compound and dose, and its number of cells."""
    counts: Indices
    """Shape (wells, classes)."""

    @classmethod
    def of(cls, places: pl.DataFrame, flags: Mask) -> Self:
        """From each cell's place, and a flag for each class that it has."""
        return cls._summed(places.with_columns(cells=pl.lit(1, pl.Int64)), flags)

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        """In the order of the plates and their wells, with controls by their roles."""
        wells, counts = zip(*parts, strict=True)
        table = pl.concat(wells)
        table = table.with_columns(controls_in(table["control"]))
        is_sample = pl.col("control").is_null()
        found = cls._summed(
            table.with_columns(pl.when(is_sample).then("compound")), np.vstack(counts)
        )
        placed = found.wells.drop_nulls("well").select("plate", "well")
        if len(twice := placed.filter(placed.is_duplicated())):
            raise AsklessError(
                f"The cells of well {twice['well'][0]} differ in their control, compound or dose;"
                " mend that, or give them a column of plates."
            )
        plates = {name: at for at, name in enumerate(table["plate"].unique(maintain_order=True))}
        keys = [
            (plates[p], Well.parse(w or "") or (99, 0), w or "")
            for p, w in found.wells[:, :2].rows()
        ]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return cls(found.wells[order], found.counts[order])

    @classmethod
    def _summed(cls, table: pl.DataFrame, counts: Indices | Mask) -> Self:
        groups = table.with_row_index("rows").group_by(Design._fields, maintain_order=True)
        wells = groups.agg("rows", pl.col("cells").sum())
        sizes, order = wells["rows"].list.len().to_numpy(), wells["rows"].explode().to_numpy()
        starts = (np.cumsum(sizes) - sizes).astype(int)
        return cls(wells.drop("rows"), np.add.reduceat(counts[order], starts, dtype=int))


def doses_in(cells: pl.Series) -> tuple[pl.Series, str | None]:
    """As numbers, and their unit if they name one. Mixed molar units become the commonest."""
    parts = cells.str.extract_groups(r"^(.*?\d)\s*([\p{L}%][\p{L}/%]*)?$").struct.unnest()
    numbers, units = parse_numbers(parts["1"])[0], parts["2"]
    if not units.count():
        return numbers, None
    usual = units.drop_nulls().mode().sort()[0]
    factors = units.str.to_lowercase().replace_strict(UNITS, default=None, return_dtype=pl.Float64)
    factors = (factors / UNITS[usual.lower()]) if usual.lower() in UNITS else factors * None
    is_usual = (units == usual).fill_null(True)
    return numbers.zip_with(is_usual, (numbers * factors).round_sig_figs(10)), usual
