"""What the benchmarks share: their options, their data, their workers and their tables."""

import argparse
import multiprocessing
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

from askless import Project
from askless.arrays import Array
from askless.simulate import LabelledData


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    options.add_argument("--out", type=Path, default=Path("results"), help="for tables and plots")
    options.add_argument("--quick", action="store_true", help="few repeats, to see that it runs")
    options.add_argument("--workers", type=int, help="processes; by default one for each core")
    return options


@cache
def table(data: Path, name: str) -> tuple[Array, Array]:
    """Features and class codes of NAME.csv.gz, in `data` or a folder within it."""
    file = next(data.rglob(f"{name}.csv.gz"), None)
    if file is None:
        raise SystemExit(f"There is no {name}.csv.gz under {data}; see docs/benchmarks.md.")
    frame = pl.read_csv(file, infer_schema_length=None)
    codes = np.unique(frame["label"].to_numpy(), return_inverse=True)[1]
    return frame.drop("label").to_numpy().astype("f4"), codes


@cache
def mnist(data: Path) -> tuple[Array, Array]:
    with np.load(next(data.rglob("mnist.npz"))) as arrays:
        return arrays["X"].reshape(len(arrays["y"]), -1), arrays["y"]


def split_set(file: Path, seed: int) -> LabelledData:
    """From a .npz of `X` and `y`: a third to test on, up to 2,000, and a pool of up to 4,000."""
    with np.load(file) as arrays:
        X, y = arrays["X"].astype("f4"), arrays["y"]
    test, rest = np.split(np.random.default_rng(seed).permutation(len(X)), [min(2000, len(X) // 3)])
    return LabelledData(X[rest[:4000]], y[rest[:4000]], X[test], y[test])


def drive(project: Project, y: Array, count: int, batch: int = 1) -> list[int]:
    """Answer `count` questions from `y`, or as many as there are, and give them."""
    asked: list[int] = []
    while len(asked) < count and (items := project.ask(min(batch, count - len(asked)))):
        for item in items:
            project.tell(item, y[item])
            asked.append(item)
    return asked


def class_gap(labels: Array, confidence: Array, is_right: Array) -> float:
    """Between confidence and accuracy within each predicted class, averaged over the classes."""
    classes = np.unique(labels, return_inverse=True)[1]
    return float(np.mean(abs(np.bincount(classes, confidence - is_right)) / np.bincount(classes)))


def run_all(
    function: Callable[[Any], Any], jobs: Sequence[Any], title: str, workers: int | None
) -> list[Any]:
    """Results in order, from single-threaded processes, under a progress bar."""
    with multiprocessing.get_context("spawn").Pool(workers, threadpool_limits, [1]) as pool:
        results = pool.imap(function, jobs)
        return list(track(results, title, len(jobs), console=Console(stderr=True)))


def report(file: Path, title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, and add it to `file`."""
    lines = [header, ["---"] * len(header), *rows]
    text = f"## {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    print(text)
    with file.open("a") as stream:
        stream.write(text + "\n")


def fresh_file(folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).unlink(missing_ok=True)
    return folder / name
