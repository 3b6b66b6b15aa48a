"""Whole fields, with each of their cells and its label."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from askless.arrays import Indices, Mask
from askless.errors import AsklessError, listing
from askless.explore.display import display
from askless.project import OpenProject
from askless.project.data.wells import places
from askless.project.predicting import predicted_labels
from askless.results import CellInField, FieldOfWell
from askless.screen import Well
from askless.sources import Images
from askless.sources.images import REFERENCES, Item
from askless.sources.outlines import Outline


def rows_in_wells(project: OpenProject, wells: Sequence[str], plate: str | None = None) -> Mask:
    """Whether each row is in one of the `wells`, or in any if none is named, and on any `plate`
    that is named."""
    wanted = {str(Well.parse(name) or name) for name in wells}
    found = np.zeros(len(project.items), bool)
    missing = set(wanted)
    for span, own in project.remember("places", None, lambda: list(places(project.items))):
        is_here = own["well"].is_in(wanted).fill_null(False) | (not wells)
        if plate is not None:
            is_here &= own["plate"].eq_missing(plate)
        found[span] = is_here.to_numpy()
        missing -= set(own["well"].filter(is_here).unique())
    if not wells and not found.any():
        raise AsklessError(f"No cell is on the plate {plate}; check its name.")
    if missing:
        raise AsklessError(f"No cell is in the well {listing(sorted(missing))}; check its name.")
    return found


def rows_by_field(project: OpenProject, among: Mask | None = None) -> Iterator[Indices]:
    """The rising rows of each field's cells."""
    items = project.items
    for start, dataset in zip(items.starts.tolist(), items.datasets, strict=False):
        source, own = dataset.shown, np.arange(len(dataset))
        if not (images := source.images) or not images.centre:
            raise AsklessError(
                "The items are not cells within fields; give fields of cells, or a table with each"
                " cell's position and its --images."
            )
        own = own if among is None else own[among[start : start + len(own)]]
        keys = list(images.files)
        if REFERENCES in images.internal:
            keys.append(REFERENCES)
        if len(own):
            table = source.take(own).frame(keys).with_columns(pl.Series(" row", start + own))
            for rows in table.group_by(keys, maintain_order=True).agg(" row")[" row"]:
                yield rows.to_numpy()


def cells_of(project: OpenProject, rows: Indices) -> list[dict[str, Outline]]:
    """For one field, the outlines of each cell's `body`, and of its `nucleus` if that is known."""
    source, first = project.items.source_of(int(rows[0]))
    images = source.images
    assert images
    cells = source.take(rows - rows[0] + first).frame(images.columns).rows(named=True)
    return [images.outlines(cell) or {"body": _ring_around(images, cell)} for cell in cells]


def _ring_around(images: Images, cell: Item) -> Outline:
    """An outline for a cell of which only the middle is known."""
    x, y = images.position(cell)
    radius = max(images.side // 8, 3)
    down, across = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return Outline(y - radius, x - radius, down**2 + across**2 <= (radius + 0.4) ** 2)


def field_of_well(
    project: OpenProject, plate: str | None, well: str, at: int, longest: int
) -> FieldOfWell:
    state = project.state
    fields = list(rows_by_field(project, rows_in_wells(project, [well], plate)))
    rows = fields[at % len(fields)]
    picture = display(project).picture(int(rows[0]), longest, field=True)
    assert picture
    cells: list[CellInField] = []
    predicted, outlines = predicted_labels(project, rows), cells_of(project, rows)
    for row, label, parts in zip(rows.tolist(), predicted, outlines, strict=True):
        answer, is_blind = state.given_label(row), state.waits_in_audit(row)
        curve = parts["body"].outer_curve()[::2] / picture["shrink"]
        cells.append(
            {
                "id": project.items.ids[row],
                "label": answer if answer is not None or is_blind else label,
                "answered": answer is not None,
                "outline": curve.round(1).ravel().tolist(),
                "in_audit": is_blind,
            }
        )
    return {
        "fields": len(fields),
        "picture": picture | {"mark": None, "outlines": [], "in_field": False},
        "cells": cells,
    }
