"""Fitting a transform on a sample of the data."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from askless.errors import AsklessError
from askless.features import sentences
from askless.features.appearance import Appearance
from askless.features.base import Encoder
from askless.features.categories import Categories
from askless.features.choosing import Choices, sort_columns
from askless.features.dates import Dates, date_orders
from askless.features.network import Network
from askless.features.ngrams import NGrams
from askless.features.normalising import Normaliser
from askless.features.numbers import Numbers
from askless.features.projection import Sparse
from askless.features.transform import Transform
from askless.sources import Source, SparseSource

SAMPLE_ROWS = 12_000
SAMPLE_CELLS = 20_000_000
SLOW_SAMPLE_ROWS = 300
WIDEST_MADE_DENSE = 1000
AXES_BESIDE_COLUMNS = 48
NGRAMS_BESIDE_SENTENCES = 0.6


def choose_columns(
    source: Source, reserved: Mapping[str, str], choices: Choices
) -> tuple[Source, dict[str, Any]]:
    """The sample that they are judged on, and an account: the columns of each of the `kinds`, those
    `left_out`, and the one that features are `normalised_by`."""
    width = 1 if _stays_sparse(source) else len(source.columns)
    sample = _sample(source, int(np.clip(SAMPLE_CELLS // width, 100, SAMPLE_ROWS)))
    group = choices.normalise_by and source.column_named(choices.normalise_by)
    if _stays_sparse(sample):
        kinds, left_out = {"sparse": [f"{sample.width:,} columns"]}, dict(source.reserved)
    else:
        reserved = {**reserved, **({group: "the groups to normalise by"} if group else {})}
        kinds, left_out = sort_columns(sample, reserved, choices)
    return sample, {"kinds": kinds, "left_out": left_out, "normalised_by": group}


def _stays_sparse(source: Source) -> TypeGuard[SparseSource]:
    return isinstance(source, SparseSource) and source.width > WIDEST_MADE_DENSE


def fit_transform(
    source: Source, reserved: Mapping[str, str], choices: Choices
) -> tuple[Transform, dict[str, Any]]:
    """The transform, and an account of it: the columns of each kind, and those `left_out`."""
    sample, account = choose_columns(source, reserved, choices)
    width = 1 if (is_sparse := _stays_sparse(source)) else len(source.columns)
    encoders: list[Encoder] = (
        [Sparse.fit(sample)]
        if _stays_sparse(sample)
        else _fit_encoders(sample, account["kinds"], choices)
    )
    fills = []
    for encoder in encoders:
        if isinstance(encoder, Appearance | Network | Numbers | Dates):
            rows = SLOW_SAMPLE_ROWS // 6 if encoder.is_slow else SAMPLE_CELLS // 10 // width + 9
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                fills.append(np.nan_to_num(np.nanmedian(encoder(_sample(sample, rows)), axis=0)))
        else:  # Nothing of these is ever missing.
            fills.append(np.zeros(encoder(sample.take([0])).shape[1], "f4"))
    columns = (
        []
        if is_sparse
        else [name for name in source.user_columns if source.named or name not in source.reserved]
    )
    transform = Transform(encoders, np.concatenate(fills), columns)
    if group := account["normalised_by"]:
        transform.normaliser = Normaliser.fit(source, group, transform.filled)
    models = [e.model for e in encoders if isinstance(e, Network | sentences.Sentences)]
    return transform, account | {"models": models}


def _fit_encoders(sample: Source, kinds: dict[str, list[str]], choices: Choices) -> list[Encoder]:
    encoders: list[Encoder] = []
    if "numbers" in kinds:
        encoders.append(Numbers.fit(sample, kinds["numbers"]))
    encoders += [Categories.fit(sample, name) for name in kinds.get("categories", [])]
    encoders += [Dates([n], date_orders(sample.cells(n))[0]) for n in kinds.get("dates", [])]
    embeddings: list[Encoder] = []
    if "pictures" in kinds:
        encoders.append(appearance := Appearance.fit(sample))
        if choices.network:
            embeddings.append(
                Network(appearance.columns, appearance.white, _model(choices.network))
            )
    elif choices.network:
        raise AsklessError(f"{sample.name} has no pictures for a network; leave --network out.")
    if "text" in kinds:
        model = choices.text_model or (
            sentences.USUAL_MODEL if sentences.is_installed() else "none"
        )
        weight = 1.0 if model == "none" else NGRAMS_BESIDE_SENTENCES
        embeddings.append(NGrams.fit(sample, kinds["text"], weight))
        if model != "none":
            embeddings.append(sentences.Sentences(kinds["text"], _model(model)))
    if encoders:
        for embedding in embeddings:
            embedding.compress(_sample(sample, SLOW_SAMPLE_ROWS), AXES_BESIDE_COLUMNS)
    return encoders + embeddings


def _sample(source: Source, size: int) -> Source:
    """From all over the source, which may be sorted by class."""
    rows = np.random.default_rng(0).choice(len(source), min(size, len(source)), replace=False)
    return source.take(np.sort(rows))


def _model(name: str) -> str:
    return str(Path(name).resolve()) if Path(name).is_dir() else str(name)
