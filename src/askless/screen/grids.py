"""Plate maps that are drawn as the plate looks: one grid, or several below or beside each other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, product, takewhile

import polars as pl

from askless.errors import AsklessError
from askless.screen.columns import column_for
from askless.screen.wells import Well

Rows = Sequence[Sequence[str]]

NAMES_A_PLATE = re.compile(r"(plate|barcode|p)[ _:#-]*\S*\d\S*", re.IGNORECASE)
USUAL_SHEET = re.compile(r"(sheet|tabelle|feuil(le)?|hoja|blad)\s?\d*", re.IGNORECASE)
# As in "wortmannin 8 nM". A number with no unit may be part of the name, as in "compound 8".
COMPOUND_AND_DOSE = (
    r"^(.*?)[\s,;_(@]+(\d[\d.,]*\s?(?:[pnum\u00b5\u03bc]M|[num\u00b5\u03bc]g/m[lL]))\)?$"
)


def table_of_grids(sheets: Mapping[str, Rows], file: str) -> pl.DataFrame | None:
    """A table with a row for each well, and a column for each grid. A grid is named by its corner,
    by a title above it, by its sheet or by its file. One such name may be its plate's."""
    wells: dict[tuple[str | None, Well], dict[str, str]] = {}
    for sheet, rows in sheets.items():
        for title, cells in _grids(rows):
            names = [n for n in (title, sheet) if n and not USUAL_SHEET.fullmatch(n)]
            plate = next(filter(NAMES_A_PLATE.fullmatch, names), None)
            name = next((n for n in names if n != plate), file.partition(".")[0])
            for well, text in cells.items():
                if wells.setdefault((plate, well), {}).setdefault(name, text) != text:
                    raise AsklessError(
                        f"{file} has two grids called {name}; write what each holds, or its plate,"
                        " in its corner."
                    )
    if not wells:
        return None
    records = [{"plate": plate, "well": str(well)} | own for (plate, well), own in wells.items()]
    table = pl.DataFrame(records, infer_schema_length=None)
    return _with_doses(table if table["plate"].count() else table.drop("plate"))


def _grids(rows: Rows) -> Iterator[tuple[str, dict[Well, str]]]:
    """Each grid's title and its wells' texts. A grid has a line of rising column numbers, and the
    rows' letters down its left."""

    def cell(line: int, at: int) -> str:
        return rows[line][at].strip() if 0 <= line < len(rows) and at < len(rows[line]) else ""

    def grid_at(line: int, corner: int) -> dict[Well, str]:
        first = int(cell(line, corner + 1))
        width = 0
        while cell(line, corner + 1 + width).lstrip("0") == str(first + width):
            width += 1
        letters = list(takewhile(_is_a_row, (cell(own, corner).upper() for own in count(line + 1))))
        if width < 2 or len(set(letters)) < len(letters):
            return {}
        wells = {}
        for (down, letter), across in product(enumerate(letters), range(width)):
            well = Well.at(letter, str(first + across))
            text = cell(line + 1 + down, corner + 1 + across)
            if well and text:
                wells[well] = text
        return wells

    for line, row in enumerate(rows):
        for corner, title in enumerate(map(str.strip, row[:-2])):
            # A row of wells that hold 1, 2 and so on starts with its letter.
            if not cell(line, corner + 1).isdecimal() or title.isdecimal() or _is_a_row(title):
                continue
            above = cell(line - 1, corner) or cell(line - 1, corner + 1)
            title = "" if title.casefold() == "row" else title
            if wells := grid_at(line, corner):
                yield title or ("" if _is_a_row(above) else above), wells


def _is_a_row(text: str) -> bool:
    return text.isalpha() and Well.parse(f"{text}1") is not None


def _with_doses(table: pl.DataFrame) -> pl.DataFrame:
    """A lone grid of treatments may hold controls, compounds and doses all at once."""
    own = [name for name in table.columns if name not in ("plate", "well")]
    if len(own) > 1 or column_for("dose", own) or column_for("control", own):
        return table
    parts = table[own[0]].str.extract_groups(COMPOUND_AND_DOSE).struct.unnest()
    if not parts["2"].count():
        return table
    return table.with_columns(compound=parts["1"].fill_null(table[own[0]]), dose=parts["2"])
