"""Wells, in the ways that people and microscopes write them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

MOST_ROWS = 32
MOST_COLUMNS = 48
# The rows and columns of a plate, by its number of wells.
PLATE_SHAPES = {
    6: (2, 3),
    12: (3, 4),
    24: (4, 6),
    48: (6, 8),
    96: (8, 12),
    384: (16, 24),
    1536: (MOST_ROWS, MOST_COLUMNS),
}

# B07, b7, AF48 or B - 7. Some robots write a 1,536-well plate as 96 wells of 16 parts, B07.a1.
_PARTS = re.compile(r"([A-Z]{1,2})[ _:/-]{0,3}(\d{1,3})(?:\.([A-D])([1-4]))?|R(\d{1,3})C(\d{1,3})")


class Well(NamedTuple):
    """Rows and columns count from 1."""

    row: int
    column: int

    @staticmethod
    @lru_cache(maxsize=8192)
    def parse(text: str) -> Well | None:
        """The well with a name such as B07 or r02c07, if it is on a plate of up to 1,536 wells."""
        if not (match := _PARTS.fullmatch(text.strip().upper())):
            return None
        letters, number, inner_row, inner_column, *numbered = match.groups()
        row, column = (_row_number(letters), int(number)) if letters else map(int, numbered)
        if inner_row:
            row = 4 * (row - 1) + _row_number(inner_row)
            column = 4 * (column - 1) + int(inner_column)
        return Well(row, column) if 0 < row <= MOST_ROWS and 0 < column <= MOST_COLUMNS else None

    @staticmethod
    def at(row: str, column: str) -> Well | None:
        """The well in this column and row. The row may be letters or a number."""
        return Well.parse(f"R{row}C{column}" if row.strip().isdecimal() else row + column)

    @property
    def row_name(self) -> str:
        letter = chr(ord("A") + (self.row - 1) % 26)
        return f"A{letter}" if self.row > 26 else letter

    def __str__(self) -> str:
        return f"{self.row_name}{self.column:02}"


def plate_shape(wells: Iterable[Well]) -> tuple[int, int]:
    """The rows and columns of the smallest screening plate that has these wells."""
    rows, columns = map(max, zip(PLATE_SHAPES[96], *wells, strict=True))
    return next(
        shape for shape in PLATE_SHAPES.values() if shape[0] >= rows and shape[1] >= columns
    )


def _row_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))
