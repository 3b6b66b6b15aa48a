"""Free text as sentence embeddings, through ONNX Runtime."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError, require
from askless.execution.local import cores
from askless.features.base import Choices, model_name
from askless.features.text import TextEncoder, sentence_model, texts_of
from askless.sources import Source

LONGEST_IN_TOKENS = 256
TEXTS_AT_ONCE = 32


@dataclass
class Sentences(TextEncoder):
    model: str
    """A hub name or a folder, with tokenizer.json and onnx/model.onnx."""

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        name = sentence_model(choices)
        return [cls(columns, model_name(name))] if name else []

    @property
    def pretrained(self) -> str:
        return self.model

    def encode(self, source: Source) -> Floats:
        tokenizer, session = load(self.model)
        texts = texts_of(source, self.columns)
        tokens = [each.ids for each in tokenizer.encode_batch(texts)]
        # Texts of a length share a batch, so that little of it is padding.
        order, found = np.argsort([len(each) for each in tokens], kind="stable"), []
        for rows in np.array_split(order, -(-len(order) // TEXTS_AT_ONCE)):
            ids = np.zeros((len(rows), len(tokens[rows[-1]])), np.int64)
            mask = ids.copy()
            for at, row in enumerate(rows):
                ids[at, : len(tokens[row])], mask[at, : len(tokens[row])] = tokens[row], 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            states = session.run(
                None, {each.name: inputs[each.name] for each in session.get_inputs()}
            )
            found.append((states[0] * mask[:, :, None].astype("f4")).sum(axis=1))
        sums = np.vstack(found)[np.argsort(order)]
        sums[[not text for text in texts]] = 0
        return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-20))


@cache
def load(model: str) -> tuple[Any, Any]:
    runtime, tokenizers = require("text", "onnxruntime"), require("text", "tokenizers")
    hub = require("text", "huggingface_hub")

    def fetch(name: str) -> str:
        if Path(model).is_dir():
            return str(next(filter(Path.exists, [Path(model, name), Path(model, Path(name).name)])))
        cached = hub.try_to_load_from_cache(model, name)
        return cached if isinstance(cached, str) else hub.hf_hub_download(model, name)

    options = runtime.SessionOptions()
    options.intra_op_num_threads = cores()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        settings = json.loads(Path(fetch("tokenizer.json")).read_bytes())
        cut = {"max_length": LONGEST_IN_TOKENS, "strategy": "LongestFirst", "stride": 0}
        settings |= {"padding": None, "truncation": cut | {"direction": "Right"}}
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
        providers = [
            name for name in runtime.get_available_providers() if name[:4] in ("CUDA", "CPUE")
        ]
        session = runtime.InferenceSession(fetch("onnx/model.onnx"), options, providers)
    except Exception as error:  # The hub, the tokenizer and the runtime share no kind of error.
        raise AsklessError(
            f"The text model {model} can't be loaded ({type(error).__name__}); check its name and"
            " your connection, or go without by --text-model none."
        ) from error
    # From version 1 a tokenizer must be compiled; the images extra holds it below that.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer, session
