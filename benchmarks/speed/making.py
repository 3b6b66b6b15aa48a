"""Data of any size, made on the spot."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from askless.arrays import Array

CLASSES = 10
ROWS_IN_A_FILE = 500_000


def blobs(rows: int, columns: int = 64, part: int = 0) -> tuple[Array, Array]:
    """Thirty overlapping unit Gaussians. Parts are further draws from the same ones."""
    centres = (
        np.random.default_rng(0).normal(size=(30, columns)).astype("f4") * (32 / columns) ** 0.5
    )
    rng = np.random.default_rng([1, part])
    blob = rng.integers(len(centres), size=rows)
    return rng.standard_normal((rows, columns), "f4") + centres[blob], blob % CLASSES


def parquet_folder(folder: Path, rows: int) -> tuple[Array, Array]:
    """Gives each row's class, and the rows of a class of 0.01% six deviations from a blob."""
    folder.mkdir()
    beside = np.random.default_rng(0).normal(size=(30, 64))[0] * 0.5**0.5 + 6 * np.eye(64)[0]
    rng, labels = np.random.default_rng(2), []
    for part, start in enumerate(range(0, rows, ROWS_IN_A_FILE)):
        X, y = blobs(min(ROWS_IN_A_FILE, rows - start), part=part)
        rare = rng.choice(len(X), len(X) // 10_000, replace=False)
        X[rare], y[rare] = beside + rng.normal(size=(len(rare), 64)), CLASSES
        pl.DataFrame(X).write_parquet(folder / f"{part:03}.parquet")
        labels.append(y)
    y = np.concatenate(labels)
    return y, np.flatnonzero(y == CLASSES)


def embeddings(file: Path, rows: int, columns: int) -> Array:
    labels = []
    with file.open("wb") as stream:
        header = {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}
        np.lib.format.write_array_header_1_0(stream, header)
        for part, start in enumerate(range(0, rows, 50_000)):
            X, y = blobs(min(50_000, rows - start), columns, part)
            stream.write(X.data)
            labels.append(y)
    return np.concatenate(labels)


def cell_images(folder: Path, count: int) -> Path:
    """Colour PNGs of 64 x 64. Past 5,000, they are copies, which cost as much to read."""
    folder.mkdir()
    rng, (down, across) = np.random.default_rng(0), np.mgrid[-1:1:64j, -1:1:64j]
    for at in range(count):
        if at >= 5000:
            shutil.copy(folder / f"{at % 5000}.png", folder / f"{at}.png")
            continue
        inside = down**2 * rng.uniform(1, 3) + across**2 < rng.uniform(0.2, 0.7)
        pixels = np.where(inside[:, :, None], rng.uniform(40, 200, 3), 230) + rng.normal(
            0, 5, (64, 64, 3)
        )
        Image.fromarray(pixels.clip(0, 255).astype("u1")).save(
            folder / f"{at}.png", compress_level=1
        )
    return folder


def table_file(file: Path, rows: int) -> Path:
    """Fifty numeric columns, or for .txt a column of sentences, in the format of the ending."""
    X = blobs(rows, 50)[0]
    frame = pl.DataFrame(X.astype(float).round(5))
    match file.suffix:
        case ".csv":
            frame.write_csv(file)
        case ".parquet":
            frame.write_parquet(file)
        case ".jsonl":
            frame.write_ndjson(file)
        case ".xlsx":
            frame.write_excel(file)
        case ".npy":
            np.save(file, X)
        case ".sqlite":
            with closing(sqlite3.connect(file)) as database, database:
                database.execute(f"CREATE TABLE cells ({', '.join(frame.columns)})")
                database.executemany(
                    f"INSERT INTO cells VALUES ({', '.join('?' * 50)})", frame.iter_rows()
                )
        case ".txt":
            rng = np.random.default_rng(0)
            words = np.array(
                ["".join(rng.choice(list("aeioubdklmnrst"), 6)) for _ in range(20_000)]
            )
            texts = [" ".join(row) for row in words[rng.zipf(1.3, (rows, 12)) % len(words)]]
            pl.DataFrame({"text": texts}).write_csv(file)
    return file
