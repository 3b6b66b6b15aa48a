"""Tables in a folder of images that have a row for each of some of them, such as their labels."""

import polars as pl

from askless.errors import AsklessError, counted, listing
from askless.readers.explaining import explaining
from askless.readers.request import Request
from askless.readers.tables.files import claim, whole_table

KEY = " key"
MOST_TABLES = 20


def with_tables(items: pl.DataFrame, request: Request) -> tuple[pl.DataFrame, list[str]]:
    """Also gives the paths of the tables that were joined."""
    ids = items["id"].str.normalize("NFC")
    spellings = [s for s in (ids, ids.str.extract(r"([^/]*)$")) if s.is_unique().all()]
    joined, paths = [], claim(request)
    for path in (
        paths if len(paths) <= MOST_TABLES else [p for p in paths if "/" not in p][:MOST_TABLES]
    ):
        try:
            with explaining(request.root / path):
                table = whole_table(request.root / path)
        except AsklessError:
            continue
        for series in table.select(pl.col(pl.String)):
            named = series.str.replace_all("\\", "/", literal=True).str.strip_prefix("./")
            named = named.str.normalize("NFC").alias(KEY)
            fitting = (s for s in spellings if 2 * named.is_in(s.implode()).sum() > len(named))
            if (ours := next(fitting, None)) is not None and named.is_unique().all():
                new = table.drop(items.columns, series.name, strict=False).with_columns(named)
                keyed = items.with_columns(ours.alias(KEY))
                items = keyed.join(new, KEY, "left", maintain_order="left").drop(KEY)
                note = f"Joined {path}; its columns are never features."
                if len(lost := named.filter(~named.is_in(ours.implode()))):
                    note += f" It has {counted(len(lost), 'row')} with no picture: {listing(lost)}."
                request.account.notes.append(note)
                joined.append(path)
                break
    request.use(joined)
    return items, joined
