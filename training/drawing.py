"""Drawn images of cells, as several kinds of microscope show them.

They need not deceive anyone. They vary far more than real images do, so that a real image is
likely to lie among them. The numbers are ranges that were chosen by looking at the results.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage
from skimage.segmentation import expand_labels

from askless.arrays import Array, Floats, Mask
from training import shapes
from training.shapes import (
    SIDE,
    blurred,
    clouds,
    depths,
    fibres,
    for_each,
    log_uniform,
    sometimes,
    specks,
    step,
    texture,
)

# How much red, green and blue each stain absorbs, roughly.
HAEMATOXYLIN = np.array([0.6, 0.76, 0.33])
EOSIN = np.array([0.17, 0.9, 0.33])
DAB = np.array([0.27, 0.57, 0.78])


@dataclass
class Example:
    """An image and its true outlines."""

    # One grey plane; or nuclei and another stain; or red, green and blue.
    planes: list[Floats]
    cells: Array
    # Where the cells' nuclei are, if the image shows whole cells around them.
    nuclei: Mask | None = None
    # Whether the nuclei are in the second plane, and not the first.
    is_swapped: bool = False


def chromatin(rng: Generator, labels: Array, diameter: float) -> Floats:
    """A DNA stain: even, grainy or gathered at the rim, with bright or dark nucleoli."""
    depth = depths(labels).clip(0)
    dome = (depth / (0.4 * diameter)).clip(0, 1) ** rng.uniform(0, 0.6)
    rim = np.exp(-depth / (diameter * rng.uniform(0.04, 0.12)))
    grain = rng.uniform(0.03, 0.35) * clouds(rng, diameter * rng.uniform(0.025, 0.08))
    nucleoli = rng.uniform(-0.8, 1.0) * specks(rng, diameter * rng.uniform(0.04, 0.1), 1.7)
    brightness = np.exp(rng.uniform(0.1, 1.0) * for_each(rng, labels, -1, 1))
    stain = (dome + sometimes(rng, 0.25, 1.5) * rim) * np.exp(grain) * (1 + nucleoli)
    return np.where(labels > 0, brightness * stain, 0)


def glowing(rng: Generator, stain: Floats, diameter: float) -> Floats:
    """A stain as a fluorescence microscope shows it: blurred, in haze, and with specks."""
    image = blurred(stain, max(diameter * log_uniform(rng, 0.015, 0.08), 0.5))
    image += sometimes(rng, 0.7, 0.7) * blurred(stain, min(diameter * rng.uniform(0.2, 0.6), 12))
    background = np.exp(0.4 * clouds(rng, diameter * log_uniform(rng, 0.05, 2)))
    image += sometimes(rng, 0.5, 0.7) ** 2 * background
    image += sometimes(rng, 0.25, 1.5) * specks(rng, max(diameter / 18, 0.7), rng.uniform(2.3, 3.8))
    return image


def grainy(rng: Generator, image: Floats, diameter: float) -> Floats:
    """Sometimes with the coarse noise of a dim image of small cells that has been enlarged."""
    noise = texture(rng, diameter * rng.uniform(0.03, 0.07))
    return image * (1 + sometimes(rng, 0.4, 0.3) * noise)


def fluorescent_nuclei(rng: Generator, diameter: float) -> Example:
    labels = shapes.nuclei_layout(rng, diameter)
    image = glowing(rng, chromatin(rng, labels, diameter), diameter)
    return Example([grainy(rng, image, diameter)], labels)


def cytoplasm(rng: Generator, cells: Array, nuclei: Mask, diameter: float) -> Floats:
    """A stain of whole cells, whose nuclei have that diameter: diffuse, fibrous or in membranes."""
    depth = depths(cells).clip(0)
    from_nucleus = ndimage.distance_transform_edt(~nuclei).astype("f4") / diameter
    stain = (depth / (0.6 * diameter)).clip(0, 1) ** rng.uniform(0, 0.7)
    stain *= 0.15 + np.exp(-from_nucleus * rng.uniform(0, 2.5))
    pattern = fibres if rng.random() < 0.3 else clouds
    stain *= np.exp(log_uniform(rng, 0.04, 0.5) * pattern(rng, diameter * rng.uniform(0.03, 0.12)))
    in_nucleus = rng.uniform(-1.6, 1.0) + for_each(rng, cells, -0.5, 0.5)
    if rng.random() < 0.2:  # A protein that has moved into the nucleus.
        in_nucleus = for_each(rng, cells, 0, 2.5)
    stain *= np.exp(in_nucleus * blurred(nuclei, diameter / 16))
    if rng.random() < 0.25:
        membrane = np.exp(-depth / max(diameter * rng.uniform(0.04, 0.12), 0.8))
        stain = rng.uniform(0.05, 1) * stain + 2 * membrane * np.exp(
            0.4 * clouds(rng, diameter / 4)
        )
    brightness = np.exp(rng.uniform(0.1, 0.9) * for_each(rng, cells, -1, 1))
    return np.where(cells > 0, stain * brightness, 0)


def cells_with_nuclei(rng: Generator, diameter: float) -> tuple[Array, Mask]:
    """A mask of cells whose nuclei have about that diameter, and where the nuclei are."""
    ratio = log_uniform(rng, 1.2, 2.8)
    labels, cells = shapes.animal_layout(rng, diameter * ratio)
    if rng.random() < 0.2:  # The cells have grown together.
        labels = expand_labels(labels, diameter * rng.uniform(0.2, 1))
    nuclei, inner = np.zeros(labels.shape, bool), depths(labels) > 1
    for number, cell in enumerate(cells, 1):
        radius = (cell.long * cell.short) ** 0.5 / ratio
        aspect = (cell.long / cell.short) ** 0.5 * rng.uniform(1, 1.3)
        y, x = rng.normal((cell.y, cell.x), 0.15 * cell.short)
        shape = shapes.blob(rng, radius, aspect, 0.07)
        box, level = shapes.Cell(shape, radius * aspect, radius, y, x, cell.angle).levels(1.3)
        nuclei[box] |= (level < 1) & (labels[box] == number) & inner[box]
    return labels, nuclei


def two_channels(rng: Generator, diameter: float, real: Example | None = None) -> Example:
    """Nuclei, drawn or real, and a second channel that mostly shows the cells around them."""
    if real is None:
        cells, nuclei = cells_with_nuclei(rng, diameter)
        dna = glowing(rng, chromatin(rng, cells * nuclei, diameter), diameter)
    else:
        dna, nuclei = real.planes[0], real.cells > 0
        away, nearest = ndimage.distance_transform_edt(~nuclei, return_indices=True)
        reach = diameter * rng.uniform(0.25, 1) * np.exp(0.45 * texture(rng, diameter / 2.5))
        cells = np.where(away <= reach, real.cells[tuple(nearest)], 0)
    kind = rng.choice(["stain", "transmitted", "spots"], p=[0.8, 0.08, 0.12])
    if kind == "spots":
        spots = specks(rng, rng.uniform(0.7, 2), rng.uniform(1.5, 3))
        other = spots * (nuclei + sometimes(rng, 0.5, 1)) * sometimes(rng, 0.8, 2)
        other += sometimes(rng, 0.6, 1) * blurred(for_each(rng, cells, 0, 1) * nuclei, 1)
        return Example([dna, other + 0.05 * clouds(rng, 20)], cells * nuclei)
    if kind == "transmitted":
        thickness = animal_thickness(rng, cells, nuclei, 2 * diameter)
        other = through_light(rng, thickness, cells, 2 * diameter)
    else:
        other = glowing(rng, cytoplasm(rng, cells, nuclei, diameter), 0.7 * diameter)
    dna = dna + sometimes(rng, 0.3, 0.15) * other * dna.std() / (other.std() + 1e-6)
    if real is None:
        dna, other = grainy(rng, dna, diameter), grainy(rng, other, diameter)
    if rng.random() < 0.1:
        return Example([other, dna], cells, nuclei, is_swapped=True)
    return Example([dna, other], cells, nuclei)


def fluorescent_cells(rng: Generator, diameter: float) -> Example:
    """Whole cells with no channel for their nuclei."""
    cells, nuclei = cells_with_nuclei(rng, 0.6 * diameter)
    stain = cytoplasm(rng, cells, nuclei, 0.6 * diameter)
    # A nucleus far brighter than its cell would be what to outline.
    around = stain[(cells > 0) & ~nuclei]
    stain = stain.clip(0, np.quantile(around, 0.97) if len(around) else None)
    return Example([glowing(rng, stain, 0.5 * diameter)], cells)


def tissue(rng: Generator, diameter: float) -> Example:
    """A stained section: epithelium, stroma and lymphocytes, with gaps and red blood cells."""
    region = texture(rng, diameter * rng.uniform(1, 3)) + rng.uniform(-1.5, 1.5)
    gaps = texture(rng, diameter * rng.uniform(0.6, 2.5)) + 0.3 * clouds(rng, diameter / 6)
    solid = step(6 * (rng.uniform(0.6, 3) - gaps))
    epithelium = step(4 * region)
    labels, is_dense = _nuclei_in_tissue(rng, diameter, region > 0, solid > 0.5)
    depth, inside = depths(labels), labels > 0

    grain = diameter * rng.uniform(0.025, 0.07)
    stroma = rng.uniform(0.15, 0.6) * fibres(rng, grain * rng.uniform(1, 2))
    plasma = rng.uniform(0.08, 0.4) * clouds(rng, grain)
    matter = np.exp(epithelium * plasma + (1 - epithelium) * stroma) * solid
    cracks = step(3 * (fibres(rng, diameter * rng.uniform(0.06, 0.2)) - rng.uniform(0.3, 2.5)))
    matter *= 1 - 0.9 * cracks * (1 - rng.random() * epithelium)
    matter *= 1 - sometimes(rng, 0.5, 1) * specks(rng, diameter * rng.uniform(0.1, 0.3), 1)
    halo = np.exp(-((depth / (diameter * rng.uniform(0.08, 0.3))) ** 2))
    nearest = expand_labels(labels, diameter / 2)
    matter *= 1 - sometimes(rng, 0.5, 1) * halo * for_each(rng, nearest, 0, 1)
    matter *= np.exp(0.2 * texture(rng, diameter))
    pink = matter * log_uniform(rng, 0.15, 1.0) * (1 + rng.uniform(-0.5, 0.5) * epithelium)
    blood = specks(rng, diameter / 5, 1.8) * step(3 * texture(rng, 2 * diameter) - 2)
    pink += sometimes(rng, 0.4, 1.6) * blood
    darkness = log_uniform(rng, 0.75, 2.8)
    blue = darkness * matter * (rng.uniform(0.02, 0.17) + rng.uniform(0, 0.3) * epithelium)
    # Nuclei above and below the focus, and debris, are not outlined.
    blue += sometimes(rng, 0.6, 0.3) * darkness * blurred(specks(rng, diameter / 4, 1.4), 2) * solid
    blue += sometimes(rng, 0.4, 0.8) * darkness * specks(rng, diameter / 14, 2.7) * solid

    filling = rng.uniform(0.3, 1) * for_each(rng, labels, 0.65, 1.25)
    filling = np.where(is_dense, for_each(rng, labels, 0.8, 1.4), filling)
    rim = np.exp(-depth.clip(0) / max(diameter * rng.uniform(0.03, 0.08), 0.8))
    rim *= rng.uniform(0.2, 1.3) * (1.15 - filling).clip(0) * np.exp(0.4 * texture(rng, 2 * grain))
    dna = filling * np.exp(rng.uniform(0.08, 0.45) * clouds(rng, grain)) + rim
    dna += sometimes(rng, 0.7, 1) * specks(rng, diameter * rng.uniform(0.05, 0.09), 1.8)
    dna = np.where(inside, darkness * dna, 0)
    soft = step(2 * texture(rng, diameter) + rng.uniform(-3, 1))
    dna = soft * blurred(dna, diameter / 12) + (1 - soft) * dna
    shown = blurred(inside, 0.8)
    pink *= 1 - rng.uniform(-0.1, 0.6) * shown
    blue *= 1 - rng.uniform(0.1, 0.8) * shown
    return Example(_stained(rng, dna, blue, pink, labels), labels)


def _nuclei_in_tissue(
    rng: Generator, diameter: float, is_epithelium: Mask, is_solid: Mask
) -> tuple[Array, Mask]:
    """A mask of nuclei, and where the small, dense ones of the stroma are."""
    large, _ = shapes.lay_out(
        rng,
        shapes.blobs(
            rng, 1.1 * diameter, longest=log_uniform(rng, 1.4, 4), roughness=rng.uniform(0.05, 0.2)
        ),
        cover=log_uniform(rng, 0.15, 0.7) * (is_epithelium & is_solid).mean(),
        clumping=rng.uniform(0.2, 0.95),
        overlap=rng.uniform(0.02, 0.25),
        alignment=rng.uniform(0.4, 1),
        allowed=is_epithelium & is_solid,
    )
    lymphocyte = shapes.blobs(rng, 0.75 * diameter, longest=1.4, roughness=0.08)
    fibroblast = shapes.blobs(rng, 0.8 * diameter, longest=7, roughness=0.2)
    round_share = rng.random()
    small, _ = shapes.lay_out(
        rng,
        lambda: lymphocyte() if rng.random() < round_share else fibroblast(),
        cover=log_uniform(rng, 0.03, 0.4) * (~is_epithelium & is_solid).mean(),
        clumping=rng.uniform(0, 0.5),
        overlap=0.08,
        alignment=0.9,
        allowed=~is_epithelium & is_solid,
    )
    small[np.isin(small, small[large > 0])] = 0
    return np.where(small > 0, small + large.max(), large), small > 0


def _stained(
    rng: Generator, dna: Floats, blue: Floats, pink: Floats, labels: Array
) -> list[Floats]:
    """The light that passes the stains: mostly H&E, else DAB or colours at random."""
    nuclear, counter = HAEMATOXYLIN, EOSIN
    brown = np.zeros_like(dna)
    kind = rng.choice(["H&E", "DAB", "any"], p=[0.75, 0.15, 0.1])
    if kind == "DAB":
        counter = DAB * rng.uniform(0.1, 0.8)
        positive = for_each(rng, labels, 0, 1) > rng.uniform(0, 1.3)
        brown = 1.4 * dna * positive
        dna = dna * np.where(positive, 0.3, 0.7)
    elif kind == "any":
        nuclear, counter = rng.uniform(0.3, 0.9, 3), rng.uniform(0.05, 0.7, 3)
    nuclear, counter = (stain * np.exp(rng.normal(0, 0.14, 3)) for stain in (nuclear, counter))
    sigma = rng.uniform(0.5, 1.3)
    planes = [
        blurred(np.exp(-(dna + blue) * nuclear[at] - pink * counter[at] - brown * DAB[at]), sigma)
        for at in range(3)
    ]
    return [np.mean(planes, axis=0)] if rng.random() < 0.1 else planes


def animal_thickness(rng: Generator, cells: Array, nuclei: Mask, diameter: float) -> Floats:
    """How much cells delay light: thin at the edge, with organelles, and some rounded up."""
    depth = depths(cells).clip(0)
    deepest = np.ones(cells.max() + 1, "f4")
    np.maximum.at(deepest, cells.ravel(), depth.ravel())
    inward = depth / deepest[cells]
    flatness = (rng.uniform(-0.2, 1.4) + for_each(rng, cells, -0.5, 0.5)).clip(0, 1)
    dome = np.sqrt(inward * (2 - inward))
    ragged = inward + 0.12 * texture(rng, diameter / 8)
    middle = step(rng.uniform(2, 10) * (ragged - rng.uniform(0.2, 0.6)))
    flat = rng.uniform(0.03, 0.2) + rng.uniform(0.05, 0.5) * middle
    thickness = flatness * flat + (1 - flatness) * dome
    thickness += rng.uniform(0, 0.3) * blurred(nuclei, diameter / 7)
    edge = np.exp(-depth / max(0.03 * diameter, 0.7)) * np.exp(0.7 * texture(rng, diameter / 7))
    touching = (blurred(cells > 0, diameter / 12) - 0.7).clip(0) / 0.3
    thickness += edge * (sometimes(rng, 0.5, 0.12) - sometimes(rng, 0.6, 0.25) * touching)

    nucleus = blurred(nuclei, max(diameter / 60, 0.6))
    granules = texture(rng, max(diameter * rng.uniform(0.012, 0.04), 0.6))
    granules *= np.exp(0.5 * texture(rng, diameter / 8)) * (1 - rng.random() * nucleus)
    thickness += log_uniform(rng, 0.008, 0.13) * granules * (rng.uniform(0.1, 0.6) + middle)
    thickness += sometimes(rng, 0.4, 0.3) * specks(rng, diameter / 25, 1.7) * middle
    nucleoli = rng.uniform(0, 0.3) * specks(rng, diameter / 22, 1.1) * nucleus**4
    envelope = rng.uniform(-0.4, 0.4) * nucleus * (1 - nucleus)
    thickness += sometimes(rng, 0.8, 1.3) * (
        rng.uniform(-0.15, 0.2) * nucleus + nucleoli + envelope
    )
    return np.where(cells > 0, thickness, 0)


def through_light(rng: Generator, thickness: Floats, cells: Array, diameter: float) -> Floats:
    """Clear objects in phase contrast, defocused bright field or interference contrast."""
    dirt = sometimes(rng, 0.5, 0.5) * specks(rng, rng.uniform(0.8, 2.5), rng.uniform(2.6, 3.8))
    dirt += sometimes(rng, 0.5, 0.03) * clouds(rng, log_uniform(rng, 0.7, 6))
    delay = blurred(thickness + dirt, rng.uniform(0.5, 1.1))
    kind = rng.choice(["phase", "bright field", "interference"], p=[0.48, 0.37, 0.15])
    if kind == "interference":
        down, right = np.gradient(delay)
        angle = rng.uniform(0, 2 * np.pi)
        slope = down * float(np.sin(angle)) + right * float(np.cos(angle))
        return 1 + np.tanh(slope * rng.uniform(1, 6)) / 2 - sometimes(rng, 0.5, 0.15) * delay
    frequency = fft.fftfreq(SIDE).astype("f4")
    squared = frequency[:, None] ** 2 + frequency**2
    wave = np.exp((1j * log_uniform(rng, 0.5, 4) - sometimes(rng, 0.5, 0.25)) * delay)
    if kind == "phase":
        # The phase ring dims and shifts the light that was not bent, and a little that was.
        halo = max(diameter * log_uniform(rng, 0.06, 0.6), 1.5)
        ring = np.exp(-20 * halo**2 * squared)
        pupil = 1 + ring * (1j * rng.uniform(0.3, 0.9) - 1)
        defocus = rng.normal() * 4
    else:
        pupil = 1
        defocus = rng.choice([-1, 1]) * log_uniform(rng, 4, 50) * min(diameter / 25, 2)
    pupil = pupil * np.exp((1j * defocus - abs(defocus) * rng.uniform(0.1, 0.8)) * squared * 3)
    image = np.abs(fft.ifft2(fft.fft2(wave) * pupil)).astype("f4") ** 2
    image /= np.median(image)
    if kind == "phase" and rng.random() < 0.4:  # Light gathers in the gaps between cells.
        gaps = blurred(cells > 0, halo / 2) ** 2 * blurred(depths(cells) < rng.uniform(0, 1), 0.8)
        image += log_uniform(rng, 2, 20) * image.std() * gaps
    return blurred(image, rng.uniform(0.4, 1.1))


def unstained_cells(rng: Generator, diameter: float) -> Example:
    cells, nuclei = cells_with_nuclei(rng, 0.62 * diameter)
    thickness = animal_thickness(rng, cells, nuclei, diameter)
    image = through_light(rng, thickness, cells, diameter)
    image += sometimes(rng, 0.6, 0.45) * image.std() * texture(rng, rng.uniform(0.2, 0.8))
    return Example([image], cells)


def microbes(rng: Generator, diameter: float) -> Example:
    """Yeast, cocci or rods, unstained or fluorescent."""
    are_rods = rng.random() < 0.55
    cells = (shapes.rods_layout if are_rods else shapes.yeast_layout)(rng, diameter)
    depth = depths(cells).clip(0)
    radius = max(float(depth.max()), 1.5)
    inward = depth / radius
    thickness = (inward * (2 - inward)) ** rng.uniform(0.15, 0.6)
    thickness *= 1 + log_uniform(rng, 0.01, 0.15) * clouds(rng, radius * rng.uniform(0.1, 0.3))
    if not are_rods:
        vacuoles = specks(rng, radius / 3, 0.7) * step(10 * (inward - 0.35))
        thickness *= 1 - sometimes(rng, 0.7, 0.4) * vacuoles
        thickness *= 1 + sometimes(rng, 0.6, 0.4) * specks(rng, radius / 10, 2)
    kind = rng.choice(["optics", "dark", "fluorescent"], p=[0.55, 0.22, 0.23])
    if kind == "optics":
        image = through_light(rng, thickness * rng.uniform(0.3, 1), cells, 3 * radius)
    elif kind == "dark":
        image = 1 - 0.6 * blurred(thickness, max(radius * rng.uniform(0.1, 0.35), 0.6))
        image += rng.uniform(0.1, 0.9) * blurred(thickness, min(radius * rng.uniform(1, 3), 15))
    else:
        if rng.random() < 0.3:
            wall = np.exp(-depth / (0.2 * radius)) * (cells > 0)
            thickness = rng.uniform(0.1, 0.6) * thickness + 2 * wall
        brightness = np.exp(rng.uniform(0.1, 0.9) * for_each(rng, cells, -1, 1))
        image = glowing(rng, thickness * brightness, 3 * radius)
    return Example([image], cells)


def any_objects(rng: Generator, diameter: float) -> Example:
    """Objects with a random level, texture and edge, which prepare the network for teaching."""
    kind = rng.choice(["animal", "yeast", "rods"], p=[0.55, 0.3, 0.15])
    if kind == "animal":
        cells, _ = shapes.animal_layout(rng, diameter)
    else:
        cells = (shapes.yeast_layout if kind == "yeast" else shapes.rods_layout)(rng, diameter)
    depth, inside = depths(cells), cells > 0
    width = max(diameter * rng.uniform(0.03, 0.1), 0.8)
    profile = np.array([0, 0.3, 0.7, 1.5, 1, 0.5, 0]) * rng.normal(size=7)
    profile[3] += np.sign(profile[3]) * 0.5
    edge = np.interp(depth / width, [-4, -2, -1, 0.3, 1.3, 2.5, 4], profile)
    edge *= np.exp(rng.uniform(0, 0.6) * texture(rng, diameter / 4))
    grain = rng.uniform(0, 0.7) * clouds(rng, diameter * log_uniform(rng, 0.02, 0.1))
    image = edge + inside * (0.7 * rng.normal() + grain) + for_each(rng, cells, -0.3, 0.3)
    image += sometimes(rng, 0.6, 0.25) * clouds(rng, log_uniform(rng, 0.7, 20))
    image = blurred(image, rng.uniform(0.5, 1.2))
    return Example([image - image.min()], cells)


def blank(rng: Generator, diameter: float) -> Example:
    """No cells: only noise, uneven light and hot pixels."""
    planes = []
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        plane = 4 + texture(rng, log_uniform(rng, 0.2, 1.5))
        plane += sometimes(rng, 0.5, 10) * (3 + texture(rng, rng.uniform(30, 50)))
        planes.append(plane + sometimes(rng, 0.3, 30) * (rng.random(plane.shape) < 0.001))
    return Example(planes, np.zeros((SIDE, SIDE), "i4"))
