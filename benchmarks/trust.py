"""Whether advice and doubts hold up, on a folder of sets with known labels."""

from pathlib import Path
from typing import Any

import numpy as np

from askless import Project
from benchmarks.common import drive, fresh_file, parser, report, run_all, split_set

ADVICE_AT = (50, 75, 100, 150, 200, 250, 300, 350, 400, 550, 700, 850)


def stopping(job: tuple[Path, int]) -> dict[str, Any]:
    known = split_set(*job)
    project, y = Project(known.pool, seed=job[1]), known.pool_labels
    last, advised = min(1000, len(y)), None
    for count in [*(at for at in ADVICE_AT if at < last), last]:
        drive(project, y, count - len(project.labels))
        accuracy = np.mean(project.predict(known.test) == known.test_labels)
        if advised is None and count < last and project.advice().stop:
            advised = count, accuracy
    count, then = advised or (np.inf, accuracy)
    return {"advised at": count, "cost": 100 * (accuracy - then)}


def wrong_answers_and_batches(job: tuple[Path, int]) -> dict[str, float]:
    """Accuracy is the mean over a run, tested every ten answers."""
    known, rng = split_set(*job), np.random.default_rng(job[1])
    y, classes = known.pool_labels, np.unique(known.pool_labels)
    others = classes[
        (np.searchsorted(classes, y) + rng.integers(1, len(classes), len(y))) % len(classes)
    ]
    told, found = np.where(rng.random(len(y)) < 0.1, others, y), {}
    for name, answers, batch in [("singly", y, 1), ("in tens", y, 10), ("a tenth wrong", told, 1)]:
        project, curve = Project(known.pool, seed=job[1]), []
        for _ in range(20):
            drive(project, answers, 10, batch)
            curve.append(np.mean(project.predict(known.test) == known.test_labels))
        found[name] = 100 * float(np.mean(curve))
    slips = {item for item in project.labels if told[item] != y[item]}
    doubted = {each["id"] for each in project.doubtful(30)}
    return found | {"slips found": len(slips & doubted) / len(slips)}


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, file = sorted(args.data.glob("*.npz")), fresh_file(args.out, "trust.md")
    for measure in (stopping, wrong_answers_and_batches):
        jobs = [(each, seed) for each in sets for seed in range(1 if args.quick else 2)]
        results = run_all(measure, jobs, measure.__name__, args.workers)
        values = np.array([list(each.values()) for each in results])
        rows = [
            [f"{each.stem} {seed}", *row.round(3)]
            for (each, seed), row in zip(jobs, values, strict=True)
        ]
        rows.append(["mean", *np.nanmean(values, axis=0).round(3)])
        report(file, measure.__name__.replace("_", " "), ["Set and seed", *results[0]], rows)


if __name__ == "__main__":
    main()
