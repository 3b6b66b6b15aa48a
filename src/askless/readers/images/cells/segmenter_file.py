"""A saved segmenter, which is one .npz file of numbers and JSON, and what --segmenter names."""

import json
import os
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np

from askless.arrays import Arrays
from askless.errors import AsklessError
from askless.segmentation import network
from askless.segmentation.choice import FUNCTION, TAUGHT, Segmentation, segmentation_named

SEGMENTER_FORMAT = 1


def chosen_segmentation(given: Any) -> Segmentation:
    """From a name, a saved segmenter's file, a `Segmenter` or a function."""
    if isinstance(given, Segmentation):
        return given
    if hasattr(given, "__segmentation__"):
        return given.__segmentation__()
    if callable(given):
        return Segmentation(FUNCTION, function=given)
    if not isinstance(given, str | os.PathLike):
        raise AsklessError("Give --segmenter a name, a saved segmenter's file, or a function.")
    return load_segmenter(Path(given)) if Path(given).is_file() else segmentation_named(str(given))


def segmenter_arrays(segmentation: Segmentation) -> Arrays:
    about = {"segmenter": SEGMENTER_FORMAT, "channels": segmentation.channels}
    model = segmentation.model or network.default_model()
    return model.to_arrays() | {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}


def segmenter_from(arrays: Arrays, name: str) -> Segmentation:
    about = json.loads(arrays["about"].tobytes())
    if about["segmenter"] > SEGMENTER_FORMAT:
        raise AsklessError(f"{name} was saved by a newer askless; upgrade to open it.")
    model, default = network.Model.from_arrays(arrays), network.default_model()
    if _shapes(model) != _shapes(default):
        raise ValueError("Its weights are not those of this network.")
    return Segmentation(TAUGHT, model, tuple(about["channels"]))


def write_segmenter(segmentation: Segmentation, stream: IO[bytes]) -> None:
    np.savez_compressed(stream, allow_pickle=False, **segmenter_arrays(segmentation))


def load_segmenter(file: Path) -> Segmentation:
    try:
        with np.load(file, allow_pickle=False) as archive:
            return segmenter_from(dict(archive), str(file))
    except AsklessError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise AsklessError(
            f"{file} is not a saved segmenter; give one that you taught and saved."
        ) from error


def _shapes(model: network.Model) -> dict[str, tuple[int, ...]]:
    return {name: weights.shape for name, weights in model.weights.items()}
