"""The data's own columns, in their own types, for tables and files that have types.

askless holds a CSV file's cells as text, as they were written, and so too any dates and categories.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

import polars as pl

from askless.cache import shard_rows
from askless.errors import AsklessError
from askless.execution import spans
from askless.sources import Source
from askless.sources.own_types import TEXT, Kind, OwnTypes, restored
from askless.sources.spelling import MISSING
from askless.sources.unused import Unused

WHOLE = r"^-?\d+$"
# As a number, each of these would lose something: 007, +44, 5%, $3, or the last of 16 digits.
MORE_THAN_A_NUMBER = r"^-?0\d|^\+|^-?\d{16,}$|[%$\u20ac\u00a3]"


class Written(Enum):
    """What the cells of a column of text are."""

    BLANK = auto()
    TRUTH = auto()
    WHOLE = auto()
    NUMBER = auto()
    TEXT = auto()


def has_types(file: Path) -> bool:
    """Whether an output of this kind tells numbers from text."""
    return file.suffix.lower() in (".parquet", ".jsonl", ".xlsx")


class TypedColumns:
    """Gives the data's columns their types. It looks through every row once, so that a column has
    one type in all parts of a table."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._kinds: dict[str, Kind] = {}
        seen: dict[str, set[Written]] = {}
        for source in sources:
            declared = _declared(source)
            self._kinds = declared | self._kinds
            for name, found in _written_in_all(source, declared.keys()).items():
                seen.setdefault(name, set()).update(found)
        self._written = {name: _together(found) for name, found in seen.items()}

    def frame(self, part: Source, names: Sequence[str]) -> pl.DataFrame:
        """Some columns of a part of one of the sources."""
        return pl.DataFrame([self._typed(part, cells) for cells in part.frame(names)])

    def _typed(self, part: Source, cells: pl.Series) -> pl.Series:
        if cells.name in self._kinds:
            # Data that was added later may not have had this type.
            with suppress(pl.exceptions.PolarsError):
                return restored(cells, self._kinds[cells.name])
            return cells
        written = self._written.get(cells.name, Written.TEXT)
        if cells.dtype != pl.String or written is Written.TEXT:
            return cells
        numbers = pl.Series(cells.name, part.numbers([cells.name])[:, 0], nan_to_null=True)
        kinds = {Written.TRUTH: pl.Boolean, Written.WHOLE: pl.Int64, Written.NUMBER: pl.Float64}
        return numbers.cast(kinds[written])


def _declared(source: Source) -> dict[str, Kind]:
    """The types that a table from Python, or a file with types, gave its columns."""
    if source.own_types:
        return source.own_types.kinds
    match source.files[0].suffix.lower() if source.files else None:
        case ".parquet" | ".pq":
            kinds = OwnTypes.of_schema(
                pl.scan_parquet(source.files[0], glob=False).collect_schema()
            )
            return kinds.kinds
        case ".arrow" | ".feather":
            with suppress(pl.exceptions.PolarsError):  # It may be a stream, which has no schema.
                return OwnTypes.of_schema(pl.read_ipc_schema(source.files[0])).kinds
        case ".jsonl" | ".ndjson" | ".json":
            own = (n for n in source.columns if source.reserved.get(n) is not Unused.PLATE_MAP)
            return dict.fromkeys(own, TEXT)
    return {}


def _written_in_all(source: Source, known: Collection[str]) -> dict[str, set[Written]]:
    """What each column of text is in each part of the source, but for those that are `known`."""
    schema = source.take(slice(1)).frame(source.user_columns).schema
    found: dict[str, set[Written]] = {
        name: set() for name, own in schema.items() if own == pl.String and name not in known
    }
    for span in spans(len(source), shard_rows(4 * len(source.columns))):
        if undecided := [name for name, own in found.items() if Written.TEXT not in own]:
            part = source.take(span)
            for name in undecided:
                found[name].add(_written_in(part, name))
    return found


def _written_in(part: Source, name: str) -> Written:
    cells = part.column(name).cast(pl.String).str.strip_chars().str.to_lowercase().drop_nulls()
    cells = cells.filter(~cells.is_in(MISSING))
    if not len(cells):
        return Written.BLANK
    is_truth = cells.is_in(["true", "false"])
    if is_truth.any():
        return Written.TRUTH if is_truth.all() else Written.TEXT
    try:
        if part.non_numbers(name) or cells.str.contains(MORE_THAN_A_NUMBER).any():
            return Written.TEXT
    except AsklessError:  # Its commas could mean two things.
        return Written.TEXT
    fractions = cells.filter(cells.str.contains(r"^\d+[.,]\d*[1-9]0*$")).unique()
    if fractions.str.strip_chars_end("0").n_unique() < len(fractions):  # As 1.1 and 1.10 are.
        return Written.TEXT
    return Written.WHOLE if cells.str.contains(WHOLE).all() else Written.NUMBER


def _together(parts: set[Written]) -> Written:
    found = parts - {Written.BLANK}
    if found == {Written.WHOLE, Written.NUMBER}:
        return Written.NUMBER
    return found.pop() if len(found) == 1 else Written.TEXT
