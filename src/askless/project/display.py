"""What to show an expert of an item."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from askless.pool import Pool
from askless.sources import Source

SAMPLE_ROWS = 1000
SHEET_COLUMNS = ("id", "label", "source")


class Display:
    def __init__(
        self, source: Source, hidden: Collection[str | None], features: list[str], pool: Pool
    ) -> None:
        """`features` names the pool's columns."""
        self._source, self._features, self._pool = source, features, pool
        # Labels that the file already has would sway the expert.
        self._shown = [n for n in source.columns if n not in hidden and n.lower() != "label"]
        self._sample = pool.matrix[pool.sample(SAMPLE_ROWS)]

    def columns(self, rows: Sequence[int]) -> dict[str, list[Any]]:
        """Cells by column, under names that `tell` will not take for its own."""
        return {
            f"{name} (data)" if name.lower() in SHEET_COLUMNS else name: self._source.values(
                name, rows
            )
            for name in self._shown
        }

    def item(self, row: int) -> dict[str, Any]:
        """A field's `rank` is the share of the pool with a smaller value, for features."""
        picture = self._source.picture(row)
        if picture is not None:
            return {"picture": picture.tolist(), "fields": []}
        ranks = (np.sign(self._pool.matrix[row] - self._sample).mean(axis=0) + 1) / 2
        rank_of = dict(zip(self._features, ranks.tolist(), strict=True))
        fields = []
        for name in self._shown:
            (cell,) = self._source.values(name, [row])
            rank = None if cell is None else rank_of.get(name)
            fields.append({"name": name, "value": "" if cell is None else str(cell), "rank": rank})
        return {"picture": None, "fields": fields}
