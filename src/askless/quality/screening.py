"""A project's wells, scored against their controls."""

import numpy as np

from askless.arrays import Array
from askless.labels import Label
from askless.project import OpenProject
from askless.project.data.border import notes_on_uncounted
from askless.project.data.wells import places
from askless.project.predicting import decisions
from askless.results import Hits
from askless.screen.hits import check_controls, score_screen
from askless.screen.tallies import WellCounts, design_for_hits, unit_in

DEFAULT_FDR = 0.05


def hits(project: OpenProject, label: Label | None, control: str | None, fdr: float) -> Hits:
    state, items = project.state, project.items

    def count() -> tuple[WellCounts, WellCounts]:
        found = list(places(items, control))
        check_controls(own for _, own in found)  # Before the slow part.
        is_counted = np.ones(len(items), bool)
        is_counted[items.uncounted] = False

        def counted(decided: Array) -> WellCounts:
            width = len(state.classes)
            return WellCounts.total(
                WellCounts.of(own, project.task.flags(decided[span], width), is_counted[span])
                for span, own in found
            )

        decided = decisions(project)
        wells = counted(decided)
        rows, shares = project.loop.before_picking(state)
        if not len(rows):
            return wells, wells
        by_the_model = decided.copy()
        by_the_model[rows] = project.task.decide(shares)
        return wells, counted(by_the_model)

    wells, by_the_model = project.remember("wells", (project.log.position, control), count)
    unit = unit_in(design_for_hits(items.datasets[0].shown, control))
    classes = list(state.classes.values())
    result = score_screen(wells, classes, label, fdr, unit, by_the_model.counts)
    result["notes"] += notes_on_uncounted(len(items.uncounted))
    result["notes"] += [note for each in items.datasets for note in each.account.on_plate_map]
    return result
