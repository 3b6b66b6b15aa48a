"""Whether `aim` keeps its promise on real sets, and what it costs beside two other ways.

One is the best plan of "ask n, then audit m", chosen with hindsight: the least n + m with which a
random audit's 95% interval would lie above the aim at least half of the time. The other is the
method of Candes, Ilyas and Zrnic on a model of 200 answers, at its best size of sample.
"""

from pathlib import Path

import numpy as np
from scipy.stats import hypergeom

from askless import Project
from askless.arrays import Array
from askless.quality.intervals import wilson_bounds
from benchmarks.common import drive, fresh_file, parser, report, run_all, split_set

AIMS = (0.9, 0.95, 0.98, 0.99)
SAMPLES = (25, 50, 100, 200, 400, 800)
SKIPPED_IF_WRONG, SKIPPED_IF_RIGHT = 0.05, 0.001


def to_the_promise(job: tuple[Path, int, float]) -> tuple[float, float, float, float]:
    """The answers, whether it promised, the accuracy, and the answers foreseen after the first 50.

    From the third seed on, the expert skips some items, and more of those that are hard.
    """
    file, seed, aim = job
    known, rng = split_set(file, seed), np.random.default_rng(seed)
    project, y, foreseen = Project(known.pool, seed=seed), known.pool_labels, np.nan
    is_skipped = np.zeros(len(y), bool)
    if seed >= 2:
        some = Project(known.pool, labels=dict(enumerate(y[:200])))
        chance = np.where(some.predict() == y, SKIPPED_IF_RIGHT, SKIPPED_IF_WRONG)
        is_skipped = rng.random(len(y)) < chance
    project.aim(aim)
    while not (advice := project.advice()).stop:
        progress = project.progress()
        if np.isnan(foreseen) and progress["answered"] >= 50 and advice.left:
            foreseen = progress["answered"] + advice.left
        items = project.ask(max(progress["answered"] // 40, 2))
        if not items or progress["aim"]["phase"] == "blocked":
            break
        project.tell_all({item: y[item] for item in items if not is_skipped[item]})
        for item in np.array(items)[is_skipped[items]].tolist():
            project.skip(item)
    return len(project.labels), advice.stop, float(np.mean(project.predict() == y)), foreseen


def other_ways(job: tuple[Path, int]) -> list[tuple[float, float]]:
    """For each aim, the answers of the best plan and of the paper's method."""
    known = split_set(*job)
    project, y = Project(known.pool, seed=job[1]), known.pool_labels
    best, paper, count = np.full(len(AIMS), float(len(y))), [], 0
    while count < min(max(best.max(), 200), len(y) - 10):
        step = min(max(count // 12, 5), 200 - count if count < 200 else len(y))
        count += len(drive(project, y, step, max(count // 40, 2)))
        wrong = project.predict() != y
        best = np.minimum(best, [count + plain_audit(wrong.sum(), len(y), count, a) for a in AIMS])
        if count == 200:
            doubt = 1 - project.predict_proba().max(axis=1)
            rest = np.setdiff1d(range(len(y)), list(project.labels))
            paper = [count + papers_method(wrong[rest], doubt[rest], len(y), aim) for aim in AIMS]
    return list(zip(best, paper, strict=True))


def plain_audit(errors: int, items: int, answered: int, aim: float) -> float:
    if items == answered:
        return 0
    sizes = np.unique(np.geomspace(1, items - answered, 60).round().astype(int))
    found = hypergeom.median(items - answered, errors, sizes) if errors else 0 * sizes
    left = items - answered - sizes
    most = wilson_bounds(found / sizes, 1 / (1 / sizes + 1 / np.maximum(left, 1)))[1] * left
    return float(sizes[most <= (1 - aim) * items].min())


def papers_method(wrong: Array, doubt: Array, items: int, aim: float) -> float:
    """With Wilson's one-sided bound, which is tighter than those that always hold."""
    rng, wrong, z = np.random.default_rng(0), wrong[np.argsort(doubt)], 1.645
    costs = []
    for size in (size for size in SAMPLES if size < len(wrong)):
        drawn = rng.integers(len(wrong), size=(20, size))
        times = np.array([np.bincount(each, minlength=len(wrong)) for each in drawn])
        rate = np.cumsum(times * wrong, axis=1) / size
        spread = z * np.sqrt(rate * (1 - rate) / size + z**2 / 4 / size**2)
        bound = (rate + z**2 / (2 * size) + spread) / (1 + z**2 / size)
        is_trusted = bound * len(wrong) <= (1 - aim) * items
        costs.append(np.mean(np.sum(~is_trusted | (times > 0), axis=1)))
    return float(min(costs, default=len(wrong)))


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, file = sorted(args.data.glob("*.npz")), fresh_file(args.out, "aim.md")
    seeds = range(1 if args.quick else 4)
    jobs = [(each, seed, aim) for each in sets for seed in seeds for aim in AIMS]
    ours = np.reshape(
        run_all(to_the_promise, jobs, "Aiming", args.workers), (len(sets), len(seeds), -1, 4)
    )
    answers, promised, accuracy, foreseen = np.moveaxis(ours, -1, 0)
    splits = [(each, seed) for each in sets for seed in seeds[:2]]
    others = np.reshape(
        run_all(other_ways, splits, "Planning", args.workers), (len(sets), -1, len(AIMS), 2)
    )
    own, plan, paper = (each.mean(axis=1) for each in (answers[:, :2], *np.moveaxis(others, -1, 0)))

    rows = [
        [each.stem, *(f"{a:.0f} / {b:.0f} / {c:.0f}" for a, b, c in zip(*cells, strict=True))]
        for each, *cells in zip(sets, own, plan, paper, strict=True)
    ]
    for name, ratios in (
        ("aim over the best plan", own / plan),
        ("the paper's over aim", paper / own),
    ):
        means = np.exp(np.log(ratios).mean(axis=0))
        rows.append([f"{name}: {np.exp(np.log(means).mean()):.2f}", *means.round(2)])
    report(
        file, "Answers in all: aim / the best plan / the paper's", ["Set", *map(str, AIMS)], rows
    )
    is_kept = (accuracy >= np.array(AIMS) - 1e-9)[promised > 0]
    off = np.exp(np.nanmedian(np.abs(np.log(foreseen / answers))[promised > 0]))
    header = ["Runs", "Promises", "Kept", "The estimate after 50 answers is off by, at the median"]
    report(file, "Promises", header, [[promised.size, len(is_kept), is_kept.sum(), f"{off:.2f}x"]])


if __name__ == "__main__":
    main()
