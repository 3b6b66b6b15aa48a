"""Tables in a folder of images that have a row for each of some of them, such as their labels."""

import polars as pl

from askless.errors import AsklessError, counted, listing
from askless.readers.explaining import explaining
from askless.readers.request import Request
from askless.readers.tables.files import claim, whole_table

KEY = " key"  # No column of the user's starts with a space.
MOST_TABLES = 20


def with_tables(items: pl.DataFrame, request: Request) -> tuple[pl.DataFrame, list[str]]:
    """The items with those tables' columns beside them, and the paths of the tables."""
    ids = items["id"].str.normalize("NFC")
    file_names = ids.str.extract(r"([^/]*)$")
    spellings = [each for each in (ids, file_names) if each.is_unique().all()]
    paths = claim(request)
    if len(paths) > MOST_TABLES:
        paths = [path for path in paths if "/" not in path][:MOST_TABLES]
    joined = []
    for path in paths:
        try:
            with explaining(request.root / path):
                table = whole_table(request.root / path)
        except AsklessError:
            continue
        if (keys := _keys(table, spellings)) is None:
            continue
        ours, theirs = keys
        new = table.drop(items.columns, theirs.name, strict=False).with_columns(theirs.alias(KEY))
        keyed = items.with_columns(ours.alias(KEY))
        items = keyed.join(new, KEY, "left", maintain_order="left").drop(KEY)
        note = f"Joined {path}; its columns are never features."
        lost = theirs.filter(~theirs.is_in(ours.implode()))
        if len(lost):
            note += f" It has {counted(len(lost), 'row')} with no image: {listing(lost)}."
        request.account.notes.append(note)
        joined.append(path)
    request.use(joined)
    return items, joined


def _keys(table: pl.DataFrame, spellings: list[pl.Series]) -> tuple[pl.Series, pl.Series] | None:
    """A spelling of the images' names, and the table's first column that mostly holds it."""
    for column in table.select(pl.col(pl.String)):
        named = column.str.replace_all("\\", "/", literal=True).str.strip_prefix("./")
        named = named.str.normalize("NFC")
        for spelling in spellings:
            if 2 * named.is_in(spelling.implode()).sum() > len(named) and named.is_unique().all():
                return spelling, named
    return None
