"""CSV and its kin, plain or gzipped, read a block at a time with every cell as text."""

import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path

import polars as pl

from askless.errors import AsklessError
from askless.readers.decoding import say_encoding
from askless.readers.options import ReadOptions
from askless.readers.tables.layout import LINES, Layout, Record, find_layout, records
from askless.sources.account import Account
from askless.sources.table import TableSource

TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
BLOCK = 1 << 25
LONGEST_LINE = 1 << 24
MOST_LINES_IN_A_CELL = 10_000
ROWS_IN_A_BATCH = 20_000


def read_delimited(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    assumed = Account()
    for part in read_blocks(_blocks(file, options, assumed), file, options):
        part.account.include(assumed)
        yield part


def read_blocks(blocks: Iterable[str], file: Path, options: ReadOptions) -> Iterator[TableSource]:
    """A part for each block of whole records."""
    layout: Layout | None = None
    lines_before = 0
    for text, following in pairwise(chain(blocks, [None])):
        assert text is not None
        if layout is None:
            layout = find_layout(text, file, options)
        else:
            layout = replace(layout, first_line=1, account=Account())
        frame = _read_quickly(text, layout)
        if frame is None:
            frame = _read_strictly(text, layout, file, lines_before)
        account = layout.account
        rows = frame.height
        if (frame.to_series().str.strip_chars().fill_null("") == "").any():
            frame = frame.filter(pl.any_horizontal(pl.all().str.strip_chars() != ""))
        account.rows_left_out += Counter(empty=rows - frame.height)
        may_end_in_a_total = following is None and (
            frame.width > 1 or options.rules.one_column_may_have_a_total
        )
        while may_end_in_a_total and frame.height > 1 and (footer := _footer(frame)):
            frame = frame.head(-1)
            account.rows_left_out[f"the last, which starts with {footer!r}"] += 1
        if not lines_before:  # Spreadsheets leave empty columns with no name.
            padding = [
                n for n in layout.names if n.startswith("Unnamed: ") and not frame[n].count()
            ]
        part = TableSource(frame.drop(padding), file.name, layout.decimal_mark)
        part.named = layout.named
        part.account = account
        yield part
        lines_before += text.count("\n")


def _blocks(file: Path, options: ReadOptions, assumed: Account) -> Iterator[str]:
    try:
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as raw:
            head = raw.read(BLOCK)
            if len(head) == BLOCK and b"\0" not in head:
                head = head.rpartition(b"\n")[0]  # Never half a character.
            raw.seek(0)
            encoding = options.encoding or options.rules.find_encoding(head, file.name)
            if not options.encoding:
                say_encoding(encoding, assumed)
            stream = io.TextIOWrapper(raw, encoding)
            text = stream.read(BLOCK).removeprefix("\ufeff")
            while True:
                yield (text + _rest_of_record(stream, text, file)).rstrip("\x1a")
                if not (text := stream.read(BLOCK)):
                    return
    except UnicodeDecodeError as error:
        raise AsklessError(
            f"{file.name} is not all in {error.encoding}; save it in UTF-8, or give its --encoding."
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise AsklessError(f"{file.name} is not a whole gzip file; get it again.") from error


def _rest_of_record(stream: io.TextIOWrapper, text: str, file: Path) -> str:
    lines: list[str] = []
    quotes = text.count('"')
    while len(lines) < MOST_LINES_IN_A_CELL and (line := stream.readline(LONGEST_LINE)):
        if len(line) == LONGEST_LINE:
            raise AsklessError(f"{file.name} has a line of over 16 million characters; split it.")
        lines.append(line)
        quotes += line.count('"')
        if quotes % 2 == 0:
            break
    return "".join(lines)


def _footer(frame: pl.DataFrame) -> str | None:
    """The first words of the last row, if it is a spreadsheet's total or a closing comment."""
    name, cell = next((name, cell) for name, cell in frame.row(-1, named=True).items() if cell)
    alone = frame.width > 1 and sum(map(bool, frame.row(-1))) == 1
    total = TOTAL.fullmatch(cell.strip()) and (frame[name] == cell).sum() == 1
    return cell[:40] if total or (alone and cell.startswith(("# ", "```"))) else None


def _read_quickly(text: str, layout: Layout) -> pl.DataFrame | None:
    """The usual file, with one record a line. Anything else is left to the strict reader."""
    separator, names, first_line = layout.separator, layout.names, layout.first_line
    if separator == LINES or (layout.is_padded and f'{separator} "' in text):
        return None
    try:
        frame = pl.read_csv(
            text.encode(),
            has_header=False,
            separator=separator,
            skip_lines=first_line - 1,
            schema=dict.fromkeys(names, pl.String),
        )
    except pl.exceptions.PolarsError:
        return None
    lines = text.count("\n")
    if not text.endswith("\n"):
        lines += 1
    return frame if frame.height == lines - first_line + 1 else None


def _read_strictly(text: str, layout: Layout, file: Path, lines_before: int) -> pl.DataFrame:
    separator, names = layout.separator, layout.names

    def cells(record: Record) -> list[str | None]:
        if any(cell.strip() for cell in record.cells[len(names) :]):
            raise AsklessError(
                f"Line {record.line} of {file.name} has {len(record.cells)} cells and the header"
                f" has {len(names)}; quote any cell that holds a {separator!r}."
            )
        if separator == "\t" and record.next_line > record.line + 1 and not layout.is_padded:
            _check_quotes(record, len(names), file)
        return [cell or None for cell in (record.cells + [""] * len(names))[: len(names)]]

    found = records(text, separator, file, lines_before, layout.is_padded)
    rows = (cells(each) for each in found if each.line >= lines_before + layout.first_line)
    schema = dict.fromkeys(names, pl.String)
    frames = [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, ROWS_IN_A_BATCH)):
        frames.append(pl.DataFrame(batch, schema=schema, orient="row"))
    return pl.concat(frames)


def _check_quotes(record: Record, width: int, file: Path) -> None:
    """Many files with tabs are written with no quoting, so a text may start with a quote."""
    for cell in record.cells:
        _, *later = cell.split("\n")
        are_rows = width > 1 and all(line.count("\t") == width - 1 for line in later)
        if later and len(cell) > 20 and are_rows:
            raise AsklessError(
                f"Line {record.line} of {file.name} opens a quote that takes in the rows below it;"
                " close it or remove it."
            )
