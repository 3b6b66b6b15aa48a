"""Free text as sentence embeddings, made as the model's own files say."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from typing import Any, Self

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError, require
from askless.execution.local import cores
from askless.features.base import Choices
from askless.features.pretrained import ModelFiles, load_with_transformers
from askless.features.text import TextEncoder, sentence_model, texts_of
from askless.sources import Source

LONGEST_IN_TOKENS = 256
TEXTS_AT_ONCE = 32
ONNX_FILES = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")
# By their names in sentence-transformers. Each takes the states (texts, tokens, width), and a mask.
POOLINGS: dict[str, Callable[[Floats, Array], Floats]] = {
    "mean": lambda states, mask: (states * mask[:, :, None].astype("f4")).sum(axis=1),
    "cls": lambda states, mask: states[:, 0],
    "max": lambda states, mask: np.where(mask[:, :, None], states, -np.inf).max(axis=1),
    "lasttoken": lambda states, mask: states[np.arange(len(mask)), mask.sum(axis=1) - 1],
}

Run = Callable[[dict[str, Array]], Floats]


@dataclass
class Sentences(TextEncoder):
    model: str
    """A hub name or a folder."""
    version: str | None = None
    pooling: str = "mean"
    longest: int = LONGEST_IN_TOKENS
    dense: list[str] = field(default_factory=list)
    """The folders of any layers that come after the pooling."""

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        if not (name := sentence_model(choices)):
            return []
        files = ModelFiles.as_they_are(name, "text")
        modules = [
            (m["type"].rpartition(".")[2], m["path"]) for m in files.settings("modules.json")
        ]
        pooling = files.settings(f"{dict(modules).get('Pooling', '1_Pooling')}/config.json")
        # A mode is either the value of "pooling_mode", or in the name of a flag that is set.
        modes = " ".join(str(v) if n == "pooling_mode" else n for n, v in pooling.items() if v)
        mode = next((name for name in POOLINGS if name in modes), "mean")
        longest = files.settings("sentence_bert_config.json").get("max_seq_length")
        longest = min(longest or LONGEST_IN_TOKENS, LONGEST_IN_TOKENS)
        dense = [path for kind, path in modules if kind == "Dense"]
        return [cls(columns, files.name, files.version, mode, longest, dense)]

    @property
    def pretrained(self) -> str:
        return self.model

    def encode(self, source: Source) -> Floats:
        files = ModelFiles(self.model, self.version, "text")
        files.check()
        tokenizer, run = load(files, self.longest)
        texts = texts_of(source, self.columns)
        tokens = [each.ids for each in tokenizer.encode_batch(texts)]
        # Texts of a length share a batch, so that little of it is padding.
        order = np.argsort([len(each) for each in tokens], kind="stable")
        found = []
        for rows in np.array_split(order, math.ceil(len(order) / TEXTS_AT_ONCE)):
            ids = np.zeros((len(rows), len(tokens[rows[-1]])), np.int64)
            mask = ids.copy()
            for at, row in enumerate(rows):
                ids[at, : len(tokens[row])] = tokens[row]
                mask[at, : len(tokens[row])] = 1
            states = run(
                {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            )
            pooled = POOLINGS[self.pooling](states, mask) if states.ndim == 3 else states
            if self.dense and self.pooling == "mean":  # Otherwise its length does not matter.
                pooled /= mask.sum(axis=1, keepdims=True)
            found.append(pooled)
        vectors = np.vstack(found)[np.argsort(order)]
        for folder in self.dense:
            vectors = _dense_layer(files, folder)(vectors)
        vectors[[not text for text in texts]] = 0
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-20))


@cache
def load(files: ModelFiles, longest: int) -> tuple[Any, Run]:
    tokenizers = require("text", "tokenizers")
    try:
        settings = files.settings("tokenizer.json")
        settings["padding"] = None
        settings["truncation"] = {
            "max_length": longest,
            "strategy": "LongestFirst",
            "stride": 0,
            "direction": "Right",
        }
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
        run = _through_onnx(files) or _through_torch(files)
    except AsklessError:
        raise
    except Exception as error:  # The hub, the tokenizer and the runtime share no kind of error.
        raise AsklessError(
            f"The text model {files.name} can't be loaded ({type(error).__name__}); check its name"
            " and your connection, or go without by --text-model none."
        ) from error
    # From version 1 a tokenizer must be compiled; the images extra holds it below that.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, run


def _through_onnx(files: ModelFiles) -> Run | None:
    if not (file := files.find(*ONNX_FILES)):
        return None
    if file.stat().st_size < 1 << 22:  # The weights of a large model lie beside it.
        files.find(f"{ONNX_FILES[0]}_data")
    runtime = require("text", "onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers = [name for name in runtime.get_available_providers() if name in PROVIDERS]
    session = runtime.InferenceSession(str(file), options, providers)
    names = [each.name for each in session.get_inputs()]
    return lambda inputs: session.run(None, {name: inputs[name] for name in names})[0]


def _through_torch(files: ModelFiles) -> Run:
    if not find_spec("transformers"):
        raise AsklessError(
            f"The text model {files.name} has no ONNX file; name one that has, or install the"
            " images extra, whose PyTorch can run it."
        )
    torch, network = require("images", "torch"), load_with_transformers(files)

    def run(inputs: dict[str, Array]) -> Floats:
        torch.set_num_threads(cores())
        ids = torch.from_numpy(inputs["input_ids"]).to(network.device)
        mask = torch.from_numpy(inputs["attention_mask"]).to(network.device)
        with torch.inference_mode():
            return network(input_ids=ids, attention_mask=mask).last_hidden_state.cpu().numpy()

    return run


@cache
def _dense_layer(files: ModelFiles, folder: str) -> Callable[[Floats], Floats]:
    activation = files.settings(f"{folder}/config.json").get("activation_function", "Tanh")
    file = files.find(f"{folder}/model.safetensors")
    if not file or not activation.endswith(("Tanh", "Identity")):
        raise AsklessError(f"askless can't run the layer {folder} of {files.name}; use another.")
    weights = require("text", "safetensors.numpy").load_file(file)
    finish = np.tanh if activation.endswith("Tanh") else np.asarray
    return lambda rows: finish(rows @ weights["linear.weight"].T + weights.get("linear.bias", 0))
