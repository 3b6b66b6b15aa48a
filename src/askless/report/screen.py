"""Pictures of a screen's result: its plates, its dose curves, and a few of its fields."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter
from PIL import Image, ImageDraw

from askless.errors import AsklessError
from askless.explore.drawing import class_colour, composite, with_legend
from askless.explore.fields import field_of_well
from askless.export.files import writing
from askless.labels import Label, name_of
from askless.results import DoseCurve, Hits, ScoredPlate, ScoredWell
from askless.screen import Well, plate_shape
from askless.screen.curves import response
from askless.screen.words import curve_in_words, treatment_of
from askless.sharing import SharedProject

MOST_PLATES, MOST_CURVES, FIELD_SIDE = 24, 24, 900
SIGNS = {"negative": "_", "positive": "+"}


def screen_figure(found: Hits) -> Figure:
    """The first plates, and the curves, of which those with an EC50 come first."""
    plates = found["plates"][:MOST_PLATES]
    curves = sorted(found["curves"], key=lambda curve: curve["ec50"] is None)[:MOST_CURVES]
    across = 1 if len(plates) == 1 else 2
    plate_lines, curve_lines = math.ceil(len(plates) / across), math.ceil(len(curves) / 3)
    heights = [plate_lines * (5.2 if across == 1 else 3.4) + 0.4]
    if curves:
        heights.append(2.9 * curve_lines)
    figure = Figure(figsize=(10, sum(heights)), dpi=110, layout="constrained")
    upper, *lower = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    most = max(well["share"] for well in found["wells"]) or 1
    for at, plate in enumerate(plates, 1):
        wells = [well for well in found["wells"] if well["plate"] == plate["plate"]]
        _draw_plate(
            upper.add_subplot(plate_lines, across, at), plate, wells, most, str(found["class"])
        )
    upper.supxlabel(
        "A dot marks a hit; \u2212 and + mark the controls. A dotted line is the negative"
        " controls' mean.",
        size=9,
    )
    for at, curve in enumerate(curves, 1):
        _draw_curve(lower[0].add_subplot(curve_lines, min(len(curves), 3), at), curve, found, most)
    return figure


def _draw_plate(
    axes: Axes, plate: ScoredPlate, wells: list[ScoredWell], most: float, label: str
) -> None:
    placed = [(place, well) for well in wells if (place := Well.parse(well["well"]))]
    rows, columns = plate_shape(place for place, _ in placed)
    shares = np.full((rows, columns), np.nan)
    for place, well in placed:
        shares[place.row - 1, place.column - 1] = well["share"]
    bar = axes.figure.colorbar(
        axes.imshow(shares, vmin=0, vmax=most), format=PercentFormatter(1), shrink=0.8
    )
    bar.set_label(f"Share of {label[:30]}", parse_math=False)
    for kind, marker in [*SIGNS.items(), (None, ".")]:
        marked = [
            (p.column - 1, p.row - 1, w["share"] > most / 2)
            for p, w in placed
            if (w["control"] == kind if kind else w["hit"])
        ]
        x, y, is_light = np.array(marked).reshape(-1, 3).T
        axes.scatter(
            x, y, 700 / columns, np.where(is_light, "black", "white").tolist(), marker=marker
        )
    step = columns // 25 + 1
    axes.set_xticks(range(0, columns, step), map(str, range(1, columns + 1, step)), size=7)
    axes.set_yticks(
        range(0, rows, step), [Well(r + 1, 1).row_name for r in range(0, rows, step)], size=7
    )
    quality = "" if plate["z_prime"] is None else f": Z\u2032 {plate['z_prime']:.2f}"
    axes.set_title(f"{plate['plate'][:50]}{quality}", parse_math=False)
    axes.set_facecolor("#eee")


def _draw_curve(axes: Axes, curve: DoseCurve, found: Hits, most: float) -> None:
    own = (w for w in found["wells"] if w["compound"] == curve["compound"] and not w["control"])
    doses, shares = (
        np.array([(w["dose"], w["share"]) for w in own if (w["dose"] or 0) > 0]).reshape(-1, 2).T
    )
    axes.scatter(doses, shares, 14, "#1c2030", zorder=3)
    ec50, hill, bottom, top = curve["ec50"], curve["hill"], curve["bottom"], curve["top"]
    low, high = curve["low"], curve["high"]
    if ec50 and hill and low and high and bottom is not None and top is not None:
        line = np.geomspace(doses.min(), doses.max(), 80)
        rise = response(np.log(line), np.log(ec50), hill)
        axes.plot(line, bottom + (top - bottom) * rise, color="#2459d6")
        axes.axvspan(low, high, color="#2459d6", alpha=0.15, lw=0)
    if untreated := [w["share"] for w in found["wells"] if w["control"] == "negative"]:
        axes.axhline(float(np.mean(untreated)), color="grey", lw=0.8, ls=":")
    unit = f" ({found['dose_unit']})" if found["dose_unit"] else ""
    axes.set(xscale="log", xlabel=f"Dose{unit}", ylim=(-0.04 * most, 1.04 * most))
    title = curve_in_words(curve | {"note": ""}, found["dose_unit"]).strip(". ")
    axes.set_title(title[-48:], size=9, parse_math=False)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda dose, _: f"{dose:g}"))
    axes.tick_params(which="minor", labelbottom=False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)


def write_screen_figure(found: Hits, file: Path) -> None:
    with writing(file) as stream:
        screen_figure(found).savefig(stream, format=file.suffix[1:].lower())


def typical_fields(
    shared: SharedProject, found: Hits, classes: list[Label]
) -> list[tuple[str, Image.Image]]:
    """A field and its caption for the middle well of each kind of control, and of the hits."""
    drawn, names = [], list(map(str, classes))
    for kind in (*SIGNS, None):
        wells = [w for w in found["wells"] if (w["control"] == kind if kind else w["hit"])]
        if not wells:
            continue
        well = sorted(wells, key=lambda each: each["share"])[len(wells) // 2]
        try:
            field = shared.read(field_of_well, well["plate"], well["well"], 0, FIELD_SIDE)
        except AsklessError:  # The items have no fields, or those have gone.
            continue
        image = Image.fromarray(composite(field["picture"]))
        pen = ImageDraw.Draw(image)
        labels = [None if c["label"] is None else name_of(c["label"]) for c in field["cells"]]
        names += sorted({label for label in labels if label and label not in names})
        for cell, label in zip(field["cells"], labels, strict=True):
            pen.line(
                cell["outline"] + cell["outline"][:2],
                class_colour(names.index(label)) if label else "grey",
            )
        what = (
            f"a {kind} control" if kind else ", ".join(filter(None, ["a hit", treatment_of(well)]))
        )
        legend = [(name, class_colour(at)) for at, name in enumerate(names) if name in labels]
        drawn.append((f"{well['well']}, {what}: {well['share']:.0%}", with_legend(image, legend)))
    return drawn
