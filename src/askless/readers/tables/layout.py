"""How a text table is laid out: its separator, header and decimal mark, from its first records.

Of 17 ways in which people save one table, DuckDB's sniffer reads 11. It takes titles, units and
totals for data, and where a late row is too long it drops the rows above it without a word.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from pathlib import Path

import polars as pl

from askless.errors import AsklessError
from askless.readers.options import ReadOptions
from askless.sources.account import Account
from askless.sources.spelling import MISSING, are_numbers, decimal_marks
from askless.sources.table import MOST_COLUMNS

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
LINES = "none"
"""In place of a separator: each line is one text, with whatever quotes it has."""
RECORDS_TO_SNIFF = 100
csv.field_size_limit(1 << 24)
SENTENCE = re.compile(r"(\S+ +){4}\S|\S \S+ \S+[.!]$")
LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass
class Layout:
    separator: str
    names: list[str]
    named: bool
    first_line: int
    """Where the data starts, counting from 1."""
    decimal_mark: str | None
    is_padded: bool
    account: Account


@dataclass
class Record:
    line: int
    """Where it starts, counting from 1."""
    next_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def records(
    text: str, separator: str, file: Path, lines_before: int = 0, is_padded: bool = True
) -> Iterator[Record]:
    """If it `is_padded`, spaces after a separator are no part of a cell, and a quote may follow."""
    lines = (match.group() for match in LINE.finditer(text))
    if separator == LINES:
        numbered = enumerate(lines, lines_before + 1)
        yield from (Record(at, at + 1, [each.rstrip("\n")]) for at, each in numbered)
        return
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=is_padded)
    line = lines_before + 1
    try:
        for cells in reader:
            record = Record(line, lines_before + reader.line_num + 1, cells)
            line = record.next_line
            yield record
    except csv.Error as error:
        raise AsklessError(
            f"Line {line} of {file.name} has a quote that is not closed where its cell ends;"
            " close it or remove it."
        ) from error


def find_layout(text: str, file: Path, options: ReadOptions) -> Layout:
    account = Account()
    separator = options.separator or _find_separator(text, file, options, account)
    head = _head(text, separator)
    if not head:
        _refuse_a_stray_quote(text, separator, file)
        raise AsklessError(f"{file.name} is empty; give it a header and a row for each item.")
    if max(len(record.cells) for record in head) > MOST_COLUMNS:
        raise AsklessError(f"{file.name} has over {MOST_COLUMNS:,} columns; give it fewer.")
    header = _find_header(head)
    named = has_header = not _all_numbers(header.cells)
    if options.header is not None:
        has_header = options.header
        named = named or has_header
    elif named and options.rules.words_may_be_an_item and _is_an_item(header, head, separator):
        has_header = False
    names = _distinct(header.cells) if has_header else [f"x{at}" for at in range(len(header.cells))]
    if named and not has_header and len(names) == 1:
        names = ["text"]
    first_line = header.next_line if has_header else header.line
    if not has_header and options.header is None and separator != LINES:
        account.assume("the first row is an item", "as it is like the others", "--header")
    if above := sum(record.line < header.line for record in head):
        account.rows_left_out["above the header"] = above
    body = [record for record in head if record.line >= first_line]
    if has_header and _continues_header(body):
        below = body.pop(0)
        first_line = below.next_line
        if len(set(header.cells)) < len(header.cells):  # Groups above, names below.
            pairs = zip(header.cells, below.cells, strict=False)
            names = _distinct(["_".join(filter(None, pair)) for pair in pairs])
        account.notes.append(f"Line {below.line} was read as part of the header.")
    as_written = (
        cell for record in _head(text, separator, is_padded=False) for cell in record.cells
    )
    is_padded = options.rules.is_always_padded or any(cell.startswith(' "') for cell in as_written)
    return Layout(
        separator=separator,
        names=names,
        named=named,
        first_line=first_line,
        decimal_mark=_decimal_mark(body, separator),
        is_padded=is_padded,
        account=account,
    )


def _refuse_a_stray_quote(text: str, separator: str, file: Path) -> None:
    """Read as far as the first filled record, so that an unclosed quote raises its own error."""
    for record in records(text, separator, file):
        if record.filled:
            return


def _find_separator(text: str, file: Path, options: ReadOptions, account: Account) -> str:
    heads = {separator: _head(text, separator) for separator in SEPARATORS}
    best = max(heads, key=lambda separator: _regularity(separator, heads[separator]))
    if not options.rules.lines_may_be_texts:
        return best
    is_prose = file.name.lower().removesuffix(".gz").endswith(".txt")
    if _is_a_table(best, heads[best], is_prose):
        if best != ("\t" if ".tsv" in file.suffixes else ","):
            account.assume(
                f"{SEPARATORS[best]} separate the cells", "as most lines agree", "--separator"
            )
        return best
    if not is_prose and all(len(record.cells) == 1 for record in heads[","]):
        return ","
    account.assume("each line is one text", "as no separator makes a table of them", "--separator")
    return LINES


def _is_a_table(separator: str, head: list[Record], is_prose: bool) -> bool:
    """Texts have commas and semicolons too, but not as many in each, or with numbers between."""
    titles = next((at for at, record in enumerate(head) if len(record.cells) > 1), len(head))
    body = [record.cells for record in head[titles:]]
    if len(body) <= titles:
        return False
    if not titles and not is_prose and not any(map(SENTENCE.search, body[0])):
        return True
    split = [cells for cells in body if len(cells) > 1]
    columns = islice(zip_longest(*split, fillvalue=""), RECORDS_TO_SNIFF)
    has_numbers = any(2 * sum(are_numbers(list(cells))) >= len(split) for cells in columns)
    of_usual_width = Counter(map(len, body)).most_common(1)[0][1]
    is_even = min(of_usual_width, len(split)) >= 0.9 * len(body)
    has_one_heading = titles and separator != "," and head[0].cells[0].isidentifier()
    if has_one_heading and not has_numbers:
        return False
    if has_numbers and len(split) >= 0.75 * len(body):
        return True
    return is_even and (separator == "\t" or not is_prose)


def _is_an_item(first: Record, head: list[Record], separator: str) -> bool:
    """Whether a first row that has words in it is like the rows below, and so no header."""
    if separator == LINES:
        return first.cells[0].strip().lower() not in ("text", "texts", "sentence", "message")
    if len(first.cells) == 1:
        return bool(SENTENCE.search(first.cells[0]))
    below = [r.cells for r in head if r.line > first.line and len(r.cells) == len(first.cells)]
    if len(below) < 5 or first.cells in below or not first.cells[0].strip():
        return False
    numbers: list[float] = []
    is_recurring = False
    columns = islice(zip(first.cells, *below, strict=True), RECORDS_TO_SNIFF)
    for cell, *others in columns:
        is_number, *others_are = are_numbers([cell, *others])
        is_word = not is_number and cell.strip().lower() not in MISSING
        if is_word and 2 * sum(others_are) > len(others):
            return False
        if is_number:
            numbers += map(float, re.findall(r"-?\d+\.?\d*", cell)[:1])
        elif cell.strip() and others.count(cell) >= 2:
            is_recurring = True
    # Numbers that head columns, such as years or wavelengths, are in order.
    return is_recurring or sorted(numbers) not in (numbers, numbers[::-1])


def _head(text: str, separator: str, is_padded: bool = True) -> list[Record]:
    """The first records, as far as they can be read with this separator."""
    head: list[Record] = []
    with suppress(AsklessError):
        found = (each for each in records(text, separator, Path(), 0, is_padded) if each.filled)
        for record in islice(found, RECORDS_TO_SNIFF):
            head.append(record)
    return head


def _regularity(separator: str, head: list[Record]) -> tuple[int, bool, int]:
    """How many lines lie in records with the same number of cells. A tie goes against the comma,
    which also marks decimals."""
    lines: Counter[int] = Counter()
    for record in head:
        if len(record.cells) > 1:
            lines[len(record.cells)] += record.next_line - record.line
    count, width = max(((count, width) for width, count in lines.items()), default=(0, 1))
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
    if separator == ";" and cells.str.contains(r"\d,\d").any():
        return ","
    return "." if separator == "," else None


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
