"""Which item each row of a sheet is about, after a spreadsheet or another tool has been at it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import polars as pl

from askless.arrays import Indices, Mask
from askless.errors import AsklessError
from askless.readers.tables.labelling_tools import EXACT_ID, EXACT_ID_PREFIX
from askless.sources import Ids, Source
from askless.sources.spelling import as_a_spreadsheet_reads, parse_numbers, unguard_formula

MOST_COLUMNS_COMPARED = 24
# A spreadsheet may have made a date, a time or an error of any cell.
REWRITTEN = r"^\d{1,4}[-/.](\d{1,2}[-/.]\d|[A-Za-z]{3})|^[A-Za-z]{3}-\d\d$|^\d+:\d\d|^#|^Err:"


class KnownItems(Protocol):
    @property
    def ids(self) -> Ids: ...

    @property
    def comparable(self) -> list[str]:
        """The columns that a sheet may repeat, texts and paths first."""

    @property
    def texts(self) -> list[str]: ...

    def pandas_index(self) -> list[Any] | None: ...

    def frame(self, rows: Indices, columns: Sequence[str]) -> pl.DataFrame: ...


def rows_for(sheet: Source, ids: list[Any] | None, items: KnownItems) -> Indices:
    """The project's row for each of the sheet's. `ids` are the sheet's own, or None if it has only
    another tool's."""
    shared = _shared_columns(sheet, items)
    if EXACT_ID in sheet.columns:
        pairs = zip(sheet.values(EXACT_ID), ids or [""] * len(sheet), strict=True)
        meant = [_exact(exact) if _may_have_become(exact, own) else own for exact, own in pairs]
        options = [[row] for row in items.ids.rows(meant).tolist()]
    elif ids is None:
        options = _by_content(sheet, shared, items)
    else:
        options = _by_id(ids, items.ids)
        _check_whose_ids(sheet, shared, options, items)
    at = np.repeat(np.arange(len(options)), list(map(len, options)))
    rows = np.concatenate([np.empty(0, int), *options]).astype(int)
    odd = _contradictions(sheet, at, rows, shared, items)
    is_kept = ~odd.any(axis=1)
    fits = np.bincount(at[is_kept], minlength=len(options))
    if not fits.all():
        wrong = int(fits.argmin())
        first = int(np.searchsorted(at, wrong))
        theirs, ours = list(shared.items())[int(odd[first].argmax())]
        written, real = sheet.values(theirs)[wrong], items.frame(rows[[first]], [ours]).item()
        raise AsklessError(
            f"{sheet.name} has {_short(written)} as the {ours} of item {items.ids[rows[first]]},"
            f" which has {_short(real)}; it is for other data, or its ids have changed."
        )
    if ids is not None and (fits > 1).any():
        one, other = (items.ids[row] for row in options[(fits > 1).argmax()][:2])
        raise AsklessError(
            f"In {sheet.name}, an id could be {one} or {other}, which a spreadsheet saves alike;"
            f" keep the column {EXACT_ID!r} that `askless ask` prints."
        )
    return rows[is_kept][np.unique(at[is_kept], return_index=True)[1]]


def _exact(cell: Any) -> str:
    return str(cell or "").removeprefix(EXACT_ID_PREFIX)


def _may_have_become(exact: Any, own: Any) -> bool:
    """Whether a spreadsheet could have turned the `exact` id into the row's `own`. If not, someone
    has typed another id over it, or has added the row."""
    if not exact or str(own or "").strip() in ("", _exact(exact)):
        return bool(exact)
    was, now = as_a_spreadsheet_reads(pl.Series([_exact(exact), str(own)]))
    digits = {re.sub(r"\D", "", text).strip("0") for text in (_exact(exact), str(own))}
    return was is None or now is None or len(digits) == 1 or bool(np.isclose(was, now, rtol=1e-2))


def _by_id(ids: list[Any], known: Ids) -> list[list[int]]:
    """For each id, the row that has it, and the rows whose ids a spreadsheet would turn into it."""
    texts = pl.Series(["" if each is None else str(each) for each in ids], dtype=pl.String)
    found, numbers = known.find(texts), as_a_spreadsheet_reads(texts)
    options = [[] if row is None else [row] for row in found]
    # No spreadsheet has been at a sheet that still has an id such as 007.
    is_intact = texts.filter(pl.Series(found).is_not_null()).str.contains(r"^0\d|\.\d*0$").any()
    if known.are_fragile and numbers.count() and not is_intact:
        own = as_a_spreadsheet_reads(known.series(slice(None)).cast(pl.String))
        alike: dict[float, list[int]] = defaultdict(list)
        for row in own.is_in(numbers.drop_nulls().implode()).arg_true():
            alike[own[row]].append(row)
        options = [alike.get(number) or each for number, each in zip(numbers, options, strict=True)]
    return [each or known.rows([text]).tolist() for text, each in zip(texts, options, strict=True)]


def _by_content(sheet: Source, shared: dict[str, str], items: KnownItems) -> list[list[int]]:
    if shared:
        theirs, ours = next(iter(shared.items()))
        wanted = sheet.column(theirs).cast(pl.String).str.strip_chars()
        own = (
            items.frame(np.arange(items.ids.count), [ours])[ours].cast(pl.String).str.strip_chars()
        )
        rows: dict[str, list[int]] = defaultdict(list)
        for row in own.is_in(wanted.implode()).arg_true():
            rows[own[row]].append(row)
        is_telling = own.n_unique() > len(own) / 2 and parse_numbers(own.head(100))[1]
        if is_telling and all(text in rows for text in wanted):
            return [rows[text] for text in wanted]
    raise AsklessError(
        f"{sheet.name} has no ids of this project's, and no texts to know its items by; start from"
        " what `askless ask` prints, and from Label Studio export JSON."
    )


def _check_whose_ids(
    sheet: Source, shared: dict[str, str], options: list[list[int]], items: KnownItems
) -> None:
    """Refuse a sheet whose ids could be row numbers, or else the data's own column `id`, which the
    project passed over."""
    own = next((name for name in items.comparable if name.lower() == "id"), None)
    if own and items.ids.values is None and not shared and "source" not in sheet.columns:
        rows = np.array([each[0] for each in options], int)
        values = parse_numbers(items.frame(rows, [own])[own])[0]
        if values.count() and (values != rows).any():
            raise AsklessError(
                f"This project's ids are row numbers, and not its column {own!r}, so {sheet.name}"
                " could mean either; fill in what `askless ask` prints, or start again with --id."
            )


def _shared_columns(sheet: Source, items: KnownItems) -> dict[str, str]:
    """The columns that the sheet repeats, from its name for each to the data's."""
    theirs = {name for name in sheet.columns if name not in sheet.reserved}
    theirs -= {name for name in theirs if name.lower() in ("id", "label", "source", "class")}
    pairs = (
        (n, ours) for ours in items.comparable for n in (f"{ours} (data)", ours) if n in theirs
    )
    shared = dict(list(pairs)[:MOST_COLUMNS_COMPARED])
    # Other tools have their own name for the text.
    other = next((name for name in ("text", "data") if name in theirs - set(shared)), None)
    is_renamed = other and len(items.texts) == 1 and items.texts[0] not in shared.values()
    return {other: items.texts[0], **shared} if other and is_renamed else shared


def _contradictions(
    sheet: Source, at: Indices, rows: Indices, shared: dict[str, str], items: KnownItems
) -> Mask:
    """Shape (pairs, columns): the cells that differ, in the pairs of rows where too many do."""
    if not shared or not len(rows):
        return np.zeros((len(rows), 1), bool)
    ours, theirs = items.frame(rows, list(shared.values())), sheet.frame(list(shared))[at]
    differ = np.column_stack([_differ(theirs[name], ours[own]) for name, own in shared.items()])
    return differ & (4 * differ.sum(axis=1, keepdims=True) >= len(shared))


def _differ(theirs: pl.Series, ours: pl.Series) -> Mask:
    """Which cells differ in more than rounding, spacing, accents or how a date is written."""
    theirs, ours = (each.cast(pl.String).fill_null("").str.strip_chars() for each in (theirs, ours))
    new, old = (as_a_spreadsheet_reads(each.str.replace_all(",", ".")) for each in (theirs, ours))
    decimals = theirs.str.extract(r"[.,](\d+)$").str.len_chars().fill_null(0).to_numpy()
    slack = np.maximum(np.where(decimals, 0.51 * 0.1**decimals, 0), 1e-4 * old.abs().to_numpy())
    gap = np.abs(new.to_numpy() - old.to_numpy())
    is_rounded = (decimals == 0) & (old.to_numpy() % 1 != 0) & (gap <= 0.5)
    letters = [
        each.str.replace_all(r"[^A-Za-z0-9]", "").str.to_lowercase().str.head(200)
        for each in (theirs, ours)
    ]
    are_words = new.is_null() & old.is_null() & (letters[0] != "") & (letters[1] != "")
    are_words &= ~(theirs.str.contains(REWRITTEN) | ours.str.contains(REWRITTEN))
    return ((gap > slack) & ~is_rounded) | (are_words & (letters[0] != letters[1])).to_numpy()


def _short(cell: Any) -> str:
    return repr(unguard_formula(str(cell))[:40])
