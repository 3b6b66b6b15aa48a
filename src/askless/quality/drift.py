"""Saying when a batch of items is unlike the pool, and in which columns or channels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats
from askless.errors import listing
from askless.features import Transform
from askless.pool import Pool
from askless.pool.usual import Usual
from askless.project import OpenProject
from askless.sources import Source

ROWS_COMPARED = 2000
# Too few rows for a test have still drifted if most lie far outside the pool's range.
FAR_OUT = 0.5


class Glance(NamedTuple):
    """How some of a batch's rows compare with the pool."""

    rows: int
    shares_below: Floats
    far_out: float

    @classmethod
    def at(cls, usual: Usual, features: Floats) -> Glance:
        step = math.ceil(len(features) / ROWS_COMPARED)
        some = features[np.random.default_rng(0).permutation(len(features))[::step]]
        return cls(
            len(features),
            usual.shares_below(some),
            float(np.mean(usual.familiarity(some) < FAR_OUT)),
        )


def drift_notes(
    glances: Sequence[Glance], usual: Usual, transform: Transform, source: Source
) -> list[str]:
    sizes, shares, far = zip(*glances, strict=True)
    compared = min(sum(sizes), ROWS_COMPARED // 2 * len(sizes))
    features, excesses = usual.drifted(np.average(shares, 0, sizes), compared)
    names = transform.feature_names(source) if len(features) else []
    found: dict[str, str] = {}
    for at, excess in zip(features, excesses, strict=True):
        name, has_direction, slack = names[at]
        if abs(excess) > slack:
            direction = " (higher)" if excess > 0 else " (lower)"
            found.setdefault(name, direction if has_direction else "")
    told = listing((name + found[name] for name in sorted(found, key=lambda n: not found[n])), 8)
    how = f", in {told}" if found else ": most of it lies far outside their range"
    note = (
        f"{source.name} has drifted from the project's data{how}. Its labels may be wrong; check"
        " that it was made in the same way, and answer some of its items."
    )
    return [note] if found or np.average(far, 0, sizes) > 0.5 else []


def drift_of_the_latest(project: OpenProject) -> list[str]:
    """Notes on how the dataset that was added last differs from those before it."""
    items, pool = project.without_network.items, project.loop.pool
    first, width = int(items.starts[-2]), items.fit.width
    rng = pool.rng("drift")

    def sample_of(start: int, count: int) -> Floats:
        rows = start + rng.choice(count, min(count, 4 * ROWS_COMPARED), replace=False)
        return pool.matrix[np.sort(rows)][:, :width]

    old = sample_of(0, first)
    new = sample_of(first, len(items) - first)
    usual = Usual(Pool(old, one_unit=pool.one_unit), np.zeros(0, int))
    return drift_notes([Glance.at(usual, new)], usual, items.transform, items.datasets[-1].learnt)
