"""The cases in which a new process has most to do: a cold start, many answers and many classes."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.svm import SVC

from askless import Project
from benchmarks.common import drive
from benchmarks.speed import making
from benchmarks.speed.interfaces import Table
from benchmarks.speed.timing import command, said, seconds

REPEATS = 5
TYPICLUST = """
import sys
import numpy as np, pandas as pd
from sklearn.preprocessing import StandardScaler
from skactiveml.pool import TypiClust

X = StandardScaler().fit_transform(pd.read_csv(sys.argv[1]))
TypiClust(random_state=0).query(X, np.full(len(X), np.nan), batch_size=20)
"""


def cold_start(scratch: Path, scale: float) -> Table:
    """From a CSV file to the first 20 questions."""
    file, times = making.table_file(scratch / "table.csv", round(10_000 * scale)), []
    peer = [sys.executable, "-c", TYPICLUST, file]
    for at in range(REPEATS):
        made = command("init", file, "--project", place := scratch / str(at)).seconds
        times.append([made, command("ask", place).seconds, seconds(subprocess.check_call, peer)])
    names = ["init", "ask", "scikit-activeml's TypiClust"]
    return [["Cold start", "Median"], *zip(names, map(said, np.median(times, 0)), strict=True)]


def many_answers(scratch: Path, scale: float) -> Table:
    X, y = making.blobs(round(1_000_000 * scale))
    with Project(X, place := scratch / "asked") as project:
        asked = drive(project, y, min(2000, len(y) // 4), batch=50)
    export = command("export", place, "-o", out := scratch / "out.csv")
    own, tenth = pl.read_csv(out)["label"].to_numpy(), slice(len(X) // 10)
    svm = SVC(C=10).fit(X[asked], y[asked])
    accuracies = np.mean(own[tenth] == y[tenth]), svm.score(X[tenth], y[tenth])
    table: Table = [
        ["Many answers", ""],
        [f"export of {len(X):,} rows after {len(asked):,} answers", export],
        ["an RBF SVM's predict, from a tenth", said(10 * seconds(svm.predict, X[tenth]))],
        ["the accuracy of each", "{:.2%}, {:.2%}".format(*accuracies)],
    ]

    def imported(name: str, labels: np.ndarray, count: int) -> Path:
        given = pl.Series(labels[tenth]).scatter(np.arange(count, tenth.stop), None)
        pl.DataFrame(X[tenth]).with_columns(label=given).write_parquet(scratch / name)
        return scratch / name

    file = imported("given.parquet", y, count := tenth.stop // 5)
    table.append([f"init with {count:,} answers", command("init", file, "--label", "label")])
    table.append(["status, the first time", command("status", file)])
    table.append(["status again", command("status", file)])
    classes = y * 100 + np.argsort(np.argsort(X[:, 0])) * 100 // len(X)
    command("init", file := imported("classes.parquet", classes, count // 4), "--label", "label")
    return [*table, [f"ask with 1,000 classes and {count // 4:,} answers", command("ask", file)]]
