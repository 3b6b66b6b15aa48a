"""Each well's cells, counted by class."""

import re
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

PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "\u00b5": 1e-6, "\u03bc": 1e-6, "m": 1e-3, "": 1}
UNIT = re.compile(rf"([{''.join(PREFIXES)}]?)(m|g/ml|g/l)")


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
    def of(cls, places: pl.DataFrame, flags: Mask, is_counted: Mask | None = None) -> Self:
        """Count the cells, given each one's place and a flag for each class that it has."""
        if is_counted is None:
            is_counted = np.ones(len(places), bool)
        cells = places.with_columns(cells=pl.Series(is_counted).cast(pl.Int64))
        return cls._summed(cells, np.where(is_counted[:, None], flags, False))

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        """Add up the parts. Wells are in order by plate, and controls go by their roles."""
        wells, counts = zip(*parts, strict=True)
        table = pl.concat(wells)
        spelling = pl.col("compound").first().over(pl.col("compound").str.to_lowercase())
        table = table.with_columns(controls_in(table["control"]), spelling)
        is_sample = pl.col("control").is_null()
        table = table.with_columns(pl.when(is_sample).then("compound"))
        has_cells = table["cells"].to_numpy() > 0
        found = cls._summed(table.filter(has_cells), np.vstack(counts)[has_cells])
        placed = found.wells.drop_nulls("well").select("plate", "well")
        if len(twice := placed.filter(placed.is_duplicated())):
            raise AsklessError(
                f"The cells of well {twice['well'][0]} differ in their control, compound or dose;"
                " mend that, or give them a column of plates."
            )
        plates = {name: at for at, name in enumerate(table["plate"].unique(maintain_order=True))}
        last = Well(99, 0)  # What is no well's name comes after all the wells.
        keys = [
            (plates[plate], Well.parse(well or "") or last, well or "")
            for plate, well in found.wells.select("plate", "well").rows()
        ]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return cls(found.wells[order], found.counts[order])

    @classmethod
    def _summed(cls, table: pl.DataFrame, counts: Indices | Mask) -> Self:
        groups = table.with_row_index("rows").group_by(Design._fields, maintain_order=True)
        wells = groups.agg("rows", pl.col("cells").sum())
        sizes = wells["rows"].list.len().to_numpy()
        order = wells["rows"].explode().to_numpy()
        starts = (np.cumsum(sizes) - sizes).astype(int)
        return cls(wells.drop("rows"), np.add.reduceat(counts[order], starts, dtype=int))


def doses_in(cells: pl.Series, unit: str | None = None) -> tuple[pl.Series, str | None]:
    """The doses as numbers in their commonest unit, and that unit. A dose that can't be put in it
    is null. `unit` is assumed for doses that name none."""
    parts = cells.str.extract_groups(r"^(.*?\d)\s*([\p{L}%][\p{L}/%]*)?$").struct.unnest()
    numbers, units = parse_numbers(parts["1"])[0], parts["2"]
    units = units.fill_null(unit) if unit else units
    if not units.count():
        return numbers, None
    usual = units.drop_nulls().mode().sort()[0]
    factors = {name: _factor(name, usual) for name in units.drop_nulls().unique()}
    own = units.replace_strict(factors, default=None, return_dtype=pl.Float64)
    return numbers.zip_with(numbers == 0, (numbers * own).round_sig_figs(10)), usual


def unit_in(design: Design) -> str | None:
    """The unit in the heading of the doses, as in "Conc (nM)"."""
    found = re.search(rf"[ _(\[]({UNIT.pattern})[)\]]?$", design.dose or "", re.IGNORECASE)
    return found[1] if found else None


def _factor(unit: str, usual: str) -> float | None:
    one, other = (UNIT.fullmatch(each.lower()) for each in (unit, usual))
    if not (one and other and one[2] == other[2]):
        return 1.0 if unit == usual else None
    return PREFIXES[one[1]] / PREFIXES[other[1]]
