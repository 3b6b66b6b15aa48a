"""Data and small drivers that many tests share."""

import csv
import io
import multiprocessing
import os
import runpy
import subprocess
import sys
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from askless.api import shared_by
from askless.readers import ReadOptions, open_source

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *("askless.api", "askless.cli", "askless.report", "PIL.Image", "pytest", "scipy.stats"),
        *("sklearn.feature_extraction.text", "sklearn.svm", "skimage.segmentation", "tifffile"),
    ]
)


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


def _command(args, folder, environment, outputs):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, file in enumerate(outputs, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["askless", *args]
    runpy.run_module("askless", run_name="__main__")


def run(*args, cwd=None, ok=True):
    """The command line, in a new process. That is forked from one that has done the imports, which
    take longer than most commands do."""
    with TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in ("out", "err")]
        job = list(map(str, args)), cwd or Path.cwd(), dict(os.environ), outputs
        (process := FORKS.Process(target=_command, args=job)).start()
        process.join(200)
        process.kill()
        texts = (file.read_text("utf-8") for file in outputs)
        done = subprocess.CompletedProcess(args, process.exitcode, *texts)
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


def save(file, pixels=None, **options):
    """Saves a picture, by default a small grey one of noise, and makes its folder."""
    file.parent.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(zlib.crc32(file.name.encode() + file.parent.name.encode()))
    pixels = rng.integers(255, size=(12, 12), dtype="u1") if pixels is None else pixels
    Image.fromarray(pixels).save(file, **options)
    return file


def save_all(folder, names):
    for name in names:
        save(folder / name)
    return folder


def read(data, **options):
    """The items' table, and the account of reading them."""
    source = open_source(data, ReadOptions(**options))
    return source.frame(source.user_columns), source.account


def left_out(account):
    return {file.path: file.reason.name for file in account.left_out}


def make_cells(seed=0, side=320, radius=7.0, count=40):
    """A DNA channel with oval nuclei that never overlap, though some touch; a channel of ragged
    bodies of uneven brightness; and the nuclei's (x, y). Both are 8-bit, under uneven light."""
    from scipy.ndimage import gaussian_filter

    rng, (down, across), centres = np.random.default_rng(seed), np.mgrid[:side, :side], []
    while len(centres) < count:
        spot = rng.uniform(2 * radius, side - 2 * radius, 2)
        if len(centres) % 5 == 4:  # Right beside the last.
            turn = rng.uniform(0, 2 * np.pi)
            spot = centres[-1] + 2.05 * radius * np.array([np.cos(turn), np.sin(turn)])
        apart = all(np.hypot(*(spot - other)) > 2 * radius for other in centres)
        if apart and radius < spot.min() and spot.max() < side - radius:
            centres.append(spot)
    dna, bodies = np.zeros((2, side, side))
    for x, y in centres:
        turn = rng.uniform(0, np.pi)
        along = (across - x) * np.cos(turn) + (down - y) * np.sin(turn)
        squared = ((across - x) ** 2 + (down - y) ** 2) / radius**2
        dna = np.maximum(
            dna, rng.uniform(70, 140) * (0.9 * squared + 0.3 * (along / radius) ** 2 < 1)
        )
        body = np.exp(-((squared / 12 + (along / radius) ** 2 / 5) ** 2))
        bodies += rng.uniform(15, 90) * body * (1 - 0.6 * (squared < 1))
    bodies *= 1 + 2.5 * gaussian_filter(rng.normal(size=bodies.shape), radius / 3)
    light = 0.7 + 0.5 * across / side
    noisy = (
        (gaussian_filter(c, radius / 8) + 10) * light + rng.normal(0, 2, c.shape)
        for c in (dna, bodies)
    )
    return *(channel.clip(0, 255).astype("u1") for channel in noisy), np.array(centres)


def is_disputed(project, item):
    return item in [conflict["id"] for conflict in project.agreement()["conflicts"]]


def below(project, operation, *args):
    """Runs a function of a lower layer, as the page does."""
    return shared_by(project).read(operation, *args)
