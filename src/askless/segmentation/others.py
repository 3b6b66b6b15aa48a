"""Segmenters from other packages: Cellpose, and any plug-in."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError, MissingExtra, listing
from askless.plugins import Plugins
from askless.segmentation.network.masks import renumbered

CELLPOSE = "cellpose"
MOST_CHANNELS_FOR_CELLPOSE = 3
SEGMENTER_PLUGINS = Plugins[Callable[[Floats], Any]](
    "askless.segmenters", "segmenter", callable, "function"
)
# Fields are read on several threads, and other packages' models may not expect that.
_ONE_AT_A_TIME = Lock()


def is_cellpose(name: str) -> bool:
    """After a colon may come one of Cellpose's models, by its name or its file."""
    return name.partition(":")[0] == CELLPOSE


def check_is_there(name: str, built_in: list[str]) -> None:
    if is_cellpose(name):
        if not find_spec("cellpose"):
            raise MissingExtra("Cellpose is not installed; run pip install cellpose.")
        _cellpose(name.partition(":")[2])
    elif name in SEGMENTER_PLUGINS.names:
        SEGMENTER_PLUGINS.load(name)
    else:
        known = listing([*built_in, CELLPOSE, *SEGMENTER_PLUGINS.names], 12)
        raise AsklessError(
            f"There is no segmenter or file {name!r}; give a saved segmenter's file, or one of"
            f" {known}."
        )


def segment_by(name: str, pixels: Floats, diameter: float | None) -> Any:
    with _ONE_AT_A_TIME:
        if not is_cellpose(name):
            with SEGMENTER_PLUGINS.blaming(name):
                return SEGMENTER_PLUGINS.load(name)(pixels)
        model = _cellpose(name.partition(":")[2])
        return model.eval(_for_cellpose(pixels), channel_axis=2, diameter=diameter)[0]


def checked_mask(found: Any, pixels: Floats) -> Array:
    """What another's segmenter gave, as a mask that numbers its objects from 1 with no gaps."""
    from scipy import ndimage

    mask, shape = np.asarray(found), pixels.shape[:2]
    if mask.shape not in (shape, (*shape, 1)) or mask.dtype.kind not in "biuf":
        raise AsklessError(
            f"The segmenter gave {type(found).__name__} of shape {mask.shape} for a field of"
            f" {shape[0]} by {shape[1]} pixels; it must give a mask of that size."
        )
    mask = mask.reshape(shape)
    if mask.dtype == bool:
        return ndimage.label(mask)[0]
    if mask.min() < 0 or not np.array_equal(mask, np.round(mask)):
        raise AsklessError("A mask must hold 0 for the background, and a whole number for a cell.")
    return renumbered(mask.astype("i8"))


def _for_cellpose(pixels: Floats) -> Floats:
    """It looks at three channels, so any further ones are averaged into the third."""
    last = MOST_CHANNELS_FOR_CELLPOSE - 1
    if pixels.shape[2] <= MOST_CHANNELS_FOR_CELLPOSE:
        return pixels
    return np.dstack([pixels[:, :, :last], pixels[:, :, last:].mean(axis=2)])


@cache
def _cellpose(model: str) -> Any:
    import torch
    from cellpose import models

    # Cellpose would go on with its default model, in place of one that it can't find.
    if (
        model
        and not Path(model).is_file()
        and model not in models.MODEL_NAMES + models.get_user_models()
    ):
        raise AsklessError(f"Cellpose has no model {model}; give a model's name or its file.")
    chosen = {"pretrained_model": model} if model else {}
    has_gpu = torch.accelerator.is_available()
    try:
        return models.CellposeModel(gpu=has_gpu, use_bfloat16=has_gpu, **chosen)
    except Exception as error:  # Downloading and PyTorch share no kind of error.
        raise AsklessError(
            f"Cellpose's model can't be loaded ({type(error).__name__}); check your connection."
        ) from error
