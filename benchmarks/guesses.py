"""Starting from guesses and class names, and several labels an item."""

import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import MultiLabelBinarizer, StandardScaler

from askless import Project
from benchmarks.common import drive, fresh_file, parser, report, run_all, table

TEXTS = {
    "banking77_train": ("names", (0, 50, 100, 200)),
    "clinc150": ("names", (0, 50, 100, 200)),
    "llm_stance": ("guesses", (0, 25, 100, 200)),
    "reuters": ("several", (100, 200)),
    "goemotions": ("several", (100, 200)),
}
TABLES = ("letter", "satimage_train", "pendigits_train", "spambase", "cells", "shuttle")
USELESS_ON = ("banking77_train", "llm_stance")
ITEMS, CHECKS, AUDITS = 4000, 100, 20


def texts_of(data, name):
    texts = pl.read_csv(next(data.rglob(f"{name}.csv.gz")))
    return texts.sample(min(len(texts), ITEMS), shuffle=True, seed=0)


def text_curve(job):
    data, name, seed = job
    (task, budgets), texts = TEXTS[name], texts_of(data, name)
    truth = [cell.split("|") if task == "several" else cell for cell in texts["label"]]
    options = {"guesses": "guess", "guess_confidence": "confidence"}
    if task != "guesses":
        names = sorted({name for cell in texts["label"] for name in cell.split("|")})
        options = {"classes": names, "multi_label": task == "several"}
    project, curve = Project(texts.drop("label"), seed=seed, **options), []
    for budget in budgets:
        drive(project, truth, budget - len(project.labels))
        rest, predicted = np.setdiff1d(range(len(truth)), list(project.labels)), project.predict()
        curve.append(scores([truth[row] for row in rest], predicted[rest]))
    return curve


def lost_on_texts(job):
    """The points that names such as `c12`, or shuffled guesses, lose at 50, 100 and 200 answers."""
    data, name, seed = job
    texts, rng, curves = texts_of(data, name), np.random.default_rng(seed), []
    truth = np.array([f"c{code}" for code in np.unique(texts["label"], return_inverse=True)[1]])
    useless = {"classes": np.unique(truth).tolist()}
    if TEXTS[name][0] == "guesses":
        useless = {"guesses": rng.permutation(truth)}
    for options in ({}, useless):
        project = Project(texts.select("text"), seed=seed, **options)
        for more in (50, 50, 100):
            drive(project, truth, more)
            curves.append(100 * np.mean(project.predict() == truth))
    return np.subtract(curves[:3], curves[3:])


def scores(truth, predicted):
    """Accuracy; or for lists, micro and macro F1."""
    if not isinstance(truth[0], list):
        return [np.mean(predicted == truth)]
    flags = MultiLabelBinarizer().fit([*truth, *predicted])
    right, given = flags.transform(truth), flags.transform(predicted)
    present = np.flatnonzero(right.any(axis=0))
    return [f1_score(right, given, average=how, labels=present) for how in ("micro", "macro")]


def spoilt(X, y, rng):
    """A twentieth wrong at random. As many more, from one side of the largest classes, are each
    given the next class."""
    classes, count, old = y.max() + 1, len(y) // 20, y.copy()
    among = np.flatnonzero(np.isin(y, np.argsort(-np.bincount(y))[: max(classes // 6, 1)]))
    side = among[np.argsort(X[among] @ rng.normal(size=X.shape[1]))[:count]]
    others = rng.choice(np.setdiff1d(np.arange(len(y)), side), count, replace=False)
    old[side] = (y[side] + 1) % classes
    old[others] = (y[others] + rng.integers(1, classes, count)) % classes
    return old


def cleanlab_errors(X, y, old):
    """The fewer of those that it leaves with and without relabelling what it flags."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores

    chances = cross_val_predict(LogisticRegression(max_iter=500), X, old, method="predict_proba")
    checked = np.argsort(get_label_quality_scores(old, chances))[:CHECKS]
    relabelled = np.where(find_label_issues(old, chances, n_jobs=1), chances.argmax(axis=1), old)
    return min(np.delete(labels != y, checked).sum() for labels in (old, relabelled))


def on_a_table(job):
    data, name, seed = job
    (X, y), rng = table(data, name), np.random.default_rng(seed)
    rows = rng.permutation(len(y))[:ITEMS]
    X, y = StandardScaler().fit_transform(X[rows]), np.unique(y[rows], return_inverse=True)[1]
    old, curves = spoilt(X, y, rng), []
    for guesses in (None, rng.permutation(old)):
        project = Project(X, guesses=guesses, seed=seed)
        for more in (50, 50):
            drive(project, y, more)
            curves.append(100 * np.mean(project.predict() == y))
    drive(project := Project(X, guesses=old, seed=seed), y, CHECKS)
    left, held = np.sum(project.predict() != y), 0
    for _ in range(AUDITS):
        project.tell_all({item: y[item] for item in project.audit(100)})
        low, high = project.accuracy().guesses.interval
        held += low <= np.mean(old == y) <= high
        project.undo()
        project.undo()
    lost = np.subtract(curves[:2], curves[2:])
    return np.sum(old != y), cleanlab_errors(X, y, old), left, 100 * held / AUDITS, *lost


def waits(rows, answers=200):
    """The median of `tell` and `ask` in the second half, in milliseconds."""
    X, y = make_blobs(rows, 16, centers=10, cluster_std=4, random_state=0)
    rng = np.random.default_rng(0)
    flags = X @ rng.normal(size=(16, 30)) > 30
    for title, options, truth in (
        ("neither", {}, y.__getitem__),
        ("guesses", {"guesses": spoilt(X, y, rng)}, y.__getitem__),
        ("30 labels", {"multi_label": True}, lambda row: np.flatnonzero(flags[row])),
    ):
        (item,), times = (project := Project(X, **options)).ask(), []
        for _ in range(answers):
            start = time.perf_counter()
            project.tell(item, truth(item))
            (item,) = project.ask()
            times.append(time.perf_counter() - start)
        yield title, f"{1000 * np.median(times[answers // 2 :]):.1f}"


def main():
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", default=["texts", "useless", "tables", "wait"])
    args = options.parse_args()
    file, seeds = fresh_file(Path(args.out), "guesses.md"), range(1 if args.quick else 4)

    def means(function, name):
        jobs = [(args.data, name, seed) for seed in seeds]
        return np.mean(run_all(function, jobs, name, args.workers), axis=0)

    for name, (task, budgets) in TEXTS.items() if "texts" in args.parts else ():
        cells = (" / ".join(f"{100 * v:.1f}" for v in each) for each in means(text_curve, name))
        report(file, f"{task} on {name}", ["Answers", *budgets], [["%", *cells]])
    if "useless" in args.parts:
        rows = [[name, *means(lost_on_texts, name).round(1)] for name in USELESS_ON]
        report(file, "Points lost to useless names or guesses", ["Set", 50, 100, 200], rows)
    if "tables" in args.parts:
        head = ["Set", "Errors", "cleanlab leaves", "askless leaves", "Intervals that held (%)"]
        head += [f"Points lost to shuffled guesses at {count}" for count in (50, 100)]
        rows = [[name, *means(on_a_table, name).round(1)] for name in TABLES]
        report(file, "An old column of labels", head, rows)
    if "wait" in args.parts:
        report(file, "The wait", ["With", "ms"], waits(50_000 if args.quick else 1_000_000))


if __name__ == "__main__":
    main()
