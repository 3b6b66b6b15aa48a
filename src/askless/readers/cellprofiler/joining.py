"""An export's objects as one table, joined through their Parent columns."""

import polars as pl

from askless.readers.cellprofiler.exports import IMAGE, OBJECT, TEXT_COLUMN, Export

KEY = " key"  # No column of an export starts with a space.


def join_objects(export: Export, main: str) -> tuple[pl.DataFrame, list[str]]:
    """Follow Parent columns outwards from the main object. Also gives the objects not reached."""
    objects, keys = export.objects, export.keys

    def prefixed(name: str) -> pl.DataFrame:
        prefix = "" if name == "Object" else f"{name}_"
        table = objects[name]
        if name != main:
            table = table.drop(
                [n for n in table.columns if TEXT_COLUMN.search(n) and n not in keys]
            )
        plain = (IMAGE, *filter(TEXT_COLUMN.search, table.columns))
        return table.rename(lambda column: column if column in plain else prefix + column)

    cells = prefixed(main).with_columns(objects[main][OBJECT]).sort(*keys, OBJECT)
    # Objects of which a cell has one, each with the column that holds its number.
    reached = {main: OBJECT}
    waiting = [name for name in objects if name != main]
    while step := _next_link(objects, reached, waiting):
        name, via, is_parent = step
        table = prefixed(name)
        waiting.remove(name)
        if is_parent:
            ours, theirs = f"{via}_Parent_{name}", f"{name}_{OBJECT}"
        else:
            ours, theirs = reached[via], f"{name}_Parent_{via}"
        table = table.with_columns(pl.col(theirs).cast(pl.Int64).alias(KEY))
        table = table.filter(pl.col(KEY) > 0)
        count = []
        if table.select(*keys, KEY).is_unique().all():
            reached[name] = f"{name}_{OBJECT}"
        else:
            table = table.group_by(*keys, KEY).agg(pl.all().mean(), pl.len().alias(f"{name}_Count"))
            count = [pl.col(f"{name}_Count").fill_null(0)]
        keyed = cells.with_columns(pl.col(ours).cast(pl.Int64).alias(KEY))
        cells = keyed.join(table, [*keys, KEY], "left", maintain_order="left").drop(KEY)
        cells = cells.with_columns(count)
    return cells, waiting


def _next_link(
    objects: dict[str, pl.DataFrame], reached: dict[str, str], waiting: list[str]
) -> tuple[str, str, bool] | None:
    """An object to join, the joined one that it is linked to, and whether it is its parent."""
    for via in reached:
        for name in waiting:
            if f"Parent_{name}" in objects[via].columns:
                return name, via, True
            if f"Parent_{via}" in objects[name].columns:
                return name, via, False
    return None
