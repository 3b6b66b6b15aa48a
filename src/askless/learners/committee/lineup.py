"""Which members the committee has, for these views and these answers."""

import numpy as np

from askless.arrays import Floats, Indices
from askless.learners import tuning
from askless.learners.committee.kernels import Blend, Kernel, Laplace, Linear, OneFamily
from askless.learners.committee.members import Members
from askless.learners.committee.relevance import column_relevance, separation
from askless.learners.committee.scaling import family_parts
from askless.learners.committee.views import PARTS, STROKES, Views


def kernels_for(views: Views, points: Floats, codes: Indices, has_prior: bool) -> list[Kernel]:
    parts, one_unit = views.parts, views.plain.scaling.one_unit
    columns = points[:, parts["columns"]]
    width = columns.shape[1]

    def usual(prefix: str) -> list[Kernel]:
        linear, whitened, graph, blend = (prefix + name for name in PARTS)
        return [
            Blend(tuning.BLEND_NOISE, blend, parts[blend], parts[whitened], tuning.BLEND_SHARPNESS),
            Linear(tuning.GRAPH_NOISE, graph, parts[graph]),
            Linear(
                tuning.LINEAR_NOISE,
                linear,
                parts[linear],
                1 if one_unit else tuning.LINEAR_STRENGTH / width,
            ),
        ]

    kernels = usual("")
    if f"{STROKES}graph" in parts:
        return _with_a_guess(kernels, usual(STROKES), points, codes)
    if one_unit:  # Beside a prior, what is left to learn is finer than the graph.
        return kernels + [OneFamily(tuning.FAMILY_NOISE, "columns", parts["columns"])] * has_prior
    tried = np.arange(width)
    if families := views.pool.families:
        columns = columns[:, : views.pool.width]
        own_axes = family_parts(families, parts["columns"].start + columns.shape[1])
        kernels[-1:] = [OneFamily(tuning.FAMILY_NOISE, "columns", part) for part in own_axes]
        # Trees try only a few columns at each split, which among hundreds are seldom the best.
        tried = np.argsort(-separation(columns, codes), kind="stable")[: tuning.MOST_COLUMNS_TRIED]
    relevance: Floats = np.ones(len(tried))
    if len(codes) >= tuning.ANSWERS_FOR_RELEVANCE:
        rng = views.pool.rng("relevance", len(codes))
        relevance = column_relevance(columns[:, tried], codes, rng) ** 2
    relevance = relevance / relevance.sum() + tuning.SPARE_RELEVANCE / len(tried)
    best = np.argsort(-relevance, kind="stable")[: tuning.MOST_RELEVANT_COLUMNS]
    weights = (relevance[best] / relevance[best].sum() / tuning.RELEVANCE_LENGTH).astype("f4")
    chosen = parts["columns"].start + tried[best]
    kernels.append(Laplace(tuning.RELEVANCE_NOISE, "columns", chosen, weights))
    if families:  # One measure may carry the class, as a total stain does the cell cycle.
        few = weights[: tuning.FEW_COLUMNS] ** 2
        kernels.append(
            Laplace(
                tuning.FEW_COLUMNS_NOISE,
                "columns",
                chosen[: tuning.FEW_COLUMNS],
                few / few.sum() / tuning.FEW_COLUMNS_LENGTH,
            )
        )
    return kernels


def _with_a_guess(
    own: list[Kernel], guessed: list[Kernel], points: Floats, codes: Indices
) -> list[Kernel]:
    """The kernels of a guessed view lead, and choose the questions, unless the answers favour the
    rows' own values. Those sit out an epoch in which they would have next to no weight, or in which
    too few answers share a class to weigh anything by."""
    count = min(len(codes), tuning.ANSWERS_FOR_A_CHOICE)
    if count - len(np.unique(codes[:count])) < tuning.FEWEST_REPEATS_TO_WEIGH_BY:
        return guessed
    rivals = Members(own + guessed, count, points.shape[1])
    rivals.write(0, points[:count], codes[:count])
    share = rivals.mix(count).weights[: len(own)].sum()
    return own + guessed if share > 0.5 else guessed + own * bool(share > tuning.NEXT_TO_NO_WEIGHT)
