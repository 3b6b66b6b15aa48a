"""Euclidean distances by matrix products."""

import numpy as np

from askless.arrays import Floats, Indices
from askless.execution import stack_chunks


def squared_norms(points: Floats) -> Floats:
    return np.einsum("ij,ij->i", points, points)


def unit(points: Floats) -> Floats:
    """Each row scaled to length 1; a row of zeros stays so."""
    return points / (np.sqrt(squared_norms(points))[:, None] + np.float32(1e-20))


def squared_distances(a: Floats, b: Floats, b_norms: Floats | None = None) -> Floats:
    """Shape (len(a), len(b)). Rounding grows with the norms, so centre the points first."""
    result = (-2 * a) @ b.T
    result += squared_norms(a)[:, None]
    result += squared_norms(b) if b_norms is None else b_norms
    return np.maximum(result, 0, out=result)


def lift_left(points: Floats) -> Floats:
    """With `lift_right`, two more columns that make each dot product a squared distance."""
    return np.column_stack([points, squared_norms(points), np.ones(len(points), points.dtype)])


def lift_right(points: Floats) -> Floats:
    return np.column_stack([-2 * points, np.ones(len(points), points.dtype), squared_norms(points)])


def nearest(points: Floats, targets: Floats) -> Indices:
    """The index of the nearest target to each point."""
    half_norms = squared_norms(targets) / 2
    return stack_chunks(
        lambda chunk: (points[chunk] @ targets.T - half_norms).argmax(axis=1),
        len(points),
        len(targets),
    )


def lloyd(points: Floats, centres: Floats, rounds: int) -> Floats:
    """Move each centre to the mean of its points, a few times. One with no points is dropped."""
    for _ in range(rounds):
        _, own, sizes = np.unique(nearest(points, centres), return_inverse=True, return_counts=True)
        sums = np.add.reduceat(points[np.argsort(own)], np.cumsum(sizes) - sizes)
        centres = (sums / sizes[:, None]).astype("f4")
    return centres


class Points:
    """Points that are measured against one probe after another."""

    def __init__(self, coordinates: Floats) -> None:
        self.coordinates = coordinates
        self.norms = squared_norms(coordinates)

    def __len__(self) -> int:
        return len(self.coordinates)

    def squared_distances_to(self, probe: Floats) -> Floats:
        return squared_distances(probe[None], self.coordinates, self.norms)[0]
