"""Kills, full disks, damage, old formats and limits."""

import json
import shutil
import sqlite3
import struct
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import answer, blobs, write_table
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from askless import AsklessError, Model, Project
from askless.store import FORMAT_VERSION
from benchmarks import kills

FORMATS = Path(__file__).parents[1] / "formats"
posix = pytest.mark.skipif(sys.platform != "linux", reason="sets limits with Linux's rlimits")


def limited(limit, size, *args):
    """The command line under a limit of the kernel's, which must end in one sentence."""
    script = (
        f"import resource, askless.cli; resource.setrlimit(resource.{limit}, ({size}, {size}));"
        " askless.cli.main()"
    )
    line = [sys.executable, "-B", "-c", script, *map(str, args)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


def test_no_acknowledged_answer_is_lost_to_a_kill(tmp_path):
    assert kills.run(2 * len(kills.JOBS), tmp_path).total() > 0


@posix
def test_a_full_disk_gets_a_sentence_and_leaves_the_project_whole(tmp_path, write):
    X, y = blobs(3000, 20)
    project = Project(write_table(tmp_path / "t.csv", X[:2000]), tmp_path / "p")
    answer(project, y, 5)
    project.export(tmp_path / "out.csv")
    before = project.labels, project.ask(3), (tmp_path / "out.csv").read_bytes()
    more, told = write_table(tmp_path / "more.csv", X[2000:]), write("id,label\n7,a\n", "a.csv")
    for args in (["add", more], ["export", "-o", tmp_path / "out.csv"], ["tell", told]):
        said = limited("RLIMIT_FSIZE", 2000, args[0], project.path, *args[1:])
        assert "can't be" in said
    assert "can't be" in limited("RLIMIT_FSIZE", 2000, "init", more)
    assert not Path(f"{more}.askless").exists()
    project = Project.open(project.path)
    assert (project.labels, project.ask(3), (tmp_path / "out.csv").read_bytes()) == before
    assert project.progress()["items"] == 2000


def huge_png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6)))


PAST_A_LIMIT = {
    "pixels": ("t.png", huge_png, [], "pixels"),
    "columns": ("t.csv", lambda: ("a," * 60_000 + "\n" + "1," * 60_000).encode(), [], "columns"),
    "line": ("t.csv", lambda: b"a" * 60_000_000, [], "16 million"),
    "classes": (
        "t.csv",
        lambda: b"x,c\n" + b"".join(b"1,%d\n" % i for i in range(2000)),
        ["--label", "c"],
        "classes",
    ),
    "label": ("t.csv", lambda: b"x,c\n1," + b"a" * 600, ["--label", "c"], "Shorten"),
}


@posix
@pytest.mark.parametrize("what", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_a_gigabyte(what, write):
    name, content, options, message = PAST_A_LIMIT[what]
    assert message in limited("RLIMIT_DATA", 2**30, "init", write(content(), name), *options)


def test_a_cache_that_is_damaged_within_is_rebuilt(tmp_path):
    X, y = blobs()
    project = Project(write_table(tmp_path / "t.csv", X), tmp_path / "p")
    answer(project, y, 9)
    expected = project.ask(3), project.predict_proba().tolist(), project.show(5)
    del project
    for file in filter(Path.is_file, (tmp_path / "p" / "cache").rglob("*.[na]*")):
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(content[:-40] + bytes(byte ^ 1 for byte in content[-40:]))
    project = Project.open(tmp_path / "p")
    assert (project.ask(3), project.predict_proba().tolist(), project.show(5)) == expected


def test_the_cache_can_be_deleted_under_a_live_project(tmp_path):
    project = Project(write_table(tmp_path / "t.csv", blobs()[0]), tmp_path / "p")
    expected = project.show(5)
    shutil.rmtree(tmp_path / "p" / "cache")
    assert project.show(5) == expected


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_project_of_each_format_opens_whole(version, tmp_path):
    shutil.copytree(FORMATS / str(version), tmp_path / "p")
    expected = json.loads((FORMATS / f"{version}.json").read_text())
    project = Project.open(tmp_path / "p")
    assert [[each["id"], each["label"], each["who"]] for each in project.history()] == expected[
        "answers"
    ]
    assert (project.classes, project.skipped) == (expected["classes"], expected["skipped"])
    assert project.to_audit == expected["to_audit"]
    assert project.agreement()["conflicts"] == expected["conflicts"]
    assert np.mean(project.predict() == np.array(expected["truth"])) > 0.9
    assert project.predict(project.cells(["c0"])).tolist() == ["left"]


def test_a_migration_keeps_a_copy_of_the_old_store(tmp_path):
    def dump(file):
        with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as store:
            return list(store.iterdump()), store.execute("PRAGMA user_version").fetchone()

    Project.open(place := shutil.copytree(FORMATS / "1", tmp_path / "p")).close()
    assert dump(place / "project.format-1.sqlite") == dump(FORMATS / "1" / "project.sqlite")
    assert dump(place / "project.sqlite")[1] == (FORMAT_VERSION,)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_fields_of_each_format_keep_their_ids_and_their_predictions(version, tmp_path):
    place = shutil.copytree(FORMATS / f"{version}-fields", tmp_path / "p")
    project, options = Project.open(place), {"probabilities": True}
    project.export(tmp_path / "own.csv", **options)
    Model.load(place / "model.npz").export(tmp_path / "new.csv", place / "fields", **options)
    # Another kind of processor rounds otherwise, which moves a probability by up to 0.003. A later
    # release calibrates a project afresh, and a model of format 1 too, which changes no label.
    is_as_it_was = {"own.csv": version == FORMAT_VERSION, "new.csv": version > 1}
    for name, allowed in ((name, 0.01 if same else 0.1) for name, same in is_as_it_was.items()):
        was = pl.read_csv(place / name)
        assert_frame_equal(pl.read_csv(tmp_path / name).select(was.columns), was, abs_tol=allowed)
    assert project.show(project.ask()[0])["trouble"] is None
    more = shutil.copytree(
        place / "fields", tmp_path / "more", ignore=shutil.ignore_patterns("*B02*")
    )
    assert project.add(more)["added"] == 9


CELL = st.sampled_from(
    ["", " ", "1", "1,5", "2.5", "-", "a b", "2024-01-31", "31/01/24 9:5", "=1", "x.png"]
)


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5))
def test_any_cells_give_features_or_a_sentence(rows):
    frame = pl.DataFrame(rows, ["one", "two"], orient="row")
    try:
        project = Project(frame, strategy="random", text_model="none", labels={0: "a"})
    except AsklessError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(project.predict_proba(frame)).all()
