"""Data whose labels are already known, for simulation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.arrays import Array
from askless.errors import AsklessError
from askless.features import fit_transform
from askless.project.batch import Batch
from askless.project.items import encode
from askless.project.labels import label_array, read_labels
from askless.project.project import Project
from askless.project.starting import split_options
from askless.readers import Context, open_source
from askless.sources import MatrixSource, Source
from askless.sources.unused import Unused


@dataclass
class KnownData:
    pool: Array
    pool_labels: Array
    test: Array
    test_labels: Array
    one_unit: bool | None = None

    def project(self, **options: Any) -> Project:
        features = MatrixSource(self.pool, "The pool")
        features.one_unit = self.one_unit
        return Project(features, **options)


def read_known(
    data: Any, label: str, test: Any = None, features: Any = None, **options: Any
) -> Callable[[int], KnownData]:
    """From a seed to the rows that have a label. With no `test`, a quarter is held out.

    Features are made once, by a transform that sees all of `data` but none of its labels.
    """
    reading, choices = split_options(options)
    batch = Batch.read(data, features, reading)
    others: list[Source] = (
        [] if test is None else [open_source(test, reading, Context(earlier=batch.shown.settings))]
    )
    labels = read_labels([cell for each in (batch.shown, *others) for cell in each.values(label)])
    reserved = {batch.shown.column_named(label): Unused.ANSWERS} if features is None else {}
    transform = fit_transform(batch.learnt, reserved, choices)[0]
    matrix = np.vstack([encode(transform, source)["rows"] for source in (batch.learnt, *others)])
    rows = np.flatnonzero([each is not None for each in labels])
    known = label_array([each for each in labels if each is not None])

    def split(seed: int) -> KnownData:
        held = rows >= batch.rows
        if test is None:
            held = np.random.default_rng(seed).permutation(len(rows)) < len(rows) // 4
        if held.all() or not held.any():
            raise AsklessError(f"Too few rows have a value in {label!r}; give at least four.")
        parts = matrix[rows[~held]], known[~held], matrix[rows[held]], known[held]
        return KnownData(*parts, transform.one_unit)

    return split
