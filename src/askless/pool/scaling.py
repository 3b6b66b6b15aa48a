"""From features in any units to coordinates in which Euclidean distance is meaningful."""

import numpy as np

from askless.arrays import Arrays, Floats
from askless.pool.distances import squared_norms, unit
from askless.pool.neighbours import NeighbourLists
from askless.pool.strokes import picture_width, strokes

MOST_AXES = 64
QUANTILES = 64
FARTHEST = 1e6


class Scaling:
    """Columns are standardised, with their tails drawn in. Many columns of one unit, such as pixels
    or an embedding, keep their relative sizes instead. Many columns become principal axes."""

    def __init__(self, fitted: Arrays) -> None:
        self._fitted = fitted
        self.one_unit = bool(fitted["one_unit"])

    def columns(self, features: Floats) -> Floats:
        """A column for each feature, or for each stroke of a picture."""
        width = int(self._fitted["picture_width"])
        scaled = (strokes(features, width) if width else features) - self._fitted["centre"]
        with np.errstate(over="ignore"):
            scaled *= self._fitted["factor"]
        scaled.clip(-FARTHEST, FARTHEST, out=scaled)
        return scaled if self.one_unit else 2 * np.arcsinh(scaled / 2)

    def plain(self, columns: Floats) -> Floats:
        """At most MOST_AXES coordinates, with a mean squared length of 1."""
        points = columns - self._fitted["middle"]
        if "axes" in self._fitted:
            points = points @ self._fitted["axes"]
        return unit(points) if self.one_unit else points / self._fitted["radius"]

    def ranked(self, columns: Floats) -> Floats:
        """Half value and half rank, which spreads out a column that is mostly near zero."""
        ranks = np.empty_like(columns)
        for at, (knots, levels) in enumerate(
            zip(self._fitted["knots"], self._fitted["levels"], strict=True)
        ):
            ranks[:, at] = np.interp(columns[:, at], knots, levels)
        return (ranks + columns) / 2


def fit_scaling(sample: Floats, rng: np.random.Generator) -> Arrays:
    ranges = np.ptp(sample, axis=0)
    ranges = ranges[ranges > 0]
    one_unit = len(ranges) > MOST_AXES and np.quantile(ranges, 0.95) < 4 * np.quantile(ranges, 0.25)
    width = picture_width(sample[:500]) if one_unit else 0
    values = strokes(sample, width) if width else sample
    spread = values.std(axis=0, dtype=float)
    if one_unit:
        spread[:] = np.sqrt(np.mean(spread**2))
    fitted: Arrays = {
        "one_unit": np.array(one_unit),
        "picture_width": np.array(0),
        "centre": values.mean(axis=0, dtype=float).astype("f4"),
        # A column that is constant in the sample still sets apart the rare rows where it is not.
        "factor": (1 / np.where(spread > 1e-20, spread, 1)).astype("f4"),
    }
    columns = Scaling(fitted).columns(values)
    fitted |= {"picture_width": np.array(width), "middle": columns.mean(axis=0)}
    points = columns - fitted["middle"]
    if points.shape[1] > MOST_AXES:
        fitted["axes"] = principal_axes(points, MOST_AXES, rng)
        points = points @ fitted["axes"]
    fitted["radius"] = np.array(np.sqrt(squared_norms(points).mean()) or 1, "f4")
    if not one_unit:
        knots = np.quantile(columns, np.linspace(0, 1, QUANTILES), axis=0, method="nearest").T
        # Equal knots share their middle rank. Uniform ranks have a deviation of 1 / sqrt(12).
        levels = np.sign(knots[:, :, None] - knots[:, None, :]).mean(axis=2) * 3**0.5
        fitted |= {"knots": knots, "levels": levels}
    return fitted


def principal_axes(centred: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Shape (columns, count), by randomised subspace iteration."""
    axes = rng.standard_normal((centred.shape[1], count + 16), dtype=np.float32)
    for _ in range(4):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    projected = (centred @ axes).astype(float)
    return (axes @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1][:, :count]).astype("f4")


def local_whitening(points: Floats) -> Floats:
    """A matrix that shrinks the directions in which neighbours differ.

    Neighbours mostly share a class, so those directions are mostly noise.
    """
    result = np.eye(points.shape[1], dtype="f4")
    for _ in range(3):
        seen = points @ result
        near = NeighbourLists(seen).search(seen[:1500], 7)[0]
        steps = (points[near] - points[:1500, None]).reshape(-1, points.shape[1]).astype(float)
        variances, axes = np.linalg.eigh(steps.T @ steps)
        result = (axes / np.sqrt(variances + 0.1 * variances.mean() + 1e-9)).astype("f4")
        result /= np.sqrt(squared_norms(points @ result).mean()) or 1
    return result
