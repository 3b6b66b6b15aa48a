"""The query-synthesis paper's figure 7: what a step looks like on handwritten digits."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from sklearn.decomposition import PCA

from askless import Project
from askless.arrays import Array
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.strategies import Synthesis
from askless.strategies.papers.compact import CompactPool

STEPS = 6


def draw_steps(pixels: Array, digits: Array, file: Path) -> None:
    rows = np.concatenate([np.flatnonzero(digits == digit)[:500] for digit in (3, 5)])
    X, y = pixels[rows].astype("f4"), digits[rows]
    strategy = Synthesis(bisections=STEPS, explore_every=0)
    project = Project(X, strategy=strategy, labels={0: 3, 500: 5})
    ends, steps = {3: X[0], 5: X[500]}, []
    for _ in range(STEPS):
        (item,) = project.ask()
        steps.append([*ends.values(), (ends[3] + ends[5]) / 2, X[item]])
        project.tell(item, y[item])
        ends[y[item]] = X[item]

    figure = Figure(figsize=(11, 5.5), dpi=110, layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[2, 1])
    _draw_one_step(left.subplots(), X, y, steps[0])
    grid = right.subplots(STEPS, 4)
    for axes, picture in zip(grid.ravel(), np.reshape(steps, (-1, 28, 28)), strict=True):
        axes.imshow(picture, cmap="gray_r")
        axes.set(xticks=[], yticks=[])
    for axes, title in zip(grid[0], ["a 3", "a 5", "synthesised", "asked"], strict=True):
        axes.set_title(title, fontsize=9)
    figure.savefig(file)


def _draw_one_step(axes: Any, X: Array, y: Array, step: list[Array]) -> None:
    plane = PCA(2, random_state=0).fit(X)
    points, centres = plane.transform(X), CompactPool(UnitCube(Pool(X))).clusters.layer(0)
    colours = np.where(y == 3, "tab:blue", "tab:orange")
    axes.scatter(*points.T, s=12, facecolors="none", edgecolors=colours, linewidths=0.5)
    axes.scatter(*points[centres].T, s=16, c=colours[centres])
    for picture, frame in zip(step, ["none", "none", ":", "-"], strict=True):
        image = OffsetImage(picture.reshape(28, 28), cmap="gray_r")
        place = plane.transform(picture[None])[0]
        axes.add_artist(AnnotationBbox(image, place, pad=0.1, bboxprops={"linestyle": frame}))
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    axes.set_title("Filled: the compact pool. Dotted: synthesised. Framed: asked.", fontsize=10)
