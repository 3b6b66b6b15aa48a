"""Teaching the network an expert's outlines. This needs PyTorch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from askless.arrays import Floats
from askless.execution.local import cores
from askless.segmentation.network import layout
from askless.segmentation.network.masks import renumbered, usual_diameter
from askless.segmentation.network.model import Model, default_model
from askless.segmentation.network.outlining import masks_from
from askless.segmentation.network.patches import Correction
from askless.segmentation.network.planes import Field, resized, within
from askless.segmentation.network.unet import UNet, centres_of, flows_to, outline_loss
from askless.segmentation.network.viewing import View, view_of, zoom_for

STEPS = 240
BATCH = 6
CROP = 96
# As a share of each layer's typical weight.
LEARNING_RATE = 0.01
MIXING_RATE = 1e-3
WARM_UP_STEPS = 16
# After all the steps, the weights go this share of the way back to the default's. That keeps most
# of what a few cells taught, and restores much that they made the network forget.
SHARE_OF_DEFAULT = 0.33
# The flow in a cell that the patch cuts counts for this much, as its centre is not known.
CUT_WEIGHT = 0.2
SIZE_WEIGHT = 0.2
MOST_CELL_OVER_NUCLEUS = 2.5
# Sizes that differ by more than this factor are taken to come from different magnifications.
OTHER_MAGNIFICATION = 1.4

# How far a crop may differ from its patch. The first two are base 2 logarithms, and the gains are
# natural ones.
ZOOM_SPREAD = 0.5
STRETCH = 0.15
GAIN = 0.4
CHANNEL_GAIN = 0.15
NOISE = 0.05
OFFSET = 0.1


@dataclass
class Lesson:
    """A corrected patch with its surroundings, at the size at which the network works."""

    channels: Tensor
    # Four planes: the objects' numbers; the share that they cover; where the expert looked; and
    # where the flow is known, which it is not for an object that the patch cuts.
    truth: Tensor
    # What the network's map of size should say.
    size: float
    # The patch's corners as (top, left) and (bottom, right).
    corners: Floats
    cells: int


def teach(
    corrections: Sequence[Correction],
    *,
    seed: int = 0,
    nuclear: int | None = None,
    steps: int | None = None,
) -> Model:
    """A model that outlines what the expert did. It starts from the default each time, so that it
    depends only on the corrections and the seed."""
    if steps is None:
        steps = STEPS
    torch.set_num_threads(cores())
    fields = [Field(correction.pixels) for correction in corrections]
    view = view_of(fields[0], default_model(), nuclear, None)
    network = UNet()
    network.load_state_dict({name: torch.tensor(w) for name, w in view.model.weights.items()})
    diameters = np.array(_diameters(corrections, view.diameter))
    cell_over_nucleus = _cell_over_nucleus(view, fields, corrections)
    if cell_over_nucleus is not None:
        # A taught model's objects are in the maps for nuclei, so these start as those for cells.
        for parameter in network.head.parameters():
            parameter.data[layout.NUCLEI] = parameter.data[layout.CELLS]
        diameters /= cell_over_nucleus
    lessons = [_lesson(*each) for each in zip(fields, corrections, diameters, strict=True)]
    mixing = torch.tensor(view.mixing, requires_grad=True)
    untaught = {name: weight.clone() for name, weight in network.state_dict().items()}
    _fit(network, mixing, lessons, np.random.default_rng(seed), steps)
    way_back = SHARE_OF_DEFAULT * min(steps / STEPS, 1)
    weights = {
        name: weight.lerp(untaught[name], way_back).numpy().astype("f2", order="C")
        for name, weight in network.state_dict().items()
    }
    return Model(weights, mixing.detach().numpy(), float(np.median(diameters)))


def _cell_over_nucleus(
    view: View, fields: list[Field], corrections: Sequence[Correction]
) -> float | None:
    """How many times as wide as their nuclei the expert's objects are, if they are whole cells."""
    if not view.has_nuclei_and_cells:
        return None
    wrong_as_nuclei = wrong_as_cells = nuclear_area = area = 0
    for field, correction in zip(fields, corrections, strict=True):
        box = field.widened(correction.box, round(view.diameter))
        maps = view.model.maps(field.planes(box, view.zoom, view.mixing))
        found = masks_from(view, maps, field.shape_of(box))
        nuclei, cells = (mask[within(correction.box, box)] > 0 for mask in found)
        drawn = correction.mask > 0
        wrong_as_nuclei += np.sum(nuclei != drawn)
        wrong_as_cells += np.sum(cells != drawn)
        nuclear_area += np.sum(nuclei & drawn)
        area += np.sum(drawn)
    if wrong_as_cells >= wrong_as_nuclei:
        return None
    return min(math.sqrt(area / max(nuclear_area, 1)), MOST_CELL_OVER_NUCLEUS)


def _diameters(corrections: Sequence[Correction], otherwise: float) -> list[float]:
    """A diameter for each patch: the same for all that are not plainly at another magnification."""
    masks = []
    for correction in corrections:
        whole = np.where(correction.is_cut(), 0, correction.mask)
        masks.append(whole if whole.any() else correction.mask)
    own = {at: usual_diameter(mask) for at, mask in enumerate(masks) if mask.any()}
    common = float(np.median(list(own.values()))) if own else otherwise
    diameters = [common] * len(masks)
    for at, diameter in own.items():
        if max(diameter / common, common / diameter) > OTHER_MAGNIFICATION:
            diameters[at] = diameter
    return diameters


def _lesson(field: Field, correction: Correction, diameter: float) -> Lesson:
    zoom = zoom_for(diameter)
    box = field.widened(correction.box, round(CROP / 2 / zoom))
    channels = field.normalised(box, zoom)
    truth = np.zeros((4, *field.shape_of(box)), "f4")
    rows, columns = within(correction.box, box)
    mask = renumbered(correction.mask)
    truth[0, rows, columns] = mask
    truth[1, rows, columns] = mask > 0
    truth[2, rows, columns] = 1
    truth[3, rows, columns] = np.where(correction.is_cut(), CUT_WEIGHT, 1)
    corners = zoom * np.array([[rows.start, columns.start], [rows.stop, columns.stop]])
    shape = channels.shape[1:]
    numbers = functional.interpolate(torch.tensor(truth[None, :1]), shape, mode="nearest-exact")[0]
    shares = torch.tensor(np.array([resized(plane, shape) for plane in truth[1:]]))
    size = math.log2(diameter * zoom / layout.REFERENCE_DIAMETER)
    return Lesson(torch.tensor(channels), torch.cat([numbers, shares]), size, corners, mask.max())


def _random_crop(lesson: Lesson, rng: np.random.Generator) -> tuple[Tensor, Tensor, float]:
    """The channels, the truth at the size of the maps, and the size, all turned and resized."""
    angle = rng.uniform(0, 2 * np.pi)
    zoom = 2 ** rng.uniform(-ZOOM_SPREAD, ZOOM_SPREAD)
    stretch = 2 ** rng.uniform(-STRETCH, STRETCH)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = np.diag([stretch * rng.choice([-1, 1]), 1 / stretch]) @ turn / zoom
    # A crop stays near the middle of a small patch, and roams over a large one.
    leeway = np.maximum(np.ptp(lesson.corners, axis=0) - 0.7 * CROP, 16) / 2
    centre = lesson.corners.mean(0) + rng.uniform(-leeway, leeway)
    # PyTorch wants x before y, each running from -1 to 1 across the lesson.
    sides = np.array(lesson.channels.shape[1:])
    transform = np.c_[matrix * CROP, 2 * centre - sides] / sides[:, None]
    theta = torch.tensor(transform[None, ::-1].astype("f4"))

    def sampled(planes: Tensor, side: int, mode: str) -> Tensor:
        grid = functional.affine_grid(theta, [1, 1, side, side], align_corners=False)
        return functional.grid_sample(planes[None], grid, mode, align_corners=False)[0]

    channels = sampled(lesson.channels, CROP, "bilinear")
    count = len(channels)
    gain = np.exp(
        rng.uniform(-GAIN, GAIN) + rng.uniform(-CHANNEL_GAIN, CHANNEL_GAIN, (count, 1, 1))
    )
    noise = rng.normal(rng.uniform(-OFFSET, OFFSET), NOISE * rng.random() ** 2, channels.shape)
    channels = channels * torch.tensor(gain.astype("f4")) + torch.tensor(noise.astype("f4"))
    numbers = sampled(lesson.truth[:1], CROP // layout.STRIDE, "nearest")
    shares = functional.avg_pool2d(sampled(lesson.truth[1:], CROP, "bilinear"), layout.STRIDE)
    return channels, torch.cat([numbers, shares]), lesson.size + math.log2(zoom)


def _fit(
    network: UNet, mixing: Tensor, lessons: list[Lesson], rng: np.random.Generator, steps: int
) -> None:
    network.to(memory_format=torch.channels_last)
    groups = [{"params": [mixing], "lr": MIXING_RATE}]
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):
            typical = float(layer.weight.detach().std())
            groups.append({"params": list(layer.parameters()), "lr": LEARNING_RATE * typical})
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)

    def share_of_rate(step: int) -> float:
        rising = min((step + 1) / WARM_UP_STEPS, 1)
        falling = 1 - step / steps
        return min(rising, falling)

    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share_of_rate)
    # A patch with no cell still shows what to leave out.
    chances = np.array([lesson.cells + 2 for lesson in lessons])
    for _ in range(steps):
        chosen = rng.choice(len(lessons), BATCH, p=chances / chances.sum())
        optimiser.zero_grad()
        _loss(network, mixing, [_random_crop(lessons[at], rng) for at in chosen]).backward()
        torch.nn.utils.clip_grad_norm_([mixing, *network.parameters()], 1.0)
        optimiser.step()
        schedule.step()


def _loss(network: UNet, mixing: Tensor, crops: list[tuple[Tensor, Tensor, float]]) -> Tensor:
    """How wrong the network is on those crops, wherever the expert looked."""
    channels, truths, sizes = zip(*crops, strict=True)
    planes = torch.asinh(2 * torch.einsum("bchw,cp->bphw", torch.stack(channels), mixing))
    maps = network(planes.contiguous(memory_format=torch.channels_last))
    numbers, cover, is_seen, flow_weight = torch.stack(truths).unbind(1)
    masks = numbers.long()
    centres, _ = centres_of(masks, int(masks.max()) + 1)
    # At the patch's edge, the cover is that of the part that the expert saw.
    cover = (cover / is_seen.clamp(min=1e-3)).clamp(max=1)
    flows = flows_to(centres, masks)
    loss = outline_loss(maps[:, layout.NUCLEI], cover, flows, is_seen, flow_weight)
    wrong_size = maps[:, layout.SIZE] - torch.tensor(sizes)[:, None, None]
    loss = loss + SIZE_WEIGHT * cover * is_seen * wrong_size.square()
    return loss.sum() / is_seen.sum().clamp(min=1)
