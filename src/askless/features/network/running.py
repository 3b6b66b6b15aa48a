"""A network in PyTorch, on a GPU if there is one."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError, require
from askless.execution.local import cores
from askless.features.network.choice import unloadable
from askless.features.pretrained import ModelFiles, load_with_transformers

SIDE = 224
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SPREAD = (0.229, 0.224, 0.225)
PASSES_AT_ONCE_ON_A_CPU = 16
PASSES_AT_ONCE_ON_A_GPU = 256
# A patch's worth is its contrast, from 0 to 1, plus this; and it falls away from the middle as
# exp(-squared distance / this), where the image's edge is at 1.
WORTH_OF_ANY_PATCH = 0.3
WIDTH_OF_THE_MIDDLE = 0.6


class Runner:
    def __init__(self, files: ModelFiles) -> None:
        self._torch = require("images", "torch", "A network")
        self._network = load_with_transformers(files)
        self.device: str = self._network.device.type
        settings = files.settings("preprocessor_config.json")
        side = settings.get("crop_size" if settings.get("do_center_crop") else "size") or SIDE
        self.side: int = min(side.values()) if isinstance(side, dict) else side
        mean = settings.get("image_mean", IMAGENET_MEAN)
        spread = settings.get("image_std", IMAGENET_SPREAD)
        if settings.get("do_normalize") is False:
            mean, spread = 0.0, 1.0
        self._mean = self._torch.tensor(mean, device=self._network.device).reshape(-1, 1, 1)
        self._spread = self._torch.tensor(spread, device=self._network.device).reshape(-1, 1, 1)
        fewer = max((self.side / SIDE) ** 2, 1)
        most = PASSES_AT_ONCE_ON_A_CPU if self.device == "cpu" else PASSES_AT_ONCE_ON_A_GPU
        self.at_once = max(int(most / fewer), 1)

    def start(self, pixels: Array, patches: int | None = None) -> Callable[[], Floats]:
        """Set it to work on `Inputs.pixels`, and give a function that waits for the vectors.

        A GPU gets the bytes as they are, resizes them itself, and works while the caller goes on.
        DINOv2 can look at only so many `patches` of each image.
        """
        torch, is_cuda = self._torch, self.device == "cuda"
        torch.set_num_threads(cores())
        with torch.inference_mode():
            tensor = torch.from_numpy(pixels)
            if is_cuda:
                tensor = tensor.pin_memory()
            tensor = tensor.to(self.device, non_blocking=is_cuda)
            tensor = torch.nn.functional.interpolate(tensor / 255, self.side, mode="bicubic")
            tensor = (tensor.expand(-1, 3, -1, -1) - self._mean) / self._spread
            with torch.autocast("cuda" if is_cuda else "cpu", enabled=is_cuda):
                vectors = self._on_patches(tensor, patches) if patches else self._on_all(tensor)
            vectors = vectors.float().to("cpu", non_blocking=is_cuda)
        copied = torch.cuda.current_stream().record_event() if is_cuda else None

        def finish() -> Floats:
            if copied:
                copied.synchronize()
            return np.nan_to_num(vectors.numpy()).clip(-6e4, 6e4).astype("f2")

        return finish

    def on_pixels(self, pixels: Floats) -> Floats:
        """The vectors of pixels that are sized and scaled already."""
        with self._torch.inference_mode():
            return self._on_all(self._torch.from_numpy(pixels).to(self.device)).cpu().numpy()

    def _on_all(self, pixels: Any) -> Any:
        network = self._network
        # CLIP and SigLIP have a network for images beside one for texts.
        if hasattr(network, "vision_model") and hasattr(network, "text_model"):
            pooled = network.vision_model(pixel_values=pixels).pooler_output
            is_projected = hasattr(network, "visual_projection")
            return network.visual_projection(pooled) if is_projected else pooled
        # A vision transformer's pooling layer is often untrained; its first token is not.
        states = network(pixel_values=pixels).last_hidden_state
        return states[:, 0] if states.ndim == 3 else states.mean((2, 3))

    def _on_patches(self, pixels: Any, count: int) -> Any:
        """The vectors from only `count` patches, which lie near the middle and stand out.

        At one cost, this gains twice what a smaller image does: the network needs the
        magnification, and not the background.
        """
        torch, network = self._torch, self._network
        grey = pixels.mean(1, keepdim=True)
        ground = grey[:, :, ::4, ::4].flatten(1).median(1).values.reshape(-1, 1, 1, 1)
        contrast = torch.nn.functional.avg_pool2d((grey - ground).abs(), network.config.patch_size)
        line = torch.linspace(-0.94, 0.94, contrast.shape[-1], device=self.device)
        contrast = contrast / (contrast.amax((2, 3), keepdim=True) + 1e-6)
        nearness = torch.exp(-(line[:, None] ** 2 + line**2) / WIDTH_OF_THE_MIDDLE)
        worth = ((contrast + WORTH_OF_ANY_PATCH) * nearness).flatten(1)
        tokens = network.embeddings(pixels)
        # The first token is the one that is read out, and the patches' come after it.
        best = worth.topk(min(count, worth.shape[1])).indices[:, :, None] + 1
        tokens = torch.cat([tokens[:, :1], tokens.take_along_dim(best, 1)], 1)
        return network.layernorm(network.encoder(tokens)[0][:, 0])


@cache
def load_runner(files: ModelFiles) -> Runner:
    try:
        runner = Runner(files)
        finish = runner.start(np.zeros((1, 1, 8, 8), "u1"))  # A trial shows that it takes images.
        finish()
    except AsklessError:
        raise
    except Exception as error:  # The hub, transformers and PyTorch share no kind of error.
        raise unloadable(files.name, type(error).__name__) from error
    return runner
