"""What each part of the default strategy earns, on a folder of sets with known labels."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from askless.learners.committee.kernels import Blend, Kernel, Linear
from askless.learners.committee.lineup import kernels_for
from askless.simulate import learning_curve
from benchmarks.common import fresh_file, parser, report, run_all, split_set


def role(kernel: Kernel) -> str:
    """Its name in docs/auto.md. Their number and order differ from set to set."""
    if isinstance(kernel, Linear):
        return "graph" if kernel.view.endswith("graph") else "linear"
    return "blend" if isinstance(kernel, Blend) else "relevance"


def without(*roles: str) -> Callable[..., Any]:
    return lambda *args: [kernel for kernel in kernels_for(*args) if role(kernel) not in roles]


MEMBERS, AUTO = "askless.learners.committee.lineup.kernels_for", "askless.strategies.auto"
CHANGES: dict[str, dict[str, Any]] = {
    "nothing": {},
    "the blend member alone": {MEMBERS: without("graph", "linear", "relevance")},
    "no graph member": {MEMBERS: without("graph")},
    "no linear member": {MEMBERS: without("linear")},
    "no relevance member": {MEMBERS: without("relevance")},
    "equal weights": {"askless.learners.tuning.EQUAL_WEIGHTS_PRIOR": 1e9},
    "no whitening": {
        "askless.learners.committee.views.local_whitening": lambda p: np.eye(p.shape[1], dtype="f4")
    },
    "no strokes": {"askless.learners.committee.strokes.image_width": lambda _: 0},
    "coverage without doubt": {f"{AUTO}.working_set.ANSWERS_BEFORE_DOUBT": 10**9},
    "doubt without coverage": {
        f"{AUTO}.working_set.ODDS_POWER": 15,
        f"{AUTO}.working_set.WORTH_POWER": 15,
        f"{AUTO}.shortlist.Shortlist.picks": lambda self, free, most: (
            int(row) for row in self.rows[np.argsort(-self.worth)] if free[row]
        ),
    },
    "no scouting or hunting": {f"{AUTO}.scout.FIRST_SCOUT": 10**9, f"{AUTO}.hunt.RARE": 0},
}


def mean_accuracy(job: tuple[str, Path, int]) -> float:
    change, file, seed = job
    with ExitStack() as patches:
        for target, value in CHANGES[change].items():
            patches.enter_context(patch(target, value))
        curve = learning_curve(split_set(file, seed), 200, 1, 20, seed=seed)
        return 100 * float(np.mean([point["accuracy"] for point in curve]))


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, seeds = sorted(args.data.glob("*.npz")), range(1 if args.quick else 2)
    jobs = [(change, file, seed) for change in CHANGES for file in sets for seed in seeds]
    results = run_all(mean_accuracy, jobs, "Runs", args.workers)
    means = np.reshape(results, (len(CHANGES), len(sets), -1)).mean(axis=2)
    rows = [
        [
            change,
            f"{each.mean():.2f}",
            f"{gap.mean():+.2f}",
            f"{gap.min():+.1f} on {sets[gap.argmin()].stem}",
        ]
        for change, each, gap in zip(CHANGES, means, means - means[0], strict=True)
    ]
    header = ["Change", "Mean accuracy", "Points", "Worst set"]
    report(fresh_file(args.out, "ablation.md"), "Ablation", header, rows)


if __name__ == "__main__":
    main()
