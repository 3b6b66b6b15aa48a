"""A project's wells, scored against their controls."""

from typing import Any

from askless.labels import Label
from askless.project import OpenProject
from askless.project.predicting import decisions
from askless.project.wells import places
from askless.screen.hits import check_controls, score_screen
from askless.screen.tallies import WellCounts, design_for_hits, unit_in


def hits(
    project: OpenProject, label: Label | None, control: str | None, fdr: float
) -> dict[str, Any]:
    state, items = project.state, project.items

    def count() -> WellCounts:
        found = list(places(items, control))
        check_controls(own for _, own in found)  # Before the slow part.
        decided, width = decisions(project), len(state.classes)
        return WellCounts.total(
            WellCounts.of(own, project.task.flags(decided[span], width)) for span, own in found
        )

    wells = project.remember("wells", (project.log.position, control), count)
    result = score_screen(
        wells,
        list(state.classes.values()),
        label,
        fdr,
        unit_in(design_for_hits(items.datasets[0].shown, control)),
    )
    result["notes"] += [note for each in items.datasets for note in each.account.on_plate_map]
    return result
