"""When to stop: by the potential that is left, how settled the predictions are, and new classes."""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Indices
from askless.execution import one_thread
from askless.labels import differ
from askless.learners import Answers
from askless.learners.committee.views import Views
from askless.pool.distances import squared_distances
from askless.project import OpenProject
from askless.project.loop import Loop
from askless.project.state import State
from askless.quality.aim.evidence import model_of
from askless.quality.aim.words import standing
from askless.strategies.papers.potentials import Potentials

ROWS_FOR_ADVICE = 2000
MOST_REDUCTIONS = 1500
LEFT_OUT_SHARE = 0.25
TRIALS = 3

FEWEST_ANSWERS = 50
# A model can be steady only because it is stuck, so the more it doubts, the more answers it takes.
ANSWERS_PER_DOUBT = 1500
# The change that is tolerated falls from the most to the least with the potential that is left.
MOST_CHANGE, LEAST_CHANGE = 0.035, 0.01
MOST_UNSEEN = 0.02
QUESTIONS_AFTER_GIVEN = 30


@dataclass(frozen=True)
class Advice:
    stop: bool
    reason: str
    potential: float | None = None
    """The share of the pool's density that no answer covers."""
    change: float | None = None
    """The share of predictions that would differ without a quarter of the answers."""
    unseen: float | None = None
    """The chance that the next question is of a new class."""
    aim: float | None = None
    left: int | None = None
    """With an aim, about how many more answers it takes."""


def advice(project: OpenProject) -> Advice:
    project.methods.check_learner()
    sample, state = project.sample, project.state
    if state.aiming.share:
        stop, reason, left = standing(project)
        return Advice(stop, reason, aim=state.aiming.share, left=left)
    if len(state.all_answers) == len(project.items):
        return Advice(True, "Every item has an answer.")
    loop = sample.loop if sample else project.loop
    answers = (state.within(sample.rows) if sample else state).encoded()
    if answers.class_count < 2:
        is_unchecked = len(project.foreseen) > 1
        return Advice(
            False,
            "Too few answers have checked the model."
            if is_unchecked
            else "Fewer than two classes have been seen.",
        )

    def judge() -> Advice:
        density, threshold = loop.stop_rule()
        with one_thread():
            potential = potential_left(density, answers.rows)
            change, doubt = restlessness(loop, state, answers)
            unreached = unreached_share(loop.views, answers.rows)
        return advise(answers, potential, threshold, change, doubt, unreached)

    return project.remember("advice", (loop, model_of(state)), judge)


def potential_left(density: Potentials, answered: Indices) -> float:
    """The share of the total potential that the answered rows have not reduced."""
    total = density.initial.sum()
    if total == 0:  # No row has a neighbour, so each stands only for itself.
        return float(np.isin(density.rows, answered, invert=True).mean())
    # Reduction depends on its order. Taking the densest first, as PBAC would, makes the result
    # the same however the answers arrived.
    rows = np.sort(answered)[:: -(-len(answered) // MOST_REDUCTIONS)]
    height = [density.initial[density.position(r, density.squared_distances_to(r))] for r in rows]
    potential = density.initial.copy()
    for row in rows[np.argsort(np.negative(height), kind="stable")]:
        density.reduce(potential, row, density.squared_distances_to(row))
    return float(potential.sum() / total)


def unreached_share(views: Views, answered: Indices) -> float:
    """The share of the pool that lies farther from every answer than answers do from each other,
    beyond what chance explains. Imported answers that lack a class leave its items so."""
    rows = np.sort(answered)[:: -(-len(answered) // MOST_REDUCTIONS)]
    points, pool = views.whitened(rows), views.whitened(views.nodes[:ROWS_FOR_ADVICE])
    between = squared_distances(points, points) + np.diag(np.full(len(rows), np.inf))
    is_far = squared_distances(pool, points).min(axis=1) > np.quantile(between.min(axis=1), 0.9)
    return max(float(is_far.mean()) - 0.1 - 3 * (0.09 / len(rows) + 0.09 / len(pool)) ** 0.5, 0)


def restlessness(loop: Loop, state: State, answers: Answers) -> tuple[float, float]:
    """The share of the pool whose prediction changes when a quarter of the answers is left out,
    and the share that the learner itself expects to get wrong.

    Which quarter depends on the rows alone, so the order of the answers does not matter.
    """
    answers = answers.at(np.argsort(answers.rows.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)))
    fold, task = np.arange(len(answers)) % round(1 / LEFT_OUT_SHARE), state.task
    rows = loop.pool.sample(ROWS_FOR_ADVICE)
    whole, *trials = (
        loop.shares_from(state, answers, np.flatnonzero(fold != out), rows)
        for out in range(-1, TRIALS)
    )
    change = np.mean([differ(task.decide(each), task.decide(whole)) for each in trials])
    return float(change), float(1 - task.confidence(whole).mean())


def advise(
    answers: Answers,
    potential: float,
    threshold: float | None,
    change: float,
    doubt: float,
    unreached: float,
) -> Advice:
    """With a `threshold`, the rule is PBAC's own: the potential alone decides."""
    # Good and Turing: classes that were seen once show how many have not been seen.
    unseen = (int(np.sum(np.bincount(answers.codes) @ answers.targets == 1)) + 0.5) / (
        len(answers) + 1
    )
    tolerated = max(MOST_CHANGE * (1 - potential), LEAST_CHANGE)
    moving = f"{change:.1%} of the model's labels still hang on a few answers"
    new_class = f"the chance that the next item is of a new class is about {unseen:.1%}"
    if threshold is not None:
        reason = f"{potential:.1%} of the potential is left; the limit is {threshold:.1%}."
        return Advice(potential <= threshold, reason, potential, change, unseen)
    needed = max(FEWEST_ANSWERS, int(round(ANSWERS_PER_DOUBT * doubt, -1)))
    doubts = {
        f"{len(answers):,} answers are too few while the model is this unsure": len(answers)
        < needed,
        f"at least {unreached:.0%} of the items are unlike any that has an answer": unreached
        > 0.01,
        "too few questions have followed the answers that came with the data": 0
        < answers.given
        > len(answers) - QUESTIONS_AFTER_GIVEN,
        new_class: unseen > MOST_UNSEEN,
        f"{moving}, which should fall to {tolerated:.1%}": change > tolerated,
    }
    reasons = [text for text, holds in doubts.items() if holds]
    reason = "; ".join(reasons or [f"only {moving}", new_class])
    return Advice(not reasons, f"{reason[0].upper()}{reason[1:]}.", potential, change, unseen)
