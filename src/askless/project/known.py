"""Data whose labels are already known, for simulation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.arrays import Array, Floats
from askless.errors import AsklessError
from askless.features import NumericTransform
from askless.project.labels import label_array, read_labels
from askless.project.project import Project
from askless.sources import open_source


@dataclass
class KnownData:
    pool: Floats
    pool_labels: Array
    test: Floats
    test_labels: Array

    def project(self, **options: Any) -> Project:
        return Project(self.pool, **options)


def read_known(data: Any, label: str, test: Any = None) -> Callable[[int], KnownData]:
    """From a seed to the rows that have a label. With no `test`, a quarter is held out."""
    sources = [open_source(each) for each in (data, test) if each is not None]
    cells = [cell for source in sources for cell in source.values(label)]
    labels = read_labels(cells)
    transform = NumericTransform.fit(sources[0], {sources[0].column_named(label): "the answers"})
    features = np.vstack([transform.apply(source) for source in sources])
    rows = np.flatnonzero([each is not None for each in labels])
    known = label_array([each for each in labels if each is not None])

    def split(seed: int) -> KnownData:
        held = rows >= len(sources[0])
        if test is None:
            held = np.random.default_rng(seed).permutation(len(rows)) < len(rows) // 4
        if held.all() or not held.any():
            raise AsklessError(f"Too few rows have a value in {label!r}; give at least four.")
        return KnownData(features[rows[~held]], known[~held], features[rows[held]], known[held])

    return split
