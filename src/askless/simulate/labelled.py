"""Data whose labels are already known, for simulation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askless.api import Project
from askless.arrays import Array
from askless.errors import AsklessError
from askless.families import Family
from askless.features import fit_transform
from askless.features.network.fitting import join_at_once
from askless.labels.classes import label_array
from askless.labels.spelling import read_labels
from askless.project.data.dataset import Dataset
from askless.project.data.items import encode
from askless.project.starting import split_options
from askless.readers import Context, open_source
from askless.sources import MatrixSource, Source
from askless.sources.unused import Unused


@dataclass
class LabelledData:
    pool: Array
    pool_labels: Array
    test: Array
    test_labels: Array
    one_unit: bool | None = None
    families: Sequence[Family] = ()

    def project(self, **options: Any) -> Project:
        features = MatrixSource(self.pool, "The pool")
        features.one_unit, features.families = self.one_unit, self.families
        return Project(features, **options)


def read_labelled(
    data: Any, label: str, test: Any = None, features: Any = None, **options: Any
) -> Callable[[int], LabelledData]:
    """Read data, and give a function from a seed to its labelled rows, as a pool and a test set.

    With no `test`, a quarter of the rows is held out.

    Features are made once, by a transform that sees all of `data` but none of its labels.
    """
    reading, choices = split_options(options)
    dataset = Dataset.read(data, features, reading)
    others: list[Source] = []
    if test is not None:
        others.append(open_source(test, reading, Context(earlier=dataset.shown.settings)))
    labels = read_labels([cell for each in (dataset.shown, *others) for cell in each.values(label)])
    reserved = {dataset.shown.column_named(label): Unused.ANSWERS} if features is None else {}
    transform, roles = fit_transform(dataset.learnt, reserved, choices, {})
    sources = [dataset.learnt, *others]
    blocks = [encode(transform.adapted_to(source), source)["rows"] for source in sources]
    if roles.network:
        blocks = join_at_once(roles.network, transform, sources, blocks)
    matrix, families = np.vstack(blocks), transform.families(dataset.learnt)
    rows = np.flatnonzero([each is not None for each in labels])
    given = label_array([each for each in labels if each is not None])

    def split(seed: int) -> LabelledData:
        held = rows >= len(dataset)
        if test is None:
            held = np.random.default_rng(seed).permutation(len(rows)) < len(rows) // 4
        if held.all() or not held.any():
            raise AsklessError(f"Too few rows have a value in {label!r}; give at least four.")
        return LabelledData(
            pool=matrix[rows[~held]],
            pool_labels=given[~held],
            test=matrix[rows[held]],
            test_labels=given[held],
            one_unit=transform.one_unit,
            families=families,
        )

    return split
