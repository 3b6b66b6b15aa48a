"""Pictures as the embeddings of a pretrained network, on a GPU if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError, require
from askless.execution import spans
from askless.execution.local import cores
from askless.features.base import Choices
from askless.features.pictures import Batch, PictureEncoder, white_of
from askless.features.pretrained import ModelFiles, load_network
from askless.sources import Source

PICTURES_AT_ONCE = 32
IMAGENET_MEAN, IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@dataclass
class Network(PictureEncoder):
    model: str
    """A hub name or a folder that transformers can load."""
    version: str | None = None
    side: int = 224
    mean: Sequence[float] = IMAGENET_MEAN
    spread: Sequence[float] = IMAGENET_SPREAD

    is_embedding = True

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        if not choices.network:
            return []
        files = ModelFiles.as_they_are(choices.network, "images")
        own = files.settings("preprocessor_config.json")
        side = own.get("crop_size") if own.get("do_center_crop") else own.get("size")
        side = min(side.values()) if isinstance(side, dict) else side or cls.side
        mean, spread = own.get("image_mean", cls.mean), own.get("image_std", cls.spread)
        if own.get("do_normalize") is False:
            mean, spread = [0], [1]
        return [cls(columns, white_of(sample), files.name, files.version, side, mean, spread)]

    @property
    def pretrained(self) -> str:
        return self.model

    def encode(self, source: Source) -> Floats:
        (files := ModelFiles(self.model, self.version, "images")).check()
        torch, network, found = require("images", "torch"), load(files), []
        # CLIP and SigLIP have a network for pictures beside one for texts.
        is_paired = hasattr(network, "vision_model") and hasattr(network, "text_model")
        mean, spread = (np.array(v, "f4").reshape(-1, 1, 1) for v in (self.mean, self.spread))
        torch.set_num_threads(cores())
        for span in spans(len(source), PICTURES_AT_ONCE):
            squares, sizes = self.squares(Batch.of(source.take(span)), self.side)
            # Channels take turns at being red, green and blue.
            channels = squares.shape[1]
            colours = [squares[:, at % channels :: 3].mean(axis=1) for at in range(3)]
            pixels = (np.stack(colours, axis=1).clip(0, 1) - mean) / spread
            with torch.inference_mode():
                tensor = torch.from_numpy(pixels).to(network.device)
                vectors = (_paired if is_paired else _alone)(network, tensor).cpu().numpy()
            vectors[np.isnan(sizes[:, 0])] = np.nan
            found.append(vectors)
        return np.vstack(found)


def _paired(network: Any, pixels: Any) -> Any:
    pooled = network.vision_model(pixel_values=pixels).pooler_output
    return network.visual_projection(pooled) if hasattr(network, "visual_projection") else pooled


def _alone(network: Any, pixels: Any) -> Any:
    """A vision transformer's pooling layer is often untrained; its first token is not."""
    states = network(pixel_values=pixels).last_hidden_state
    return states[:, 0] if states.ndim == 3 else states.mean((2, 3))


@cache
def load(files: ModelFiles) -> Any:
    try:
        return load_network(files)
    except AsklessError:
        raise
    except (OSError, ValueError, ImportError) as error:
        raise AsklessError(
            f"The network {files.name} can't be loaded ({type(error).__name__}); give the hub name"
            " or folder of a transformers vision model, such as facebook/dinov2-small."
        ) from error
