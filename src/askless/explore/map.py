"""The pool in two dimensions."""

from functools import partial

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask, find_sorted
from askless.explore.layout import lay_out
from askless.pool.distances import nearest
from askless.project import OpenProject
from askless.project.predicting import predicted_labels
from askless.results import MapPoint

ROWS_ON_THE_MAP = 2000
# How far from its nearest drawn neighbour a row is placed, as a share of the map's width.
ASIDE = 0.006


def pool_map(project: OpenProject) -> list[MapPoint]:
    """A sample of the pool and the latest answers, as points on the map. This takes the project's
    lock itself, and lets go of it for the slow part."""
    while True:
        with project.lock:
            project.refresh()
            loop = project.loop
            sample = loop.views.nodes[:ROWS_ON_THE_MAP]
            points = loop.views.whitened(sample)
        layout = loop.pool.remember("map", partial(_lay_out, points))["xy"]
        with project.lock:
            project.refresh()
            if project.loop is loop:
                return _with_labels(project, sample, points, layout)


def within_lasso(project: OpenProject, rows: Indices, corners: list[float]) -> Mask:
    """Whether each row lies within the lasso. Every row has a place on the map, though only a
    sample is drawn."""
    from matplotlib.path import Path

    views, sample = project.loop.views, project.loop.views.nodes[:ROWS_ON_THE_MAP]
    points = project.remember("map's points", views, lambda: views.whitened(sample))
    layout = views.pool.remember("map", partial(_lay_out, points))["xy"]
    places = _places(project, rows, points, layout)
    order = np.argsort(sample)
    at, is_drawn = find_sorted(sample[order], rows)
    drawn = order[at[is_drawn]]
    places[is_drawn] = layout[drawn]
    return Path(np.reshape(corners, (-1, 2))).contains_points(places)


def _places(project: OpenProject, rows: Indices, points: Floats, layout: Floats) -> Floats:
    """A row outside the sample lies beside its nearest neighbour in it, on a side of its own."""
    beside = layout[nearest(project.loop.views.whitened(rows), points)]
    return (beside + ASIDE * np.c_[np.cos(rows), np.sin(rows)]).clip(0, 1).round(4)


def _with_labels(
    project: OpenProject, sample: Indices, points: Floats, layout: Floats
) -> list[MapPoint]:
    state, ids = project.state, project.items.ids
    others = np.setdiff1d(list(state.all_answers)[-ROWS_ON_THE_MAP:], sample).astype(int)
    if len(others):
        layout = np.vstack([layout, _places(project, others, points, layout)])
    rows = np.r_[sample, others]
    predicted = predicted_labels(project, rows) if project.foreseen else [None] * len(rows)
    found: list[MapPoint] = []
    for row, label, (x, y) in zip(rows.tolist(), predicted, layout.tolist(), strict=True):
        if state.waits_in_audit(row):
            continue
        answer = state.given_label(row)
        shown = label if answer is None else answer
        found.append(MapPoint(id=ids[row], x=x, y=y, label=shown, answered=answer is not None))
    return found


def _lay_out(points: Floats) -> Arrays:
    layout = lay_out(points)
    extent = np.ptp(layout, axis=0)
    scaled = (layout - layout.min(axis=0)) / np.where(extent > 0, extent, 1)
    return {"xy": scaled.astype(float).round(4)}
