"""A network's weights, and running them with ONNX Runtime."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from askless.arrays import Arrays, Floats, under
from askless.execution.local import cores
from askless.segmentation.network.layout import SIDE_MULTIPLE, STRIDE

FOLDER = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Model:
    """The default network, or one that was taught. It is made of plain arrays."""

    weights: Arrays
    # Only a taught model has these: how much each channel gives to each of the three planes, in
    # shape (channels, 3), and the diameter in pixels at which it first looks for objects.
    mixing: Floats | None = None
    diameter: float | None = None

    @property
    def is_taught(self) -> bool:
        return self.mixing is not None

    def to_arrays(self) -> Arrays:
        """What `from_arrays` needs, for `numpy.savez`."""
        arrays = {f"weights.{name}": array for name, array in self.weights.items()}
        if self.is_taught:
            arrays |= {"mixing": np.asarray(self.mixing), "diameter": np.asarray(self.diameter)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        weights = under("weights.", arrays)
        if "mixing" not in arrays:
            return cls(weights)
        return cls(weights, arrays["mixing"], float(arrays["diameter"]))

    def maps(self, planes: Floats) -> Floats:
        """The network's maps for three planes of any size. `layout` says what each one means."""
        _, height, width = planes.shape
        padding = [(0, 0), (0, -height % SIDE_MULTIPLE), (0, -width % SIDE_MULTIPLE)]
        (maps,) = _session(self, cores()).run(None, {"planes": np.pad(planes, padding)[None]})
        return maps[0, :, : height // STRIDE, : width // STRIDE]


@lru_cache(maxsize=4)
def _session(model: Model, threads: int) -> Any:
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Waiting threads would take the cores from the work that is done between two runs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The graph only names its weights. Given in this way they are copied in as constants, which
    # lets ONNX Runtime lay them out for speed.
    weights = [np.ascontiguousarray(array, "f4") for array in model.weights.values()]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights]
    options.add_external_initializers(list(model.weights), values)
    graph = (FOLDER / "graph.onnx").read_bytes()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@cache
def default_model() -> Model:
    """The network that ships with askless. `training/` makes it."""
    with np.load(FOLDER / "weights.npz") as weights:
        return Model(dict(weights))
