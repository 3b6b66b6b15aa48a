"""Which items a user wants to see, and in what order."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from askless.arrays import Indices, Mask
from askless.errors import AsklessError, check_choice
from askless.explore.columns import numbers_in, sample_of
from askless.explore.display import disguised
from askless.project import OpenProject
from askless.project.data.items import Items
from askless.project.data.wells import has_wells
from askless.screen import Well, column_for
from askless.sources.spelling import parse_numbers

Test = Literal["is", "is not", "contains", "at least", "at most", "is empty"]
By = Literal["expert", "page", "file", "data", "audit", "model", "skipped"]
Disagreement = Literal["model", "guess", "people", "doubtful"]
Order = Literal["position", "confidence", "time", "strangeness", "likeness", "chance", "column"]

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
DISGUISED = re.compile(r"#?\d{6}")
# The comma of 10,000 groups digits, as nobody would type those zeros as decimals.
AMBIGUOUS_COMMA = re.compile(r"[+-]?[1-9]\d{0,2},\d\d[1-9]")
MOST_COLUMNS_SEARCHED, ROWS_FOR_A_COLUMNS_KIND = 300, 500


@dataclass
class Filter:
    """An item must pass every part that is set."""

    words: str = ""
    """Each is in its id, its texts or its notes, or is the value of one of its columns."""
    where: list[tuple[str, Test, str]] = field(default_factory=list)
    """Columns, each with a test and a value."""
    label: str | None = None
    """A class of its answer, or else of the model's label."""
    predicted: str | None = None
    """A class of the model's own label, answered or not."""
    guess: str | None = None
    by: By | None = None
    """What gave its label. The expert's are those of the page, files, the data and audits."""
    who: str | None = None
    least: float = 0.0
    most: float = 1.0
    """Bounds on the model's confidence."""
    disagreement: Disagreement | None = None
    """Its answer differs from the model's label; its label from its guess; people differ about it;
    or its answer looks like a slip."""
    has_note: bool = False
    plate: str | None = None
    well: str | None = None
    lasso: list[float] = field(default_factory=list)
    """The x and y of each corner of a shape on the map."""
    order: Order = "position"
    of: Any = None
    """The item for `likeness`, the class for `chance`, or the `column`."""
    descending: bool = False

    def __post_init__(self) -> None:
        check_choice("order", self.order, get_args(Order))
        check_choice("giver", self.by or "expert", get_args(By))
        check_choice("disagreement", self.disagreement or "model", get_args(Disagreement))
        for _, test, _ in self.where:
            check_choice("test", test, get_args(Test))
        if len(self.lasso) % 2 or 0 < len(self.lasso) < 6:
            raise AsklessError("Give a lasso as the x and y of at least three corners.")

    @property
    def minds_confidence(self) -> bool:
        return self.least > 0 or self.most < 1 or self.order == "confidence"


def have_words(items: Items, rows: Indices, words: str, notes: Mapping[int, str]) -> Mask:
    """Whether each row has all the words, in its id, its texts, its notes or its numbers."""
    found = np.ones(len(rows), bool)
    wanted = words.lower().split()
    columns, ids = items.datasets[0].record.columns, items.ids
    has_number = any(map(NUMBER.fullmatch, wanted)) and len(columns) <= MOST_COLUMNS_SEARCHED
    others = [
        n for n in columns if has_number and n not in (*items.fit.searched, items.fit.label_column)
    ]
    table = (
        items.frame(rows, [*items.fit.searched, *others])
        if items.fit.searched or others
        else pl.DataFrame()
    )
    own_ids = pl.Series(rows) if ids.values is None else ids.series(slice(None)).gather(rows)
    texts = [own.cast(pl.String).str.to_lowercase() for own in table if own.name not in others]
    if ids.values is not None:
        texts.append(own_ids.cast(pl.String).str.to_lowercase())
    for word in wanted:
        hits = [own.str.contains(word, literal=True) for own in texts]
        if noted := [row for row, text in notes.items() if word in text.lower()]:
            hits.append(pl.Series(np.isin(rows, noted)))
        if DISGUISED.fullmatch(word) and has_wells(items):
            hits.append(pl.Series(list(map(disguised, own_ids))) == f"#{word[-6:]}")
        if NUMBER.fullmatch(word):
            numbers = [own_ids, *(own for own in table if own.name in others)]
            hits += [_passes(own, "is", word) for own in numbers]
        has_word = np.zeros(len(rows), bool)
        for hit in hits:
            has_word |= hit.fill_null(False).to_numpy()
        found &= has_word
    return found


def checked_test(project: OpenProject, name: str, test: Test, value: Any) -> tuple[str, Test, str]:
    """A test with the data's own name for its column. For a column of numbers, the value is read as
    one."""
    column, text = project.items.datasets[0].shown.column_named(name), str(value).strip()
    if test in ("contains", "is empty") or NUMBER.fullmatch(text.lower()):
        return column, test, text
    if numbers_in(sample_of(project, column, ROWS_FOR_A_COLUMNS_KIND)) is None:
        return column, test, text
    if AMBIGUOUS_COMMA.fullmatch(text):
        plain, decimal = text.replace(",", ""), float(text.replace(",", "."))
        raise AsklessError(f"{text} could mean {plain} or {decimal:g}; type one of those.")
    number = parse_numbers(pl.Series(column, [text]))[0][0]
    if number is not None and math.isfinite(number):
        return column, test, repr(number)
    if test in ("at least", "at most"):
        raise AsklessError(
            f"{column} holds numbers, and {text!r} is not one; type it as in 1500.5."
        )
    return column, test, text


def pass_tests(items: Items, rows: Indices, where: list[tuple[str, Test, str]]) -> Mask:
    table = items.frame(rows, list(dict.fromkeys(name for name, _, _ in where)))
    passes = (_passes(table[name], test, value).fill_null(False) for name, test, value in where)
    return np.all([each.to_numpy() for each in passes], axis=0)


def sorted_rows(items: Items, column: str, descending: bool) -> Indices:
    """All the rows, sorted by a column, as numbers if it holds those. Empty cells come last."""
    cells = items.frame(np.arange(len(items)), [column]).to_series()
    numbers = numbers_in(cells)
    keys = cells.cast(pl.String).str.to_lowercase() if numbers is None else numbers
    return keys.arg_sort(descending=descending, nulls_last=True).to_numpy().astype(int)


def _passes(cells: pl.Series, test: Test, value: str) -> pl.Series:
    wanted = str(value).strip().lower()
    if test == "is not":
        return ~_passes(cells, "is", value).fill_null(False)
    if NUMBER.fullmatch(wanted) and test not in ("contains", "is empty"):
        numbers = parse_numbers(cells)[0]
        bound = pl.Series([float(wanted)]).cast(numbers.dtype)[0]
        compare = {"is": numbers.eq, "at least": numbers.ge, "at most": numbers.le}[test]
        return compare(bound) & numbers.is_not_nan()
    texts = cells.cast(pl.String).str.strip_chars().str.to_lowercase()
    if test == "is" and column_for("well", [cells.name]) and (well := Well.parse(wanted)):
        return texts.is_in(
            [text for text in texts.drop_nulls().unique() if Well.parse(text) == well]
        )
    match test:
        case "contains":
            return texts.str.contains(wanted, literal=True)
        case "is empty":
            return texts.fill_null("").is_in(["", "nan"])
    return {"is": texts.eq, "at least": texts.ge, "at most": texts.le}[test](wanted)
