"""Whether confidence means what it says, falls for unseen classes, and drift is seldom claimed."""

import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from askless import AsklessWarning, Project
from askless.arrays import Array
from benchmarks.common import class_gap, drive, fresh_file, parser, report, run_all, split_set

ANSWERS, SURE, BATCHES = 150, 0.8, (5, 20, 50, 100, 300)
FEWEST_CLASSES_TO_KEEP_SOME_OUT = 10
# With fewer wrong labels than this, an AUROC is left out as mere noise.
FEWEST_ERRORS = 5


def calibration_error(confidence: Array, right: Array) -> float:
    bins = np.array_split(np.argsort(confidence), 10)
    return float(np.mean([abs(confidence[at].mean() - right[at].mean()) for at in bins]))


def auroc(confidence: Array, right: Array) -> float:
    return roc_auc_score(right, confidence) if np.sum(~right) >= FEWEST_ERRORS else np.nan


def on_ordinary_data(job: tuple[Path, int]) -> list[float]:
    known = split_set(*job)
    project, y = Project(known.pool, seed=job[1]), known.pool_labels
    rest = np.setdiff1d(range(len(y)), asked := drive(project, y, ANSWERS))
    confidence, labels = project.predict_proba().max(axis=1)[rest], project.predict()[rest]
    right, scaled = labels == y[rest], scale(known.pool.astype(float))
    peer = LogisticRegression(max_iter=1000).fit(scaled[asked], y[asked])
    with warnings.catch_warnings(record=True, action="always", category=AsklessWarning) as notices:
        new = project.predict_proba(known.test)
        for size in BATCHES:
            project.predict(known.test[-size:])
    is_right = np.array(project.classes)[new.argmax(axis=1)] == known.test_labels
    return [
        calibration_error(confidence, right),
        class_gap(labels, confidence, right),
        auroc(confidence, right),
        auroc(peer.predict_proba(scaled[rest]).max(axis=1), peer.predict(scaled[rest]) == y[rest]),
        calibration_error(new.max(axis=1), is_right),
        len(notices) / (len(BATCHES) + 1),
    ]


def with_classes_kept_out(job: tuple[Path, int]) -> list[float]:
    known, rng = split_set(*job), np.random.default_rng(job[1])
    unseen = rng.choice(np.unique(known.pool_labels), 3, replace=False)
    is_kept, is_unseen = ~np.isin(known.pool_labels, unseen), np.isin(known.test_labels, unseen)
    drive(project := Project(known.pool[is_kept], seed=job[1]), known.pool_labels[is_kept], ANSWERS)
    with warnings.catch_warnings(action="ignore", category=AsklessWarning):
        is_sure = project.predict_proba(known.test).max(axis=1) > SURE
    return [is_sure[is_unseen].mean(), is_sure[~is_unseen].mean()]


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, file = sorted(args.data.glob("*.npz")), fresh_file(args.out, "confidence.md")
    # The constants were chosen on the seeds before these.
    seeds = range(8, 9 if args.quick else 11)
    ordinary = ["Error in the pool", "Gap in a class", "AUROC", "Logistic regression's"]
    many = [s for s in sets if len(set(np.load(s)["y"])) >= FEWEST_CLASSES_TO_KEEP_SOME_OUT]
    for measure, chosen, header in (
        (on_ordinary_data, sets, [*ordinary, "Error on new rows", "Notices of drift"]),
        (with_classes_kept_out, many, ["Unseen and sure", "Others sure"]),
    ):
        results = run_all(
            measure, [(each, seed) for each in chosen for seed in seeds], "Asking", args.workers
        )
        means = np.ma.masked_invalid(np.reshape(results, (len(chosen), len(seeds), -1))).mean(
            axis=1
        )
        rows = [[each.stem, *row.round(3)] for each, row in zip(chosen, means, strict=True)]
        rows.append(["mean", *means.mean(axis=0).round(3)])
        report(file, measure.__name__.replace("_", " "), ["Set", *header], rows)


if __name__ == "__main__":
    main()
