"""Which of a table's columns say where on a plate an item is, and how its well was treated."""

import re
from collections.abc import Iterable
from typing import Literal

import polars as pl

from askless.screen.wells import Well

Role = Literal["plate", "well", "control", "compound", "dose"]

_BEFORE = r"(image[ _])?(metadata[ _])?((assay|destination|dest)[ _.]?)?"
_AFTER = r"([ _.]?(id|name|position|pos|barcode|number|no|num|nr)\.?)*"
NAMES = {
    "plate": re.compile(rf"{_BEFORE}(plate|barcode){_AFTER}", re.IGNORECASE),
    "well": re.compile(rf"{_BEFORE}well{_AFTER}", re.IGNORECASE),
    "control": re.compile(
        rf"{_BEFORE}(controls?|ctrl|role|well|pert)([ _.]?(type|role))?(?<!well)", re.IGNORECASE
    ),
    "compound": re.compile(
        rf"{_BEFORE}(compound|treatment|drug|sirna|perturbation|pert_iname){_AFTER}", re.IGNORECASE
    ),
    "dose": re.compile(
        rf"{_BEFORE}(compound[ _])?(dose|conc|concentration)([ _.(\[].*)?", re.IGNORECASE
    ),
}


def columns_for(role: Role, columns: Iterable[str]) -> list[str]:
    return [name for name in columns if NAMES[role].fullmatch(name.strip())]


def column_for(role: Role, columns: Iterable[str]) -> str | None:
    """The first column whose name says that it has this role."""
    return next(iter(columns_for(role, columns)), None)


def column_of_wells(table: pl.DataFrame) -> str | None:
    """A column that holds wells and nothing else. Unless it is named for them, it must have several
    rows or start at A, as plates and positions are often called P1 and P2."""

    def holds_wells(name: str) -> bool:
        wells = [Well.parse(str(cell)) for cell in table[name].drop_nulls().unique()]
        rows = {well.row for well in wells if well}
        is_plain = column_for("well", [name]) or len(rows) > 1 or rows == {1}
        return bool(wells and all(wells) and is_plain and not column_for("plate", [name]))

    return next(filter(holds_wells, [*columns_for("well", table.columns), *table.columns]), None)
