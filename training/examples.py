"""The endless supply of examples: real fields, turned and resized, among drawn ones."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image
from scipy import ndimage
from skimage.measure import label

from askless.arrays import Arrays
from askless.segmentation.network.masks import usual_diameter
from training import drawing
from training.drawing import Example
from training.shapes import SIDE, blurred, log_uniform

SHARES = {
    "real grey": 0.22,
    "real colour": 0.07,
    "real nuclei in drawn cells": 0.10,
    "fluorescent_nuclei": 0.06,
    "two_channels": 0.08,
    "fluorescent_cells": 0.03,
    "tissue": 0.14,
    "unstained_cells": 0.13,
    "microbes": 0.12,
    "any_objects": 0.02,
    "blank": 0.03,
}
# The network outlines objects of the usual diameters. It sees the others so that it can tell
# how far an image has to be resized.
USUAL, TINY, HUGE = (12, 35), (4, 12), (35, 110)


@cache
def real_fields(folder: Path) -> list[Example]:
    fields = []
    for file in sorted((folder / "images").iterdir()):
        pixels = np.atleast_3d(np.asarray(Image.open(file), "f4") / 255)
        mask = np.asarray(Image.open(folder / "masks" / f"{file.stem}.png"), "i4")
        if mask.any():
            fields.append(Example(list(np.moveaxis(pixels, 2, 0)), mask))
    return fields


def real_field(rng: Generator, folder: Path, diameter: float, planes: int) -> Example:
    """A real field with that many planes. Those with many nuclei are taken more often."""
    fields = [field for field in real_fields(folder) if len(field.planes) == planes]
    chances = np.sqrt([field.cells.max() for field in fields])
    field = fields[rng.choice(len(fields), p=chances / chances.sum())]
    return warped(rng, field, diameter / usual_diameter(field.cells))


def warped(rng: Generator, example: Example, zoom: float) -> Example:
    """Turned, stretched a little and resized. Mirror images fill what the example does not."""
    angle, stretch = rng.uniform(0, 2 * np.pi), log_uniform(rng, 0.85, 1.18)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = turn @ np.diag([stretch, 1 / stretch]) / zoom
    offset = rng.uniform(0.3, 0.7, 2) * example.cells.shape - matrix @ [SIDE / 2, SIDE / 2]

    def warp(image: np.ndarray, order: int) -> np.ndarray:
        return ndimage.affine_transform(
            image, matrix, offset, (SIDE, SIDE), order=order, mode="mirror"
        )

    planes = [warp(blurred(plane, max(0.4 / zoom - 0.4, 0)), 1) for plane in example.planes]
    nuclei = None if example.nuclei is None else warp(example.nuclei.astype("u1"), 0) > 0
    return Example(planes, label(warp(example.cells, 0)), nuclei, example.is_swapped)


def random_example(rng: Generator, folder: Path, kind: str) -> Example:
    diameter = log_uniform(rng, *(USUAL, TINY, HUGE)[rng.choice(3, p=[0.83, 0.09, 0.08])])
    if kind == "real grey":
        return real_field(rng, folder, diameter, planes=1)
    if kind == "real colour":
        field = real_field(rng, folder, diameter, planes=3)
        # Each colour absorbs a little more or less, and takes on some of the others.
        mixing = np.eye(3) * rng.uniform(0.6, 1.5, 3) + rng.uniform(0, 0.3, (3, 3))
        absorbed = np.tensordot(mixing, -np.log(np.clip(field.planes, 0.02, 1)), 1)
        planes = list(np.exp(-absorbed))
        return Example([np.mean(planes, axis=0)] if rng.random() < 0.1 else planes, field.cells)
    if kind == "real nuclei in drawn cells":
        field = real_field(rng, folder, diameter, planes=1)
        is_fluorescent = np.median(field.planes[0]) < 0.5
        if is_fluorescent and field.cells.any():
            return drawing.two_channels(rng, diameter, field)
        return field
    if kind == "two_channels":
        diameter *= 0.8
    draw = getattr(drawing, kind)
    if diameter < 9:  # Drawing thousands of tiny cells would be slow.
        return warped(rng, draw(rng, 18), diameter / 18)
    return draw(rng, diameter)


def example_arrays(folder: Path, seed: tuple[int, int]) -> Arrays:
    """One example, in arrays of the same shapes for all."""
    rng = np.random.default_rng(seed)
    kind = str(rng.choice(list(SHARES), p=list(SHARES.values())))
    example = random_example(rng, folder, kind)
    planes = np.zeros((3, SIDE, SIDE), "f2")
    for at, plane in enumerate(example.planes):
        plane = plane - min(plane.min(), 0)
        planes[at] = (plane / (np.quantile(plane[::2, ::2], 0.998) + 1e-6)).clip(0, 50)
    nuclei = example.cells if example.nuclei is None else example.cells * example.nuclei
    return {
        "planes": planes,
        "is_used": np.arange(3) < len(example.planes),
        "masks": np.array([nuclei, example.cells], "i2"),
        "diameter": np.array(usual_diameter(nuclei) if nuclei.any() else 1, "f4"),
        "is_swapped": np.array(example.is_swapped, "f4"),
        "is_real": np.array(kind.startswith("real")),
    }
