"""Kills askless at random moments, and checks that nothing acknowledged is lost."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from askless import Project
from askless.project import is_project

ROWS, ADDED = 1500, 300
# Each job says "go" once it has started, and then a line for each step that was acknowledged.
START = "import askless, sys; askless.Project; folder, turn = sys.argv[1:]\n"
OPEN = START + "project = askless.Project.open(folder + '/p'); print('go', flush=True)\n"
JOBS = {
    "tell": OPEN
    + "for item in range(1500): project.tell(item, f'{turn}-{item % 2}'); print(item, flush=True)",
    "refit": OPEN
    + "while True:\n item, = project.ask(); project.tell(item, f'{turn}-{item % 2}')\n"
    " print(item, flush=True)",
    "export": OPEN + "while True: project.export(folder + '/out.csv')",
    "add": OPEN + "project.add(f'{folder}/more-{turn}.csv'); print('added', flush=True)",
    "init": START
    + "print('go', flush=True); askless.Project(folder + '/t.csv', f'{folder}/new-{turn}')",
}
LONGEST_LIFE = {"tell": 0.1, "refit": 0.6, "export": 0.6, "add": 0.8, "init": 0.6}


def kill_and_check(folder: Path, job: str, turn: int, rng: np.random.Generator) -> int:
    """Gives how many answers had been acknowledged."""
    with Project.open(folder / "p") as project:
        before, items = project.labels, project.progress()["items"]
    pl.DataFrame(rng.normal(size=(ADDED, 8))).write_csv(folder / f"more-{turn}.csv")
    line = [sys.executable, "-c", JOBS[job], str(folder), str(turn)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        assert process.stdout.readline() == "go\n"
        time.sleep(rng.uniform(0, LONGEST_LIFE[job]))
        process.kill()
        acknowledged = process.stdout.read().split("\n")[:-1]
    told = {int(item): f"{turn}-{int(item) % 2}" for item in acknowledged if item != "added"}
    with Project.open(folder / "p") as project:
        labels, grown = project.labels, project.progress()["items"] - items
        # One more may have been saved in the instant before it was acknowledged.
        assert told.items() <= labels.items()
        assert len((before | told).items() - labels.items()) <= 1 and before.keys() <= labels.keys()
        assert grown == ADDED if "added" in acknowledged else grown in (0, ADDED)
        assert len(project.ask(3)) == 3
        assert (pl.read_csv(folder / "out.csv").height - ROWS) % ADDED == 0
        for label in set(labels.values()) - {"a", "b"}:
            project.remove_class(label)
        project.tell_all({0: "a", 1: "b"})
    if job == "init":
        new = folder / f"new-{turn}"
        with Project.open(new) if is_project(new) else Project(folder / "t.csv", new) as project:
            assert len(project.ask(3)) == 3
    return len(told)


def run(kills: int, folder: Path) -> int:
    rng = np.random.default_rng(0)
    pl.DataFrame(rng.normal(size=(ROWS, 8))).write_csv(folder / "t.csv")
    with Project(folder / "t.csv", folder / "p", labels={0: "a", 1: "b"}) as project:
        project.export(folder / "out.csv")
    return sum(
        kill_and_check(folder, list(JOBS)[turn % len(JOBS)], turn, rng) for turn in range(kills)
    )


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--kills", type=int, default=200)
    count = options.parse_args().kills
    with TemporaryDirectory() as scratch:
        answers = run(count, Path(scratch))
    print(f"{count} kills; all {answers:,} acknowledged answers were kept, and the project opened.")
