"""Commands that give a screen's result."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from askless.cli import options as opt
from askless.cli.words import notice
from askless.errors import counted

if TYPE_CHECKING:
    from askless.results import Hits

MOST_HITS_LISTED = 30


@opt.taking(opt.READING)
def hits(
    folder: Annotated[Path, Argument(metavar="DIR_OR_MODEL", help="A project, or a .npz model.")],
    data: Annotated[list[Path] | None, Argument(metavar="[NEW_DATA]", help="A new plate.")] = None,
    label: opt.HitClass = None,
    control: Annotated[str | None, Option(metavar="COL", help="Marks the controls.")] = None,
    fdr: Annotated[float, Option(help="The false discovery rate.")] = 0.05,
    as_json: opt.Json = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A table of wells, or .json.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Plates and curves: .png, .svg or .pdf.")] = None,
    scheduler: opt.Scheduler = None,
    **options: Any,
) -> None:
    """Score each well against its plate's controls: Z', hits and dose curves."""
    from askless.api import Model
    from askless.errors import AsklessError
    from askless.export.files import PICTURE_ENDINGS, TABLE_ENDINGS, check_target
    from askless.export.hits import write_hits

    options = opt.given(options)
    new = opt.one_or_many(data) if data else None
    targets = [(output, (*TABLE_ENDINGS, ".json")), (plot, PICTURE_ENDINGS)]
    inputs = [*(data or ()), *filter(None, [options.get("plate_map")])]
    for file, endings in targets:
        if file:
            check_target(file, inputs, None, endings)
    if opt.is_model(folder):
        if not new:
            raise AsklessError("A model holds no cells; name the plate to score after it.")
        model = Model.load(folder)
        model.scheduler = scheduler
        found = model.hits(new, label, control=control, fdr=fdr, **options)
    else:
        with opt.open_project(folder, scheduler) as project:
            if output:
                opt.check_output(project, output, *TABLE_ENDINGS, ".json")
            found = project.hits(label, new, control=control, fdr=fdr, **options)
    if output:
        write_hits(found, output)
    if plot:
        from askless.report.screen import write_screen_figure

        write_screen_figure(found, plot)
    for line in [*found["notes"], *(f"Wrote {file}." for file, _ in targets if file)]:
        notice(line)
    print(json.dumps(found) if as_json else hits_text(found))


def hits_text(found: Hits) -> str:
    from askless.screen.words import curve_in_words, plate_in_words, treatment_of

    lines = [f"The share of each well's cells that are {found['class']}."]
    for plate in found["plates"]:
        lines += [
            f"\n{plate['plate']}: {plate_in_words(plate)}",
            *(f"  {n}" for n in plate["notes"]),
        ]
    lines += [""] + [curve_in_words(curve, found["dose_unit"]) for curve in found["curves"]]
    wells = sorted(
        (w for w in found["wells"] if w["hit"]), key=lambda well: -abs(well["z_score"] or 0)
    )
    lines.append(
        f"{counted(len(wells), 'hit')}, at a false discovery rate of {100 * found['fdr']:g}%."
    )
    if wells:
        lines.append(f"{'Well':<8}{'Share':>7}{'Robust z':>10}{'Cells':>7}")
    for well in wells[:MOST_HITS_LISTED]:
        its_plate = well["plate"] if len(found["plates"]) > 1 else None
        about = "; ".join(filter(None, [its_plate, treatment_of(well), *well["flags"]]))
        figures = "{well:<8}{share:>7.1%}{z_score:>10.1f}{cells:>7,}".format(**well)
        lines.append(f"{figures}  {about}")
    if len(wells) > MOST_HITS_LISTED:
        lines.append(f"And {len(wells) - MOST_HITS_LISTED:,} more; -o FILE writes every well.")
    if "advice" in found:
        lines.append(f"\n{found['advice']}")
    return "\n".join(lines)


def overlay(
    folder: opt.Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="FOLDER", help="A new folder.")],
    wells: Annotated[list[str] | None, Option(metavar="A01,B02", help="Only these.")] = None,
    masks: Annotated[bool, Option("--masks", help="Class masks, for Fiji and napari.")] = False,
    geojson: Annotated[bool, Option("--geojson", help="Outlines, for QuPath.")] = False,
) -> None:
    """Write each field with its cells outlined in their classes' colours."""
    with opt.open_project(folder) as project:
        notes = project.overlay(
            output, wells=opt.names_in(wells or []), masks=masks, geojson=geojson
        )
    notice("\n".join([*notes, f"Wrote {output}."]))


COMMANDS = [hits, overlay]
