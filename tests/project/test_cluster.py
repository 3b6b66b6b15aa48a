"""A real Dask scheduler and real worker processes, on loopback."""

import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster
from helpers import answer, blobs, run, write_cells

from askless import AsklessError, Project
from askless.execution import cluster
from askless.project.data import items


@pytest.fixture
def scheduler():
    """Its address, and two workers."""
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    with LocalCluster(**options) as local, Client(local, set_as_default=False) as client:
        command = [sys.executable, "-m", "dask", "worker", local.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_results_are_the_same_when_a_worker_is_killed_midway(scheduler, tmp_path, monkeypatch):
    monkeypatch.setattr(items, "SLOW_ROWS_IN_A_SHARD", 16)
    (address, workers), labels = scheduler, write_cells(tmp_path / "a", 400)
    done_at_kill = []

    def kill_one():
        while not (done := list(tmp_path.glob("p/cache/features/features-*"))):
            time.sleep(0.005)
        workers[0].kill()
        done_at_kill.append(len(done))

    threading.Thread(target=kill_one, daemon=True).start()
    there = Project(tmp_path / "a", tmp_path / "p", scheduler=address)
    here = Project(tmp_path / "a", tmp_path / "q")
    assert done_at_kill[0] < 400 / 16
    assert answer(there, labels, 8) == answer(here, labels, 8)
    np.testing.assert_array_equal(there.predict_proba(), here.predict_proba())


def test_the_index_and_predictions_from_the_command_line(scheduler, tmp_path):
    X, y = blobs(5000, spread=2)
    np.save(tmp_path / "t.npy", X)
    for name, options in [("p", ["--scheduler", scheduler[0]]), ("q", [])]:
        run("init", "t.npy", "--project", name, *options, cwd=tmp_path)
        answer(Project.open(tmp_path / name), y, 20)
        run("export", name, "-o", f"{name}.csv", *options, cwd=tmp_path)
        run("predict", name, "t.npy", "-o", f"{name}.tsv", *options, cwd=tmp_path)
    for ending in ("csv", "tsv"):
        assert (tmp_path / f"p.{ending}").read_bytes() == (tmp_path / f"q.{ending}").read_bytes()


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(AsklessError, match=r'pip install "\.\[dask\]"'):
        next(cluster.on_cluster(abs, [1], "unused"))
