"""Data whose labels are already known, for simulation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError
from askless.features import NumericTransform
from askless.project.labels import label_array, read_labels
from askless.sources import open_source


@dataclass
class KnownData:
    pool: Floats
    pool_labels: Array
    test: Floats
    test_labels: Array


def read_known(data: Any, label: str, test: Any = None, seed: int = 0) -> KnownData:
    """Features and labels of the rows that have one. With no `test`, a quarter is held out."""
    sources = [open_source(each) for each in (data, test) if each is not None]
    cells = [cell for source in sources for cell in source.values(label)]
    labels = read_labels(cells)
    transform = NumericTransform.fit(sources[0], {sources[0].column_named(label): "the answers"})
    features = np.vstack([transform.apply(source) for source in sources])
    rows = np.flatnonzero([each is not None for each in labels])
    if test is None:
        held = np.random.default_rng(seed).permutation(len(rows)) < len(rows) // 4
    else:
        held = rows >= len(sources[0])
    if held.all() or not held.any():
        raise AsklessError(f"Too few rows have a value in {label!r}; give at least four.")
    known = label_array([each for each in labels if each is not None])
    return KnownData(features[rows[~held]], known[~held], features[rows[held]], known[held])
