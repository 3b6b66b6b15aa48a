"""The command that answers from known labels."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from askless.cli import options as opt
from askless.cli.words import notice
from askless.errors import check_choice, check_count

Strategies = Annotated[
    list[str] | None,
    Option("--strategy", metavar="NAME", help="May be repeated, or a list with commas."),
]


@opt.taking(opt.READING, opt.FEATURES)
def simulate(
    data: opt.Data,
    label_column: Annotated[str, Option("--label", metavar="COL", help="The true classes.")],
    budget: Annotated[int, Option(help="How many answers to give.")],
    test: Annotated[Path | None, Option(help="Rows to test on.", show_default="a quarter")] = None,
    strategies: Strategies = None,
    settings: opt.Settings = None,
    batch: Annotated[int, Option(help="Questions asked at a time.")] = 1,
    every: Annotated[int | None, Option(help="Answers between tests.")] = None,
    repeats: Annotated[int, Option(help="Runs to average, each with the next seed.")] = 1,
    metric: Annotated[str, Option(help="accuracy, balanced_accuracy or macro_f1.")] = "accuracy",
    seed: opt.Seed = None,
    plot: Annotated[Path, Option(help="A .png, .svg or .pdf file.")] = Path("learning-curve.png"),
    as_json: opt.Json = False,
    **options: Any,
) -> None:
    """Answer from known labels, and measure accuracy on rows kept out of the pool."""
    from askless import simulate as sim
    from askless.strategies import DEFAULT

    names = opt.names_in(strategies or []) or [DEFAULT]
    chosen = {name: opt.choose_strategy(name, settings) for name in names}
    metric = metric.replace("-", "_")
    check_choice("metric", metric, sim.METRICS)
    check_count("the repeats", repeats, 1)
    sim.check_plot_file(plot)
    split = sim.read_labelled(opt.one_or_many(data), label_column, test, **opt.given(options))
    runs: dict[str, list[list[sim.Point]]] = {name: [] for name in chosen}
    for run in range(seed or 0, (seed or 0) + repeats):
        labelled = split(run)
        for name, strategy in chosen.items():
            curve = sim.learning_curve(labelled, budget, batch, every, strategy=strategy, seed=run)
            runs[name].append(list(curve))
            notice(f"{name}, seed {run}: {runs[name][-1][-1][metric]:.1%} at the end.")
    curves = {name: sim.average(each) for name, each in runs.items()}
    if as_json:
        sizes = {"pool": len(labelled.pool), "test": len(labelled.test), "repeats": repeats}
        print(
            json.dumps({"strategy": names[0], **sizes, "curve": curves[names[0]], "curves": curves})
        )
    else:
        print("answers", *(f"{name:>8}" for name in curves))
        for points in zip(*curves.values(), strict=True):
            cells = (
                f"{p[metric]:>{max(len(n), 8)}.1%}" for n, p in zip(curves, points, strict=True)
            )
            print(f"{points[0]['labels']:>7,}", *cells)
    sim.plot_curves(curves, data[0].name, plot, metric)
    notice(f"Wrote {plot}.")


COMMANDS = [simulate]
