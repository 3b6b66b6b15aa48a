"""Taking plate or batch effects out: each group's median and spread become those of the whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.features.base import Saveable
from askless.sources import Source

ROWS_PER_GROUP = 1000
# A small group's own figures count against the usual ones as its rows do against this many.
PRIOR_ROWS = 5


@dataclass
class Normaliser(Saveable):
    column: str
    groups: list[str]
    centres: Floats
    """Shape (1 + groups, features). The first row is the usual one, and so in `spreads`."""
    spreads: Floats

    @classmethod
    def fit(cls, source: Source, column: str, encode: Callable[[Source], Floats]) -> Self:
        groups, sizes, centres, spreads = _describe(source, column, encode, [])
        usual = cls(column, [], np.median(centres, 0)[None], np.median(spreads, 0)[None])
        return usual._with(groups, sizes, centres, spreads)

    def adapted_to(self, source: Source, encode: Callable[[Source], Floats]) -> Self:
        """With figures for the groups that are new in `source`, from their own rows."""
        return self._with(*_describe(source, self.column, encode, self.groups))

    def __call__(self, source: Source, features: Floats) -> Floats:
        places = range(1, len(self.groups) + 1)
        at = _groups(source, self.column).replace_strict(self.groups, places, default=0).to_numpy()
        # A flag, or a column that is mostly one value, has no spread to match.
        scalable = (self.spreads > 0) & (self.spreads[0] > 0)
        factors = np.divide(
            self.spreads[0], self.spreads, np.ones_like(self.spreads), where=scalable
        )
        centres = np.where(scalable, self.centres, self.centres[0])
        return (features - centres[at]) * factors[at] + self.centres[0]

    def _with(self, groups: list[str], sizes: list[int], centres: Floats, spreads: Floats) -> Self:
        if not groups:
            return self
        trust = (np.array(sizes, "f4") - 1)[:, None] / (np.array(sizes, "f4")[:, None] + PRIOR_ROWS)
        centres, spreads = (
            np.vstack([earlier, earlier[0] + np.minimum(1.05 * trust, 1) * (new - earlier[0])])
            for earlier, new in ((self.centres, centres), (self.spreads, spreads))
        )
        return replace(self, groups=self.groups + groups, centres=centres, spreads=spreads)


def _groups(source: Source, column: str) -> pl.Series:
    return source.column(column).cast(pl.String).fill_null("").str.strip_chars()


def _describe(
    source: Source, column: str, encode: Callable[[Source], Floats], earlier: list[str]
) -> tuple[list[str], list[int], Floats, Floats]:
    """Each new group, how many rows it was judged by, its medians and its median deviations."""
    table = _groups(source, column).to_frame("group").with_row_index("row")
    members = (
        table.filter(~pl.col("group").is_in(earlier)).group_by("group").agg("row").sort("group")
    )
    groups, sizes, centres, spreads = [], [], [], []
    for group, rows in zip(members["group"], members["row"], strict=True):
        features = encode(source.take(rows.to_numpy()[:: -(-len(rows) // ROWS_PER_GROUP)]))
        groups.append(group)
        sizes.append(len(features))
        centres.append(np.median(features, axis=0))
        spreads.append(np.median(np.abs(features - centres[-1]), axis=0))
    return groups, sizes, np.array(centres), np.array(spreads)
