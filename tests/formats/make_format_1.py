"""Saves projects that format 1 read in ways of its own, with what it made of each.

Run it with askless 0.1.0 (commit 0260c42), which `git archive` can put on the PYTHONPATH.
"""

import contextlib
import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter
from PIL import Image

from askless import Model, Project

KINDS = ["ant", "bee"]
ROWS = [(f"{5 * (at % 2) + at * 7 % 12 / 10:.1f}", KINDS[at % 2]) for at in range(12)]


def write_lines(file, lines, encoding="utf-8"):
    file.write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
    return file


def old_encoding(place):
    words = {"ant": "маленький муравей идёт домой", "bee": "большая пчела летит на цветок"}
    lines = [f"{size},{words[kind]}" for size, kind in ROWS]
    return write_lines(place / "data.csv", ["размер,описание", *lines], "cp1251")


def total_of_one_column(place):
    return write_lines(place / "data.csv", ["size", *(size for size, _ in ROWS), "Total"])


def late_padded_quote(place):
    lines = [f"{size}, {kind}" for size, kind in ROWS * 9]
    return write_lines(place / "data.csv", ["size, kind", *lines, '0.5, "ant"'])


def no_header(place):
    return write_lines(place / "data.csv", [f"{size},{kind}" for size, kind in ROWS])


def lines_of_text(place):
    lines = [f"this is what we saw;a small {kind} went by at {size} today" for size, kind in ROWS]
    return write_lines(place / "data.txt", lines)


def sheet_of_one_column(place):
    with xlsxwriter.Workbook(place / "data.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["size;kind", *map(";".join, ROWS)])
    return place / "data.xlsx"


def partitions(place):
    for plate, rows in enumerate([ROWS[:6], ROWS[6:]]):
        folder = place / "data" / f"plate={plate}"
        folder.mkdir(parents=True)
        pl.DataFrame({"size": [float(size) for size, _ in rows]}).write_parquet(
            folder / "0.parquet"
        )
    return place / "data"


def hugging_face_classes(place):
    about = {"info": {"features": {"kind": {"_type": "ClassLabel", "names": KINDS}}}}
    table = pl.DataFrame({"size": [float(size) for size, _ in ROWS], "kind": [0, 1] * 6})
    table.write_parquet(place / "data.parquet", metadata={"huggingface": json.dumps(about)})
    return place / "data.parquet"


TABLES = [
    old_encoding,
    total_of_one_column,
    late_padded_quote,
    no_header,
    lines_of_text,
    sheet_of_one_column,
    partitions,
    hugging_face_classes,
]


def make_network(folder):
    """A tiny vision transformer. Its weights come from NumPy, so they are the same everywhere."""
    import torch
    import transformers

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "patch_size": 32}
    network = transformers.ViTModel(transformers.ViTConfig(num_hidden_layers=1, **sizes))
    for weights in network.parameters():
        rng = np.random.default_rng(list(weights.shape))
        scale = 1 / np.sqrt(weights.shape[1:].numel())
        weights.data = torch.from_numpy(rng.normal(0, scale, weights.shape).astype("f4"))
    network.save_pretrained(folder)


def start(place):
    place.mkdir(parents=True)
    (place / "unfinished").touch()  # So that the data can lie within, and no other path is saved.
    return place


def finish(place):
    shutil.rmtree(place / "cache")
    (place / "project.sqlite-journal").unlink()


def save_table(write, place):
    with Project(write(start(place)), place, text_model="none") as project:
        project.tell_all({row: KINDS[row % 2] for row in range(4)})
        predictions = project.predict().tolist()
        cells = project.cells(list(range(len(predictions)))).to_dict(as_series=False)
    gave = json.dumps({"cells": cells, "predictions": predictions}, ensure_ascii=False)
    (place / "gave.json").write_text(gave + "\n", "utf-8")
    finish(place)


def save_network(place):
    """The network is named "tiny", which is found in the working folder. It is not kept."""
    from askless.sources.opening import open_source

    from askless.features import fitting
    from askless.features.network import Network

    fitting._model = str  # The release would store the folder's whole path.
    (start(place) / "images").mkdir()
    rng = np.random.default_rng(0)
    for at in range(10):
        pixels = rng.integers(0, 60, (6, 8, 3), "u1")
        pixels[1:4, 2:6, at % 2] += 150
        Image.fromarray(pixels).save(place / "images" / f"{at}.png")
    with contextlib.chdir(place):
        make_network("tiny")
        with Project(place / "images", place, network="tiny") as project:
            project.tell_all({f"{at}.png": KINDS[at % 2] for at in range(4)})
            project.export(place / "own.csv")
            project.export_model(place / "model.npz")
        Model.load("model.npz").export(place / "new.csv", place / "images", probabilities=True)
        vectors = Network(["file"], np.full(3, 0.8, "f4"), "tiny").encode(open_source("images"))
        np.save("vectors.npy", vectors)
        shutil.rmtree("tiny")
    finish(place)


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    for write in TABLES:
        save_table(write, here / "1-tables" / write.__name__)
    save_network(here / "1-network")
