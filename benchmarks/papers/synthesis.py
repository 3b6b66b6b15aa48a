"""The query-synthesis paper's accuracy figures (3, 4, 5, 7, 8) and time tables (2 to 4)."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from askless import Project
from askless import strategies as st
from askless.arrays import Array
from askless.pool.cube import UnitCube
from askless.pool.distances import squared_distances
from askless.simulate import draw_curves
from askless.strategies.papers.compact import CompactPool
from benchmarks.common import fresh_file, mnist, parser, report, run_all, table
from benchmarks.papers.synthesis_steps import draw_steps

UCI = ["bupa", "diabetes", "heart", "ionosphere", "spambase", "wdbc"]
DIGITS = ["3 v 5", "7 v 9"]
CHECKPOINTS = 10
# Tenths of a millisecond a question: synthesis, its preprocessing, LLR and uncertainty sampling.
PUBLISHED = {
    "1-NN": {
        "bupa": (5, 1, 3904, 96),
        "diabetes": (7, 5, 106893, 231),
        "heart": (4, 2, 1999, 78),
        "ionosphere": (6, 3, 5125, 111),
        "spambase": (12, 177, 1072720, 8236),
        "wdbc": (7, 6, 45540, 194),
        "3 v 5": (7, 25, 168680, 1494),
        "7 v 9": (6, 22, 145649, 1393),
    },
    "SVM": {
        "bupa": (9, 3, 3904, 103),
        "diabetes": (12, 10, 106893, 340),
        "heart": (4, 4, 1999, 30),
        "ionosphere": (6, 5, 5125, 57),
        "spambase": (174, 382, 1072720, 5173),
        "wdbc": (4, 9, 45540, 77),
    },
}
# Which questions each learner is tried with. The paper's method comes first.
RIVALS = {
    "1-NN": ["synthesis", "uncertainty", "llr", "random", "synthesis alone", "compact pool alone"],
    "SVM": ["kernel-synthesis", "SVM uncertainty", "llr", "random"],
}


class CompactPoolAlone(st.Strategy):
    def __init__(self, size: int) -> None:
        self.size = size

    def prepare(self, pool: Any) -> None:
        super().prepare(pool)
        clusters = CompactPool(UnitCube(pool), self.size).clusters
        self._rows = np.concatenate(
            [pool.rng("order").permutation(clusters.layer(d)) for d in (0, 1)]
        )

    def questions(self, turn: st.Turn) -> Array:
        return self._rows


def strategy_named(name: str, clusters: int) -> Any:
    return {
        "synthesis": st.Synthesis(compact=clusters, explore_every=0),
        "synthesis alone": st.Synthesis(compact=0, explore_every=0),
        "compact pool alone": CompactPoolAlone(clusters),
        "kernel-synthesis": st.KernelSynthesis(compact=clusters, explore_every=0),
        "SVM uncertainty": st.Uncertainty("posterior"),
    }.get(name, name)


def load(data: Path, name: str, rng: np.random.Generator) -> tuple[Array, Array]:
    if name == "artificial":
        X = rng.uniform(-1, 1, (2000, 100))
        y = (X @ rng.normal(size=100) > 0).astype(int)
        rows = np.concatenate([np.flatnonzero(y == side)[:250] for side in (0, 1)])
        return X[rows], y[rows]
    if name not in DIGITS:
        return table(data, name)
    X, y = mnist(data)
    digits = map(int, name.split(" v "))
    rows = np.concatenate([rng.choice(np.flatnonzero(y == d), 500, replace=False) for d in digits])
    return PCA(122, svd_solver="covariance_eigh").fit_transform(X[rows].astype("f4")), y[rows]


@dataclass
class Job:
    data: Path
    name: str
    seed: int
    with_llr: bool


def repeat(job: Job) -> dict[Any, Any]:
    """One split: (learner, method) to accuracies, and method to (seconds before, a question)."""
    rng = np.random.default_rng(job.seed)
    X, y = load(job.data, job.name, rng)
    total, tenth = len(X), len(X) // 10
    test, pool = np.split(rng.permutation(total), [total // 4])
    # askless scales each column to a range of one. Two far corners keep principal components,
    # which share a unit, in proportion; they are skipped, so never asked.
    corners = np.empty((0, X.shape[1]))
    if job.name in DIGITS:
        corners = np.outer([-1, 1], np.full(X.shape[1], np.abs(X).max()))
    rows = np.vstack([X[pool], corners]).astype("f4")
    low, extent = rows.min(axis=0), np.ptp(rows, axis=0)
    unit = (X - low) / np.where(extent > 0, extent, np.inf)
    steps = np.linspace(0, tenth, CHECKPOINTS + 1).astype(int)
    learners = ["1-NN", "SVM"] if job.name in UCI else ["1-NN"]
    methods = {m for learner in learners for m in RIVALS[learner] if job.with_llr or m != "llr"}
    result: dict[Any, Any] = {"steps": steps}
    for method in [*sorted(methods), "auto"]:
        given = dict(enumerate(y[pool[:tenth]]))
        own = X[pool] if method == "auto" else rows
        project = Project(own, strategy=strategy_named(method, tenth), labels=given, seed=job.seed)
        for corner in range(len(pool), len(own)):
            project.skip(corner)
        asked, waits, own_accuracy = list(given), [], []
        for step in range(tenth + 1):
            if method == "auto" and step in steps:
                own_accuracy.append(np.mean(project.predict(X[test]) == y[test]))
            start = time.perf_counter()
            (item,) = project.ask()
            project.tell(item, y[pool[item]])
            waits.append(time.perf_counter() - start)
            asked.append(item)
        result[method] = waits[0], float(np.mean(waits[1:]))
        for learner in learners:
            if method in RIVALS[learner]:
                known = [pool[asked[: tenth + step]] for step in steps]
                result[learner, method] = [accuracy(learner, unit, y, k, test) for k in known]
            elif method == "auto":
                result[learner, method] = own_accuracy
    return result


def accuracy(learner: str, X: Array, y: Array, known: Array, test: Array) -> float:
    if learner == "1-NN":
        return float(np.mean(y[known][squared_distances(X[test], X[known]).argmin(1)] == y[test]))
    return SVC(C=2, gamma=1 / X.var(axis=0).sum()).fit(X[known], y[known]).score(X[test], y[test])


def mean_of(runs: list[dict[Any, Any]], key: Any) -> Array:
    return np.mean([run[key] for run in runs if key in run], axis=0)


def plot(results: dict[str, Any], names: list[str], learner: str, file: Path) -> None:
    columns = min(len(names), 3)
    lines = -(-len(names) // columns)
    figure = Figure(figsize=(4.6 * columns + 2, 3.6 * lines), dpi=110, layout="constrained")
    for axes, name in zip(np.ravel(figure.subplots(lines, columns)), names, strict=True):
        runs, curves = results[name], {}
        for method in [*RIVALS[learner], "auto"]:
            points = zip(runs[0]["steps"], mean_of(runs, (learner, method)), strict=True)
            curves[method] = [{"labels": step, "accuracy": value} for step, value in points]
        draw_curves(axes, curves, f"{name}, {learner}")
        axes.set_xlabel("Questions")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(file)


def time_row(name: str, runs: list[dict[Any, Any]], learner: str) -> list[str]:
    ours, uncertainty, llr, random = (mean_of(runs, method) for method in RIVALS[learner][:4])
    count = runs[0]["steps"][-1]

    def total(times: Array) -> float:
        return float(times[1] + times[0] / count)

    query, before, their_llr, their_uncertainty = PUBLISHED[learner][name]
    return [
        name,
        *(f"{1e3 * t[1]:.2f} + {1e3 * t[0] / count:.2f}" for t in (ours, uncertainty, llr, random)),
        f"{total(uncertainty) / total(ours):.1f} ({their_uncertainty / (query + before):.0f})",
        f"{total(llr) / total(ours):.1f} ({their_llr / (query + before):,.0f})",
    ]


def main() -> None:
    args = parser(__doc__).parse_args()
    repeats = dict.fromkeys(["artificial", *UCI, *DIGITS], 2 if args.quick else 200)
    repeats["spambase"] = 1 if args.quick else 10
    llr_repeats = dict.fromkeys(repeats, 50) | {"spambase": 2}
    jobs = [
        Job(args.data, name, seed, seed < llr_repeats[name])
        for name, count in repeats.items()
        for seed in range(count)
    ]
    results: dict[str, list[Any]] = {name: [] for name in repeats}
    for job, result in zip(jobs, run_all(repeat, jobs, "Splits", args.workers), strict=True):
        results[job.name].append(result)

    file = fresh_file(args.out, "synthesis.md")
    for learner, names in [("1-NN", list(repeats)), ("SVM", UCI)]:
        methods = [*RIVALS[learner], "auto"]
        rows = [
            [name, f"{repeats[name]} ({min(repeats[name], llr_repeats[name])})"]
            + [f"{100 * mean_of(results[name], (learner, m))[1:].mean():.1f}" for m in methods]
            for name in names
        ]
        report(file, f"Mean accuracy, {learner}", ["Set", "Splits (llr)", *methods], rows)
        header = ["Set", *methods[:4], "uncertainty / ours (paper)", "llr / ours (paper)"]
        rows = [time_row(name, results[name], learner) for name in PUBLISHED[learner]]
        report(file, f"Milliseconds a question + preprocessing, {learner}", header, rows)
    plot(results, ["artificial"], "1-NN", args.out / "synthesis-figure-3.png")
    plot(results, UCI, "1-NN", args.out / "synthesis-figure-4.png")
    plot(results, UCI, "SVM", args.out / "synthesis-figure-5.png")
    plot(results, DIGITS, "1-NN", args.out / "synthesis-figure-8.png")
    draw_steps(*mnist(args.data), args.out / "synthesis-figure-7.png")


if __name__ == "__main__":
    main()
