"""The PBAC paper's worked example (figure 2) and its comparisons (figures 3 to 5)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from askless import Project
from askless import strategies as st
from askless.arrays import Array
from askless.learners.prototypes import RunningVotes
from askless.pool import Pool
from askless.pool.cube import UnitCube
from askless.simulate import LabelledData, Point, average, draw_curves, learning_curve
from askless.strategies.papers.potentials import Potentials
from benchmarks.common import fresh_file, parser, report, run_all, table

BUDGET = 250
RANDOM_START = 10
REPORTED = (75, 100, 250)
SETTLED = 30
KERNELS = {"satimage": "linear", "pendigits": "poly"}
EPSILONS = {"satimage": 0.1, "pendigits": 0.3}


class RandomPrototypes(st.Random):
    def default_learner(self, pool: Pool) -> Any:
        return st.PBAC().default_learner(pool)


def methods(name: str) -> dict[str, Any]:
    kernel = KERNELS[name]
    chosen = {
        "PBAC, our defaults": st.PBAC(),
        "PBAC, the paper's settings": st.PBAC(radius=0.1, epsilon=EPSILONS[name], k=5),
        "margin SVM": st.MarginSVM(kernel=kernel),
        "representative SVM": st.RepresentativeSVM(kernel=kernel),
        "active LVQ": st.ActiveLVQ(),
        "random prototypes": RandomPrototypes(),
        "auto": st.Auto(),
    }
    if kernel != "linear":
        chosen["representative SVM, linear"] = st.RepresentativeSVM(kernel="linear")
    return chosen


def load(data: Path, name: str) -> LabelledData:
    return LabelledData(*table(data, f"{name}_train"), *table(data, f"{name}_test"))


@dataclass
class Job:
    data: Path
    name: str
    method: str
    seed: int
    budget: int


def run(job: Job) -> list[Point]:
    known, strategy = load(job.data, job.name), methods(job.name)[job.method]
    start: Any = []
    if job.method == "margin SVM":  # The paper starts it from random rows.
        start = np.random.default_rng(job.seed).choice(len(known.pool), RANDOM_START, replace=False)
    labels = {row: known.pool_labels[row] for row in start}
    batch = 5 if job.method == "active LVQ" else 1
    options = {"strategy": strategy, "seed": job.seed, "labels": labels}
    curve = learning_curve(known, job.budget - len(labels), batch, 1, **options)
    return [point | {"labels": point["labels"] + len(labels)} for point in curve]


def worst_drop(curve: list[Point]) -> float:
    values = [point["accuracy"] for point in curve if point["labels"] >= SETTLED]
    return float(-np.diff(values).min(initial=0))


def on_all_labels(known: LabelledData, strategy: st.Strategy) -> float:
    project = Project(known.pool, strategy=strategy, labels=dict(enumerate(known.pool_labels)))
    return float(np.mean(project.predict(known.test) == known.test_labels))


def draw_example(file: Path) -> None:
    """Three classes on a line: potential, uncertainty and their sum before each question."""
    rng = np.random.default_rng(0)
    x = np.sort(rng.normal(np.repeat([0.2, 0.5, 0.8], [150, 200, 120]), 0.06)).astype("f4")
    classes = np.array(list("ABC"))[np.digitize(x, [0.35, 0.65])]
    strategy = st.PBAC(radius=0.15, epsilon=0.5)
    project = Project(x, strategy=strategy)
    density = Potentials(UnitCube(Pool(x[:, None])), strategy.radius)
    potential, votes = density.initial.copy(), RunningVotes(len(x), strategy.k)
    figure = Figure(figsize=(12, 6), dpi=110, layout="constrained")
    for step, axes in enumerate(figure.subplots(2, 3, sharex=True, sharey=True).ravel()):
        doubt: Array = votes.entropy / np.log2(max(len(project.classes), 2))
        (item,) = project.ask()
        axes.plot(x, potential, label="potential")
        axes.plot(x, doubt, ":", label="classifier uncertainty")
        axes.plot(x, (potential + doubt) / 2, "k", label="their weighted sum")
        axes.axvline(x[item], color="tab:red", lw=0.8)
        for row, label in project.labels.items():
            axes.annotate(label, (x[row], 1.03), ha="center")
        axes.set(title=f"Question {step + 1} gets {classes[item]}", ylim=(0, 1.1))
        project.tell(item, classes[item])
        squared = density.squared_distances_to(item)
        votes.add(squared, project.classes.index(classes[item]))
        density.reduce(potential, item, squared)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(file)


def main() -> None:
    args = parser(__doc__).parse_args()
    budget, file = 100 if args.quick else BUDGET, fresh_file(args.out, "pbac.md")
    draw_example(args.out / "pbac-figure-2.png")
    for name, kernel in KERNELS.items():
        repeats = {m: 1 if args.quick or "PBAC" in m else 3 for m in methods(name)}
        repeats["random prototypes"] = 2 if args.quick else 20
        jobs = [Job(args.data, name, m, s, budget) for m, n in repeats.items() for s in range(n)]
        runs: dict[str, list[list[Point]]] = {method: [] for method in repeats}
        for job, curve in zip(jobs, run_all(run, jobs, name, args.workers), strict=True):
            runs[job.method].append(curve)
        curves = {method: average(each) for method, each in runs.items()}
        rows = [
            [method, len(runs[method])]
            + [f"{100 * p['accuracy']:.1f}" for p in curve if p["labels"] in REPORTED]
            + [f"{100 * np.mean([worst_drop(each) for each in runs[method]]):.1f}"]
            for method, curve in curves.items()
        ]
        counts = [f"at {count}" for count in REPORTED if count <= budget]
        report(file, name, ["Method", "Runs", *counts, f"Worst drop after {SETTLED}"], rows)

        known = load(args.data, name)
        limits = {f"kNN, k = {k}": on_all_labels(known, st.PBAC(k=k)) for k in (1, 3, 5)}
        limits[f"SVM, {kernel}"] = on_all_labels(known, st.MarginSVM(kernel=kernel))
        rows = [[learner, f"{100 * value:.1f}"] for learner, value in limits.items()]
        report(file, f"{name}, all labels", ["Learner", "Accuracy"], rows)

        figure = Figure(figsize=(10, 5), dpi=110, layout="constrained")
        axes = figure.subplots()
        draw_curves(axes, curves, name)
        for learner, style in [("kNN, k = 3", "--"), (f"SVM, {kernel}", ":")]:
            axes.axhline(limits[learner], color="k", ls=style, lw=1, label=f"{learner}, all labels")
        axes.set_ylim(0.5, 1)
        figure.legend(loc="outside right center", frameon=False)
        figure.savefig(args.out / f"pbac-{name}.png")


if __name__ == "__main__":
    main()
