"""A stand-in for a network, which predicts its features from the cheap ones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from askless.arrays import Floats
from askless.execution import one_thread, stack_chunks
from askless.features.base import Saveable

AXES = 192
WAVES = 1024
RIDGE = 0.1
FULL_TURN = 6.283


@dataclass
class Distilled(Saveable):
    """Ridge regression on principal axes, and on random waves that make up a Gaussian kernel."""

    centre: Floats
    factor: Floats
    axes: Floats
    waves: Floats
    """Shape (axes + 1, WAVES): their directions, and their phases."""
    weights: Floats

    @classmethod
    def fit(cls, cheap: Floats, wanted: Floats) -> Self:
        from sklearn.utils.extmath import randomized_svd

        rng, spread = np.random.default_rng(0), cheap.std(axis=0)
        factor = np.divide(1, spread, np.zeros_like(spread), where=spread > 1e-12)
        unset = np.zeros(0, "f4")
        own = cls(cheap.mean(axis=0), factor, axes=unset, waves=unset, weights=unset)
        with one_thread():
            scaled = own._scaled(cheap)
            _, sizes, axes = randomized_svd(scaled, min(AXES, *scaled.shape), random_state=0)
            evened = (sizes**2 / len(cheap) + 1) ** -0.25
            length = np.linalg.norm(sizes * evened) / len(cheap) ** 0.5 + 1e-9
            waves = np.vstack(
                [rng.normal(size=(len(axes), WAVES)), rng.uniform(0, FULL_TURN, WAVES)]
            )
            own = replace(
                own, axes=(axes.T * evened / length).astype("f4"), waves=waves.astype("f4")
            )
            basis = own._basis(cheap).astype(float)
            gram = basis.T @ basis + RIDGE * np.eye(basis.shape[1])
            return replace(own, weights=np.linalg.solve(gram, basis.T @ wanted).astype("f4"))

    def __call__(self, cheap: Floats) -> Floats:
        return stack_chunks(lambda rows: self._basis(cheap[rows]) @ self.weights, len(cheap), WAVES)

    def _scaled(self, cheap: Floats) -> Floats:
        return 2 * np.arcsinh((cheap - self.centre) * self.factor / 2)

    def _basis(self, cheap: Floats) -> Floats:
        points = self._scaled(cheap) @ self.axes
        waves = np.cos(points @ self.waves[:-1] + self.waves[-1]) * np.float32((2 / WAVES) ** 0.5)
        return np.hstack([points, waves])
