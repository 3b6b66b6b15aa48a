"""Tables going out, and tables of answers coming in."""

import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import polars as pl

from askless.cache import replacing
from askless.errors import AsklessError, listing
from askless.project.labels import Label, read_labels
from askless.sources import Ids, Source
from askless.sources.spelling import FORMULA_START, guard_formula, unguard_formula

ENDINGS = (".csv", ".csv.gz", ".tsv", ".parquet", ".jsonl", ".xlsx")
EXCEL_ROWS = 1_048_575


def column(name: str, values: list[Any]) -> pl.Series:
    """Values of one plain type keep it; anything else becomes text."""
    if set(map(type, values)) - {type(None)} in ({int}, {bool}, {float}, {str}):
        return pl.Series(name, values)
    return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)


def check_target(file: Path, inputs: Iterable[Path | None], folder: Path | None) -> None:
    if not file.name.lower().endswith(ENDINGS):
        raise AsklessError(f"End the name {file.name} with one of {listing(ENDINGS)}.")
    if file.exists() and any(each and each.exists() and file.samefile(each) for each in inputs):
        raise AsklessError(f"{file} is the input data; choose another name for the output.")
    if folder and file.resolve().is_relative_to(folder / "cache"):
        raise AsklessError(f"{file} is in the project's cache; choose another folder.")


def write_table(table: pl.DataFrame, file: Path) -> None:
    name = file.name.lower()
    if name.endswith(".xlsx") and table.height > EXCEL_ROWS:
        raise AsklessError(f"Excel holds {EXCEL_ROWS:,} rows; export to .csv or .parquet.")
    try:
        with replacing(file.resolve()) as draft, draft.open("wb") as stream:
            if name.endswith(".parquet"):
                table.write_parquet(stream)
            elif name.endswith(".jsonl"):
                table.write_ndjson(stream)
            elif name.endswith(".xlsx"):
                _write_excel(table, stream)
            else:
                text = write_csv(table, "\t" if name.endswith(".tsv") else ",").encode()
                stream.write(gzip.compress(text, 6) if name.endswith(".gz") else text)
    except OSError as error:
        raise AsklessError(
            f"{file} can't be written ({error.strerror}); choose another place."
        ) from error


def write_csv(table: pl.DataFrame, separator: str = ",") -> str:
    """CSV text in which no cell can run as a spreadsheet formula."""

    def guarded(cells: pl.Series) -> pl.Series:
        if cells.dtype == pl.String:
            risky = cells.filter(cells.str.head(1).is_in([*FORMULA_START, "'"])).unique()
            if len(risky):
                cells = cells.replace({text: guard_formula(text) for text in risky})
        elif cells.dtype == pl.Boolean:
            cells = cells.cast(pl.String).str.to_titlecase()
        return cells.alias(guard_formula(cells.name))

    return pl.DataFrame([guarded(cells) for cells in table]).write_csv(separator=separator)


def _write_excel(table: pl.DataFrame, stream: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with Workbook(stream) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([table.columns, *table.iter_rows()]):
            for at, cell in enumerate(cells):
                # Excel rounds whole numbers of over 15 digits, which would change an id.
                if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15):
                    sheet.write_string(row, at, str(cell))
                else:
                    sheet.write(row, at, cell)


def read_answers(table: Source, ids: Ids, classes: Iterable[Label]) -> dict[int, Label]:
    """Row to label. A blank label, or one that `export` marked as the model's, is no answer."""
    names = {name.lower(): name for name in reversed(table.columns)}
    if "id" not in names or "label" not in names:
        raise AsklessError(
            f"{table.name} needs the columns id and label, but has {listing(table.columns)};"
            " fill in what `askless ask` prints."
        )

    def cells(name: str) -> list[Any]:
        values = table.values(names[name]) if name in names else [None] * len(table)
        return [unguard_formula(cell) if isinstance(cell, str) else cell for cell in values]

    answers: dict[int, Label] = {}
    labels = read_labels(cells("label"), classes)
    for item, label, source in zip(cells("id"), labels, cells("source"), strict=True):
        if label is None or str(source).strip().lower() == "model":
            continue
        earlier = answers.setdefault(ids.row("" if item is None else item), label)
        if str(earlier) != str(label):
            raise AsklessError(
                f"{table.name} labels item {item} as both {earlier!r} and {label!r}; keep one."
            )
    return answers
