"""Measurements that are written with a mark or a unit, such as <12, ~5 and 12.3 mm."""

import polars as pl

from askless.arrays import Floats
from askless.sources import Source
from askless.sources.spelling import parse_numbers

MARKED = (
    r"^[<>≤≥~≈=\s]*(?P<number>[-+\u2212]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?)"
    r"\s*(?P<unit>(?:[\p{L}°][\p{L}°²³/^%·]{0,9}\d?)?)\s*[*†!]*$"
)


def usual_unit(source: Source, column: str) -> str:
    """The commonest one that its numbers have, if they have any."""
    units = _parts(source, column)["unit"].drop_nulls()
    return min(units.filter(units != "").mode(), default="")


def marked_numbers(source: Source, column: str, unit: str) -> Floats:
    """With NaN for a cell that has no number, or has one in another unit."""
    plain, parts = source.numbers([column])[:, 0], _parts(source, column)
    written = parts["number"].set(~parts["unit"].is_in(["", unit]).fill_null(False), None)
    # A cell with the other decimal mark is one odd cell, and no reason to refuse them all.
    commas = written.str.contains(r",\d{1,2}$|,\d{4}").sum()
    if commas > written.str.contains(r"\.\d{1,2}$|\.\d{4}").sum():
        written = written.str.replace_all(".", "", literal=True).str.replace(",", ".")
    marked = parse_numbers(written.str.replace_all(r",(\d{3})", "${1}").str.replace(",", "."))[0]
    return pl.Series(plain).fill_nan(None).fill_null(marked).to_numpy().astype(float)


def _parts(source: Source, column: str) -> pl.DataFrame:
    cells = source.column(column).cast(pl.String).str.normalize("NFKC").str.strip_chars()
    return cells.str.extract_groups(MARKED).struct.unnest()
