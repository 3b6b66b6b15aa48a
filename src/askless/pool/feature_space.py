"""A kernel on the pool's columns, and coordinates in the feature space that it implies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.errors import check_choice, check_count, check_number
from askless.pool.cube import Pairwise, UnitCube, pairwise
from askless.pool.distances import squared_distances, squared_norms

LANDMARKS = 1000
LANDMARKS_IN_A_LARGE_POOL = 200
LARGE_POOL = 20_000


@dataclass(kw_only=True)
class KernelSettings:
    """Kernels see columns scaled to run from 0 to 1."""

    kernel: str | Pairwise = "rbf"
    """linear, poly, rbf, or a function from two arrays of rows to a value for each pair."""
    gamma: float | None = None
    """rbf is exp(-gamma |x - z|^2). By default, 1 over the sum of the columns' variances."""
    degree: int = 2
    """poly is (x . z + bias) ^ degree."""
    bias: float = 2.0

    def __post_init__(self) -> None:
        if not callable(self.kernel):
            check_choice("kernel", self.kernel, ("linear", "poly", "rbf"))
        if self.gamma is not None:
            check_number("gamma", self.gamma, 0, 1e9, above=True)
        check_count("degree", self.degree, 1)
        check_number("degree", self.degree, 1, 10)
        check_number("bias", self.bias, 0, 1000)


class CubeKernel:
    """Takes points of the unit cube."""

    def __init__(self, cube: UnitCube, settings: KernelSettings) -> None:
        self.cube, self._settings = cube, settings
        variance = float(cube.pool.remember("variance", self._total_variance)["total"])
        # A squared distance in the cube is the one between unit columns over their number.
        self._gamma = settings.gamma * cube.pool.width if settings.gamma else 1 / (variance or 1)

    def __call__(self, a: Floats, b: Floats) -> Floats:
        kind = self._settings.kernel
        if kind == "rbf":
            return np.exp(-self._gamma * squared_distances(a, b))
        a, b = self.cube.unit_columns(a), self.cube.unit_columns(b)
        return pairwise("kernel", kind, a, b) if callable(kind) else self._of_products(a @ b.T)

    def diagonal(self, points: Floats) -> Floats:
        """k(x, x) for each point."""
        if self._settings.kernel == "rbf":
            return np.ones(len(points))
        if not callable(self._settings.kernel):
            return self._of_products(squared_norms(self.cube.unit_columns(points)))
        blocks = np.array_split(points, len(points) // 64 + 1)
        return np.concatenate([self(block, block).diagonal() for block in blocks])

    def saved(self) -> dict[str, Arrays]:
        return self.cube.saved() | self.cube.pool.recall("variance")

    def _total_variance(self) -> Arrays:
        sample = self.cube.rows(self.cube.pool.sample(2000))
        return {"total": np.array(squared_norms(sample).mean())}

    def _of_products(self, products: Floats) -> Floats:
        settings = self._settings
        is_linear = settings.kernel == "linear"
        return products if is_linear else (products + settings.bias) ** settings.degree


class FeatureSpace:
    """Nystrom's coordinates: the feature space, as far as some landmark rows span it.

    Where every row is a landmark they are exact, and k-means on them is kernel k-means.
    """

    def __init__(self, kernel: CubeKernel) -> None:
        self._kernel, self.pool = kernel, kernel.cube.pool
        self.name = f"kernel-{kernel.cube.fingerprint(lambda some: kernel(some, some))}"
        count = LANDMARKS if len(self.pool) <= LARGE_POOL else LANDMARKS_IN_A_LARGE_POOL
        self._landmarks = kernel.cube.rows(self.pool.sample(count))

    def rows(self, rows: Indices | slice | int) -> Floats:
        points = self._kernel.cube.rows(rows)
        likeness = self._kernel(np.atleast_2d(points), self._landmarks) - self._basis["mean"]
        return (likeness.astype("f4") @ self._basis["axes"]).reshape(*points.shape[:-1], -1)

    @cached_property
    def _basis(self) -> Arrays:
        return self.pool.remember(f"basis {self.name}", self._fit)

    def _fit(self) -> Arrays:
        wide = self._landmarks.astype(float)
        gram = self._kernel(wide, wide)
        values, axes = np.linalg.eigh(gram)
        kept = values >= values[-1] * 1e-7
        kept[-1] = True
        # The common factor keeps a polynomial's huge values within float32.
        scale = np.sqrt(np.maximum(values[kept] * gram.diagonal().mean(), 1e-30))
        return {"mean": gram.mean(axis=0), "axes": (axes[:, kept] / scale).astype("f4")}
