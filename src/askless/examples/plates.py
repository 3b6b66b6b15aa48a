"""Drawn plates of cells, treated with a drug that halts them as they divide."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import tifffile

from askless.arrays import Floats

SIDE, REACH, STAINS = 360, 40, ("DAPI", "actin")
DEMO_CLASSES = {
    "resting": "A large, oval nucleus in a spread cell",
    "dividing": "A bright bar of chromosomes in a round cell",
    "dying": "A small, lumpy nucleus in a shrunken cell",
}
HITS = ("B5", "C4", "D5")
DOWN, ACROSS = np.mgrid[-REACH:REACH, -REACH:REACH]


class Treated(NamedTuple):
    well: str
    compound: str | None
    dose: int | None
    control: str | None
    effect: float
    """From 0 to 1."""


def write_screen(folder: Path, rng: np.random.Generator) -> None:
    """A dose series; and next week's plate, which is brighter and has three hits."""
    _write_plate(folder / "plate", _dose_series(), rng)
    wells = [
        Treated(f"{row}{column:02}", None, None, control, float(control == "positive"))
        if control
        else Treated(
            f"{row}{column:02}",
            f"compound {row}{column}",
            None,
            None,
            float(f"{row}{column}" in HITS),
        )
        for row in "BCD"
        for column, control in enumerate(["negative", "negative", None, None, "positive"], 2)
    ]
    _write_plate(folder / "next-plate", wells, rng, gain=1.5)


def write_demo(folder: Path) -> tuple[Path, Path]:
    """Gives the plate's folder and its map."""
    wells = [each._replace(effect=0.7 * each.effect) for each in _dose_series()]
    return folder / "plate", _write_plate(
        folder / "plate", wells, np.random.default_rng(0), dying=0.12
    )


def _dose_series() -> list[Treated]:
    kinds = [
        (None, None, "negative", 0.0),
        *(("drug", dose, None, 1 / (1 + (8 / dose) ** 1.5)) for dose in (1, 3, 10, 30, 100)),
        (None, None, "positive", 1.0),
    ]
    return [
        Treated(f"{row}{column:02}", *kind) for row in "BCD" for column, kind in enumerate(kinds, 2)
    ]


def _write_plate(
    folder: Path, wells: list[Treated], rng: np.random.Generator, gain: float = 1, dying: float = 0
) -> Path:
    """Gives its map."""
    from scipy.ndimage import gaussian_filter

    folder.mkdir()
    for well in wells:
        stains = np.zeros((2, SIDE + 2 * REACH, SIDE + 2 * REACH))
        for x, y in 35 + 58 * np.mgrid[:6, :6].reshape(2, -1).T + rng.integers(-11, 12, (36, 2)):
            kind = "dividing" if rng.random() < 0.03 + 0.94 * well.effect else "resting"
            cell = _cell("dying" if rng.random() < dying else kind, rng)
            stains[:, y : y + 2 * REACH, x : x + 2 * REACH] += cell
        for name, signal in zip(STAINS, stains[:, REACH:-REACH, REACH:-REACH], strict=True):
            grain = gaussian_filter(rng.normal(size=signal.shape), 1.1)
            pixels = rng.poisson(gain * (100 + 900 * signal * np.exp(0.45 * grain)))
            tifffile.imwrite(folder / f"{well.well}_s1_{name}.tif", pixels.astype(np.uint16))
    pl.DataFrame(wells, Treated._fields, orient="row").drop("effect").write_csv(
        file := f"{folder}-map.csv"
    )
    return Path(file)


def _cell(kind: str, rng: np.random.Generator) -> Floats:
    """Its two stains."""
    turn, size = rng.uniform(0, np.pi), rng.uniform(0.9, 1.1)
    along = (ACROSS * np.cos(turn) + DOWN * np.sin(turn)) / size
    aside = (DOWN * np.cos(turn) - ACROSS * np.sin(turn)) / size
    angle = np.arctan2(aside, along)

    def blob(length: float, width: float, roughness: float, lobes: tuple[int, ...]) -> Floats:
        """How far out each pixel lies, where its edge is at 1."""
        edge = 1 + roughness * sum(np.cos(n * angle + rng.uniform(0, 7)) for n in lobes)
        return np.hypot(along / length, aside / width) / edge

    if kind == "resting":
        nucleus, body = blob(11, 9, 0.025, (2, 3)), blob(27, 18, 0.09, (3, 4, 5))
        fibres = 1 + 0.3 * np.sin(0.9 * aside + 0.004 * along**2)
        return np.stack(
            [
                np.exp(-(nucleus**6)),
                0.6 * np.exp(-(body**6)) * fibres * (1 - 0.4 * np.exp(-(nucleus**4))),
            ]
        )
    if kind == "dividing":
        nucleus, body = blob(11, 5.5, 0.04, (5, 7)), blob(15, 15, 0.015, (2, 3))
        return np.stack([1.7 * np.exp(-(nucleus**6)), np.exp(-(body**10)) * (0.55 + 0.7 * body**4)])
    nucleus, body = blob(6.5, 6, 0.13, (3, 5)), blob(12, 11, 0.1, (5, 7))
    return np.stack([2 * np.exp(-(nucleus**6)), 0.9 * np.exp(-(body**8))])
