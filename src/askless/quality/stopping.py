"""When to stop, by PBAC's rule: once little of the pool's potential is left."""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Indices
from askless.pool.potentials import Potentials


@dataclass(frozen=True)
class Advice:
    stop: bool
    reason: str


def potential_left(density: Potentials, answered: Indices) -> float:
    """The share of the total potential that the answered rows have not reduced."""
    total = density.initial.sum()
    if total == 0:  # No row has a neighbour, so each stands only for itself.
        return float(np.isin(density.rows, answered, invert=True).mean())
    # Reduction depends on its order. Taking the densest first, as PBAC would, makes the result
    # the same however the answers arrived.
    rows = np.sort(answered)
    height = [density.initial[density.position(r, density.squared_distances_to(r))] for r in rows]
    potential = density.initial.copy()
    for row in rows[np.argsort(np.negative(height), kind="stable")]:
        density.reduce(potential, row, density.squared_distances_to(row))
    return float(potential.sum() / total)


def advise(left: float, threshold: float, class_count: int, unanswered: int) -> Advice:
    if unanswered == 0:
        return Advice(True, "Every item has an answer.")
    if class_count < 2:
        return Advice(False, "Fewer than two classes have been seen.")
    covered = f"{left:.1%} of the data's density is not yet covered by an answer"
    if left <= threshold:
        return Advice(True, f"Only {covered}.")
    return Advice(False, f"{covered}; the aim is {threshold:.1%}.")
