"""Each class's count and share in each group of items, such as a well."""

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.errors import AsklessError
from askless.project import OpenProject
from askless.project.items import Items
from askless.project.predicting import decisions
from askless.quality.audits import audited
from askless.quality.shares import class_shares
from askless.screen.enrichment import enrichment
from askless.sources.spelling import parse_numbers
from askless.sources.table import column_of

MOST_COUNTS = 200_000


def counts(project: OpenProject, by: str | list[str]) -> pl.DataFrame:
    state, items = project.state, project.items
    source = items.datasets[0].shown
    names = [source.column_named(name) for name in ([by] if isinstance(by, str) else by)]
    groups, group_of = _group(items, names)
    classes = list(state.classes.values())
    if groups.height * len(classes) > MOST_COUNTS:
        raise AsklessError(f"That makes over {MOST_COUNTS:,} counts; count by fewer groups.")
    pair = group_of * len(classes) + decisions(project)
    total, answered = (
        np.bincount(each, minlength=groups.height * len(classes)).reshape(groups.height, -1)
        for each in (pair, pair[list(state.all_answers)])
    )
    confusion, note = None, "With no audit, the model's errors are not allowed for."
    if state.audited:
        found = audited(project)
        confusion, note = np.zeros((len(classes),) * 2), found.stale or ""
        weights = found.weights * found.weights.sum() / (found.weights @ found.weights)
        np.add.at(confusion, (found.true, found.guessed), weights)
    share, low, high = class_shares(answered, total - answered, confusion, np.random.default_rng(0))
    scores, why_not = enrichment(total)
    columns = {"count": total, "share": share, "low": low, "high": high, "enrichment": scores}
    table = groups[np.arange(groups.height).repeat(len(classes))]
    table = table.rename(lambda n: f"{n} (data)" if n in (*columns, "class", "note") else n)
    return table.with_columns(
        column_of("class", classes * groups.height),
        pl.Series("count", total.ravel()),
        *(
            pl.Series(n, v.ravel().astype(float).round(4), nan_to_null=True)
            for n, v in columns.items()
            if n != "count"
        ),
        note=pl.lit(f"{note} {why_not if why_not and names else ''}".strip()),
    ).drop(" group")


def _group(items: Items, names: list[str]) -> tuple[pl.DataFrame, Indices]:
    """The distinct values of some columns, numbered as " group", and each item's number."""
    if not names:
        return pl.DataFrame({" group": [0]}), np.zeros(len(items), int)
    parts = (items.frame(np.arange(span.start, span.stop), names) for span in items.parts())
    values = pl.concat(parts, how="diagonal_relaxed")
    groups = values.unique()
    order = [key for name in names for key in (parse_numbers(groups[name])[0], groups[name])]
    groups = groups.sort([pl.lit(key) for key in order], nulls_last=True).with_row_index(" group")
    joined = values.join(groups, names, nulls_equal=True, maintain_order="left")
    return groups, joined[" group"].to_numpy().astype(int)
