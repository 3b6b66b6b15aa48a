"""The user's own features, matched to the items that they describe."""

from collections.abc import Iterator

import numpy as np

from askless.arrays import Indices
from askless.errors import AsklessError
from askless.sources import Ids, Source, TableSource
from askless.sources.id_column import id_columns


def in_order_of(items: Source, features: Source, id_column: str | None) -> Source:
    """The features with a row for each item, in order.

    They go by their own index or column of ids if that names these items, and else by position.
    """
    if len(features) != len(items):
        raise AsklessError(
            f"{features.name} has {len(features):,} rows and {items.name} has {len(items):,}"
            " items; give one row of features for each item, in the same order."
        )
    if not features.named:
        return features
    names_some = False
    for own, wanted in _pairs_of_keys(items, features, id_column):
        rows = own.find(wanted.series(slice(None)))
        if None not in rows:
            return _reordered(features, np.array(rows), own, items)
        are_both_named = own.values is not None and wanted.values is not None
        names_some |= are_both_named and 2 * rows.count(None) < len(rows)
    if names_some:
        raise AsklessError(
            f"The ids of the features and of {items.name} are partly different; give the features"
            " of just these items, or take their ids away to match them by position."
        )
    return features


def _pairs_of_keys(
    items: Source, features: Source, id_column: str | None
) -> Iterator[tuple[Ids, Ids]]:
    """Ids of the features, each beside ids of the items that they may be."""
    own_columns, columns = id_columns(features, id_column), id_columns(items, id_column)
    for name in columns:
        if name in own_columns:
            yield own_columns[name], columns[name]
    if items.index and items.index.values is not None:
        yield from ((own, items.index) for own in own_columns.values())
        if features.index:  # Even pandas' own numbering names the rows of a table that was sorted.
            yield features.index, items.index
    if features.index and features.index.values is not None:
        yield from ((features.index, wanted) for wanted in [*columns.values(), Ids(len(items))])


def _reordered(features: Source, rows: Indices, keys: Ids, items: Source) -> Source:
    if np.array_equal(rows, np.arange(len(rows))):
        return features
    marks = features.decimal_mark if isinstance(features, TableSource) else None
    ordered = TableSource(features.frame()[rows], features.name, marks)
    ordered.reserved, ordered.inputs = features.reserved, features.files
    by = f"their column {keys.column}" if keys.column else "their index"
    items.account.notes.append(f"The features are in another order, and were matched by {by}.")
    return ordered
