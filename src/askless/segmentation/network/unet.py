"""The network in PyTorch, with what it should give for a mask. Only learning imports this."""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from askless.segmentation.network.layout import MAPS, STRIDE

WIDTHS = (16, 32, 64, 96, 128)
FLOW_WEIGHT = 3.0
BACKGROUND_FLOW_WEIGHT = 0.1


class Layer(nn.Module):  # type: ignore[misc]
    """A convolution. Training from scratch normalises it, and folds that in when it is done."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, size, stride, padding=(size - 1) // 2)
        self.norm: nn.Module = nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return self.norm(self.convolution(maps))


class Residual(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = Layer(width, width)
        self.second = Layer(width, width)

    def forward(self, maps: Tensor) -> Tensor:
        return (maps + self.second(self.first(maps).relu())).relu()


class UNet(nn.Module):  # type: ignore[misc]
    """A U-Net of five levels. For speed, none works at the image's own resolution, and most of
    the weights are in the coarse ones."""

    def __init__(self) -> None:
        super().__init__()
        finest = WIDTHS[0]
        pairs = list(itertools.pairwise(WIDTHS))
        stem = nn.Sequential(
            Layer(3, finest, 4, STRIDE), nn.ReLU(), Layer(finest, finest), nn.ReLU()
        )
        self.down = nn.ModuleList([stem])
        for fine, coarse in pairs:
            halving = Layer(fine, coarse, stride=2)
            self.down.append(nn.Sequential(halving, nn.ReLU(), Residual(coarse)))
        self.narrow = nn.ModuleList(Layer(coarse, fine, 1) for fine, coarse in reversed(pairs))
        self.up = nn.ModuleList(Residual(width) for width in reversed(WIDTHS[1:-1]))
        self.up.append(nn.Sequential(Layer(finest, finest), nn.ReLU()))
        self.head = nn.Conv2d(finest, MAPS, 3, padding=1)

    def forward(self, planes: Tensor) -> Tensor:
        maps, levels = planes, []
        for down in self.down:
            maps = down(maps)
            levels.append(maps)
        for narrow, up, level in zip(self.narrow, self.up, reversed(levels[:-1]), strict=True):
            maps = up(level + functional.interpolate(narrow(maps), scale_factor=2.0))
        return self.head(maps)


def centres_of(masks: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The row and column of the centre of each number below `count`, in shape (masks, 2, count),
    and its area, in shape (masks, 1, count)."""
    places = _places(masks).flatten(1)
    terms = torch.cat([places, torch.ones_like(places[:1])]).expand(len(masks), -1, -1)
    sums = torch.zeros(len(masks), 3, count, device=masks.device)
    sums.scatter_add_(2, masks.flatten(1)[:, None].expand(-1, 3, -1), terms)
    return sums[:, :2] / sums[:, 2:].clamp(min=1), sums[:, 2:]


def flows_to(centres: Tensor, masks: Tensor) -> Tensor:
    """Vectors that lead each object's pixels away from its outline and to its centre."""
    count, height, width = masks.shape
    own = centres.gather(2, masks.flatten(1)[:, None].expand(-1, 2, -1))
    flows = _at_most(own.view(count, 2, height, width) - _places(masks), 1.5)
    # The push from the outline keeps a path inside a bent object, and parts parallel rods.
    reach = 2
    padded = functional.pad(masks[:, None].float(), [reach] * 4, mode="replicate")[:, 0]
    ring = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]
    for down, right in [*ring, (-2, 0), (2, 0), (0, -2), (0, 2)]:
        top, left = reach + down, reach + right
        is_other = (padded[:, top : top + height, left : left + width] != masks).float()
        strength = 0.3 / (down**2 + right**2) ** 0.5
        flows[:, 0].sub_(is_other, alpha=strength * down)
        flows[:, 1].sub_(is_other, alpha=strength * right)
    return _at_most(flows, 1.0) * (masks > 0)[:, None]


def outline_loss(
    maps: Tensor, cover: Tensor, flows: Tensor, cover_weight: Tensor, flow_weight: Tensor
) -> Tensor:
    """The loss at each place of three maps. `cover` is the share of it that objects cover."""
    inside = functional.binary_cross_entropy_with_logits(maps[:, 0], cover, reduction="none")
    astray = (maps[:, 1:] - flows).square().sum(1) * cover.clamp(min=BACKGROUND_FLOW_WEIGHT)
    return cover_weight * inside + FLOW_WEIGHT * flow_weight * astray


def _places(masks: Tensor) -> Tensor:
    rows, columns = (torch.arange(side, device=masks.device) for side in masks.shape[1:])
    return torch.stack(torch.meshgrid(rows, columns, indexing="ij")).float()


def _at_most(vectors: Tensor, length: float) -> Tensor:
    """Vectors of at least that length become unit vectors, and shorter ones shrink alike."""
    return vectors / vectors.square().sum(1, keepdim=True).sqrt().clamp(min=length)
