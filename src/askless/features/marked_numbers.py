"""Measurements that are written with a mark or a unit, such as <12, ~5 and 12.3 mm."""

import polars as pl

from askless.arrays import Floats
from askless.sources import Source
from askless.sources.spelling import parse_numbers

MARKED = (
    r"^[<>≤≥~≈=\s]*(?P<number>[-+\u2212]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)"
    r"\s*(?P<unit>(?:[\p{L}°][\p{L}°²³/^%·]{0,9}\d?)?)\s*[*†!]*$"
)
METRIC_UNITS = ("m", "g", "l", "L", "M", "s")
PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "\u03bc": 1e-6, "m": 1e-3, "c": 1e-2, "": 1, "k": 1e3}


def usual_unit(source: Source, column: str) -> str:
    """The commonest unit among the column's numbers, or "" if they have none."""
    units = _parts(source, column)["unit"].drop_nulls()
    return min(units.filter(units != "").mode(), default="")


def marked_numbers(source: Source, column: str, unit: str) -> Floats:
    """The column in this `unit`, with NaN where a cell has no number or another kind of unit."""
    plain, parts = source.numbers([column])[:, 0], _parts(source, column)
    factors = parts["unit"].replace_strict(_factors(unit), default=None, return_dtype=pl.Float64)
    written = parts["number"].set(factors.is_null(), None)
    # A cell with the other decimal mark is one odd cell, and no reason to refuse them all.
    commas = written.str.contains(r",\d{1,2}$|,\d{4}").sum()
    if commas > written.str.contains(r"\.\d{1,2}$|\.\d{4}").sum():
        written = written.str.replace_all(".", "", literal=True).str.replace(",", ".")
    marked = parse_numbers(written.str.replace_all(r",(\d{3})", "${1}").str.replace(",", "."))[0]
    return pl.Series(plain).fill_nan(None).fill_null(marked * factors).to_numpy().astype(float)


def _factors(unit: str) -> dict[str, float]:
    """What a number in each unit is multiplied by, to be in this one."""
    prefix, base = unit[:-1], unit[-1:]
    if base not in METRIC_UNITS or prefix not in PREFIXES:
        return {"": 1.0, unit: 1.0}
    return {"": 1.0} | {other + base: size / PREFIXES[prefix] for other, size in PREFIXES.items()}


def _parts(source: Source, column: str) -> pl.DataFrame:
    cells = source.column(column).cast(pl.String).str.normalize("NFKC").str.strip_chars()
    return cells.str.extract_groups(MARKED).struct.unnest()
