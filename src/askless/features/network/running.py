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

SIDE, IMAGENET_MEAN, IMAGENET_SPREAD = 224, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
PASSES_AT_ONCE_ON_A_CPU, PASSES_AT_ONCE_ON_A_GPU = 16, 256


class Runner:
    def __init__(self, files: ModelFiles) -> None:
        self._torch, self._network = (
            require("images", "torch", "A network"),
            load_with_transformers(files),
        )
        self.device: str = self._network.device.type
        own = files.settings("preprocessor_config.json")
        side = own.get("crop_size") if own.get("do_center_crop") else own.get("size")
        self.side: int = min(side.values()) if isinstance(side, dict) else side or SIDE
        scaling = own.get("image_mean", IMAGENET_MEAN), own.get("image_std", IMAGENET_SPREAD)
        self._mean, self._spread = (
            self._torch.tensor(values, device=self._network.device).reshape(-1, 1, 1)
            for values in ((0.0, 1.0) if own.get("do_normalize") is False else scaling)
        )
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
            tensor = (tensor.pin_memory() if is_cuda else tensor).to(
                self.device, non_blocking=is_cuda
            )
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
        """For pixels that are sized and scaled already."""
        with self._torch.inference_mode():
            return self._on_all(self._torch.from_numpy(pixels).to(self.device)).cpu().numpy()

    def _on_all(self, pixels: Any) -> Any:
        network = self._network
        # CLIP and SigLIP have a network for images beside one for texts.
        if hasattr(network, "vision_model") and hasattr(network, "text_model"):
            pooled = network.vision_model(pixel_values=pixels).pooler_output
            return getattr(network, "visual_projection", lambda same: same)(pooled)
        # A vision transformer's pooling layer is often untrained; its first token is not.
        states = network(pixel_values=pixels).last_hidden_state
        return states[:, 0] if states.ndim == 3 else states.mean((2, 3))

    def _on_patches(self, pixels: Any, count: int) -> Any:
        """Those near the middle that stand out. At one cost, this gains twice what a smaller
        image does: the network needs the magnification, and not the background."""
        torch, network = self._torch, self._network
        grey = pixels.mean(1, keepdim=True)
        ground = grey[:, :, ::4, ::4].flatten(1).median(1).values.reshape(-1, 1, 1, 1)
        contrast = torch.nn.functional.avg_pool2d((grey - ground).abs(), network.config.patch_size)
        line = torch.linspace(-0.94, 0.94, contrast.shape[-1], device=self.device)
        contrast = contrast / (contrast.amax((2, 3), keepdim=True) + 1e-6)
        worth = ((contrast + 0.3) * torch.exp(-(line[:, None] ** 2 + line**2) / 0.6)).flatten(1)
        tokens = network.embeddings(pixels)
        best = worth.topk(min(count, worth.shape[1])).indices[:, :, None] + 1
        tokens = torch.cat([tokens[:, :1], tokens.take_along_dim(best, 1)], 1)
        return network.layernorm(network.encoder(tokens)[0][:, 0])


@cache
def load_runner(files: ModelFiles) -> Runner:
    try:
        (runner := Runner(files)).start(np.zeros((1, 1, 8, 8), "u1"))()
    except AsklessError:
        raise
    except Exception as error:  # The hub, transformers and PyTorch share no kind of error.
        raise unloadable(files.name, type(error).__name__) from error
    return runner
