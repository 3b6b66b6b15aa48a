"""From features in any units to coordinates in which Euclidean distance is meaningful."""

from collections.abc import Sequence

import numpy as np

from askless.arrays import Arrays, Floats
from askless.families import Family, side_by_side
from askless.learners import tuning
from askless.pool.distances import squared_norms, unit
from askless.pool.neighbours import NeighbourLists

QUANTILES = 64
WHITENING_ROUNDS = 3
ROWS_FOR_WHITENING = 1500
# Subspace iteration carries so many more axes than are wanted, for so many rounds.
SPARE_AXES = 16
SUBSPACE_ROUNDS = 4
FARTHEST = 1e6


class Scaling:
    """Columns are standardised, with their tails drawn in. Many columns of one unit, such as pixels
    or an embedding, keep their relative sizes instead. Many columns become principal axes."""

    def __init__(self, fitted: Arrays) -> None:
        self._fitted = fitted
        self.one_unit = bool(fitted["one_unit"])

    def columns(self, features: Floats) -> Floats:
        """The features, centred and scaled, each in its own column."""
        scaled = features - self._fitted["centre"]
        with np.errstate(over="ignore"):
            scaled *= self._fitted["factor"]
        scaled.clip(-FARTHEST, FARTHEST, out=scaled)
        return scaled if self.one_unit else 2 * np.arcsinh(scaled / 2)

    def detailed(self, columns: Floats) -> Floats:
        """More axes than `plain` keeps, or the columns themselves; and then any families' axes."""
        if "family_axes" in self._fitted:
            by_family = (columns - self._fitted["middle"]) @ self._fitted["family_axes"]
            for start, stop in self._fitted["by_angle"]:
                by_family[:, start:stop] = unit(by_family[:, start:stop])
            return np.hstack([columns, by_family])
        if not self.one_unit:
            return self._ranked(columns)
        points = columns - self._fitted["middle"]
        return unit(points @ self._fitted["axes"] if "axes" in self._fitted else points)

    def plain(self, columns: Floats) -> Floats:
        """At most tuning.MOST_AXES coordinates, with a mean squared length of 1."""
        points = columns - self._fitted["middle"]
        if "axes" in self._fitted:
            points = points @ self._fitted["axes"][:, : tuning.MOST_AXES]
        is_by_angle = self.one_unit or len(self._fitted.get("by_angle", ())) > 0
        return unit(points) if is_by_angle else points / self._fitted["radius"]

    def _ranked(self, columns: Floats) -> Floats:
        """Half value and half rank, which spreads out a column that is mostly near zero."""
        ranks = np.empty_like(columns)
        by_column = zip(self._fitted["knots"], self._fitted["levels"], strict=True)
        for at, (knots, levels) in enumerate(by_column):
            ranks[:, at] = np.interp(columns[:, at], knots, levels)
        return (ranks + columns) / 2


def fit_scaling(
    sample: Floats, one_unit: bool | None, rng: np.random.Generator, families: Sequence[Family] = ()
) -> Arrays:
    """The arrays of a `Scaling`. If `one_unit` is None, it is judged from the sample."""
    if one_unit is None:
        one_unit = have_like_ranges(sample) or _are_principal_components(sample)
    spread = sample.std(axis=0, dtype=float)
    if one_unit:
        spread[:] = np.sqrt(np.mean(spread**2))
    else:  # A flag that is rarely set matters no more than one that often is.
        low, high = sample.min(axis=0), sample.max(axis=0)
        is_flag = ((sample == low) | (sample == high)).all(axis=0)
        spread[is_flag] = tuning.FLAG_SPREAD * (high - low)[is_flag]
    fitted: Arrays = {
        "one_unit": np.array(one_unit),
        "centre": sample.mean(axis=0, dtype=float).astype("f4"),
        # A column that is constant in the sample still sets apart the rare rows where it is not.
        "factor": (1 / np.where(spread > 1e-20, spread, 1)).astype("f4"),
    }
    columns = Scaling(fitted).columns(sample)
    fitted["middle"] = columns.mean(axis=0)
    points = columns - fitted["middle"]
    if families:
        by_family, weights = _family_axes(points, spread, families, rng)
        fitted["family_axes"] = by_family
        # Among many even axes, a row near the middle is near to all others, but not by its angle.
        pairs = zip(families, family_parts(families), strict=True)
        even = [(part.start, part.stop) for family, part in pairs if family.whitening]
        fitted["by_angle"] = np.array(even, int)
        fitted["axes"] = by_family @ _balanced_axes(points @ by_family, families, weights, rng)
        points = points @ fitted["axes"]
    elif points.shape[1] > tuning.MOST_AXES:
        fitted["axes"] = principal_axes(
            points, tuning.DETAILED_AXES if one_unit else tuning.MOST_AXES, rng
        )
        points = points @ fitted["axes"][:, : tuning.MOST_AXES]
    fitted["radius"] = np.array(np.sqrt(squared_norms(points).mean()) or 1, "f4")
    if not one_unit and not families:
        knots = np.quantile(columns, np.linspace(0, 1, QUANTILES), axis=0, method="nearest").T
        # Equal knots share their middle rank. Uniform ranks have a deviation of 1 / sqrt(12).
        levels = np.sign(knots[:, :, None] - knots[:, None, :]).mean(axis=2) * 3**0.5
        fitted |= {"knots": knots, "levels": levels}
    return fitted


def family_parts(families: Sequence[Family], start: int = 0) -> list[slice]:
    """Where each family's axes lie."""
    return side_by_side((min(family.width, tuning.FAMILY_AXES) for family in families), start)


def _family_axes(
    points: Floats, spread: Floats, families: Sequence[Family], rng: np.random.Generator
) -> tuple[Floats, list[float]]:
    """Each family's principal axes, with a mean squared length of 1, and how much each family is
    to count in finding neighbours."""
    weights = []
    parts = family_parts(families)
    result = np.zeros((points.shape[1], parts[-1].stop), "f4")
    for family, own, part in zip(
        families, side_by_side(family.width for family in families), parts, strict=True
    ):
        sizes = spread[own] if family.one_unit else np.ones(family.width)
        sizes = (sizes / np.sqrt(np.mean(sizes**2) + 1e-30)).astype("f4")
        axes = sizes[:, None] * principal_axes(points[:, own] * sizes, tuning.FAMILY_AXES, rng)
        variances = (points[:, own] @ axes).var(axis=0)
        total = float(points[:, own].var(axis=0) @ sizes**2)
        weights.append(
            family.weight * _use_for_neighbours(variances, total, family.width, len(points))
        )
        whitening = family.whitening * min(len(points) / tuning.ROWS_TO_WHITEN, 1)
        factors = (variances + tuning.WHITENING_FLOOR) ** (-whitening / 2)
        if family.whitening:
            factors[_axes_for(points) :] = 0
        result[own, part] = axes * factors / np.sqrt(variances @ factors**2 + 1e-9)
    return result, weights


def _use_for_neighbours(variances: Floats, total: float, width: int, rows: int) -> float:
    """From 0 to 1, for a family whose principal axes have these `variances`, out of a `total`.

    Among many independent columns, every row is about as far from every other, so they only blur
    the neighbours that other families find. Their variances stay below the edge of Marchenko and
    Pastur's law, and what passes it is structure. The family keeps its own member either way.
    """
    edge = total / width * (1 + np.sqrt(width / rows)) ** 2
    structure = np.maximum(variances - edge, 0).sum() / (total + 1e-9)
    least = tuning.WIDEST_WITHOUT_STRUCTURE / width
    return min(max(float(structure) / tuning.ENOUGH_STRUCTURE, least), 1.0)


def _balanced_axes(
    points: Floats, families: Sequence[Family], weights: list[float], rng: np.random.Generator
) -> Floats:
    """The principal axes of all the families' own, in which each counts by its weight."""
    widths = [part.stop - part.start for part in family_parts(families)]
    factors = np.repeat(np.sqrt(weights, dtype="f4"), widths)
    axes = factors[:, None] * principal_axes(
        points * factors, min(tuning.MOST_AXES, _axes_for(points)), rng
    )
    spread = (points @ axes).std(axis=0)
    return axes / np.maximum(spread, 1e-3 * spread.max() + 1e-9) ** tuning.WHITENING_OF_FAMILIES


def _axes_for(points: Floats) -> int:
    """How many axes to whiten. More would fit these rows alone, and make others look strange."""
    return max(len(points) // 4, 4)


def have_like_ranges(sample: Floats) -> bool:
    """Whether there are many columns that vary, all with about the same range."""
    ranges = np.ptp(sample, axis=0)
    ranges = ranges[ranges > 0]
    if len(ranges) <= tuning.MOST_AXES:
        return False
    low, high = np.quantile(ranges, [0.25, 0.95])
    return bool(high < 4 * low and ranges.max() < 30 * low)


def _are_principal_components(sample: Floats) -> bool:
    """Whether the columns fall in variance from first to last, and none goes with another."""
    leading = sample[:, : tuning.MOST_AXES].astype(float)
    spread = leading.std(axis=0)
    if len(spread) < 10 or not spread.all() or (spread[1:] > 1.2 * spread[:-1]).any():
        return False
    correlations = np.corrcoef(leading.T) - np.eye(len(spread))
    return bool(spread[0] > 2 * spread[-1] and np.sqrt(np.mean(correlations**2)) < 0.1)


def principal_axes(centred: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Shape (columns, count), by randomised subspace iteration. scikit-learn's is no quicker, and
    takes most of a second to import."""
    axes = rng.standard_normal(
        (centred.shape[1], min(count + SPARE_AXES, centred.shape[1])), dtype=np.float32
    )
    for _ in range(SUBSPACE_ROUNDS):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    projected = (centred @ axes).astype(float)
    largest_first = np.linalg.eigh(projected.T @ projected).eigenvectors[:, ::-1]
    return (axes @ largest_first[:, :count]).astype("f4")


def local_whitening(points: Floats) -> Floats:
    """A matrix that shrinks the directions in which neighbours differ.

    Neighbours mostly share a class, so those directions are mostly noise.
    """
    result = np.eye(points.shape[1], dtype="f4")
    for _ in range(WHITENING_ROUNDS):
        seen = points @ result
        near = NeighbourLists(seen).search(
            seen[:ROWS_FOR_WHITENING], tuning.NEIGHBOURS_FOR_WHITENING
        )[0]
        steps = (
            (points[near] - points[:ROWS_FOR_WHITENING, None])
            .reshape(-1, points.shape[1])
            .astype(float)
        )
        variances, axes = np.linalg.eigh(steps.T @ steps)
        result = (
            axes / np.sqrt(variances + tuning.WHITENING_FLOOR * variances.mean() + 1e-9)
        ).astype("f4")
        result /= np.sqrt(squared_norms(points @ result).mean()) or 1
    return result
