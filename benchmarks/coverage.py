"""How often each interval holds the truth on real sets, in plain use and in awkward but honest use.

Each set has a few projects, and each of those many audits, which are undone again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import binom

from askless import Project
from askless.api import shared_by
from askless.arrays import Array
from askless.project.predicting import chances
from askless.project.steps.undoing import to_undo
from askless.quality.intervals import wilson_bounds
from benchmarks.common import drive, fresh_file, parser, report, run_all, split_set

WELLS, AUDIT = 12, 200
Held = Iterator[tuple[str, bool, float]]
"""An interval's name, whether it held, and its width."""


def plain(project: Project, y: Array, rng: np.random.Generator) -> Array:
    """Each use gives the truth as it then is."""
    project.tell_all({item: y[item] for item in project.audit(AUDIT)})
    return y


def with_no_audit(project: Project, y: Array, rng: np.random.Generator) -> Array:
    drive(project, y, int(rng.integers(1, 60)), batch=60)
    return y


def hard_items_skipped(project: Project, y: Array, rng: np.random.Generator) -> Array:
    """Half of those that the model gets wrong, and a few others, are left blank or skipped."""
    wrong, drawn = project.predict() != y, project.audit(AUDIT)
    hard = [item for item in drawn if rng.random() < (0.5 if wrong[item] else 0.02)]
    project.tell_all({item: y[item] for item in drawn if item not in hard})
    for item in hard[::4]:
        project.skip(item)
    return y


def partly_answered(project: Project, y: Array, rng: np.random.Generator) -> Array:
    project.tell_all({item: y[item] for item in project.audit(AUDIT)[: rng.integers(5, 100)]})
    return y


def in_two_parts(project: Project, y: Array, rng: np.random.Generator) -> Array:
    for _ in range(2):
        project.tell_all({item: y[item] for item in project.audit(AUDIT // 2)})
    return y


def more_answers_after(project: Project, y: Array, rng: np.random.Generator) -> Array:
    plain(project, y, rng)
    drive(project, y, int(rng.integers(10, 150)), batch=50)
    return y


def classes_merged(project: Project, y: Array, rng: np.random.Generator) -> Array:
    plain(project, y, rng)
    if len(project.classes) < 3:
        return y
    old, new = map(int, rng.choice(project.classes, 2, replace=False))
    project.rename(old, new)
    return np.where(y == old, new, y)


def a_class_deleted(project: Project, y: Array, rng: np.random.Generator) -> Array:
    plain(project, y, rng)
    if len(project.classes) > 2:
        project.remove_class(int(rng.choice(project.classes)))
    return y


Use = Callable[[Project, Array, np.random.Generator], Array]
USES: list[Use] = [
    *(plain, with_no_audit, hard_items_skipped, partly_answered),
    *(in_two_parts, more_answers_after, classes_merged, a_class_deleted),
]


def accuracies(project: Project, y: Array, open_rows: Array, truth: Array) -> Held:
    """`open_rows` had no answer when the audit was drawn, and `truth` is the model's on them."""
    found, labels = project.accuracy(), project.predict()
    measured = [
        ("accuracy", found, np.mean(labels == y)),
        ("the model's own", found.model, np.mean(truth == y[open_rows])),
    ]
    for kind, by_class, given, right in (
        ("the model's", found, truth, y[open_rows]),
        ("the export's", found.exported, labels, y),
    ):
        for at, label in enumerate(found.classes):
            is_given, is_member = given == label, right == label
            rare = " of a rare class" * bool(is_member.mean() < 0.03)
            if precision := by_class.precision[at]:
                measured.append((f"{kind} precision{rare}", precision, is_member[is_given].mean()))
            if recall := by_class.recall[at]:
                measured.append((f"{kind} recall{rare}", recall, is_given[is_member].mean()))
    for name, estimate, value in measured:
        low, high = estimate.interval
        yield name, low - 1e-9 <= value <= high + 1e-9, high - low


def shares(project: Project, y: Array, wells: Array) -> Held:
    for by, groups in (([], np.zeros(len(y), int)), (["well"], wells)):
        table = project.counts(by).drop_nulls("low")
        group, label = (table["well"] if by else 0 * table["count"]).to_numpy(), table["class"]
        counts = np.zeros((WELLS, y.max() + 1))
        np.add.at(counts, (groups, y), 1)
        truth = counts[group, label] / counts.sum(axis=1)[group]
        is_rare = counts.sum(axis=0)[label] < 0.03 * len(y)
        for value, low, high, rare in zip(truth, table["low"], table["high"], is_rare, strict=True):
            name = f"{'a rare' if rare else 'a'} class's share{' of a well' * bool(by)}"
            yield name, low - 1e-4 <= value <= high + 1e-4, high - low


def uneven_pool(file: Path, seed: int) -> tuple[Array, Array, Array]:
    """With every other seed one class is thinned to 2%. Wells differ in size, and widely in mix."""
    known, rng = split_set(file, seed), np.random.default_rng(seed)
    y = np.unique(known.pool_labels, return_inverse=True)[1]
    is_thinned = y == np.bincount(y).argsort()[-2]
    kept = ~is_thinned | (rng.random(len(y)) < (0.02 / is_thinned.mean() if seed % 2 else 1))
    X, y = known.pool[kept], y[kept]
    odds = rng.gamma(0.5, size=(y.max() + 1, WELLS)) * rng.uniform(0.2, 1, WELLS)
    return X, y, np.argmax(np.log(odds[y] + 1e-9) + rng.gumbel(size=(len(y), WELLS)), axis=1)


def trials(job: tuple[Path, int, int]) -> dict[tuple[str, str], list[tuple[float, float]]]:
    """For each use and interval, each run's share that held and their mean width."""
    file, seed, repeats = job
    (X, y, wells), rng = uneven_pool(file, seed), np.random.default_rng(seed)
    project = Project(pl.DataFrame({"well": wells}), features=X, seed=seed)
    drive(project, y, min((60, 150)[seed // 2 % 2], len(y) // 4), batch=5)
    open_rows, start = (
        np.setdiff1d(range(len(y)), list(project.labels)),
        shared_by(project).read(to_undo, None),
    )
    results = defaultdict(list)
    for use in USES * repeats:
        truth = use(project, y, rng)
        found = list(shares(project, truth, wells))
        if project.progress()["audited"]:
            own = chances(project._open, open_rows)  # Audited items' too, as if unanswered.
            model = np.array(project.classes)[own.argmax(axis=1)]
            found += accuracies(project, truth, open_rows, model)
            if use is plain and len(y) > 5 * AUDIT:
                results["plain", "cost"].append(
                    (cost_of_width(project, np.mean(model == y[open_rows])), 0)
                )
        for name in {name for name, _, _ in found}:
            results[use.__name__, name].append(
                tuple(np.mean([f[1:] for f in found if f[0] == name], 0))
            )
        while shared_by(project).read(to_undo, None) != start:
            project.undo()
    return results


def cost_of_width(project: Project, accuracy: float) -> float:
    """The audit's answers, over those that a plain random one needs for as narrow an interval."""
    found, sizes = project.accuracy(), np.arange(20, 3000, 10)
    right = binom.ppf(np.linspace(0.02, 0.98, 25)[:, None], sizes, accuracy)
    low, high = wilson_bounds(right / sizes, sizes)
    widths = (high - low).mean(axis=0)
    return found.answers / float(np.interp(-np.ptp(found.model.interval), -widths, sizes))


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, file = sorted(args.data.glob("*.npz")), fresh_file(args.out, "coverage.md")
    seeds, repeats = (2, 1) if args.quick else (8, 2)
    jobs = [(each, seed, repeats) for each in sets for seed in range(seeds)]
    runs = defaultdict(list)
    for result in run_all(trials, jobs, "Auditing", args.workers):
        for key, values in result.items():
            runs[key] += values
    costs = np.array(runs.pop(("plain", "cost")))[:, 0]
    names = sorted({name for _, name in runs})

    def cell(use: Use, name: str) -> str:
        if not (values := runs.get((use.__name__, name))):
            return ""
        held, width = np.mean(values, axis=0)
        return f"{held:.1%} of {len(values)} ({width:.2f})"

    rows = [[name, *(cell(use, name) for use in USES)] for name in names]
    header = ["Interval", *(use.__name__.replace("_", " ") for use in USES)]
    report(file, "The share that held, of so many runs (and the mean width)", header, rows)
    title = "An audit's answers, over a plain random one's for the same width"
    report(file, title, ["Mean", "Median"], [[costs.mean().round(2), np.median(costs).round(2)]])


if __name__ == "__main__":
    main()
