"""How many answers askless needs, on whole pools, rare classes, images, mixed tables and text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from askless import Project
from askless.arrays import Array
from askless.simulate import LabelledData, learning_curve, measure, read_labelled
from benchmarks.common import drive, fresh_file, mnist, parser, report, run_all, table

THINNED_TO = 0.001
REAL = [
    ("images/wbc", 60, {}),
    ("images/bccd", 60, {}),
    ("tables/adult.csv.gz", 200, {}),
    ("texts/sms_spam.csv.gz", 100, {"text_model": "none"}),
    ("texts/sms_spam.csv.gz", 100, {}),
    ("texts/banking77_train.csv.gz", 400, {"text_model": "none"}),
    ("texts/banking77_train.csv.gz", 400, {}),
]


@dataclass
class Job:
    data: Path
    name: str
    seed: int


def whole_pool(job: Job) -> list[float]:
    (X, y), size = (
        (mnist(job.data), 60_000) if "mnist" in job.name else (table(job.data, "letter"), 16_000)
    )
    if "shuffled" in job.name:  # The rows then do not look like pictures, and get no strokes.
        X = X[:, np.random.default_rng(0).permutation(X.shape[1])]
    curve = learning_curve(
        LabelledData(X[:size], y[:size], X[size:], y[size:]), 1000, 1, 100, seed=job.seed
    )
    return [point["accuracy"] for point in curve if point["labels"] in (200, 500, 1000)]


def questions_to_meet_every_class(job: Job) -> float:
    X, y = table(job.data, job.name)
    met = y[drive(Project(X, seed=job.seed), y, 200)]
    firsts = np.unique(met, return_index=True)[1]
    return firsts.max() + 1 if len(firsts) == y.max() + 1 else np.inf


def margin_sampling(X: Array, y: Array, budget: int, rng: np.random.Generator) -> Any:
    """A forest that asks for its smallest margins, five at a time, after ten random rows."""
    asked, forest = (
        list(rng.choice(len(X), 10, replace=False)),
        RandomForestClassifier(random_state=0),
    )
    while len(asked) < budget:
        rows = np.setdiff1d(rng.choice(len(X), 20_000), asked)
        shares = np.sort(forest.fit(X[asked], y[asked]).predict_proba(X[rows]), axis=1)
        margin = shares[:, -1] - shares[:, -2] if shares.shape[1] > 1 else np.zeros(len(rows))
        asked += list(rows[np.lexsort([rng.random(len(rows)), margin])[:5]])
    return forest.fit(X[asked], y[asked])


def thinned(job: Job) -> list[float]:
    """The rare class's recall and the macro-F1: askless's, then margin sampling's."""
    (X, y), rng = table(job.data, job.name), np.random.default_rng(job.seed)
    rare = 0 if job.name == "skin" else rng.integers(y.max() + 1)
    test, pool = np.split(rng.permutation(len(X)), [min(len(X) // 5, 10_000)])
    others = pool[y[pool] != rare]
    kept = pool[y[pool] == rare][: round(len(others) * THINNED_TO / (1 - THINNED_TO))]
    pool = rng.permutation(np.r_[others, kept])
    project = Project(X[pool], seed=job.seed)
    drive(project, y[pool], 200)
    figures = []
    for model in (project, margin_sampling(X[pool], y[pool], 200, rng)):
        predicted = model.predict(X[test])
        figures += [
            np.mean(predicted[y[test] == rare] == rare),
            measure(y[test], predicted)["macro_f1"],
        ]
    return figures


def main() -> None:
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", help="of whole, rare and real; by default all")
    args = options.parse_args()
    parts, file = args.parts or ["whole", "rare", "real"], fresh_file(args.out, "labels.md")

    def results(function: Any, name: str, seeds: int) -> Array:
        jobs = [Job(args.data, name, seed) for seed in range(1 if args.quick else seeds)]
        return np.array(run_all(function, jobs, name, args.workers))

    def percents(runs: Array) -> list[str]:
        return [f"{100 * value:.1f}" for value in np.mean(runs, axis=0)]

    if "whole" in parts:
        names = ("mnist", "mnist, shuffled", "letter")
        rows = [[name, *percents(results(whole_pool, name, 2))] for name in names]
        report(file, "Whole pools", ["Set", "at 200", "at 500", "at 1,000"], rows)
    if "rare" in parts:
        counts = results(questions_to_meet_every_class, "shuttle", 7)
        report(
            file,
            "Questions to meet all of shuttle's classes",
            ["Median", "Each"],
            [[np.median(counts), counts]],
        )
        header = ["Set", "Recall", "Macro-F1", "Margin sampling: recall", "Macro-F1"]
        rows = [[name, *percents(results(thinned, name, 10))] for name in ("skin", "letter")]
        report(file, "One class thinned to 0.1%, 200 answers", header, rows)
    if "real" in parts:
        rows = []
        for path, budget, reading in REAL:
            split, seeds = (
                read_labelled(args.data / path, "label", **reading),
                range(1 if args.quick else 5),
            )
            runs = [
                [next(learning_curve(split(s), budget, 1, budget, seed=s))["accuracy"]]
                for s in seeds
            ]
            rows.append([path, reading or "", budget, *percents(np.array(runs))])
        report(file, "Files as they are", ["Data", "Options", "Answers", "Accuracy"], rows)


if __name__ == "__main__":
    main()
