"""Random textures, and random layouts of cells, from which the images are drawn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage

from askless.arrays import Array, Floats, Mask

SIDE = 256
FREQUENCY_Y = fft.fftfreq(SIDE).astype("f4")[:, None]
FREQUENCY_X = fft.rfftfreq(SIDE).astype("f4")[None, :]
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE].astype("f4")
MOST_ATTEMPTS = 900

# From a pixel's place along and across a cell, to a level that is 1 on the outline and less inside.
type Shape = Callable[[Floats, Floats], Floats]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def sometimes(rng: Generator, chance: float, high: float) -> float:
    """A strength of up to `high` with that chance, and otherwise 0."""
    return rng.uniform(0, high) if rng.random() < chance else 0.0


def blurred(image: Array, sigma: float) -> Floats:
    return ndimage.gaussian_filter(image.astype("f4"), sigma, truncate=3)


def step(values: Floats) -> Floats:
    """A soft step from 0 to 1, where the values pass 0."""
    return 0.5 + 0.5 * np.tanh(values)


def texture(rng: Generator, grain: float, stretch: float = 1.0) -> Floats:
    """Smooth noise with a spread of 1, whose grains are stretched in a random direction."""
    angle = rng.uniform(0, np.pi)
    along = FREQUENCY_Y * float(np.sin(angle)) + FREQUENCY_X * float(np.cos(angle))
    across = FREQUENCY_Y * float(np.cos(angle)) - FREQUENCY_X * float(np.sin(angle))
    gain = np.exp(-20 * min(grain, 50) ** 2 * ((stretch * along) ** 2 + across**2))
    gain[0, 0] = 0
    spectrum = rng.standard_normal((*gain.shape, 2), "f4").view("c8")[..., 0]
    noise = fft.irfft2(spectrum * gain)
    return noise / (noise.std() + 1e-20)


def clouds(rng: Generator, grain: float) -> Floats:
    """Noise with grains of that size, and also coarser ones."""
    return 0.7 * texture(rng, grain) + 0.55 * texture(rng, 2.5 * grain)


def fibres(rng: Generator, grain: float) -> Floats:
    """Wavy streaks."""
    streaks = texture(rng, grain, stretch=rng.uniform(2, 9))
    sway = rng.uniform(2, 12)
    places = [ROWS + sway * texture(rng, 18), COLUMNS + sway * texture(rng, 18)]
    return ndimage.map_coordinates(streaks, places, order=1, mode="mirror")


def specks(rng: Generator, grain: float, rarity: float) -> Floats:
    """Dots from 0 to 1, where noise is more than `rarity` spreads above its mean."""
    return step(3 * (texture(rng, grain) - rarity))


def for_each(rng: Generator, labels: Array, low: float, high: float) -> Floats:
    """An image with one random value for each cell, and 0 around them."""
    values = rng.uniform(low, high, labels.max() + 1).astype("f4")
    values[0] = 0
    return values[labels]


def depths(labels: Array) -> Floats:
    """How far each pixel is inside its cell; negative outside."""
    inner = ndimage.minimum_filter(labels, 3) == ndimage.maximum_filter(labels, 3)
    distance = ndimage.distance_transform_edt(inner).astype("f4") + 0.5
    return np.where(labels > 0, distance, -distance)


def blob(rng: Generator, radius: float, aspect: float, roughness: float, spikes: int = 0) -> Shape:
    """A bent, uneven ellipse, perhaps with processes."""
    angles = np.linspace(-np.pi, np.pi, 96)
    outline = np.ones(len(angles))
    for waves in range(2, 8):
        outline += roughness * rng.normal() / waves * np.cos(waves * angles + rng.uniform(0, 7))
    for _ in range(spikes):
        away = np.abs((angles - rng.uniform(0, 7) + np.pi) % (2 * np.pi) - np.pi)
        outline += rng.uniform(0.2, 1.2) * np.exp(-away / rng.uniform(0.08, 0.35))
    outline = outline.clip(0.4, 2.2)
    long, short = radius * aspect**0.5, radius / aspect**0.5
    bend = rng.normal() * 1.5 * roughness

    def level(along: Floats, across: Floats) -> Floats:
        along = along / long
        across = across / short + bend * along**2
        return np.hypot(along, across) / np.interp(np.arctan2(across, along), angles, outline)

    return level


def rod(rng: Generator, half_width: float, aspect: float, curve: float) -> Shape:
    """A capsule, as many bacteria are."""
    shaft = half_width * (aspect - 1)
    bend = rng.normal() * curve / (half_width * aspect)

    def level(along: Floats, across: Floats) -> Floats:
        beyond = np.maximum(np.abs(along) - shaft, 0)
        return np.hypot(beyond, across + bend * along**2) / half_width

    return level


@dataclass
class Cell:
    shape: Shape
    # Half its length and half its width, without processes.
    long: float
    short: float
    y: float = 0.0
    x: float = 0.0
    angle: float = 0.0

    def levels(self, reach: float) -> tuple[tuple[slice, slice], Floats]:
        """The box within `reach` half-lengths of the centre, and the shape's level there."""
        rows, columns = (
            slice(max(int(at - reach * self.long), 0), max(int(at + reach * self.long) + 2, 0))
            for at in (self.y, self.x)
        )
        y, x = ROWS[rows, columns] - self.y, COLUMNS[rows, columns] - self.x
        sine, cosine = np.sin(self.angle), np.cos(self.angle)
        return (rows, columns), self.shape(y * sine + x * cosine, y * cosine - x * sine)


def lay_out(
    rng: Generator,
    new_cell: Callable[[], Cell],
    *,
    cover: float,
    clumping: float,
    overlap: float,
    alignment: float = 0.0,
    reach: float = 1.4,
    allowed: Mask | None = None,
) -> tuple[Array, list[Cell]]:
    """A mask of cells that cover about that share of the image, and the cells in its order.

    `clumping` is the chance that a cell is put against another, `alignment` the chance that it
    then lies parallel to it, and `overlap` the share of it that may press into others.
    """
    labels, lowest = np.zeros((SIDE, SIDE), "i4"), np.ones((SIDE, SIDE), "f4")
    cells: list[Cell] = []
    covered, cell, lies_on_top = 0, new_cell(), rng.random() < 0.3
    for _ in range(MOST_ATTEMPTS):
        if cells and rng.random() < clumping:
            _put_beside(rng, cell, cells[rng.integers(len(cells))], overlap, alignment)
        else:
            margin = 0 if cells else SIDE / 4  # A lone colony should be in sight.
            cell.y, cell.x = rng.uniform(margin, SIDE - margin, 2)
            cell.angle = rng.uniform(0, np.pi)
        centre = int(np.clip(cell.y, 0, SIDE - 1)), int(np.clip(cell.x, 0, SIDE - 1))
        if labels[centre] or (allowed is not None and not allowed[centre]):
            continue
        box, level = cell.levels(reach)
        inside = level < 1
        area = np.count_nonzero(inside)
        if area < 4 or np.count_nonzero(labels[box][inside]) > overlap * area:
            continue
        cells.append(cell)
        won = inside if lies_on_top else level < lowest[box]
        labels[box][won], lowest[box][won] = len(cells), level[won]
        covered += area
        if covered > cover * SIDE**2:
            break
        cell = new_cell()
    return labels, cells


def _put_beside(rng: Generator, cell: Cell, other: Cell, overlap: float, alignment: float) -> None:
    is_parallel = rng.random() < alignment
    cell.angle = other.angle + rng.normal() * (0.12 if is_parallel else 2)
    bearing, closeness = rng.uniform(0, 2 * np.pi), rng.uniform(1 - overlap, 1.08)
    along = closeness * (cell.long + other.long) * np.cos(bearing)
    across = closeness * (cell.short + other.short) * np.clip(1.3 * np.sin(bearing), -1, 1)
    cell.y = other.y + along * np.sin(other.angle) + across * np.cos(other.angle)
    cell.x = other.x + along * np.cos(other.angle) - across * np.sin(other.angle)


def blobs(
    rng: Generator, diameter: float, *, longest: float, roughness: float, spikes: int = 0
) -> Callable[[], Cell]:
    """A maker of blobs of about that diameter, up to `longest` times as long as wide."""
    spread = rng.uniform(0.08, 0.3)

    def new_cell() -> Cell:
        radius = diameter / 2 * np.exp(spread * np.clip(rng.normal(), -2, 2))
        aspect = log_uniform(rng, longest**0.2, longest)
        shape = blob(rng, radius, aspect, roughness, int(rng.integers(spikes + 1)))
        return Cell(shape, radius * aspect**0.5, radius / aspect**0.5)

    return new_cell


def nuclei_layout(rng: Generator, diameter: float) -> Array:
    maker = blobs(rng, diameter, longest=rng.uniform(1.3, 3), roughness=rng.uniform(0.03, 0.2))
    is_tissue = rng.random() < 0.5
    cover = rng.uniform(0.4, 0.8) if is_tissue else log_uniform(rng, 0.04, 0.5)
    overlap = rng.uniform(0.02, 0.25)
    return lay_out(rng, maker, cover=cover, clumping=rng.random(), overlap=overlap)[0]


def animal_layout(rng: Generator, diameter: float) -> tuple[Array, list[Cell]]:
    """Cells in a dish: round, spread, spindly or with processes."""
    maker = blobs(
        rng,
        diameter,
        longest=log_uniform(rng, 1.2, 5),
        roughness=rng.uniform(0.03, 0.33),
        spikes=int(rng.choice([0, 0, 2, 4, 6])),
    )
    return lay_out(
        rng,
        maker,
        cover=log_uniform(rng, 0.1, 1.2),
        clumping=rng.uniform(0, 0.95),
        overlap=rng.uniform(0.05, 0.4),
        alignment=rng.random(),
        reach=2.2,
    )


def yeast_layout(rng: Generator, diameter: float) -> Array:
    """Colonies of round cells. The small ones are buds, or all are of a size, as cocci are."""
    longest, budding = rng.uniform(1.05, 1.6), sometimes(rng, 0.7, 0.5)
    mother = blobs(rng, diameter, longest=longest, roughness=0.025)
    bud = blobs(rng, diameter / 2, longest=1.2, roughness=0.02)
    return lay_out(
        rng,
        lambda: bud() if rng.random() < budding else mother(),
        cover=log_uniform(rng, 0.03, 0.8),
        clumping=1 - log_uniform(rng, 0.005, 0.6),
        overlap=rng.uniform(0.03, 0.16),
    )[0]


def rods_layout(rng: Generator, diameter: float) -> Array:
    """Bacteria, alone or in colonies."""
    usual_aspect, curve = log_uniform(rng, 2, 6), sometimes(rng, 0.7, 0.2)
    half_width = max(diameter / 2.2 / usual_aspect**0.5, 1.8)

    def new_cell() -> Cell:
        aspect = usual_aspect * log_uniform(rng, 0.62, 1.5)
        short = half_width * rng.uniform(0.92, 1.08)
        return Cell(rod(rng, short, aspect, curve), short * aspect, short)

    return lay_out(
        rng,
        new_cell,
        cover=log_uniform(rng, 0.01, 0.9),
        clumping=1 - log_uniform(rng, 0.003, 0.7),
        overlap=rng.uniform(0.03, 0.2),
        alignment=rng.uniform(0.6, 1),
        reach=1.15,
    )[0]
