"""Train the default network, and write its graph and its weights. See README.md."""

import argparse
import copy
import io
import itertools
import multiprocessing
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from askless.arrays import Arrays
from askless.segmentation.network import layout
from askless.segmentation.network.unet import Layer, UNet, centres_of, flows_to, outline_loss
from training.examples import example_arrays, real_fields
from training.muon import Muon
from training.shapes import SIDE

WARM_UP_STEPS = 100
# The rate falls to 0 over this last share of the time.
COOLING_SHARE = 0.7
FIRST_EXAMPLES = 400
EXAMPLES_AT_ONCE = 16
STEPS_BETWEEN_WRITES = 1000
MOST_OBJECTS = 8192
TYPICAL_WEIGHT = 0.1

type Batch = dict[str, Tensor]


class Stock:
    """The newest examples, kept on the device. Drawing is slower than training, so each example is
    used many times, with other changes each time."""

    def __init__(self, supply: Iterator[Arrays], capacity: int, device: str) -> None:
        self.supply = supply
        self.capacity = capacity
        self.device = device
        self.received = 0
        self.tensors: Batch = {}
        for name, array in next(supply).items():
            number_type = torch.from_numpy(array).dtype
            self.tensors[name] = torch.empty(
                capacity, *array.shape, dtype=number_type, device=device
            )

    def receive(self, count: int) -> None:
        """Wait for that many new examples. They replace the oldest if the stock is full."""
        examples = list(itertools.islice(self.supply, count))
        places = (self.received + torch.arange(count, device=self.device)) % self.capacity
        for name, tensor in self.tensors.items():
            stacked = np.stack([example[name] for example in examples])
            tensor[places] = torch.from_numpy(stacked).to(self.device)
        self.received += count

    def sample(self, count: int) -> Batch:
        chosen = torch.randint(min(self.received, self.capacity), (count,), device=self.device)
        return {name: tensor[chosen] for name, tensor in self.tensors.items()}


def cropped(batch: Batch, crop: int) -> Batch:
    """A random square of each example, flipped and resized a little."""
    count, device = len(batch["planes"]), batch["planes"].device
    share = torch.empty(count, 1, device=device).uniform_(0.8, 1.27) * crop / SIDE
    signs = torch.randint(2, (count, 2), device=device) * 2 - 1
    matrix = torch.diag_embed(share * signs)
    matrix = torch.where(torch.rand(count, 1, 1, device=device) < 0.5, matrix, matrix.flip(1))
    shift = (1 - share) * torch.empty(count, 2, device=device).uniform_(-1, 1)
    transform = torch.cat([matrix, shift[:, :, None]], 2)

    def resampled(images: Tensor, side: int, mode: str) -> Tensor:
        line = (torch.arange(side, device=device) + 0.5) * 2 / side - 1
        x, y, offset = (transform[:, None, None, :, at] for at in range(3))
        grid = x * line[:, None] + y * line[:, None, None] + offset
        return functional.grid_sample(images.float(), grid, mode, "border", align_corners=False)

    cover = resampled(batch["masks"] > 0, crop, "bilinear")
    masks = resampled(batch["masks"], crop // layout.STRIDE, "nearest")
    return batch | {
        "planes": resampled(batch["planes"], crop, "bilinear"),
        "cover": functional.avg_pool2d(cover, layout.STRIDE),
        "masks": masks.long().clamp(max=MOST_OBJECTS - 1),
        "diameter": batch["diameter"] * crop / (share[:, 0] * SIDE),
    }


def photographed(batch: Batch) -> Tensor:
    """The planes as another camera might give them, normalised as they are for prediction."""
    planes = batch["planes"]
    count, device = len(planes), planes.device

    def uniform(low: float, high: float, each: int = 1) -> Tensor:
        return torch.empty(count, each, 1, 1, device=device).uniform_(low, high)

    def with_chance(chance: float) -> Tensor:
        return uniform(0, 1) < chance

    def soft(images: Tensor) -> Tensor:
        return functional.avg_pool2d(images, 3, 1, 1, count_include_pad=False)

    planes = planes.clamp(min=0) ** uniform(-0.35, 0.35).exp()
    planes = torch.where(with_chance(0.15), soft(soft(planes)), planes)
    # Uneven light is kept from drowning faint objects altogether.
    visibility = planes[:, :1].std((2, 3), keepdim=True) / planes[:, :1].mean((2, 3), keepdim=True)
    unevenness = uniform(0, 0.5) ** 2 * (5 * visibility).nan_to_num().clamp(max=1)
    light = torch.randn(count, 1, 3, 3, device=device) * unevenness
    planes = planes * functional.interpolate(light, planes.shape[2:], mode="bilinear").exp()
    noise = torch.randn_like(planes)
    noise = torch.where(with_chance(0.4), 2.5 * soft(noise), noise)
    noise = torch.where(with_chance(0.5), noise * (planes + 0.1).sqrt(), noise)
    contrast = planes.std((2, 3), keepdim=True)
    level = uniform(-4, -0.6).exp() * uniform(0.7, 1.3, 3)
    level = torch.where(batch["is_real"][:, None, None, None], level / 2, level)
    planes = planes + noise * contrast * level
    planes = torch.where(with_chance(0.1), planes.minimum(uniform(0.6, 1.2)), planes)

    values = planes[:, :, ::3, ::3].flatten(2).sort().values
    low, middle, high = (
        values[:, :, int(share * values.shape[2]), None, None]
        for share in (layout.EXTREMES[0], 0.5, layout.EXTREMES[1])
    )
    planes = (planes - middle) / torch.maximum(high - middle, middle - low).clamp(min=1e-4)
    # A whole field has other quantiles than a crop of it.
    planes = (planes + uniform(-0.4, 0.4) ** 3 * 3) * uniform(-0.8, 0.5).exp()
    planes = planes * uniform(0.85, 1.15, 3)
    # In a field with very few cells, the quantiles are those of the noise.
    planes = torch.where(with_chance(0.06), planes * uniform(0.5, 2.5).exp(), planes)
    is_grey = ~batch["is_used"][:, 1, None, None, None]
    planes = torch.where(is_grey & with_chance(0.08), -planes, planes)
    return torch.asinh(2 * planes) * batch["is_used"][:, :, None, None]


def loss_of(maps: Tensor, batch: Batch) -> Tensor:
    nuclei, cells = batch["masks"].unbind(1)
    of_nuclei, areas = centres_of(nuclei, MOST_OBJECTS)
    # A cell flows to its nucleus, which is how the two get the same number.
    of_cells = torch.where(areas > 0, of_nuclei, centres_of(cells, MOST_OBJECTS)[0])
    size = torch.log2(batch["diameter"] / layout.REFERENCE_DIAMETER)[:, None, None]
    weight = torch.where(size.abs() < 1.3, 1.0, 0.3)
    of_nucleus, of_cell = batch["cover"].unbind(1)
    loss = outline_loss(
        maps[:, layout.NUCLEI], of_nucleus, flows_to(of_nuclei, nuclei), weight, weight
    )
    loss += 0.7 * outline_loss(
        maps[:, layout.CELLS], of_cell, flows_to(of_cells, cells), weight, weight
    )
    is_swapped = batch["is_swapped"][:, None, None].expand_as(of_cell)
    of_image = functional.smooth_l1_loss(
        maps[:, layout.SIZE], size.expand_as(of_cell), reduction="none", beta=0.3
    )
    of_image += functional.binary_cross_entropy_with_logits(
        maps[:, layout.SWAPPED], is_swapped, reduction="none"
    )
    return (loss + 0.4 * of_cell * of_image).mean()


def train(stock: Stock, options: argparse.Namespace) -> None:
    """Train for the time given, and write the network at intervals and at the end."""
    stock.receive(FIRST_EXAMPLES)
    network = UNet()
    if options.start:
        with np.load(options.start) as weights:
            network.load_state_dict({name: torch.tensor(weights[name]) for name in weights})
    for layer in _layers(network):
        layer.norm = nn.BatchNorm2d(layer.convolution.out_channels, momentum=0.02)
    network.to(stock.device, memory_format=torch.channels_last)
    if options.start:
        _unfold(network, photographed(cropped(stock.sample(64), options.crop)))
    # Muon is for the inner layers. The first and the last are narrow, and are left to Adam.
    inner = [layer.convolution.weight for layer in _layers(network)[1:]]
    others = [each for each in network.parameters() if not any(each is one for one in inner)]
    muon = Muon(inner)
    adam = torch.optim.Adam(others, betas=(0.9, 0.98), fused=True)
    start = time.monotonic()
    waited = 0.0
    for step in itertools.count(1):
        elapsed = time.monotonic() - start
        if elapsed >= options.seconds:
            break
        if waited < options.waiting * elapsed:
            stock.receive(EXAMPLES_AT_ONCE)
            waited += time.monotonic() - start - elapsed
        batch = cropped(stock.sample(options.batch), options.crop)
        planes = photographed(batch).contiguous(memory_format=torch.channels_last)
        with torch.autocast(stock.device, torch.bfloat16, enabled=stock.device == "cuda"):
            maps = network(planes)
        loss = loss_of(maps.float().contiguous(), batch)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        time_left = 1 - elapsed / options.seconds
        rate = options.rate * min(step / WARM_UP_STEPS, 1, time_left / COOLING_SHARE)
        muon.step(rate)
        adam.param_groups[0]["lr"] = rate
        adam.step()
        if step % STEPS_BETWEEN_WRITES == 0:
            print(f"{elapsed:.0f} s, step {step}, {stock.received} examples, loss {loss:.3f}")
            write(folded(network), options.output)
    print(f"Finished after {step - 1} steps and {stock.received} examples.")
    write(folded(network), options.output)


def _layers(network: UNet) -> list[Layer]:
    return [module for module in network.modules() if isinstance(module, Layer)]


def _unfold(network: UNet, planes: Tensor) -> None:
    """Set each new normalisation so that its layer gives for these planes what it gave without."""

    def keep_levels(layer: Layer, inputs: tuple[Tensor]) -> None:
        maps = layer.convolution(*inputs)
        layer.norm.weight.copy_(maps.std((0, 2, 3)))
        layer.norm.bias.copy_(maps.mean((0, 2, 3)))
        # The weights' scale now changes only how fast they learn, which should be alike for all.
        weight = layer.convolution.weight
        weight *= TYPICAL_WEIGHT / weight.square().mean((1, 2, 3), keepdim=True).sqrt()

    hooks = [layer.register_forward_pre_hook(keep_levels) for layer in _layers(network)]
    with torch.no_grad():
        network(planes)
    for hook in hooks:
        hook.remove()


def folded(network: UNet) -> UNet:
    """A copy in which each normalisation is part of its convolution."""
    network = copy.deepcopy(network).to("cpu", memory_format=torch.contiguous_format).eval()
    for layer in _layers(network):
        layer.convolution = nn.utils.fuse_conv_bn_eval(layer.convolution, layer.norm)
        layer.norm = nn.Identity()
    return network


def write(network: UNet, folder: Path) -> None:
    """The weights, and a graph that names them without holding them, so that it serves taught
    weights too."""
    weights = {name: each.numpy().astype("f2") for name, each in network.state_dict().items()}
    np.savez_compressed(folder / "weights.npz", **weights)
    exported = io.BytesIO()
    torch.onnx.export(
        network,
        (torch.zeros(1, 3, 64, 64),),
        exported,
        input_names=["planes"],
        output_names=["maps"],
        dynamic_axes={"planes": {2: "height", 3: "width"}, "maps": {2: "rows", 3: "columns"}},
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    for tensor in model.graph.initializer:
        onnx.external_data_helper.set_external_data(tensor, "weights.npz")
        tensor.ClearField("raw_data")
    (folder / "graph.onnx").write_bytes(model.SerializeToString())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with `images` and `masks`")
    parser.add_argument("output", type=Path, help="the folder for graph.onnx and weights.npz")
    parser.add_argument("--seconds", type=float, default=540)
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--stock", type=int, default=70_000, help="examples kept, 0.66 MB each")
    parser.add_argument("--workers", type=int, default=14, help="processes that draw")
    parser.add_argument("--crop", type=int, default=192, help="the side of what is trained on")
    parser.add_argument(
        "--waiting", type=float, default=0.15, help="the share of the time for new examples"
    )
    parser.add_argument("--rate", type=float, default=4e-3, help="the highest learning rate")
    parser.add_argument("--start", type=Path, help="a weights.npz to go on from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(options.seed)
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    real_fields(options.data)  # Read once, before the workers fork.
    draw = partial(example_arrays, options.data)
    seeds = ((options.seed, number) for number in itertools.count())
    if options.workers == 0:
        train(Stock(map(draw, seeds), options.stock, "cpu"), options)
        return
    with multiprocessing.get_context("fork").Pool(options.workers) as workers:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        supply = workers.imap_unordered(draw, seeds, chunksize=4)
        train(Stock(supply, options.stock, device), options)


if __name__ == "__main__":
    main()
