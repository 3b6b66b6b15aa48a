"""Data and small drivers that many tests share."""

import csv
import io
import subprocess
import sys

import numpy as np
from PIL import Image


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


def write_cells(folder, count=60, seed=0, ending="png"):
    """Pictures of round pale cells and long dark ones, in mixed sizes. Gives path to class."""
    rng, labels = np.random.default_rng(seed), {}
    folder.mkdir(parents=True, exist_ok=True)
    for at in range(count):
        side, is_long, turn = rng.integers(40, 60), at % 2, rng.uniform(0, np.pi)
        down, across = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
        along = down * np.cos(turn) + across * np.sin(turn)
        inside = down**2 + across**2 + 4 * is_long * along**2 < rng.uniform(0.3, 0.5)
        colour = [90, 40, 130] if is_long else [200, 130, 170]
        pixels = np.where(inside[:, :, None], colour, 235) + rng.normal(0, 6, (side, side, 3))
        Image.fromarray(pixels.clip(0, 255).astype("u1")).save(folder / f"{at:03}.{ending}")
        labels[f"{at:03}.{ending}"] = "long" if is_long else "round"
    return labels


def make_field(seed=0, side=320):
    """Two 12-bit channels with 25 nuclei on a jittered grid, and the nuclei's (x, y)."""
    rng, (down, across) = np.random.default_rng(seed), np.mgrid[:side, :side]
    centres = 40 + 60 * np.mgrid[:5, :5].reshape(2, -1).T + rng.integers(-9, 10, (25, 2))
    squared = np.min([(across - x) ** 2 + (down - y) ** 2 for x, y in centres], axis=0)
    channels = [200 + 3000 * (squared < radius**2) for radius in (9, 17)]
    return [(each + rng.normal(0, 30, each.shape)).astype("u2") for each in channels], centres


def write_table(file, X, y=None):
    with file.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow([f"c{at}" for at in range(X.shape[1])] + ["label"] * (y is not None))
        writer.writerows([*row, *([] if y is None else [y[at]])] for at, row in enumerate(X))
    return file
