"""Learning curves as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from askless.errors import AsklessError
from askless.simulate.curve import METRICS, Point

Curves = Mapping[str, Sequence[Point]]


def check_plot_file(file: Path) -> None:
    if file.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise AsklessError(f"End the plot's name, {file.name}, with .png, .svg or .pdf.")
    if not file.parent.is_dir():
        raise AsklessError(f"There is no folder {file.parent} for the plot; make it first.")


def plot_curves(curves: Curves, title: str, file: Path, metric: str = "accuracy") -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    draw_curves(axes, curves, title, metric)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(file)


def draw_curves(axes: Any, curves: Curves, title: str, metric: str = "accuracy") -> None:
    """A line for each curve, in a band of one standard deviation if it has one."""
    from matplotlib.ticker import PercentFormatter

    for name, curve in curves.items():
        labels, mean, spread = np.transpose(
            [(point["labels"], point[metric], point.get(f"{metric}_sd", 0)) for point in curve]
        )
        (line,) = axes.plot(labels, mean, label=name)
        if spread.any():
            high = np.minimum(mean + spread, 1)
            axes.fill_between(labels, mean - spread, high, color=line.get_color(), alpha=0.15, lw=0)
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="Answers", ylabel=f"{METRICS[metric]} on held-out rows", xlim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
