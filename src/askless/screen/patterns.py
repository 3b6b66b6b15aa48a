"""Rows, columns and edges whose wells stray from what their treatment gives elsewhere."""

from typing import NamedTuple

import numpy as np
import polars as pl

from askless.arrays import Mask
from askless.screen.curves import FEWEST_DOSES
from askless.screen.wells import Well, plate_shape

FALSE_ALARMS = 0.02
FEWEST_WELLS = 4
# A smaller difference in share matters little, however sure it is.
LEAST_SHIFT = 0.02


class Pattern(NamedTuple):
    place: str
    """Its name, such as "row A"."""
    shift: float
    wells: Mask


def find_patterns(wells: pl.DataFrame) -> list[Pattern]:
    """For one plate, by a rank test of each row, each column and the edge against all the rest."""
    from scipy.stats import mannwhitneyu

    places = [Well.parse(name) for name in wells["well"]]
    if not all(places):
        return []
    rows, columns = np.array(places).T
    height, width = plate_shape(filter(None, places))
    parts = {"the edge": np.isin(rows, (1, height)) | np.isin(columns, (1, width))}
    parts |= {f"row {Well(row, 1).row_name}": rows == row for row in np.unique(rows).tolist()}
    parts |= {f"column {column}": columns == column for column in np.unique(columns)}
    strays = _strays(wells).to_numpy()
    found: list[Pattern] = []
    is_left = ~np.isnan(strays)
    while True:  # The plainest first, so that a row along the edge is told as one of the two.
        tests, shifts = {}, {}
        for place, part in parts.items():
            own, rest = strays[is_left & part], strays[is_left & ~part]
            if min(len(own), len(rest)) >= FEWEST_WELLS:
                shifts[place] = np.median(own) - np.median(rest)
                if abs(shifts[place]) > LEAST_SHIFT:
                    tests[place] = mannwhitneyu(own, rest, method="asymptotic").pvalue
        if not tests or min(tests.values()) > FALSE_ALARMS / len(parts):
            return found
        place = min(tests, key=tests.__getitem__)
        found.append(Pattern(place, float(shifts[place]), parts[place]))
        is_left &= ~parts[place]


def _strays(wells: pl.DataFrame) -> pl.Series:
    """Each share less its replicates'. Most lone treatments do nothing, and so are like each other
    and the negative controls; but of a lone step in a dose series, nothing can be said."""
    share, is_sample = pl.col("share"), pl.col("control").is_null()
    treatment = ["control", "compound", "dose"]
    has_replicates = (pl.len().over(treatment) > 2) & pl.col("compound").is_not_null()
    is_in_series = pl.col("dose").n_unique().over("compound") >= FEWEST_DOSES
    is_inert = (pl.col("control") == "negative") | (is_sample & ~has_replicates & ~is_in_series)
    strays = (
        pl.when(is_inert)
        .then(share - share.filter(is_inert).median())
        .when(has_replicates | ~is_sample)
        .then(share - share.median().over(treatment))
    )
    return wells.select(strays.cast(pl.Float64).fill_null(np.nan)).to_series()
