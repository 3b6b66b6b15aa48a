"""Taking plate or batch effects out: each group's median and spread become those of the whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from askless.arrays import Floats, thinned
from askless.errors import AsklessError, listing
from askless.features.base import Saveable
from askless.sources import Source

ROWS_PER_GROUP = 1000
# A small group's own figures count against the usual ones as its rows do against this many.
PRIOR_ROWS = 5
# A group is another mix of classes if it is shifted by so many median deviations, and its skew
# differs by this much.
LEAST_SHIFT = 1.5
LEAST_SKEW = 0.2
# A skew's standard error is this over the root of the rows.
SKEW_ERROR = 0.9
GROUPS_COMPARED = 30


class _Groups(NamedTuple):
    names: list[str]
    sizes: list[int]
    """How many rows each was judged by."""
    centres: Floats
    """Each group's medians."""
    spreads: Floats
    """Each group's median deviations."""
    skews: Floats
    """Each group's skews, by quantiles."""


@dataclass
class Normaliser(Saveable):
    column: str
    groups: list[str]
    centres: Floats
    """Shape (1 + groups, features). The first row is the usual one, and so in `spreads`."""
    spreads: Floats
    skews: Floats | None = None
    """The usual skews, if groups are checked against them."""

    @classmethod
    def fit(
        cls, source: Source, column: str, encode: Callable[[Source], Floats], checks: bool = True
    ) -> Self:
        found = _describe(source, column, encode, [])
        centres = np.median(found.centres, axis=0)
        spreads = np.median(found.spreads, axis=0)
        skews = np.median(found.skews, axis=0) if checks else None
        return cls(column, [], centres[None], spreads[None], skews)._with(found)

    @property
    def needed_columns(self) -> list[str]:
        return [self.column]

    def like(self, source: Source, encode: Callable[[Source], Floats]) -> Self:
        """The same normalising, for other features of the data that this was fitted on."""
        return self.fit(source, self.column, encode, checks=False)

    def notes(self) -> list[str]:
        return []

    def adapted_to(self, source: Source, encode: Callable[[Source], Floats]) -> Self:
        """A copy with figures for the groups that are new in `source`, from their own rows."""
        return self._with(_describe(source, self.column, encode, self.groups))

    def __call__(self, source: Source, features: Floats) -> Floats:
        if not self.groups:
            return features
        places = range(1, len(self.groups) + 1)
        at = (
            groups_in(source, self.column)
            .replace_strict(self.groups, places, default=0, return_dtype=pl.Int64)
            .to_numpy()
        )
        # A flag, or a column that is mostly one value, has no spread to match.
        scalable = (self.spreads > 0) & (self.spreads[0] > 0)
        factors = np.divide(
            self.spreads[0], self.spreads, np.ones_like(self.spreads), where=scalable
        )
        centres = np.where(scalable, self.centres, self.centres[0])
        return (features - centres[at]) * factors[at] + self.centres[0]

    def _check(self, found: _Groups) -> None:
        """A batch effect moves and stretches a feature, and leaves its skew alone. A group with
        more of some class moves too, and leaves a tail behind, where the others have their bulk.

        Each group is compared with the usual figures, and with each one before it."""
        if self.skews is None:
            return
        sizes = np.array(found.sizes)
        spread = np.where(self.spreads[0] > 0, self.spreads[0], np.inf)
        deviations = np.sqrt(2 * np.log(found.skews.size + 1)) + 2
        references = [(self.centres[0], self.skews, sizes.sum() if self.groups else sizes.max())]
        references += list(zip(found.centres, found.skews, sizes, strict=True))[:GROUPS_COMPARED]
        for centres, skews, size in references:
            shift = (found.centres - centres) / spread
            error = SKEW_ERROR * np.sqrt(1 / sizes + 1 / size)[:, None]
            bar = np.maximum(deviations * error, LEAST_SKEW)
            has_tail = -np.sign(shift) * (found.skews - skews) > bar
            differs = ((np.abs(shift) > LEAST_SHIFT) & has_tail).any(axis=1)
            if differs.any():
                raise AsklessError(
                    f"The items with {self.column} {listing(np.array(found.names)[differs])} are"
                    " another mix of classes than some others, and normalising would erase that;"
                    " leave out --normalise-by."
                )

    def _with(self, found: _Groups) -> Self:
        if not found.names:
            return self
        self._check(found)
        sizes = np.array(found.sizes, "f4")[:, None]
        trust = np.minimum(1.05 * ((sizes - 1) / (sizes + PRIOR_ROWS)), 1)

        def extended(earlier: Floats, new: Floats) -> Floats:
            usual = earlier[0]
            return np.vstack([earlier, usual + trust * (new - usual)])

        return replace(
            self,
            groups=self.groups + found.names,
            centres=extended(self.centres, found.centres),
            spreads=extended(self.spreads, found.spreads),
        )


def groups_in(source: Source, column: str) -> pl.Series:
    """Each item's group. With no column, all the items are one group."""
    if not column:
        return pl.repeat("", len(source), eager=True)
    return source.column(column).cast(pl.String).fill_null("").str.strip_chars()


def _describe(
    source: Source, column: str, encode: Callable[[Source], Floats], earlier: list[str]
) -> _Groups:
    """The figures of the source's groups, other than the `earlier` ones."""
    table = groups_in(source, column).to_frame("group").with_row_index("row")
    members = (
        table.filter(~pl.col("group").is_in(earlier)).group_by("group").agg("row").sort("group")
    )
    groups, sizes, centres, spreads, skews = [], [], [], [], []
    for group, rows in zip(members["group"], members["row"], strict=True):
        features = encode(source.take(thinned(rows.to_numpy(), ROWS_PER_GROUP)))
        groups.append(group)
        sizes.append(len(features))
        centres.append(np.median(features, axis=0))
        spreads.append(np.median(np.abs(features - centres[-1]), axis=0))
        low, high = np.quantile(features, [0.05, 0.95], axis=0)
        skews.append((high + low - 2 * centres[-1]) / (high - low + 1e-30))
    return _Groups(groups, sizes, *map(np.array, (centres, spreads, skews)))
