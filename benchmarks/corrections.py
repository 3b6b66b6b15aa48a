"""What right answers do to the other labels, when the expert picks the items."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from askless import Project
from askless.arrays import Array
from benchmarks.common import drive, fresh_file, parser, report, run_all, split_set

STARTS = "guesses", "half of the guesses", "60 answers"
ITEMS, KNOWN_TO_THE_GUESSER = 2500, 120

Habit = Callable[[Array, Array, Array], Array]
"""From which labels are wrong, which items are of the class that is missed most, and all the items
in a random order, to those that get an answer."""
HABITS: dict[str, Habit] = {
    "6 mends of one class": lambda wrong, own, order: order[(wrong & own)[order]][:6],
    "24 mends of one class": lambda wrong, own, order: order[(wrong & own)[order]][:24],
    "every mend of one class": lambda wrong, own, order: order[(wrong & own)[order]],
    "150 confirmations of one class": lambda wrong, own, order: order[(own & ~wrong)[order]][:150],
    "60 mends": lambda wrong, own, order: order[wrong[order]][:60],
    "every mend": lambda wrong, own, order: order[wrong[order]],
    "100 random answers": lambda wrong, own, order: order[:100],
}


def started(how: str, X: Array, y: Array, seed: int) -> Project:
    if how == "60 answers":
        drive(project := Project(X, seed=seed), y, 60, batch=10)
        return project
    scaled, known = scale(X.astype(float)), slice(KNOWN_TO_THE_GUESSER)
    guesses = KNeighborsClassifier(3).fit(scaled[known], y[known]).predict(scaled)
    rows = range(0, len(y), 1 if how == "guesses" else 2)
    return Project(X, seed=seed, guesses={row: guesses[row] for row in rows})


def gains(job: tuple[Path, str, int]) -> list[float]:
    """For each habit, in points, on the items that have no answer."""
    file, how, seed = job
    known = split_set(file, seed)
    X, y = known.pool[:ITEMS], np.unique(known.pool_labels[:ITEMS], return_inverse=True)[1]
    project = started(how, X, y, seed)
    order = np.random.default_rng(seed).permutation(np.setdiff1d(range(len(y)), [*project.labels]))
    wrong, found = project.predict() != y, []
    own = y == np.bincount(y[wrong], minlength=1).argmax()
    for habit in HABITS.values():
        picked = habit(wrong, own, order)
        if not len(picked):
            found.append(0.0)
            continue
        project.tell_all({int(row): y[row] for row in picked})
        rest = np.setdiff1d(order, picked)
        found.append(100 * (wrong[rest].mean() - (project.predict() != y)[rest].mean()))
        project.undo()
    return found


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, seeds = sorted(args.data.glob("*.npz")), range(1 if args.quick else 3)
    jobs = [(each, how, seed) for how in STARTS for each in sets for seed in seeds]
    results = run_all(gains, jobs, "Mending", args.workers)
    by_set = np.reshape(results, (len(STARTS), len(sets), len(seeds), -1)).mean(axis=2)
    rows = [
        [habit, *(f"{own.mean():+.1f} ({own.min():+.1f})" for own in by_set[..., at])]
        for at, habit in enumerate(HABITS)
    ]
    title = "Points gained on average (and on the worst set)"
    report(fresh_file(args.out, "corrections.md"), title, ["Answers", *STARTS], rows)


if __name__ == "__main__":
    main()
