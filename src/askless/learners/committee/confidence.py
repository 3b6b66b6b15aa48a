"""Confidence that is right for each class.

One sharpness suits neither a clean class nor two that overlap. The answers can't set one for each
either: they are the hardest items, and every class has about as many left-out errors among those.
So the odds of a label are a weighted sum of several signs, whose weights were fitted once, on many
sets with known labels, by `benchmarks/fit_confidence.py`. The labels themselves never change.
"""

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.learners import tuning
from askless.learners.calibration import Calibration, evened, logistic, softmax, usual_sharpness
from askless.learners.committee.members import KernelSum, Mix
from askless.learners.committee.picked import evenly

CONFIDENCE = "confidence"
ROWS_DESCRIBED = 1000
MOST_IN_THE_BASIS = 300
LOGISTIC_STEPS = 25
LEAST_LEAD = 1e-3


class ClassConfidence:
    by_class: Arrays
    """What `describe` gives."""

    def __init__(self, mix: Mix, rough: Calibration) -> None:
        self._rough = rough
        count = len(mix.points)
        self.trust = count**2 / (count**2 + tuning.ANSWERS_TO_HALF_TRUST_SIGNS**2)
        self.kept = 1 - rough.unseen - (1 - self.trust) * rough.unchecked
        # A row's likeness to the answers is the costly part, so one pass gives all three functions.
        more = mix.with_points(mix.points, _second_opinions(mix)).duals
        self._functions = KernelSum(
            mix.kernels, mix.points, mix.weights, np.concatenate([mix.duals, more], axis=2)
        )

    def describe(self, mix: Mix, points: Floats) -> Arrays:
        """Signs that are the same for all the items with one label. `points` sample the pool."""
        scores, width = mix.scores(points), mix.targets.shape[1]
        labels, ordered = scores.argmax(axis=1), np.sort(scores, axis=1)
        leads, sizes = ordered[:, -1] - ordered[:, -2], np.bincount(labels, minlength=width)
        usual, variance = (leads.mean(), leads.var()) if len(leads) else (0.5, 0.05)
        # A few imagined items of the usual kind steady the figures of a small class.
        lead = (np.bincount(labels, leads, width) + usual) / (sizes + 1)
        squares = np.bincount(labels, (leads - lead[labels]) ** 2, width)
        scatter = np.sqrt((squares + 5 * variance) / (sizes + 5) + 1e-4)

        true, left_out = mix.targets.argmax(axis=1), mix.left_out.argmax(axis=1)
        is_wrong = true != left_out
        errors = np.bincount(np.r_[true[is_wrong], left_out[is_wrong]], minlength=width)
        share = (sizes + 1) / (len(labels) + 1)
        return {
            # How far the class's items lie from a boundary, in their own deviations.
            "separation": np.log(lead / scatter + 1e-3).clip(-1, 3),
            "scatter": scatter.clip(0, 0.6),
            # Questions go where classes overlap.
            "answers": np.log(width * (mix.targets.sum(axis=0) + 1) / (len(true) + width)),
            # Its share of the left-out errors, against its share of the pool.
            "errors": np.log((errors + 1) / (errors.sum() + 1) / share).clip(-2, 1.5),
        }

    def __call__(self, mix: Mix, points: Floats) -> Floats:
        """The probabilities of the classes. `mix` is the one that it was made from, or shifted."""
        labels, others, signs = self.signs(mix, points)
        odds = signs["rough"] + self.trust * sum(
            tuning.SIGN_WEIGHTS[name] * signs[name] for name in tuning.SIGN_WEIGHTS
        )
        chance = chance_of_label(odds, np.log(others.max(axis=1)))
        shares = others * (1 - chance)[:, None]
        shares[np.arange(len(labels)), labels] = chance
        return evened(shares, self.kept)

    def signs(self, mix: Mix, points: Floats) -> tuple[Indices, Floats, Arrays]:
        """Each row's label, each other class's share of the doubt in it, and the signs."""
        offset, width = mix.offset(points), mix.targets.shape[1]
        found = self._functions(points)
        scores, logits, errors_nearby = np.split(found, [width, 2 * width], axis=1)
        scores = scores + offset
        labels = scores.argmax(axis=1)
        rough, others = _log_odds(self._rough.logits(scores), labels)
        logistic_odds = _log_odds(logits + tuning.LOGITS_FOR_A_SCORE * offset, labels)[0]
        own = {name: values[labels] for name, values in self.by_class.items()}
        sharpness = np.full(len(labels), np.log(self._rough.sharpness / usual_sharpness(width)))
        signs = {
            "constant": np.ones(len(labels)),
            "rough": rough,
            "logistic": logistic_odds,
            "sharpness": sharpness,
            "separation": own["separation"],
            "rough * sharpness": rough * sharpness,
            "rough * scatter": rough * own["scatter"],
            "rough * answers": rough * own["answers"],
            "rough * errors nearby": rough * errors_nearby[:, 0],
            "logistic * errors": logistic_odds * own["errors"],
        }
        return labels, others, signs


def chance_of_label(odds: Floats, tied: Floats) -> Floats:
    """The chance for these log `odds`, kept softly above those at which its rival is `tied`."""
    return logistic(tied + np.logaddexp(0, 4 * (odds - tied)) / 4 + LEAST_LEAD)


def _log_odds(logits: Floats, labels: Indices) -> tuple[Floats, Floats]:
    """The log odds of each row's label against all other classes, and how those share the rest."""
    own, others = logits[np.arange(len(labels)), labels], logits.copy()
    others[np.arange(len(labels)), labels] = -np.inf
    best = others.max(axis=1, keepdims=True)
    odds = np.exp(others - best)
    total = odds.sum(axis=1, keepdims=True)
    return (own - (best + np.log(total))[:, 0]).astype(float), odds / total


def _second_opinions(mix: Mix) -> Floats:
    """The duals of two more regressions on the answers, side by side. A logistic one gives each
    class a logit which, unlike a score, goes on rising far from a boundary. The last column says
    how much larger than usual the left-out errors are near a row."""
    count, width = mix.targets.shape
    duals = np.zeros((count, width + 1))
    basis = evenly(np.arange(count), MOST_IN_THE_BASIS)
    if not count:
        return duals
    likeness = mix.likeness(mix.points, mix.points[basis]).astype(float)
    gram, own = likeness.T @ likeness, likeness[basis] + 1e-3 * np.eye(len(basis))
    offset = tuning.LOGITS_FOR_A_SCORE * mix.offset(mix.points)
    # Boehning's bound on the curvature lets all the steps share one inverse. They are Nesterov's.
    inverse = np.linalg.inv(gram / 2 + tuning.LOGISTIC_PENALTY * own)
    latest = ahead = np.zeros((len(basis), width))
    for step in range(LOGISTIC_STEPS):
        missed = mix.targets - softmax(likeness @ ahead + offset)
        slope = likeness.T @ missed - tuning.LOGISTIC_PENALTY * own @ ahead
        before = latest
        latest = ahead + inverse @ slope
        ahead = latest + step / (step + 3) * (latest - before)
    errors = ((mix.targets - mix.left_out) ** 2).sum(axis=1)
    nearby = np.linalg.solve(
        gram + tuning.ERRORS_PENALTY * own, likeness.T @ (errors - errors.mean())
    )
    duals[basis] = np.c_[latest, nearby]
    return duals
