"""Very wide sparse rows, as their leading singular directions."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from askless.arrays import Floats, Indices
from askless.errors import AsklessError
from askless.execution import one_thread
from askless.features.base import Choices, Encoder, FeatureName
from askless.sources import Source, SparseSource

DIRECTIONS = 192
MOST_SPARSE_COLUMNS = 50_000
# Each direction has length 1. Most of a rare word's parts round to 0 at this step, so they compress
# several times over, and a feature of a row of length 1 moves by about 0.0005.
ROUNDING = 2**-9


def singular_directions(matrix: Any) -> Floats:
    """Shape (columns, directions), rounded so that a project can store them compactly."""
    from sklearn.utils.extmath import randomized_svd

    with one_thread():
        count = min(DIRECTIONS, *matrix.shape)
        directions = randomized_svd(matrix, count, n_iter=3, random_state=0)[2].T
    return (np.round(directions / ROUNDING) * ROUNDING + 0).astype("f2")  # Adding 0 clears -0.0.


def names_of_directions(name: str, width: int) -> list[FeatureName]:
    """New rows have less along the later directions, and so relatively more along the first."""
    slacks = [1, 0.2] + [0.1] * (width - 2)
    return [FeatureName(name, slack=slack) for slack in slacks[:width]]


@dataclass
class Sparse(Encoder):
    width: int
    kept: Indices
    """The columns that are most often filled."""
    directions: Floats

    kind = "sparse"
    has_one_unit = True

    @classmethod
    def fit(cls, sample: Source, columns: list[str], choices: Choices) -> list[Self]:
        assert isinstance(sample, SparseSource)
        filled = np.bincount(sample.matrix.indices, minlength=sample.width)
        count = np.clip(np.count_nonzero(filled), 1, MOST_SPARSE_COLUMNS)
        kept = np.sort(np.argsort(-filled, kind="stable")[:count])
        return [cls([], sample.width, kept, singular_directions(_finite(sample.matrix[:, kept])))]

    def feature_names(self, width: int, source: Source) -> list[FeatureName]:
        return names_of_directions("its columns", width)

    def encode(self, source: Source) -> Floats:
        from scipy.sparse import csr_array

        if getattr(source, "width", None) != self.width:
            raise AsklessError(f"Give {source.name} as a matrix of {self.width:,} columns.")
        matrix = (
            source.matrix if isinstance(source, SparseSource) else source.numbers(source.columns)
        )
        return _finite(csr_array(matrix)[:, self.kept]) @ self.directions.astype("f4")


def _finite(matrix: Any) -> Any:
    matrix = matrix.astype(float)
    matrix.data = np.nan_to_num(matrix.data, posinf=0, neginf=0).clip(-1e15, 1e15)
    return matrix.astype("f4")
