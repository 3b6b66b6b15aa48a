"""How far a well lies from its plate's controls, and how sure that is. Wells are the replicates."""

from collections.abc import Sequence

import numpy as np

from askless.arrays import Floats, Indices

# A normal distribution's standard deviation, for each unit of its median deviation.
MAD_TO_DEVIATION = 1.4826
# About half a cell in a usual well, so that a share of 0 has a logit.
SMOOTHING = 0.003
ENOUGH_NEGATIVES = 8


def z_prime(positives: Floats, negatives: Floats) -> float | None:
    """The Z-prime of Zhang, Chung and Oldenburg, from the control wells' shares. It is None unless
    there are two wells of each kind, and their means differ."""
    if min(len(positives), len(negatives)) < 2:
        return None
    gap = abs(positives.mean() - negatives.mean())
    return float(1 - 3 * (positives.std(ddof=1) + negatives.std(ddof=1)) / gap) if gap else None


def robust_z(shares: Floats, negatives: Floats, usual_cells: float) -> Floats:
    """Where the controls happen to be alike, the spread is still that of counting their cells."""
    middle = float(np.median(negatives))
    smoothed = (middle * usual_cells + 0.5) / (usual_cells + 1)
    counting = np.sqrt(smoothed * (1 - smoothed) / usual_cells)
    return (shares - middle) / max(MAD_TO_DEVIATION * np.median(abs(negatives - middle)), counting)


def p_values(
    counts: Indices,
    cells: Indices,
    control_counts: Indices,
    control_cells: Indices,
    direction: int,
    replicates: Sequence[Indices] = (),
) -> Floats:
    """For each well, the p-value of its being one more negative control, by Student's t.

    A `direction` of 1 or -1 tests only for higher or lower shares, and 0 for both. Noise between
    wells may be even on the scale of logits or on that of angles, so a well must stand out on both.
    Neither scale suits a handful of cells, so it must also pass Fisher's exact test on the counts.

    A few controls say too little about that noise, so `replicates` make up their number. Those are
    groups of wells that were treated alike. They may raise the variance, but never lower it.
    """
    from scipy.special import stdtr

    found = [_exact(counts, cells, int(control_counts.sum()), int(control_cells.sum()), direction)]
    rate = (control_counts.sum() + 0.5) / (control_cells.sum() + 1)
    slope_of_logits = 1 / (rate + SMOOTHING) + 1 / (1 - rate + SMOOTHING)
    spare = sum(len(group) - 1 for group in replicates)
    borrowed = int(np.clip(ENOUGH_NEGATIVES - len(control_cells), 0, spare))
    freedom = len(control_cells) - 1 + borrowed
    for scale, counting in ((_logits, rate * (1 - rate) * slope_of_logits**2), (_angles, 0.25)):
        controls, own = scale(control_counts, control_cells), scale(counts, cells)
        usual = float(np.mean(counting / control_cells))
        between = float(controls.var(ddof=1))
        if borrowed:
            within = sum(len(group) * float(own[group].var()) for group in replicates) / spare
            between = max(between, within, usual)
        # A well with fewer cells than the controls is noisier; and none is steadier than counting.
        variance = max(between, usual / 4) + (counting / cells - usual).clip(0)
        t = (own - controls.mean()) / np.sqrt(variance + between / len(controls))
        tail = stdtr(freedom, -direction * t if direction else -abs(t))
        found.append(tail if direction else 2 * tail)
    return np.max(found, axis=0)


def q_values(p: Floats) -> Floats:
    """The least false discovery rate at which each is a discovery, by Benjamini and Hochberg."""
    from scipy.stats import false_discovery_control

    return false_discovery_control(p) if len(p) else p


def _exact(
    counts: Indices, cells: Indices, control_count: int, control_cells: int, direction: int
) -> Floats:
    """Fisher's exact test of each well against all the controls' cells together."""
    from scipy.stats import hypergeom

    drawn = hypergeom(cells + control_cells, counts + control_count, cells)
    higher, lower = drawn.sf(counts - 1), drawn.cdf(counts)
    return {1: higher, -1: lower, 0: (2 * np.minimum(higher, lower)).clip(0, 1)}[direction]


def _logits(counts: Indices, cells: Indices) -> Floats:
    shares = counts / cells
    return np.log((shares + SMOOTHING) / (1 - shares + SMOOTHING))


def _angles(counts: Indices, cells: Indices) -> Floats:
    return np.arcsin(np.sqrt(counts / cells))
