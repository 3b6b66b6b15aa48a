"""Cells as people and spreadsheets write them."""

import re

import polars as pl

from askless.errors import AsklessError

MISSING = ["", "-", "--", ".", "?", "na", "n/a", "#n/a", "none", "null", "#div/0!", "#num!"]
TRUTH = {"true": "1", "false": "0"}

_EXPONENT = r"([eE][+-]?\d+)?"
DECIMAL_POINT = rf"^[+-]?(\d*|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?{_EXPONENT}$"
DECIMAL_COMMA = rf"^[+-]?(\d*|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d*)?{_EXPONENT}$"
ACCOUNTING_MINUS = r"^\(([\d.,]+)\)$|^([\d.,]+)-$"
GROUPING_SPACE = r"(\d)[\s'\u2019](\d{3})"

FORMULA_START = "=+-@\t\r"
HARMLESS = re.compile(rf"[+-]|[+-]?(\d+\.?\d*|\.\d+){_EXPONENT}")


def parse_numbers(series: pl.Series, file_mark: str | None = ".") -> tuple[pl.Series, int]:
    """A column as floats, and how many of its cells hold something else that is not missing.

    `file_mark` is the decimal mark to assume where the column itself does not show one.
    """
    if series.dtype == pl.Float32:
        return series, 0
    if series.dtype.is_numeric() or series.dtype in (pl.Boolean, pl.Null):
        return series.cast(pl.Float64), 0
    if series.dtype != pl.String:
        return pl.Series(series.name, [None] * len(series), pl.Float64), series.count()
    numbers = series.cast(pl.Float64, strict=False)
    if numbers.null_count() == series.null_count() and file_mark != ",":
        return numbers, 0
    text = _tidy(series)
    marks = decimal_marks(text)
    if len(marks) > 1:
        rare, usual = sorted(marks, key=lambda mark: len(marks[mark]))
        if len(marks[rare]) > len(text) / 10:  # Fewer are odd cells, in numbers or in text.
            raise AsklessError(
                f"Column {text.name!r} has both {marks['.'][0]} and {marks[','][0]};"
                " use one decimal mark throughout."
            )
        marks = {usual: marks[usual]}
    mark = next(iter(marks), file_mark)
    grouped = text.str.contains(DECIMAL_POINT) & text.str.contains(",")
    if mark == ",":
        text = (
            text.str.replace_all(".", "", literal=True)
            .str.replace(",", ".")
            .zip_with(text.str.contains(DECIMAL_COMMA), text)
        )
    elif mark == ".":
        text = text.str.replace_all(",", "").zip_with(grouped, text)
    elif grouped.any():
        raise AsklessError(
            f"Column {text.name!r} has {text.filter(grouped)[0]}, whose comma could mark decimals"
            " or thousands; save it with decimal points and no thousands marks."
        )
    numbers = text.cast(pl.Float64, strict=False)
    return numbers, numbers.null_count() - text.null_count()


def are_numbers(series: list[str]) -> list[bool]:
    """Whether each cell is a number, with either decimal mark."""
    text = _tidy(pl.Series(series, dtype=pl.String))
    numeric = text.str.contains(DECIMAL_POINT) | text.str.contains(DECIMAL_COMMA)
    return (numeric & text.str.contains(r"\d")).fill_null(False).to_list()


def decimal_marks(text: pl.Series) -> dict[str, pl.Series]:
    """Each decimal mark that some cells can't be read without, with those cells."""
    point, comma = text.str.contains(DECIMAL_POINT), text.str.contains(DECIMAL_COMMA)
    proofs = {".": text.filter(point & ~comma), ",": text.filter(comma & ~point)}
    return {mark: series for mark, series in proofs.items() if len(series)}


def _tidy(series: pl.Series) -> pl.Series:
    text = series.str.normalize("NFKC").str.strip_chars().str.to_lowercase().replace(TRUTH)
    text = text.set(text.is_in(MISSING), None)
    text = text.str.replace("\u2212", "-").str.replace_all("[%$\u20ac\u00a3]", "").str.strip_chars()
    text = text.str.replace(ACCOUNTING_MINUS, "-${1}${2}")
    return text.str.replace_all(GROUPING_SPACE, "${1}${2}")


def as_a_spreadsheet_reads(texts: pl.Series) -> pl.Series:
    """The number that it makes of each cell, without the digits that it may lose, or null."""
    numbers = texts.str.strip_chars().cast(pl.Float64, strict=False)
    return numbers.set(~numbers.is_finite().fill_null(True), None).round_sig_figs(14)


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{text}" if _looks_like_formula(text.lstrip("'")) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _looks_like_formula(text.lstrip("'")) else text


def _looks_like_formula(text: str) -> bool:
    return bool(text) and text[0] in FORMULA_START and not HARMLESS.fullmatch(text)
