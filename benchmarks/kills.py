"""Kills askless at random moments, and checks that nothing acknowledged is lost."""

import argparse
import multiprocessing
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from askless import AsklessError, Project
from askless.project import is_project

ROWS, ADDED = 600, 100
FORMAT_1 = Path(__file__).parents[1] / "tests" / "formats" / "1"
# Processes are forked from one that has done the imports, which would be most of each one's life.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["askless.api", "scipy.linalg", "sklearn.manifold"])

Work = Iterator[tuple[str, str] | None]
"""Gives None as the part to be killed in begins, and then each answer once it is acknowledged."""


def answering(project: Project, items: Any) -> Work:
    for at, item in enumerate(items):
        project.tell(item, label := "xy"[at % 2])
        yield item, label


def ids(start: int, step: int = 1) -> list[str]:
    return [f"c{at}" for at in range(start, ROWS, step)]


def tell(folder: Path, _: int) -> Work:
    project = Project.open(folder / "p")
    yield None
    yield from answering(project, ids(10))


def refit(folder: Path, _: int) -> Work:
    project = Project.open(folder / "p")
    yield None
    yield from answering(project, (project.ask()[0] for _ in count()))


def redo(folder: Path, _: int) -> Work:
    project = Project.open(folder / "p")
    yield None
    for answer in answering(project, ids(10)):
        project.undo()
        project.redo()
        yield answer


def export(folder: Path, _: int) -> Work:
    project = Project.open(folder / "p")
    yield None
    while True:
        project.export(folder / "out.csv")


def add(folder: Path, _: int) -> Work:
    project = Project.open(folder / "p")
    yield None
    project.add(folder / "more.csv")
    yield from answering(project, (f"c{ROWS + at}" for at in range(ADDED)))


def update(folder: Path, _: int) -> Work:
    project = Project.open(folder / "p")
    yield None
    project.update()
    yield from answering(project, ids(10))


def migration(folder: Path, _: int) -> Work:
    yield None
    yield from answering(Project.open(folder / "p"), ["c9", "c10"])


def init(folder: Path, number: int) -> Work:
    yield None
    with suppress(AsklessError):  # The other process has the folder.
        Project(folder / "t.csv", folder / "p").close()
    while not is_project(folder / "p"):
        time.sleep(0.005)
    yield from answering(Project.open(folder / "p"), ids(number, 2))


class Job(NamedTuple):
    work: Callable[[Path, int], Work]
    longest_life: float
    processes: int = 1


JOBS = {
    "tell": Job(tell, 0.1),
    "refit": Job(refit, 0.3),
    "redo": Job(redo, 0.1),
    "export": Job(export, 0.3),
    "add": Job(add, 0.5),
    "update": Job(update, 0.4),
    "migration": Job(migration, 0.04),
    "two inits": Job(init, 0.6, processes=2),
}


def table(start: int, rows: int) -> pl.DataFrame:
    numbers = np.random.default_rng(start).normal(size=(rows, 8))
    return pl.DataFrame(numbers).with_columns(id=pl.Series([f"c{start + n}" for n in range(rows)]))


def lay_out(name: str, folder: Path, template: Path) -> dict[str, Any]:
    """Gives the answers that the job's project starts with."""
    shutil.copytree(template, folder)
    if name in ("two inits", "migration"):
        shutil.rmtree(folder / "p")
    if name == "two inits":
        return {}
    if name == "migration":
        shutil.copytree(FORMAT_1, folder / "p")
        shutil.copytree(FORMAT_1, folder / "untouched")
    if name == "update":
        table(0, ROWS).reverse().write_csv(folder / "t.csv")
    with Project.open(folder / ("untouched" if name == "migration" else "p")) as project:
        return project.labels


def report(job: Job, folder: Path, number: int, pipe: Connection) -> None:
    for message in job.work(folder, number):
        pipe.send(message)
    time.sleep(60)


def kill(job: Job, folder: Path, rng: np.random.Generator) -> dict[str, str]:
    """Gives the answers that were acknowledged."""
    running, told = [], {}
    for number in range(job.processes):
        ours, theirs = PROCESSES.Pipe(duplex=False)
        (process := PROCESSES.Process(target=report, args=(job, folder, number, theirs))).start()
        theirs.close()
        running.append((process, ours))
    assert all(pipe.recv() is None for _, pipe in running)
    for process, pipe in running:
        time.sleep(rng.uniform(0, job.longest_life))
        assert process.is_alive(), "The job failed by itself."
        process.kill()
        process.join()
        with pipe, suppress(EOFError, OSError):
            while True:
                told.update([pipe.recv()])
    return told


def check(name: str, folder: Path, expected: dict[str, Any]) -> None:
    place = folder / "p"
    with Project.open(place) if is_project(place) else Project(folder / "t.csv", place) as project:
        if name == "update":
            project.update()
        labels = project.labels
        assert expected.keys() <= labels.keys()
        # One more may have been saved by each process in the instant before it was acknowledged.
        assert len(labels.items() - expected.items()) <= JOBS[name].processes
        assert project.progress()["items"] in (
            (40,) if name == "migration" else (ROWS, ROWS + ADDED)
        )
        assert len(project.ask(3)) == 3
    assert pl.read_csv(folder / "out.csv").height == ROWS


def run(kills: int, scratch: Path) -> Counter[str]:
    """Gives the number of acknowledged answers in each job."""
    rng, template, answers = np.random.default_rng(0), scratch / "template", Counter[str]()
    template.mkdir()
    table(0, ROWS).write_csv(template / "t.csv")
    table(ROWS, ADDED).write_csv(template / "more.csv")
    with Project(template / "t.csv", template / "p") as project:
        project.tell_all({"c0": "a", "c1": "b", "c2": "a"})
        project.export(template / "out.csv")
    for turn in range(kills):
        name, folder = list(JOBS)[turn % len(JOBS)], scratch / str(turn)
        before = lay_out(name, folder, template)
        told = kill(JOBS[name], folder, rng)
        check(name, folder, before | told)
        answers[name] += len(told)
        shutil.rmtree(folder)
    return answers


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--kills", type=int, default=1000)
    wanted = options.parse_args().kills
    with TemporaryDirectory() as place:
        kept = run(wanted, Path(place))
    print(f"{wanted:,} kills; all {kept.total():,} acknowledged answers were kept: {dict(kept)}")
