"""CellProfiler Analyst's score of how unusual a group's share of a class is."""

import numpy as np

from askless.arrays import Floats, Indices

FEWEST_GROUPS_FOR_SCORES = 4
QUADRATURE_POINTS = 9
MOST_ITERATIONS = 1000


def enrichment(counts: Indices) -> tuple[Floats, str | None]:
    """log10 of the odds that a group's share passes that of a group drawn from the fitted prior;
    or NaN, with the reason."""
    from scipy import special

    scores = np.full(counts.shape, np.nan)
    filled = counts.sum(axis=1) > 0
    seen = counts.sum(axis=0) > 0
    if filled.sum() < FEWEST_GROUPS_FOR_SCORES:
        return scores, f"Enrichment needs at least {FEWEST_GROUPS_FOR_SCORES} groups with items."
    if seen.sum() < 2:
        return scores, "Enrichment needs at least two classes with items."
    table = counts[filled][:, seen]
    sizes = np.broadcast_to(table.sum(axis=1, keepdims=True), table.shape)
    # Among many classes, most of the counts are the same few.
    columns = np.broadcast_to(np.arange(table.shape[1]), table.shape)
    cases = np.stack([columns, table, sizes]).reshape(3, -1)
    (column, count, size), where, times = np.unique(
        cases, axis=1, return_inverse=True, return_counts=True
    )
    alpha = table.sum(axis=0) / table.sum()
    for _ in range(MOST_ITERATIONS):  # Minka's fixed point for a Dirichlet-multinomial.
        gained = np.bincount(column, times * special.digamma(count + alpha[column]))
        gained -= len(table) * special.digamma(alpha)
        spent = (special.digamma(sizes[:, 0] + alpha.sum()) - special.digamma(alpha.sum())).sum()
        before = alpha
        alpha = np.maximum(alpha * gained / spent, 1e-6)
        if np.allclose(alpha, before, rtol=1e-5):
            break
    own, rest = alpha[column], alpha.sum() - alpha[column]
    points, weights = np.polynomial.hermite_e.hermegauss(QUADRATURE_POINTS)
    posterior = special.betaincinv(own + count, rest + size - count, special.ndtr(points)[:, None])
    chance = (weights / weights.sum() @ special.betainc(own, rest, posterior))[where]
    chance = chance.reshape(table.shape)
    chance = chance.clip(1e-9, 1 - 1e-9)
    scores[np.ix_(filled, seen)] = np.log10(chance / (1 - chance))
    return scores, None
