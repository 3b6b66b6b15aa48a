"""The report's pictures."""

import base64
import io
import math
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter
from PIL import Image

from askless.errors import AsklessError
from askless.explore.drawing import composite
from askless.export.files import writing
from askless.labels import Answer, classes_in
from askless.results import CurvePoint, Picture
from askless.screen import Well, column_of_wells, plate_shape

MOST_CLASSES = 60
WELLS_ACROSS = 96
MOST_PIXELS = 16_000


def curves(answers: list[Answer], counts: dict[str, int], points: list[CurvePoint]) -> Figure:
    """How the answers of each class, and the model, came on."""
    figure = Figure(figsize=(10, 3.4), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2)
    labels = [set(map(str, classes_in(answer))) for answer in answers]
    for name in sorted(counts, key=counts.__getitem__, reverse=True)[:10]:
        left.plot(np.cumsum([0, *(name in each for each in labels)]), label=f" {name[:30]}")
    left.set(xlabel="Answers", ylabel="Answers of each class")
    for text in left.legend(frameon=False, fontsize=8).get_texts():
        text.set_parse_math(False)
    steps = [point["answers"] for point in points]
    right.plot(
        steps, [point["settled"] for point in points], "o-", label="agreement with the last model"
    )
    if points and "accuracy" in points[0]:
        right.plot(steps, [point["accuracy"] for point in points], "o-", label="audited accuracy")
    right.set(xlabel="Answers", xlim=(0, None))
    right.set_ylim(min(right.get_ylim()[0], 0.8), 1.01)
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.legend(frameon=False, fontsize=8)
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def heat_map(counts: pl.DataFrame) -> Figure | None:
    """A heat map for each class, with every plate on one scale; or None unless one of the grouping
    columns holds wells."""
    groups = counts.columns[: counts.columns.index("class")]
    if (wells := column_of_wells(counts.select(groups))) is None:
        return None
    counts, others = counts.drop_nulls(wells), [name for name in groups if name != wells]
    plates = counts.select(others).unique(maintain_order=True).rows() if others else [()]
    rows, columns = plate_shape(filter(None, map(Well.parse, counts[wells].unique())))
    across = min(len(plates), max(WELLS_ACROSS // columns, 1), 4)
    down = math.ceil(len(plates) / across)
    classes = counts.partition_by("class", as_dict=True)
    if len(classes) > MOST_CLASSES:
        raise AsklessError(f"A heat map has room for {MOST_CLASSES} classes; use the table.")
    # A class's plates are one picture, with a gap for each one's name, so that many are quick.
    gap = rows // 4
    corners = {
        p: (at // across * (rows + gap) + gap, at % across * (columns + 1))
        for at, p in enumerate(plates)
    }
    shape = down * (rows + gap), across * (columns + 1) - 1
    inch = 3.2 / max(columns, 12)
    side_by_side = min(len(classes), max(3 // across, 1))
    lines = math.ceil(len(classes) / side_by_side)
    size = (inch * shape[1] + 1.2) * side_by_side, (inch * shape[0] + 0.7) * lines
    figure = Figure(figsize=size, dpi=min(110, MOST_PIXELS / max(size)), layout="constrained")
    for at, ((label,), own) in enumerate(classes.items(), 1):
        shares = np.full(shape, np.nan)
        for name, share, *key in own.select(wells, "share", *others).iter_rows():
            top, left = corners[tuple(key)]
            well = Well.parse(name)
            assert well
            shares[top + well.row - 1, left + well.column - 1] = share
        axes = figure.add_subplot(lines, side_by_side, at, frame_on=False)
        figure.colorbar(axes.imshow(shares, vmin=0), format=PercentFormatter(1), shrink=0.8 / down)
        axes.set_title(str(label)[:50], fontsize=10, parse_math=False)
        for plate, (top, left) in corners.items():
            axes.add_patch(
                Rectangle((left - 0.5, top - 0.5), columns, rows, color="#eee", zorder=-1)
            )
            axes.text(
                left - 0.5, top - 0.8, ", ".join(map(str, plate))[:40], size=8, parse_math=False
            )
        step = columns // 24 + 1
        axes.set_xticks(range(0, columns, step), map(str, range(1, columns + 1, step)), size=6)
        names = [Well(row + 1, 1).row_name for row in range(0, rows, step)]
        axes.set_yticks(range(gap, gap + rows, step), names, size=6)
    return figure


def write_heat_map(counts: pl.DataFrame, file: Path) -> None:
    figure = heat_map(counts)
    if figure is None:
        raise AsklessError("A heat map needs wells such as B07; count by a column of wells.")
    with writing(file) as stream:
        figure.savefig(stream, format=file.suffix[1:].lower())


def as_address(picture: Figure | Image.Image | Picture) -> str:
    """A figure, an image or an item's picture, as a PNG within its own address."""
    png = io.BytesIO()
    if isinstance(picture, Figure):
        picture.savefig(png, format="png")
    elif isinstance(picture, Image.Image):
        picture.save(png, "png")
    else:
        Image.fromarray(composite(picture)).save(png, "png")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
