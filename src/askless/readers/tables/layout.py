"""How a text table is laid out: its separator, header and decimal mark, from its first records."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

import polars as pl

from askless.errors import AsklessError
from askless.sources.spelling import MISSING, are_numbers, decimal_marks
from askless.sources.table import MOST_COLUMNS

SEPARATORS = ",;\t|"
RECORDS_TO_SNIFF = 100
csv.field_size_limit(1 << 24)
LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass
class Layout:
    separator: str
    names: list[str]
    named: bool
    first_line: int
    """Where the data starts, counting from 1."""
    decimal_mark: str | None
    notes: list[str]


@dataclass
class Record:
    line: int
    """Where it starts, counting from 1."""
    next_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def records(text: str, separator: str, file: Path, lines_before: int = 0) -> Iterator[Record]:
    lines = (match.group() for match in LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    line = lines_before + 1
    try:
        for cells in reader:
            record = Record(line, lines_before + reader.line_num + 1, cells)
            line = record.next_line
            if record.filled:
                yield record
    except csv.Error as error:
        raise AsklessError(
            f"Line {line} of {file.name} has a quote that is not closed where its cell ends;"
            " close it or remove it."
        ) from error


def find_layout(text: str, file: Path) -> Layout:
    separator, head = max(
        ((separator, _head(text, separator)) for separator in SEPARATORS),
        key=lambda layout: _regularity(*layout),
    )
    if not head:
        next(records(text, separator, file), None)  # Names the line of a stray quote.
        raise AsklessError(f"{file.name} is empty; give it a header and a row for each item.")
    if max(len(record.cells) for record in head) > MOST_COLUMNS:
        raise AsklessError(f"{file.name} has over {MOST_COLUMNS:,} columns; give it fewer.")
    header = _find_header(head)
    named = not _all_numbers(header.cells)
    names = _distinct(header.cells) if named else [f"x{at}" for at in range(len(header.cells))]
    first_line = header.next_line if named else header.line
    body, notes = [record for record in head if record.line >= first_line], []
    if named and _continues_header(body):
        below = body.pop(0)
        first_line = below.next_line
        if len(set(header.cells)) < len(header.cells):  # Groups above, names below.
            pairs = zip(header.cells, below.cells, strict=False)
            names = _distinct(["_".join(filter(None, pair)) for pair in pairs])
        notes.append(f"Line {below.line} was read as part of the header.")
    return Layout(separator, names, named, first_line, _decimal_mark(body, separator), notes)


def _head(text: str, separator: str) -> list[Record]:
    """The first records, as far as they can be read with this separator."""
    head: list[Record] = []
    with suppress(AsklessError):
        for record in islice(records(text, separator, Path()), RECORDS_TO_SNIFF):
            head.append(record)
    return head


def _regularity(separator: str, head: list[Record]) -> tuple[int, bool, int]:
    """How many records split into the same number of cells. A tie goes against the comma, which
    also marks decimals."""
    widths = Counter(len(record.cells) for record in head if len(record.cells) > 1)
    width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
    return count, count > 0 and separator != ",", width


def _find_header(head: list[Record]) -> Record:
    """The first record that is not a title, a comment or a note above the table."""
    usual = sorted(record.filled for record in head)[len(head) // 2]
    for at, (record, below) in enumerate(pairwise([*head, head[-1]])):
        comment = record.cells[0].startswith("#") and len(record.cells) != len(head[-1].cells)
        hint = record.cells[0].lower().startswith("sep=")
        title = len(record.cells) < below.filled and not any(are_numbers(below.cells))
        if 2 * record.filled > usual and not (comment or hint or title):
            if {each.filled for each in head[at + 1 :]} == {len(record.cells) + 1}:
                record.cells.insert(0, "")  # R leaves its row names without a heading.
            return record
    return head[0]


def _all_numbers(cells: list[str]) -> bool:
    """Whether a first row is data. Columns may be numbered, from 0 by pandas, or from 1 after a
    blank corner as on a plate: that is a header."""
    filled = [cell for cell in cells if cell.strip()]
    starts = [0] if cells[0].strip() else [0, 1]
    if len(filled) > 1 and any(
        filled == [str(s + at) for at in range(len(filled))] for s in starts
    ):
        return False
    return all(are_numbers(filled))


def _continues_header(body: list[Record]) -> bool:
    """Whether the first record, such as a row of units, has words wherever the rest has numbers."""
    if (
        len(body) < 3
        or len({len(record.cells) for record in body[:3]}) > 1
        or any(are_numbers(body[0].cells))
    ):
        return False
    numeric = zip(
        body[0].cells, are_numbers(body[1].cells), are_numbers(body[2].cells), strict=True
    )
    words = [cell.strip().lower() for cell, one, other in numeric if one and other]
    if words and all(cell.strip() in ("-", "") for cell in body[0].cells):
        return True
    return any(word not in (*MISSING, "nan", "inf", "-inf") for word in words) and len(words) > 1


def _decimal_mark(body: list[Record], separator: str) -> str | None:
    cells = pl.Series([cell.strip() for record in body for cell in record.cells], dtype=pl.String)
    shown = list(decimal_marks(cells))
    if len(shown) == 1:
        return shown[0]
    # Where 1,234 could be either, a file separated by semicolons is one with decimal commas.
    commas = separator == ";" and cells.str.contains(r"\d,\d").any()
    return "," if commas else "." if separator == "," else None


def _distinct(written: list[str]) -> list[str]:
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, cell in enumerate(written):
        name = base = cell.strip() or f"Unnamed: {position}"
        while name in names:
            copies[base] += 1
            name = f"{base} ({copies[base] + 1})"
        names[name] = None
    return list(names)
