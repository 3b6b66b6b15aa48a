"""The report's pictures."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from PIL import Image

from askless.errors import AsklessError
from askless.export.files import writing
from askless.screen import Well, column_for, columns_for, plate_shape

if TYPE_CHECKING:
    from askless.api import Project

MOST_PANELS = 12


def curves(project: "Project") -> Figure:
    figure = Figure(figsize=(10, 3.4), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2)
    labels = [str(label) for label in project.labels.values()]
    counts = project.progress()["counts"]
    for name in sorted(counts, key=counts.get, reverse=True)[:10]:
        left.plot(np.cumsum([0, *(label == name for label in labels)]), label=f" {name[:30]}")
    left.set(xlabel="Answers", ylabel="Answers of each class")
    for text in left.legend(frameon=False, fontsize=8).get_texts():
        text.set_parse_math(False)
    points = project.learning_curve()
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
    """A panel for each plate and class, if one of the grouping columns holds wells."""
    groups = counts.columns[: counts.columns.index("class")]

    def holds_wells(name: str) -> bool:
        cells = counts[name].drop_nulls()
        return bool(len(cells)) and all(Well.parse(str(cell)) for cell in cells.unique())

    # Plates are often called P1 and P2, which could be wells.
    unlike_plates = [name for name in groups if not column_for("plate", [name])]
    wells = next(filter(holds_wells, [*columns_for("well", groups), *unlike_plates]), None)
    if wells is None:
        return None
    by = [*(name for name in groups if name != wells), "class"]
    panels = list(counts.drop_nulls(wells).partition_by(by, as_dict=True).items())[:MOST_PANELS]
    across = min(len(panels), 3)
    down = -(-len(panels) // across)
    rows, columns = plate_shape(filter(None, map(Well.parse, counts[wells].drop_nulls().unique())))
    size = max(columns / 28, 1)
    figure = Figure(figsize=(4.4 * across * size, 2.9 * down * size), dpi=110, layout="constrained")
    for at, (key, panel) in enumerate(panels):
        shares = np.full((rows, columns), np.nan)
        for name, share in panel.select(wells, "share").iter_rows():
            if well := Well.parse(name):
                shares[well.row - 1, well.column - 1] = share
        axes = figure.add_subplot(down, across, at + 1, facecolor="#eee")
        figure.colorbar(axes.imshow(shares, vmin=0), format=PercentFormatter(1), shrink=0.8)
        axes.set_title(", ".join(map(str, key))[:50], fontsize=10, parse_math=False)
        axes.set_xticks(range(shares.shape[1]), map(str, range(1, shares.shape[1] + 1)), size=6)
        axes.set_yticks(range(rows), [Well(row + 1, 1).row_name for row in range(rows)], size=6)
    return figure


def write_heat_map(counts: pl.DataFrame, file: Path) -> None:
    figure = heat_map(counts)
    if figure is None:
        raise AsklessError("A heat map needs wells such as B07; count by a column of wells.")
    with writing(file) as stream:
        figure.savefig(stream, format=file.suffix[1:].lower())


def as_address(picture: Figure | dict[str, Any]) -> str:
    """A figure, or an item's picture, as a PNG within its own address."""
    png = io.BytesIO()
    if isinstance(picture, Figure):
        picture.savefig(png, format="png")
    else:
        colours = np.array([list(bytes.fromhex(colour[1:])) for colour in picture["colours"]])
        mixed = (picture["pixels"] @ (colours / 255)).clip(0, 255).astype(np.uint8)
        Image.fromarray(mixed).save(png, "png")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
