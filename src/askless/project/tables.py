"""Tables going out, and tables of answers coming in."""

import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl

from askless.arrays import Floats, Mask
from askless.cache import replacing
from askless.errors import AsklessError, listing
from askless.project.labels import Label, read_labels
from askless.sources import Ids, Source
from askless.sources.spelling import FORMULA_START, guard_formula, unguard_formula
from askless.sources.table import column_of

ENDINGS = (".csv", ".csv.gz", ".tsv", ".parquet", ".jsonl", ".xlsx")
EXCEL_ROWS = 1_048_575


def check_target(
    file: Path, inputs: Iterable[Path], folder: Path | None, endings: tuple[str, ...] = ENDINGS
) -> None:
    if not file.name.lower().endswith(endings):
        raise AsklessError(f"End the name {file.name} with one of {listing(endings)}.")
    if not file.resolve().parent.is_dir():
        raise AsklessError(f"{file} can't be written, as its folder is not there; make it first.")
    if file.exists() and any(each.exists() and file.samefile(each) for each in inputs):
        raise AsklessError(f"{file} is the input data; choose another name for the output.")
    if folder and any(file.resolve().is_relative_to(folder / own) for own in ("cache", "items")):
        raise AsklessError(f"{file} is among the project's own files; choose another folder.")


def predictions(
    ids: pl.Series, shares: Floats, classes: list[Label], by_expert: Mask, probabilities: bool
) -> pl.DataFrame:
    columns = [
        ids,
        column_of("label", classes).gather(shares.argmax(axis=1)),
        pl.Series("confidence", shares.max(axis=1).astype(float).round(6)),
        pl.Series("source", ["model", "expert"]).gather(by_expert.astype(int)),
    ]
    for label, column in zip(classes, shares.T, strict=True) if probabilities else ():
        columns.append(pl.Series(f"p({label})", column.astype(float).round(6)))
    return pl.DataFrame(columns)


def beside(table: pl.DataFrame, source: pl.DataFrame, id_column: str | None) -> pl.DataFrame:
    """With the source's columns after its own, renamed where they would clash."""
    taken = {name.lower() for name in table.columns}
    source = source.drop("id") if id_column == "id" else source
    return table.hstack(source.rename(lambda n: f"{n} (data)" if n.lower() in taken else n))


def write_table(parts: Iterable[pl.DataFrame], rows: int, file: Path) -> None:
    """Write a table of `rows` rows that comes in parts, without holding it all."""
    name = file.name.lower()
    if name.endswith(".xlsx") and rows > EXCEL_ROWS:
        raise AsklessError(f"Excel holds {EXCEL_ROWS:,} rows; export to .csv or .parquet.")
    with writing(file) as stream:
        if name.endswith(".parquet"):
            _write_parquet(parts, stream, file.resolve().parent)
        elif name.endswith(".xlsx"):
            _write_excel(pl.concat(parts, how="diagonal_relaxed"), stream)
        else:
            for at, part in enumerate(parts):
                if name.endswith(".jsonl"):
                    text = part.write_ndjson()
                else:
                    text = write_csv(part, "\t" if name.endswith(".tsv") else ",", header=not at)
                stream.write(
                    gzip.compress(text.encode(), 6) if name.endswith(".gz") else text.encode()
                )


@contextmanager
def writing(file: Path) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `file` once it is whole and on disk."""
    try:
        with replacing(file.resolve()) as draft, draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        reason = error.strerror or error
        raise AsklessError(f"{file} can't be written ({reason}); choose another place.") from error


def _write_parquet(parts: Iterable[pl.DataFrame], stream: IO[bytes], near: Path) -> None:
    # Polars streams only from its own scans, so the parts wait on disk.
    with TemporaryDirectory(prefix=".", dir=near) as scratch:
        scans = []
        for at, part in enumerate(parts):
            part.write_ipc(file := Path(scratch, f"{at}.arrow"))
            scans.append(pl.scan_ipc(file, glob=False))
        pl.concat(scans, how="diagonal_relaxed", parallel=False).sink_parquet(stream)


def write_csv(table: pl.DataFrame, separator: str = ",", header: bool = True) -> str:
    """CSV text in which no cell can run as a spreadsheet formula."""

    def guarded(cells: pl.Series) -> pl.Series:
        if cells.dtype == pl.String:
            risky = cells.filter(cells.str.head(1).is_in([*FORMULA_START, "'"])).unique()
            if len(risky):
                cells = cells.replace({text: guard_formula(text) for text in risky})
        elif cells.dtype == pl.Boolean:
            cells = cells.cast(pl.String).str.to_titlecase()
        return cells.alias(guard_formula(cells.name))

    return pl.DataFrame([guarded(cells) for cells in table]).write_csv(
        separator=separator, include_header=header
    )


def _write_excel(table: pl.DataFrame, stream: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with Workbook(stream, {"nan_inf_to_errors": True}) as book:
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
    is_training_set = "id" not in names and {"imagenumber", "objectnumber", "class"} <= set(names)
    if not is_training_set and ("id" not in names or "label" not in names):
        raise AsklessError(
            f"{table.name} needs the columns id and label, but has {listing(table.columns)};"
            " fill in what `askless ask` prints."
        )

    def cells(name: str) -> list[Any]:
        values = table.values(names[name]) if name in names else [None] * len(table)
        return [unguard_formula(cell) if isinstance(cell, str) else cell for cell in values]

    items = cells("id")
    if is_training_set:  # CellProfiler Analyst's.
        keys = zip(cells("imagenumber"), cells("objectnumber"), strict=True)
        items = ["_".join(str(part).strip().removesuffix(".0") for part in key) for key in keys]
    by_expert = [str(source).strip().lower() != "model" for source in cells("source")]
    labels = read_labels(cells("class" if is_training_set else "label"), classes)
    kept = [at for at, label in enumerate(labels) if label is not None and by_expert[at]]
    rows = ids.rows("" if items[at] is None else items[at] for at in kept)
    answers: dict[int, Any] = {}
    for at, row in zip(kept, rows.tolist(), strict=True):
        if str(earlier := answers.setdefault(row, labels[at])) != str(labels[at]):
            raise AsklessError(
                f"{table.name} labels item {items[at]} as both {earlier!r} and {labels[at]!r};"
                " keep one."
            )
    return answers
