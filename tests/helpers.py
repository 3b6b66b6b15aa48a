"""Data and small drivers that many tests share."""

import csv
import io
import subprocess
import sys

import numpy as np


def blobs(rows=300, columns=5, classes=3, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    centres = 3 * rng.normal(size=(classes, columns))
    return centres[y] + spread * rng.normal(size=(rows, columns)), y


def answer(project, y, count, batch=1):
    """Answer `count` questions truthfully, and return them."""
    asked = []
    while len(asked) < count and (items := project.ask(min(batch, count - len(asked)))):
        for item in items:
            project.tell(item, y[item])
        asked += items
    return asked


def run(*args, cwd=None, ok=True):
    """The command line, in a new process."""
    command = [sys.executable, "-m", "askless", *map(str, args)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=200)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stderr
    return done


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def write_table(file, X, y=None):
    with file.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow([f"c{at}" for at in range(X.shape[1])] + ["label"] * (y is not None))
        writer.writerows([*row, *([] if y is None else [y[at]])] for at, row in enumerate(X))
    return file
