"""When to stop: by the potential that is left, how settled the predictions are, new classes, and
what is missing of each class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from askless.arrays import Indices, thinned
from askless.errors import listing
from askless.execution import one_thread
from askless.labels import differ
from askless.learners import Answers
from askless.learners.committee.views import Views
from askless.pool.distances import squared_distances
from askless.project import OpenProject
from askless.project.history.state import State
from askless.project.learning.loop import Loop
from askless.quality.accuracy import Accuracy
from askless.quality.aim.evidence import model_of
from askless.quality.aim.words import standing
from askless.quality.classes import (
    ClassSizes,
    audit_of_classes,
    caveats,
    class_sizes,
    glancing,
    shortfalls,
)
from askless.strategies.papers.potentials import Potentials

ROWS_FOR_ADVICE = 2000
MOST_REDUCTIONS = 1500
FOLDS, TRIALS = 4, 3

FEWEST_ANSWERS = 50
# A model can be steady only because it is stuck, so the more it doubts, the more answers it takes.
ANSWERS_PER_DOUBT = 1500
# The change that is tolerated falls from the most to the least with the potential that is left.
MOST_CHANGE, LEAST_CHANGE = 0.035, 0.01
MOST_UNSEEN, MOST_UNREACHED = 0.02, 0.01
QUESTIONS_AFTER_GIVEN = 30
# A class with no answer is looked for down to this share of the pool, until so many of its members
# should have come up. That leaves a chance of one in ten.
SMALLEST_SOUGHT, MEMBERS_TO_EXPECT = 0.01, 2.3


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
    note: str = ""
    """With an aim, the end of the reason, which says more than how far it has come."""


def advice(project: OpenProject) -> Advice:
    return adviser(project)()


def adviser(project: OpenProject) -> Callable[[], Advice]:
    """The slow part of giving advice, which needs no lock and so holds up nobody's answer."""
    project.methods.check_learner()
    state, seen = project.state, project.state_in_current_loop()
    if plain := _plain_advice(project, seen.encoded()):
        return lambda: plain
    loop, audit = project.current_loop(), audit_of_classes(project)
    basis = loop, model_of(state), list(state.classes), len(state.all_answers), audit
    return project.remember("advice", basis, lambda: cache(_judge(loop, state, seen, audit)))


def _plain_advice(project: OpenProject, answers: Answers) -> Advice | None:
    state = project.state
    if state.aiming.share:
        found = standing(project)
        aim = state.aiming.share
        return Advice(found.is_promised, found.reason, aim=aim, left=found.left, note=found.note)
    if len(state.all_answers) == len(project.items):
        return Advice(True, "Every item has an answer.")
    uncounted = project.items.uncounted
    if len(uncounted) and len(np.union1d(uncounted, list(state.all_answers))) == len(project.items):
        return Advice(True, "Every cell has an answer, but for those at a field's border.")
    if answers.class_count < 2:
        if len(project.foreseen) > 1:
            return Advice(False, "Too few answers have checked the model.")
        return Advice(False, "Fewer than two classes have been seen.")
    return None


def _judge(loop: Loop, state: State, seen: State, audit: Accuracy | None) -> Callable[[], Advice]:
    """A function that works out the advice, and needs no lock. `seen` is the state within the
    loop's pool."""
    answers, views, task = loop.answers(seen), loop.views, state.task
    trials = loop.trials(state, answers, TRIALS, FOLDS, loop.sample(ROWS_FOR_ADVICE))
    glance, sizes_in = glancing(loop, seen), class_sizes(state, seen)
    is_listed, is_released = state.has_declared_all, not state.audited

    def judge() -> Advice:
        density, threshold = loop.stop_rule(ROWS_FOR_ADVICE)
        with one_thread():
            potential = potential_left(density, answers.rows)
            whole, *partial = trials()
            unreached = unreached_share(
                views, answers.rows, loop.askable(views.nodes[:ROWS_FOR_ADVICE])
            )
        change = np.mean([differ(task.decide(each), task.decide(whole)) for each in partial])
        sizes = sizes_in(glance())
        found = advise(answers, potential, threshold, float(change), sizes.doubt, unreached)
        against = shortfalls(sizes, audit, is_released)
        if threshold is None and not task.is_multi_label:
            against += _unfound(sizes, is_listed)
        if against:
            reasons = against if found.stop else [found.reason, *against]
            return replace(found, stop=False, reason=" ".join(reasons))
        if found.stop:
            return replace(found, reason=" ".join([found.reason, *caveats(sizes)]))
        return found

    return judge


def _unfound(sizes: ClassSizes, is_listed: bool) -> list[str]:
    """A warning, if too few answers have looked for a class that has none. That class `is_listed`,
    or else is one more beside the small classes that are known."""
    absent = [name for name, count in zip(sizes.names, sizes.answered, strict=True) if not count]
    known, commonest = sizes.labelled[sizes.answered > 0], int(sizes.labelled.argmax())
    if not absent and (is_listed or len(known) < 3):
        return []
    hidden = max(0 if absent else known.min(), SMALLEST_SOUGHT * sizes.items)
    if sizes.answered[commonest] * hidden >= MEMBERS_TO_EXPECT * sizes.labelled[commonest]:
        return []
    among = f"among those labelled {sizes.names[commonest]}"
    if absent:
        return [f"No answer has {listing(absent)} yet, whose items could be {among}."]
    return [f"Another small class could still be hidden {among}, which have had few answers."]


def potential_left(density: Potentials, answered: Indices) -> float:
    """The share of the total potential that the answered rows have not reduced."""
    total = density.initial.sum()
    if total == 0:  # No row has a neighbour, so each stands only for itself.
        return float(np.isin(density.rows, answered, invert=True).mean())
    # Reduction depends on its order. Taking the densest first, as PBAC would, makes the result
    # the same however the answers arrived.
    rows = thinned(np.sort(answered), MOST_REDUCTIONS)
    pairs = list(zip(rows.tolist(), density.squared_distances_from(rows), strict=True))
    potential = density.initial.copy()
    for pair in sorted(pairs, key=lambda pair: -density.initial[density.position(*pair)]):
        density.reduce(potential, *pair)
    return float(potential.sum() / total)


def unreached_share(views: Views, answered: Indices, sample: Indices) -> float:
    """The share of a sample that lies farther from every answer than answers do from each other,
    beyond what chance explains. Imported answers that lack a class leave its items so."""
    rows = thinned(np.sort(answered), MOST_REDUCTIONS)
    points, pool = views.whitened(rows), views.whitened(sample)
    between = squared_distances(points, points) + np.diag(np.full(len(rows), np.inf))
    is_far = squared_distances(pool, points).min(axis=1) > np.quantile(between.min(axis=1), 0.9)
    # A tenth of the pool is that far by chance, and that share has a variance of 0.1 * 0.9.
    deviation = (0.09 / len(rows) + 0.09 / len(pool)) ** 0.5
    return max(float(is_far.mean()) - 0.1 - 3 * deviation, 0)


def advise(
    answers: Answers,
    potential: float,
    threshold: float | None,
    change: float,
    doubt: float,
    unreached: float,
) -> Advice:
    """Decide from these measures whether to stop. `doubt` is the share of its labels that the
    learner expects to be wrong. With a `threshold`, the rule is PBAC's own: the potential alone
    decides."""
    # Good and Turing: classes that were seen once show how many have not been seen.
    seen_once = int(np.sum(np.bincount(answers.codes) @ answers.targets == 1))
    unseen = (seen_once + 0.5) / (len(answers) + 1)
    tolerated = max(MOST_CHANGE * (1 - potential), LEAST_CHANGE)
    moving = f"{change:.1%} of the model's labels are still unstable"
    new_class = f"the chance that the next item is of a new class is about {unseen:.1%}"
    if threshold is not None:
        reason = f"{potential:.1%} of the potential is left; the limit is {threshold:.1%}."
        return Advice(potential <= threshold, reason, potential, change, unseen)
    needed = max(FEWEST_ANSWERS, int(round(ANSWERS_PER_DOUBT * doubt, -1)))
    reasons = []
    if len(answers) < needed:
        reasons.append(f"{len(answers):,} answers are too few while the model is this unsure")
    if unreached > MOST_UNREACHED:
        reasons.append(f"at least {unreached:.0%} of the items are unlike any that has an answer")
    if answers.given and len(answers) - answers.given < QUESTIONS_AFTER_GIVEN:
        reasons.append("too few questions have followed the answers that came with the data")
    if unseen > MOST_UNSEEN:
        reasons.append(new_class)
    if change > tolerated:
        reasons.append(f"{moving}, and at most {tolerated:.1%} should be")
    clauses = reasons or [f"only {moving}", new_class]
    sentences = (f"{clause[0].upper()}{clause[1:]}." for clause in clauses)
    return Advice(not reasons, " ".join(sentences), potential, change, unseen)
