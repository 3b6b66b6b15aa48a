"""CellProfiler Analyst's score of how unusual a group's share of a class is."""

import numpy as np

from askless.arrays import Floats, Indices

FEWEST_GROUPS_FOR_SCORES = 4


def enrichment(counts: Indices) -> tuple[Floats, str | None]:
    """log10 of the odds that a group's share passes that of a group drawn from the fitted prior;
    or NaN, with the reason."""
    from scipy import special

    scores, filled = np.full(counts.shape, np.nan), counts.sum(axis=1) > 0
    seen = counts.sum(axis=0) > 0
    if filled.sum() < FEWEST_GROUPS_FOR_SCORES:
        return scores, f"Enrichment needs at least {FEWEST_GROUPS_FOR_SCORES} groups with items."
    if seen.sum() < 2:
        return scores, "Enrichment needs at least two classes with items."
    table = counts[filled][:, seen]
    sizes = table.sum(axis=1, keepdims=True)
    alpha = table.sum(axis=0) / table.sum()
    for _ in range(1000):  # Minka's fixed point for a Dirichlet-multinomial.
        gained = (special.digamma(table + alpha) - special.digamma(alpha)).sum(axis=0)
        spent = (special.digamma(sizes + alpha.sum()) - special.digamma(alpha.sum())).sum()
        alpha, before = np.maximum(alpha * gained / spent, 1e-6), alpha
        if np.allclose(alpha, before, rtol=1e-5):
            break
    rest = alpha.sum() - alpha
    chance = np.zeros(table.shape)
    for level in (levels := (np.arange(64) + 0.5) / 64):
        posterior = special.betaincinv(alpha + table, rest + sizes - table, level)
        chance += special.betainc(alpha, rest, posterior) / len(levels)
    chance = chance.clip(1e-9, 1 - 1e-9)
    scores[np.ix_(filled, seen)] = np.log10(chance / (1 - chance))
    return scores, None
