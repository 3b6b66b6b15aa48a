"""The package of docs/plugins.md is built and installed, with some broken plug-ins beside it."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import run, save

from askless import AsklessError, Model, Project

PAGE = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text("utf-8")
PACKAGE = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "{name}"
version = "1"
"""
BROKEN_ENTRY_POINTS = """
[project.entry-points."askless.readers"]
boom = "askless_broken:read"
csv = "askless_broken:read"
[project.entry-points."askless.encoders"]
absent = "askless_broken.absent:Encoder"
greedy = "askless_broken:Greedy"
[project.entry-points."askless.strategies"]
odd = "askless_broken:read"
"""
BROKEN_CODE = """
from askless.features import Encoder

def read(file):
    raise KeyError("no such block")

class Greedy(Encoder):
    kind, precedence = "everything", 99
    suits = classmethod(lambda cls, sample, column: True)
    fit = classmethod(lambda cls, sample, columns, choices: [cls(columns)])
    encode = lambda self, source: 1 / 0
"""
PROGRAM = """
import json, sys
import askless

labels = {"g0": "AT", "g1": "GC"}
project = askless.Project("genes.pipes", "p", strategy="last-first", labels=labels)
project.export_model("model.npz")
found = {"kinds": project.reading["kinds"], "asked": project.ask(2)}
found["labels"] = askless.Model.load("model.npz").predict("folder").tolist()
found["cells"] = askless.Project("squares.png", segmenter="bright").progress()["items"]
found["listed"] = askless.strategies.names()
for data, strategy in [("t.boom", None), ("t.csv", "odd"), ("t.csv", None)]:
    try:
        found[f"{data} {strategy}"] = askless.Project(data, strategy=strategy).reading["kinds"]
    except askless.AsklessError as error:
        found[f"{data} {strategy}"] = str(error)
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder in which a program has used the plug-ins, a way to run more, and what it found."""
    folder = tmp_path_factory.mktemp("plugins")
    entry_points, code = re.findall(r"```(?:toml|py)\n(.*?)```", PAGE, re.DOTALL)
    packages = {
        "askless_lab": (entry_points, code),
        "askless_broken": (BROKEN_ENTRY_POINTS, BROKEN_CODE),
    }
    for name, (points, source) in packages.items():
        (folder / "sources" / name / name).mkdir(parents=True)
        (folder / "sources" / name / "pyproject.toml").write_text(
            PACKAGE.format(name=name) + points
        )
        (folder / "sources" / name / name / "__init__.py").write_text(source)
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    sources = [folder / "sources" / name for name in packages]
    subprocess.run([*install, "--no-index", "--target", folder / "site", *sources], check=True)

    def python(*args):
        path = os.pathsep.join([str(folder / "site"), os.environ.get("PYTHONPATH", "")])
        environment = os.environ | {"PYTHONPATH": path}
        return subprocess.run(
            [sys.executable, *args], cwd=folder, env=environment, capture_output=True, text=True
        )

    rng = np.random.default_rng(0)
    bases = [list("AAATTTGC"), list("GGGCCCAT")]
    rows = [f"g{at}|{''.join(rng.choice(bases[at % 2], 40))}" for at in range(30)]
    (folder / "folder").mkdir()
    for name in ("genes.pipes", "folder/more.PIPES", "t.boom"):
        (folder / name).write_text("\n".join(["! from the sequencer", "id|sequence", *rows]))
    pl.DataFrame({"x": rng.normal(size=30)}).write_csv(folder / "t.csv")
    save(folder / "squares.png", np.tile(np.pad(np.full((9, 9), 200, "u1"), 9), (2, 3)))
    done = python("-c", PROGRAM)
    assert done.returncode == 0, done.stderr
    return folder, python, json.loads(done.stdout) | {"warnings": done.stderr}


def test_its_format_is_read_and_its_encoder_and_strategy_are_used(installed):
    _, _, found = installed
    assert found["kinds"] == {"sequences": ["sequence"]}
    assert found["asked"] == ["g29", "g28"]
    assert found["labels"] == ["AT", "GC"] * 15
    assert "last-first" in found["listed"]
    assert found["cells"] == 6


def test_a_broken_one_gets_a_sentence_and_stops_nothing_else(installed):
    _, python, found = installed
    assert re.match(r"The reader boom, .* askless.broken, .*KeyError", found["t.boom None"])
    assert found["t.csv odd"].startswith("The strategy odd, a plug-in")
    assert found["t.csv None"] == {"numbers": ["x"]}
    assert "The encoder absent" in found["warnings"] and "ZeroDivisionError" in found["warnings"]
    listed = python("-m", "askless", "plugins").stdout
    assert "The reader pipes comes from askless" in listed and "ModuleNotFoundError" in listed
    assert re.search(r"Strategies: auto, .*last-first", listed)


def test_opening_a_project_imports_none(installed):
    _, python, _ = installed
    program = "import sys, askless; p = askless.Project.open('p'); p.labels; print(*sys.modules)"
    done = python("-c", program + "; print(p.ask())")
    assert "askless_" not in done.stdout and done.stdout.endswith("['g29']\n")


def test_without_the_package_the_answers_are_safe(installed, tmp_path):
    folder, _, _ = installed
    project = Project.open(folder / "p")
    run("export-answers", folder / "p", "--to", "table", "-o", tmp_path / "answers.csv")
    assert "2 of 30 items answered" in run("status", folder / "p").stdout
    assert pl.read_csv(tmp_path / "answers.csv")["label"].to_list() == ["AT", "GC"]
    with pytest.raises(AsklessError, match="last-first, which is a plug-in; install"):
        project.ask()
    with pytest.raises(AsklessError, match="BaseCounts, which is a plug-in; install"):
        Model.load(folder / "model.npz")


def test_a_project_cannot_name_code(tmp_path, monkeypatch):
    (tmp_path / "trap.py").write_text("raise SystemError('It ran.')")
    monkeypatch.syspath_prepend(tmp_path)
    Project(np.eye(9), tmp_path / "p").close()
    with closing(sqlite3.connect(tmp_path / "p" / "project.sqlite")) as store, store:
        store.execute("UPDATE settings SET value = replace(value, '\"auto\"', '\"trap:Strategy\"')")
    with pytest.raises(AsklessError, match="install its package"):
        Project.open(tmp_path / "p").ask()
