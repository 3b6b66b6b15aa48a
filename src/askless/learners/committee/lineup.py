"""Which members the committee has, for these views and these answers."""

import numpy as np

from askless.arrays import Floats, Indices
from askless.learners import tuning
from askless.learners.committee.kernels import Blend, Kernel, Laplace, Linear, OneFamily
from askless.learners.committee.members import Members
from askless.learners.committee.relevance import column_relevance, separation
from askless.learners.committee.scaling import family_parts
from askless.learners.committee.views import PARTS, Views


def kernels_for(views: Views, points: Floats, codes: Indices, has_prior: bool) -> list[Kernel]:
    """A kernel for each member. The first one leads, which means that it chooses the questions."""
    usual, columns = _usual_kernels(views), views.parts["columns"]
    if views.second_prefix:
        return _of_two_descriptions(
            usual, _usual_kernels(views, views.second_prefix), points, codes
        )
    if views.plain.scaling.one_unit:
        if has_prior:  # Beside a prior, what is left to learn is finer than the graph.
            return [*usual, OneFamily(tuning.FAMILY_NOISE, "columns", columns)]
        return usual
    if views.pool.families:
        return _for_families(views, usual, points, codes)
    chosen, weights = _relevant(views, points, np.arange(columns.start, columns.stop), codes)
    return [*usual, Laplace(tuning.RELEVANCE_NOISE, "columns", chosen, weights)]


def _usual_kernels(views: Views, prefix: str = "") -> list[Kernel]:
    """The blend, graph and linear members, on the views whose names start with `prefix`."""
    parts = views.parts
    columns, whitened, graph, blend = (prefix + name for name in PARTS)
    width = parts[columns].stop - parts[columns].start
    # Rows of one unit have been scaled to a length of 1 already.
    scale = 1 if views.plain.scaling.one_unit else tuning.LINEAR_STRENGTH / width
    return [
        Blend(tuning.BLEND_NOISE, blend, parts[blend], parts[whitened], tuning.BLEND_SHARPNESS),
        Linear(tuning.GRAPH_NOISE, graph, parts[graph]),
        Linear(tuning.LINEAR_NOISE, columns, parts[columns], scale),
    ]


def _for_families(
    views: Views, usual: list[Kernel], points: Floats, codes: Indices
) -> list[Kernel]:
    """A member for each family takes the place of the linear one."""
    blend, graph, _ = usual
    first = views.parts["columns"].start
    stop = first + views.pool.width
    by_family = [
        OneFamily(tuning.FAMILY_NOISE, "columns", part)
        for part in family_parts(views.pool.families, stop)
    ]
    # Trees try only a few columns at each split, which among hundreds are seldom the best.
    best_first = np.argsort(-separation(points[:, first:stop], codes), kind="stable")
    tried = first + best_first[: tuning.MOST_COLUMNS_TRIED]
    chosen, weights = _relevant(views, points, tried, codes)
    relevance = Laplace(tuning.RELEVANCE_NOISE, "columns", chosen, weights)
    # One measure may carry the class, as a total stain does the cell cycle.
    few = slice(tuning.FEW_COLUMNS)
    peaked = weights[few] ** 2
    peaked = peaked / peaked.sum() / tuning.FEW_COLUMNS_LENGTH
    few_columns = Laplace(tuning.FEW_COLUMNS_NOISE, "columns", chosen[few], peaked)
    return [blend, graph, *by_family, relevance, few_columns]


def _relevant(
    views: Views, points: Floats, tried: Indices, codes: Indices
) -> tuple[Indices, Floats]:
    """The most useful of the `tried` columns of the points, best first, and their weights."""
    relevance: Floats = np.ones(len(tried))
    if len(codes) >= tuning.ANSWERS_FOR_RELEVANCE:
        rng = views.pool.rng("relevance", len(codes))
        relevance = column_relevance(points[:, tried], codes, rng) ** 2
    relevance = relevance / relevance.sum() + tuning.SPARE_RELEVANCE / len(tried)
    best = np.argsort(-relevance, kind="stable")[: tuning.MOST_RELEVANT_COLUMNS]
    weights = relevance[best] / relevance[best].sum() / tuning.RELEVANCE_LENGTH
    return tried[best], weights.astype("f4")


def _of_two_descriptions(
    own: list[Kernel], second: list[Kernel], points: Floats, codes: Indices
) -> list[Kernel]:
    """The kernels of the rows' second description lead, unless the answers favour their own values.

    Those sit out an epoch in which they would have next to no weight, or in which too few answers
    share a class to weigh anything by.
    """
    count = min(len(codes), tuning.ANSWERS_FOR_A_CHOICE)
    if count - len(np.unique(codes[:count])) < tuning.FEWEST_REPEATS_TO_WEIGH_BY:
        return second
    rivals = Members(own + second, count, points.shape[1])
    rivals.write(0, points[:count], codes[:count])
    own_share = rivals.mix(count).weights[: len(own)].sum()
    if own_share > 0.5:
        return own + second
    return second + own if own_share > tuning.NEXT_TO_NO_WEIGHT else second
