"""Whether a random sample rules out too many errors, however often it is looked at."""

import math
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from askless.arrays import Mask
from askless.labels import name_of
from askless.project import OpenProject
from askless.project.asking import attempts_sample
from askless.project.history.state import State
from askless.project.predicting import chances
from askless.quality.audits import accuracy

# The chances of a false promise that the attempts may take. They add up to 5%.
FIRST_RISKS, LATER_RISKS = (0.04, 0.007), 0.003
RATIOS = np.array([0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88])
SPREAD_OF_RATIOS = 0.2


def evidence_needed(attempt: int) -> float:
    """The logarithm of the evidence that the attempt with this number needs."""
    later = attempt - len(FIRST_RISKS) + 1
    risk = FIRST_RISKS[attempt] if later < 1 else LATER_RISKS / (later * (later + 1))
    return -math.log(risk)


def errors_to_spare(state: State) -> int:
    """How many labels may still be wrong. An answer that someone disputes may be wrong, and so
    takes up one of those allowed."""
    assert state.aiming.share
    return errors_allowed(state.aiming.share, sum(state.pool.sizes)) - len(state.conflicts)


def errors_allowed(aim: float, items: int) -> int:
    return math.floor((1 - aim) * items + 1e-9)


def log_evidence(bad: Mask, population: int, breaking: float, ratio: float) -> tuple[float, float]:
    """The log evidence against `breaking` bad items or more: its highest so far, and its latest.

    `bad` is a sample without replacement, in its order. Each of RATIOS bets that bad items are that
    much rarer than they would be. If they are not, the mean wealth is a supermartingale, and by
    Ville's inequality it ever reaches 1 / risk with a chance of at most the risk.
    """
    if not len(bad):
        return 0.0, 0.0
    chance = (breaking - (np.cumsum(bad) - bad)) / (population - np.arange(len(bad)))
    chance = chance.clip(0, 1 - 1e-12)[:, None]
    wealth = np.log(np.where(bad[:, None], RATIOS, (1 - RATIOS * chance) / (1 - chance))).cumsum(0)
    stakes = np.exp(-(((RATIOS - ratio) / SPREAD_OF_RATIOS) ** 2) / 2) + 0.02
    mixed = np.logaddexp.reduce(wealth + np.log(stakes / stakes.sum()), axis=1)
    return float(mixed.max()), float(mixed[-1])


@dataclass
class Evidence:
    """What an attempt has found. A skipped item is bad, as nobody knows that its label is right."""

    bad: Mask
    """Which items of the sample are bad, up to the first that still waits."""
    population: int
    mended: int
    """The model's errors that answers have put right since the attempt began."""
    breaking: int
    """The fewest bad items in the population with which the labels could miss the aim."""
    ratio: float
    needed: float

    @property
    def is_enough(self) -> bool:
        return bool(self.breaking > self.bad.sum() and self._rules_out(self.breaking))

    @property
    def is_refuted(self) -> bool:
        """Whether it ruled out as many errors as answers have since found."""
        return self.mended > 0 and self._rules_out(self.mended)

    def _rules_out(self, errors: int) -> bool:
        return log_evidence(self.bad, self.population, errors, self.ratio)[0] >= self.needed

    def lacking(self, more_mended: float = 0) -> float:
        breaking = self.breaking + more_mended
        return self.needed - log_evidence(self.bad, self.population, breaking, self.ratio)[1]


def evidence_of(project: OpenProject) -> Evidence:
    state, size = project.state, len(project.items)
    attempt, answers = state.aiming.attempt, state.all_answers
    assert attempt and state.aiming.share
    since = list(answers.keys() - attempt.known)
    model = _models_classes(project, since)
    wrong = {row for row in since if model[row] != answers[row]}
    drawn = takewhile(lambda r: r in answers or r in state.skipped, attempts_sample(project, 1))
    unknown = len(attempt.known - answers.keys())
    return Evidence(
        bad=np.array([row in wrong or row not in answers for row in drawn], bool),
        population=size - len(attempt.known),
        mended=len(wrong),
        breaking=errors_to_spare(state) - unknown + 1 + len(wrong),
        ratio=attempt.ratio,
        needed=evidence_needed(attempt.number),
    )


def holding_up(project: OpenProject) -> int | None:
    """The sample's first item that waits, if the few after it do not."""
    state = project.state
    rows = attempts_sample(project, 1) if state.aiming.attempt else []
    waits = [not state.answer_of(row) and row not in state.skipped for row in rows]
    first = waits.index(True) if any(waits) else len(rows)
    has_been_passed = waits[first : first + 10].count(False) >= 5
    return rows[first] if has_been_passed else None


def is_promised(project: OpenProject) -> bool:
    state, size = project.state, len(project.items)
    if state.aiming.share is None:
        return False
    if size - len(state.all_answers) <= errors_to_spare(state):
        return True
    if not state.aiming.attempt or not evidence_of(project).is_enough:
        return False
    return not objection(project)


def objection(project: OpenProject) -> str | None:
    """What shows that the labels miss the aim, whatever an attempt's own sample says."""
    state, attempt = project.state, project.state.aiming.attempt
    assert state.aiming.share
    most = attempt.most_accurate if attempt else 1
    if state.audited and project.foreseen and state.audits[-1].items == len(project.items):
        most = min(most, accuracy(project).interval[1])
    if most < state.aiming.share:
        percent = math.floor(1000 * most) / 10
        return f"an audit showed that at most {percent:g}% of the labels were right"
    if attempt and evidence_of(project).is_refuted:
        return "later answers found more errors than its sample had allowed for"
    return None


def model_of(state: State) -> tuple[object, ...]:
    """A key for the model. While it is equal, so are the model's predictions."""
    answers = state.encoded()
    sets = None if answers.sets is None else answers.sets.tobytes()
    return answers.rows.tobytes(), answers.codes.tobytes(), answers.names, sets, repr(state.known)


def _models_classes(project: OpenProject, rows: list[int]) -> dict[int, str]:
    """The name of the model's label, by row, for these rows at least. The model stands still, so
    each is worked out once."""
    state = project.state
    known: dict[int, str] = project.remember("attempt's classes", model_of(state), dict)
    if new := [row for row in rows if row not in known]:
        decided = project.task.decide(chances(project, np.array(new)))
        names = map(name_of, project.task.answers(decided, list(state.classes)))
        known |= dict(zip(new, names, strict=True))
    return known
