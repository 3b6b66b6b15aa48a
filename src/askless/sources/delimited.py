"""CSV and its kin, plain or gzipped, read with every cell as text."""

import gzip
import re
import zlib
from itertools import islice
from pathlib import Path

import polars as pl
from charset_normalizer import from_bytes

from askless.errors import AsklessError
from askless.sources.layout import Layout, Record, find_layout, records
from askless.sources.table import TableSource

TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


def read_delimited(file: Path) -> TableSource:
    text = _read_text(file)
    layout = find_layout(text, file)
    frame = _read_quickly(text, layout)
    if frame is None:
        frame = _read_strictly(text, layout, file)
    notes = list(layout.notes)
    frame = frame.filter(pl.any_horizontal(pl.all().str.strip_chars() != ""))
    while frame.height > 1 and (footer := _footer(frame)):
        frame = frame.head(-1)
        notes.append(f"The last row, which starts with {footer!r}, was left out.")
    # Spreadsheets leave empty columns with no name.
    padding = [n for n in layout.names if n.startswith("Unnamed: ") and not frame[n].count()]
    return TableSource(
        frame.drop(padding), file, decimal_mark=layout.decimal_mark, named=layout.named, notes=notes
    )


def _read_text(file: Path) -> str:
    raw = file.read_bytes()
    try:
        raw = gzip.decompress(raw) if file.suffix.lower() == ".gz" else raw
    except (OSError, EOFError, zlib.error) as error:
        raise AsklessError(f"{file.name} is not a whole gzip file; get it again.") from error
    decoded = from_bytes(raw).best()
    if decoded is None:
        raise AsklessError(f"{file.name} is not text; save the table as CSV in UTF-8.")
    text = str(decoded).removeprefix("\ufeff").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _footer(frame: pl.DataFrame) -> str | None:
    """The first words of the last row, if it is a spreadsheet's total or a closing comment."""
    name, cell = next((name, cell) for name, cell in frame.row(-1, named=True).items() if cell)
    alone = sum(map(bool, frame.row(-1))) == 1 < frame.width
    total = TOTAL.fullmatch(cell.strip()) and (frame[name] == cell).sum() == 1
    return cell[:40] if total or (alone and cell.startswith(("# ", "```"))) else None


def _read_quickly(text: str, layout: Layout) -> pl.DataFrame | None:
    """The usual file, with one record a line. Anything else is left to the strict reader."""
    separator, names, first_line = layout.separator, layout.names, layout.first_line
    if f'{separator} "' in text:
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
    lines = text.count("\n") + (not text.endswith("\n"))
    return frame if frame.height == lines - first_line + 1 else None


def _read_strictly(text: str, layout: Layout, file: Path) -> pl.DataFrame:
    separator, names, first_line = layout.separator, layout.names, layout.first_line

    def cells(record: Record) -> list[str | None]:
        if any(cell.strip() for cell in record.cells[len(names) :]):
            raise AsklessError(
                f"Line {record.line} of {file.name} has {len(record.cells)} cells and the header"
                f" has {len(names)}; quote any cell that holds a {separator!r}."
            )
        return [cell or None for cell in (record.cells + [""] * len(names))[: len(names)]]

    rows = (cells(each) for each in records(text, separator, file) if each.line >= first_line)
    schema = dict.fromkeys(names, pl.String)
    frames = [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, 20_000)):
        frames.append(pl.DataFrame(batch, schema=schema, orient="row"))
    return pl.concat(frames)
