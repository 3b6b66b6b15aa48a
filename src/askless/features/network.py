"""Pictures as the embeddings of a pretrained network, on a GPU if there is one."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError, require
from askless.execution import spans
from askless.execution.local import cores
from askless.features.appearance import PictureEncoder, white_of
from askless.features.base import Choices, model_name
from askless.sources import Source

SIDE = 224
PICTURES_AT_ONCE = 32
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], "f4")[:, None, None]
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], "f4")[:, None, None]


@dataclass
class Network(PictureEncoder):
    model: str
    """A hub name or a folder that transformers can load."""

    is_embedding = True

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        name = choices.network
        return [cls(columns, white_of(sample), model_name(name))] if name else []

    @property
    def pretrained(self) -> str:
        return self.model

    def encode(self, source: Source) -> Floats:
        torch, network, found = require("images", "torch"), load(self.model), []
        torch.set_num_threads(cores())
        for span in spans(len(source), PICTURES_AT_ONCE):
            squares, sizes = self.squares(source, span, SIDE)
            # Channels take turns at being red, green and blue.
            channels = squares.shape[1]
            colours = [squares[:, at % channels :: 3].mean(axis=1) for at in range(3)]
            pixels = (np.stack(colours, axis=1).clip(0, 1) - IMAGENET_MEAN) / IMAGENET_SPREAD
            with torch.inference_mode():
                output = network(pixel_values=torch.from_numpy(pixels).to(network.device))
            # A vision transformer's pooling layer is often untrained; its first token is not.
            states = output.last_hidden_state
            vectors = (states[:, 0] if states.ndim == 3 else states.mean((2, 3))).cpu().numpy()
            vectors[np.isnan(sizes[:, 0])] = np.nan
            found.append(vectors)
        return np.vstack(found)


@cache
def load(model: str) -> Any:
    torch, transformers = require("images", "torch"), require("images", "transformers")
    try:
        # Neither a model's own code nor pickled weights are ever run.
        network = transformers.AutoModel.from_pretrained(
            model, trust_remote_code=False, use_safetensors=True
        )
    except (OSError, ValueError, ImportError) as error:
        raise AsklessError(
            f"The network {model} can't be loaded ({type(error).__name__}); give the hub name or"
            " folder of a transformers vision model, such as facebook/dinov2-small."
        ) from error
    device = torch.accelerator.current_accelerator(check_available=True)
    return network.float().to(device or "cpu").eval()
