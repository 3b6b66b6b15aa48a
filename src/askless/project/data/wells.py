"""The plate and the well of each of a project's items."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from askless.arrays import Indices
from askless.project.data.items import Items
from askless.screen import Design, column_for
from askless.screen.tallies import design_for_hits, places_in


def has_wells(items: Items) -> bool:
    return column_for("well", items.datasets[0].record.columns) is not None


def places(items: Items, control: str | None = None) -> Iterator[tuple[slice, pl.DataFrame]]:
    """For each dataset that has wells, its rows and their places. A plate that repeats the name and
    the wells of an earlier one is another plate, and gets a number after its name."""
    design_for_hits(items.datasets[0].shown, control)  # It refuses items that have no wells.
    seen: set[tuple[str, str]] = set()
    for at, dataset in enumerate(items.datasets):
        source = dataset.shown
        has_control = at == 0 or control in source.columns
        design = Design.of(source, control if has_control else None)
        if not design:
            continue
        own = places_in(source, design, dataset.record.name)
        if len(items.datasets) > 1:
            wells = set(own.select("plate", "well").unique().rows())
            again = {plate: f"{plate} ({at + 1})" for plate, _ in wells & seen}
            own = own.with_columns(pl.col("plate").replace(again))
            seen |= wells
        yield slice(*items.starts[at : at + 2].tolist()), own


def well_numbers(items: Items) -> Indices:
    """A number for each row, which is equal for the rows of one well."""
    numbers = np.full(len(items), -1)
    for span, own in places(items):
        ranks = own.select(pl.struct("plate", "well").rank("dense")).to_series().to_numpy()
        numbers[span] = numbers.max() + ranks.astype(int)
    return numbers
