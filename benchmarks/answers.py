"""How many answers askless needs beside its peers, on a folder of sets with known labels."""

import json
from pathlib import Path

import numpy as np
from scipy.stats import gmean
from sklearn.isotonic import isotonic_regression

from askless import Project
from askless.arrays import Array
from benchmarks.common import drive, fresh_file, parser, report, run_all, split_set
from benchmarks.peers import CHECKPOINTS, PEERS, Run

BUDGETS, MOST_SAVING = (50, 100, 200), 8


def own_curve(job: tuple[Path, int]) -> list[float]:
    data, curve = split_set(*job), []
    project = Project(data.pool, seed=job[1])
    for count in np.diff(CHECKPOINTS, prepend=0):
        drive(project, data.pool_labels, count)
        curve.append(float(np.mean(project.predict(data.test) == data.test_labels)))
    return curve


def peers_curves(job: tuple[Path, int, Path]) -> dict[str, list[float]]:
    """They take most of the time and never change, so they are kept for the next run."""
    file, seed, folder = job
    if not (kept := folder / f"{file.stem}-{seed}.json").exists():
        run = Run(split_set(file, seed), seed)
        kept.write_text(json.dumps({peer: run.curve(peer) for peer in PEERS}))
    return json.loads(kept.read_text())


def saving(own: Array, peer: Array) -> float:
    """The peer's answers over ours, for the accuracy of whoever is behind at each budget."""
    curves = np.array([isotonic_regression(own), isotonic_regression(peer)])

    def needed(curve: Array, accuracy: float) -> float:
        around = slice(max((at := int(np.argmax(curve >= accuracy))) - 1, 0), at + 1)
        return float(np.interp(accuracy, curve[around], CHECKPOINTS[around]))

    levels = curves.min(axis=0)[np.isin(CHECKPOINTS, BUDGETS)]
    ratios = [needed(curves[1], level) / needed(curves[0], level) for level in levels]
    return float(gmean(np.clip(ratios, 1 / MOST_SAVING, MOST_SAVING)))


def main() -> None:
    args = parser(__doc__).parse_args()
    sets, seeds = sorted(args.data.glob("*.npz")), range(1 if args.quick else 3)
    file, jobs = fresh_file(args.out, "answers.md"), [(s, seed) for s in sets for seed in seeds]
    (kept := args.out / "peers").mkdir(exist_ok=True)
    found = run_all(peers_curves, [(*job, kept) for job in jobs], "Peers", args.workers)
    shape = len(sets), len(seeds), -1, len(CHECKPOINTS)
    peers = np.reshape([[each[peer] for peer in PEERS] for each in found], shape).mean(axis=1)
    own = np.reshape(run_all(own_curve, jobs, "askless", args.workers), shape).mean(axis=1)[:, 0]
    savings = np.array([[saving(a, peer) for peer in b] for a, b in zip(own, peers, strict=True)])
    best = np.arange(len(sets)), peers.mean(axis=2).argmax(axis=1)
    rows = [
        [each.stem, f"{a.mean():.1%}", f"{b.mean():.1%}", PEERS[at], f"{ratio:.2f}"]
        for each, a, b, at, ratio in zip(
            sets, own, peers[best], best[1], savings[best], strict=True
        )
    ]
    report(file, "By set", ["Set", "askless", "Best peer", "Which", "Times fewer answers"], rows)
    overall, at_the_end = gmean(savings), own[:, -1] - peers[:, :, -1].max(axis=1)
    rows = [
        [f"Times fewer answers than {PEERS[overall.argmin()]}", f"{overall.min():.2f}"],
        ["Times fewer than the best peer of each set", f"{gmean(savings[best]):.2f}"],
        ["Points ahead on the worst set", f"{100 * (own - peers[best]).mean(axis=1).min():+.1f}"],
        ["Points ahead at the end", f"{100 * at_the_end.mean():+.1f}"],
    ]
    report(file, "All sets", ["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
