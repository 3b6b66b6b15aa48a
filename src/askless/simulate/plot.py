"""Learning curves as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from askless.errors import AsklessError
from askless.simulate.curve import Point


def check_plot_file(file: Path) -> None:
    if file.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise AsklessError(f"End the plot's name, {file.name}, with .png, .svg or .pdf.")
    if not file.parent.is_dir():
        raise AsklessError(f"There is no folder {file.parent} for the plot; make it first.")


def plot_curves(curves: Mapping[str, Sequence[Point]], title: str, file: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(7, 4.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot([p["labels"] for p in curve], [p["accuracy"] for p in curve], label=name)
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="Answers", ylabel="Accuracy on held-out rows", xlim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(file)
