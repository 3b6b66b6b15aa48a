"""Fits the weights of the signs behind the confidence, and prints them for `tuning.py`.

Run it again whenever the committee changes. Each set is labelled in three ways: by questions, at
random, and by questions after a weak model's guesses. A set with several classes is also labelled
with one class cut into two that overlap, as few public sets have both such classes and clean ones.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.ensemble import ExtraTreesClassifier

from askless import Project
from askless.arrays import Array
from askless.learners.committee.confidence import chance_of_label
from askless.learners.tuning import SIGN_WEIGHTS
from benchmarks.common import class_gap, drive, fresh_file, parser, report, run_all, split_set

# How much the labels count after so many answers.
BUDGETS = {10: 0.3, 25: 0.5, 60: 1.0, 150: 1.5, 400: 1.0, 1200: 0.7}
STARTS = ("asked", "asked", "random", "guessed")
ROWS_JUDGED, FOLDS = 500, 4


class Moment(NamedTuple):
    """Some of a project's labels, after so many `answers`. Each array has a row for each label."""

    file: Path
    answers: int
    labels: Array
    is_right: Array
    signs: Array
    """With the trust in them multiplied in."""
    rough: Array
    tied: Array
    even: float
    kept: float
    """The confidence is moved towards `even`, but for this part."""

    def confidence(self, weights: Array) -> Array:
        chance = chance_of_label(self.rough + self.signs @ weights, self.tied)
        return (self.even + (chance - self.even) * self.kept).clip(1e-5, 1 - 1e-5)

    def log_loss(self, weights: Array) -> float:
        """A small class counts for more than its share."""
        confidence = self.confidence(weights)
        losses = -np.log(np.where(self.is_right, confidence, 1 - confidence))
        return float(np.average(losses, weights=np.bincount(self.labels)[self.labels] ** -0.3))


def with_an_overlap(X: Array, y: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Three of the classes, with one of them cut in two by a blurred plane."""
    names, sizes = np.unique(y, return_counts=True)
    kept = rng.permutation(names[np.argsort(-sizes)[:6]])[:3]
    X, y = X[np.isin(y, kept)], y[np.isin(y, kept)]
    own = np.flatnonzero(y == kept[0])
    side = (X[own] - X[own].mean(0)) / (X[own].std(0) + 1e-6) @ rng.normal(size=X.shape[1])
    y[own[side / side.std() + rng.normal(0, rng.uniform(0.7, 2), len(own)) > 0]] = "-"
    return X, y


def moments_of(job: tuple[Path, int, bool]) -> list[Moment]:
    file, seed, overlaps = job
    known, rng, start = split_set(file, seed), np.random.default_rng(seed), STARTS[seed]
    X, y, guesses = known.pool, known.pool_labels.astype(str), None
    if overlaps:
        if len(set(y)) < 4 or np.sort(np.unique(y, return_counts=True)[1])[-3] < 200:
            return []
        X, y = with_an_overlap(X, y, rng)
    if start == "guessed":
        some = rng.permutation(len(y))[: min(15 * len(set(y)), 300)]
        guesses = ExtraTreesClassifier(30, random_state=seed).fit(X[some], y[some]).predict(X)
    project, found = Project(X, seed=seed, guesses=guesses), []
    for budget in (each for each in BUDGETS if each < 0.6 * len(y)):
        if start == "random":
            project.tell_all(dict(enumerate(y[:budget])), chosen="random")
        drive(project, y, budget - len(project.labels), 1 if budget <= 150 else 20)
        project.guess(0)  # This fits the committee.
        committee = project._open.loop.committee
        if confidence := committee.confidence:
            rows = rng.permutation(np.setdiff1d(range(len(y)), list(project.labels)))[:ROWS_JUDGED]
            labels, others, signs = confidence.signs(committee._mix, committee.points(rows))
            names = np.array(committee.classes_for(project._open.state.encoded()))
            weighed = confidence.trust * np.column_stack([signs[name] for name in SIGN_WEIGHTS])
            odds = weighed, signs["rough"], np.log(others.max(axis=1))
            evening = 1 / len(names), confidence.kept
            found.append(Moment(file, budget, labels, names[labels] == y[rows], *odds, *evening))
    return found


def fitted(moments: list[Moment]) -> Array:
    """An accurate set has small losses, and so is given more weight."""
    errors = np.array([1 - each.is_right.mean() for each in moments]).clip(0, 0.25)
    counts = np.array([BUDGETS[each.answers] for each in moments]) / np.sqrt(errors + 0.03)

    def loss(weights: Array) -> float:
        losses = [each.log_loss(weights) for each in moments]
        return float(np.average(losses, weights=counts) + 1e-4 * weights @ weights)

    return minimize(loss, list(SIGN_WEIGHTS.values()), method="BFGS", options={"gtol": 2e-4}).x


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, seeds = sorted(args.data.glob("*.npz")), range(1 if args.quick else len(STARTS))
    jobs = [(each, seed, overlaps) for each in sets for seed in seeds for overlaps in (False, True)]
    moments = [each for run in run_all(moments_of, jobs, "Labelling", args.workers) for each in run]
    fold_of = {file: at % FOLDS for at, file in enumerate(sets)}
    parts = [[each for each in moments if fold_of[each.file] != fold] for fold in range(FOLDS)]
    *without, weights = run_all(fitted, [*parts, moments], "Fitting", args.workers)
    ways = {
        "one sharpness": [0 * weights] * FOLDS,
        "fitted on the other sets": without,
        "fitted on all": [weights] * FOLDS,
    }
    rows = []
    for budget in sorted({each.answers for each in moments}):
        for name, by_fold in ways.items():
            own = [(m, by_fold[fold_of[m.file]]) for m in moments if m.answers == budget]
            gaps = [class_gap(m.labels, m.confidence(w), m.is_right) for m, w in own]
            losses = [m.log_loss(w) for m, w in own]
            rows.append([budget, name, f"{np.mean(gaps):.3f}", f"{np.mean(losses):.3f}"])
    file = fresh_file(args.out, "fit_confidence.md")
    report(file, "The fit", ["Answers", "Confidence", "Gap in a class", "Log loss"], rows)
    report(
        file, "The weights", ["Sign", "Weight"], zip(SIGN_WEIGHTS, weights.round(2), strict=True)
    )


if __name__ == "__main__":
    main()
