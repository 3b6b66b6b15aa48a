"""Which of a table's columns say where on a plate an item is."""

import re
from collections.abc import Iterable
from typing import Literal

Role = Literal["plate", "well"]

_BEFORE = r"(image[ _])?(metadata[ _])?((assay|destination|dest)[ _.]?)?"
_AFTER = r"([ _.]?(id|name|position|pos|barcode|number|no|num|nr)\.?)*"
NAMES = {
    "plate": re.compile(rf"{_BEFORE}(plate|barcode){_AFTER}", re.IGNORECASE),
    "well": re.compile(rf"{_BEFORE}well{_AFTER}", re.IGNORECASE),
}


def columns_for(role: Role, columns: Iterable[str]) -> list[str]:
    return [name for name in columns if NAMES[role].fullmatch(name.strip())]


def column_for(role: Role, columns: Iterable[str]) -> str | None:
    """The first column whose name says that it holds the well, or the plate."""
    return next(iter(columns_for(role, columns)), None)
