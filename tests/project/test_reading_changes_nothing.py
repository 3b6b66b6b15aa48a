"""Reading never writes to the log, and works where nothing can be written."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers import answer, blobs, write_table

from askless import Project
from askless.project import starting

FORMATS = Path(__file__).parents[1] / "formats"
X, Y = blobs(300)
# A limit of 0 on the size of files stands for a read-only disk, as it binds the root user too.
READ_ONLY = """
import json, resource, signal, sys, askless
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
project = askless.Project.open(sys.argv[1])
item = project.ask(2)[0]
project.status(), project.similar(item), project.show(item), project.doubtful()
try:
    project.tell(item, "lost")
except askless.AsklessError:
    print(json.dumps([project.predict().tolist(), len(project.labels)]))
"""


def steps_in(place):
    with closing(sqlite3.connect(place / "project.sqlite")) as db:
        return db.execute("SELECT * FROM entries").fetchall()


@pytest.mark.parametrize("on_a_sample", [False, True])
def test_no_reading_writes_to_the_log(on_a_sample, tmp_path, monkeypatch):
    monkeypatch.setattr(starting, "MOST_ITEMS_AT_ONCE_WHEN_HURRIED", 100)
    data = write_table(tmp_path / "t.csv", X)
    with Project(data, tmp_path / "p", hurry=on_a_sample) as project:
        answer(project, Y, 9)
        assert project.progress()["prepared"] != on_a_sample
        before = steps_in(project.path), project.ask(3)
        project.similar(0), project.outliers(), project.status(), project.predict()
        project.doubtful(), project.suggestions(0), project.ask(2, like=0), project.explain(0)
        project.export(tmp_path / "out.csv"), project.export_model(tmp_path / "model.npz")
        assert (steps_in(project.path), project.ask(3)) == before


@pytest.mark.skipif(sys.platform != "linux", reason="sets a limit with Linux's rlimits")
@pytest.mark.parametrize("kind", ["with a cache", "with no cache", "of format 1"])
def test_a_project_is_read_on_a_disk_that_takes_nothing(kind, tmp_path):
    place = tmp_path / "p"
    if kind == "of format 1":
        shutil.copytree(FORMATS / "1", place)
    else:
        with Project(write_table(tmp_path / "t.csv", X), place) as project:
            answer(project, Y, 9)
    if kind == "with no cache":
        shutil.rmtree(place / "cache")
    store = (place / "project.sqlite").read_bytes()
    line = [sys.executable, "-B", "-c", READ_ONLY, place]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (place / "project.sqlite").read_bytes() == store
    with Project.open(place) as project:
        assert json.loads(done.stdout) == [project.predict().tolist(), len(project.labels)]
