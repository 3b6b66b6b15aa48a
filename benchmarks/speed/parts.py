"""Every strategy, every reader, and a cluster."""

import os
from pathlib import Path
from unittest.mock import patch

import numpy as np
from distributed import LocalCluster

from askless import Project
from askless.strategies import STRATEGIES
from benchmarks.speed import making
from benchmarks.speed.interfaces import Table, by_size, peer_wait, sizes, waits
from benchmarks.speed.timing import command, said, seconds

# Each reader's largest size, as a share of the usual one.
READERS = {
    ".csv": 1,
    ".parquet": 1,
    ".npy": 1,
    ".jsonl": 0.1,
    ".sqlite": 0.1,
    ".txt": 0.1,
    ".xlsx": 0.02,
}


def strategies(scratch: Path, scale: float) -> Table:
    def measure(rows: int) -> dict[str, str]:
        (X, y), found = making.blobs(rows), {}
        for name in STRATEGIES:
            each = waits(project := Project(X, strategy=name), y, 100)
            found[name] = f"{said(float(np.median(each[50:])))} (first {said(each[0])})"
        return found | {"scikit-activeml": said(peer_wait(X, y, list(project.labels)))}

    return by_size(scale, [measure(rows) for rows in sizes(scale)])


def readers(scratch: Path, scale: float) -> Table:
    table: Table = [["init, 50 columns or a sentence", "Largest", "A hundredth", "A tenth", "All"]]
    for ending, share in READERS.items():
        counts = sizes(scale * share)
        files = [making.table_file(scratch / f"{rows}{ending}", rows) for rows in counts]
        runs = [command("init", file, "--text-model", "none") for file in files]
        if ending == ".txt":  # A large pool of texts starts on a sample.
            runs[-1] = runs[-1]._replace(
                seconds=runs[-1].seconds + command("prepare", files[-1]).seconds
            )
        table.append([ending.replace(".txt", "text"), f"{counts[-1]:,}", *runs])
    return table


def cluster(scratch: Path, scale: float) -> Table:
    count = max(round(20_000 * scale), 2000)
    Project(making.cell_images(scratch / "images", count), scratch / "p").close()

    def features(scheduler: str | None) -> float:
        (scratch / "p" / "cache" / "features").rename(
            scratch / f"old-{len(list(scratch.iterdir()))}"
        )
        return seconds(lambda: Project.open(scratch / "p", scheduler=scheduler).reading)

    table: Table = [[f"Features of {count:,} images", "Time", "Images a second"]]
    times = {"this process, every core": features(None)}
    for workers in (1, 2):
        options = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
        # Dask leaves settings for malloc in the environment, which would slow every later part.
        with patch.dict(os.environ), LocalCluster(**options) as local:
            local.get_client().run(__import__, "askless.project")
            times[f"{workers} Dask, one thread each"] = features(local.scheduler_address)
    return table + [[name, said(value), f"{count / value:,.0f}"] for name, value in times.items()]
