"""Pools that are larger than the memory that askless may use."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless import Project
from askless.arrays import Array
from benchmarks.common import drive
from benchmarks.speed import making
from benchmarks.speed.interfaces import Table, waits
from benchmarks.speed.timing import command, said, seconds, serving


def _every_command(data: Path, y: Array, scratch: Path) -> dict[str, Any]:
    place = scratch / "p"
    found: dict[str, Any] = {
        "init": command("init", data, "--project", place),
        "ask": command("ask", place),
    }
    with Project.open(place) as project:
        drive(project, y, 200)
    (scratch / "told.csv").write_text(f"id,label\n0,{y[0]}\n")
    found |= {
        "tell": command("tell", place, scratch / "told.csv"),
        "status": command("status", place),
    }
    found |= {"audit": command("audit", place), "undo": command("undo", place)}
    return found | {"export": command("export", place, "-o", scratch / "out.parquet")}


def _found_like(project: Project, y: Array, member: int) -> int:
    while project.labels:
        project.undo()
    project.tell(member, making.CLASSES)
    for _ in range(100):
        project.tell(item := project.ask(like=making.CLASSES)[0], y[item])
    return project.progress()["counts"][str(making.CLASSES)] - 1


def ten_million(scratch: Path, scale: float) -> Table:
    rows = round(10_000_000 * scale)
    y, rare = making.parquet_folder(scratch / "data", rows)
    found = _every_command(scratch / "data", y, scratch)
    few = making.parquet_folder(scratch / "few", rows // 100)[0]
    large, small = Project.open(scratch / "p"), Project(scratch / "few", scratch / "q")
    while large.labels:
        large.undo()
    # In turns, so that both meet the same noise.
    each = np.array([[waits(large, y, 1), waits(small, few, 1)] for _ in range(200)])
    found["tell and ask"], found["tell and ask, a hundredth of the rows"] = map(
        said, np.median(each[100:], axis=0).ravel()
    )
    found["found of a class of 0.01% in 100 questions, from each of six members"] = [
        _found_like(large, y, member) for member in rare[:6]
    ]
    pl.DataFrame(making.blobs(rows // 100, part=1000)[0]).write_parquet(scratch / "more.parquet")
    found["add of a hundredth more"] = command("add", scratch / "p", scratch / "more.parquet")
    found["ask, after that"] = command("ask", scratch / "p")
    return [[f"{rows:,} rows x 64, Parquet", ""], *map(list, found.items())]


def hundred_million(scratch: Path, scale: float) -> Table:
    y = making.embeddings(scratch / "rows.npy", rows := round(100_000_000 * scale), 16)
    made = command("init", scratch / "rows.npy", "--project", scratch / "p")
    each = waits(Project.open(scratch / "p"), y, 200)
    return [
        [f"{rows:,} x 16, .npy", ""],
        ["init", made],
        ["tell and ask", said(float(np.median(each[100:])))],
        ["ask", command("ask", scratch / "p")],
    ]


def embeddings(scratch: Path, scale: float) -> Table:
    rows = round(2_000_000 * scale)
    y = making.embeddings(scratch / "e.npy", rows, 768)
    return [
        [f"{rows:,} x 768, .npy", ""],
        *map(list, _every_command(scratch / "e.npy", y, scratch).items()),
    ]


def images(scratch: Path, scale: float) -> Table:
    count = round(100_000 * scale)
    folder = making.cell_images(scratch / "images", count)
    server = serving(folder)
    first = seconds(server.__enter__)
    server.__exit__(None, None, None)
    rows = [["label, to the first question", said(first)], ["prepare", command("prepare", folder)]]
    return [[f"{count:,} images of 64 x 64", ""], *rows]
