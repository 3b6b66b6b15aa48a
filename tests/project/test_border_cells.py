"""Cells at a field's border are items, but are left out of questions, counts and hits."""

import numpy as np
import polars as pl
import pytest
from helpers import read, save

from askless import Model, Project

WELLS = {"A01": "negative", "A02": "negative", "A03": "negative", "A04": "positive"}


@pytest.fixture(scope="module")
def plate(tmp_path_factory):
    """Each field has 9 whole cells, and 3 bright ones that its left border cuts."""
    folder, rng = tmp_path_factory.mktemp("plate"), np.random.default_rng(0)
    for well, control in WELLS.items():
        mask, pixels = np.zeros((50, 60), "u2"), rng.normal(30, 3, (50, 60))
        for number, (row, column) in enumerate(np.ndindex(3, 4), 1):
            box = np.s_[4 + 15 * row : 14 + 15 * row, max(15 * column - 4, 0) : 15 * column + 6]
            mask[box] = number
            pixels[box] += 150 if control == "positive" or column == 0 else 40
        save(folder / "images" / f"{well}_s1.png", pixels.astype("u1"))
        save(folder / "masks" / f"{well}_s1.png", mask)
    pl.DataFrame({"well": list(WELLS), "control": list(WELLS.values())}).write_csv(folder / "m.csv")
    return folder / "images", {"masks": folder / "masks", "plate_map": folder / "m.csv"}


def is_cut(item):
    return int(item.rpartition("#")[2]) % 4 == 1


def truth(item):
    return "bright" if is_cut(item) or item.startswith("A04") else "dim"


def started(plate, path=None, **options):
    given = [f"{well}_s1.png#{number}" for well in ("A01", "A04") for number in (2, 3, 4)]
    labels = {item: truth(item) for item in given}
    return Project(plate[0], path, labels=labels, normalise_by="none", **plate[1], **options)


def test_they_are_not_asked_about_but_can_be_answered_and_get_labels(plate, tmp_path):
    started(plate, tmp_path / "p").close()
    project = Project.open(tmp_path / "p")
    assert "12 cells at a field's border are left out" in " ".join(project.status()["notes"])
    asked = project.ask(99)
    assert len(asked) == 30
    offered = [*asked, *project.ask(99, like="bright"), *project.suggestions("bright", 99)]
    assert not any(map(is_cut, offered))
    project.tell("A02_s1.png#1", "bright")
    project.tell_all({item: truth(item) for item in asked})
    assert project.ask() == [] and project.advice().stop
    results = project.results(columns=True)
    assert results["label"].count() == 48
    assert results["touches_border"].to_list() == list(map(is_cut, results["id"]))
    assert project.browse(where=[("touches_border", "is", "true")])["count"] == 12


@pytest.mark.parametrize(("options", "cells"), [({}, 9), ({"border_cells": True}, 12)])
def test_counts_and_hits_say_how_many_they_leave_out(options, cells, plate, tmp_path):
    project = started(plate, **options)
    project.export_model(tmp_path / "m.npz")
    counts = project.counts("well")
    assert counts.group_by("well").agg(pl.col("count").sum())["count"].to_list() == [cells] * 4
    assert project.counts([])["count"].sum() == 4 * cells
    assert project.counts("touches_border")["count"].sum() == 48
    note = "Left out 12 cells at a field's border"
    assert (note in counts["note"][0]) == (cells == 9)
    for hits in (project.hits(), Model.load(tmp_path / "m.npz").hits(plate[0], **plate[1])):
        assert [well["cells"] for well in hits["wells"]] == [cells] * 4
        assert (note in " ".join(hits["notes"])) == (cells == 9)


def test_an_audit_covers_every_label_and_its_border_cells_move_no_count(plate):
    project = started(plate)
    audit = project.audit(42)
    assert sum(map(is_cut, audit)) == 12
    project.tell_all({item: truth(item) for item in audit})
    shares = project.counts("control").filter(pl.col("class") == "bright")
    assert shares.select("control", "count", "share").rows() == [
        ("negative", 0, 0),
        ("positive", 9, 1),
    ]


def test_a_promise_holds_for_them_too(plate):
    project = started(plate)
    project.aim(0.99)
    while not project.advice().stop:
        asked = project.ask(6)
        assert asked
        project.tell_all({item: truth(item) for item in asked})
    results = project.results()
    assert results["label"].to_list() == list(map(truth, results["id"]))


def test_an_update_takes_them_in(plate, tmp_path):
    project = started(plate, tmp_path / "p")
    project.update(border_cells=True)
    assert len(project.labels) == 6
    assert sum(map(is_cut, project.ask(99))) == 12


def test_in_tiny_fields_they_are_kept(tmp_path):
    mask = np.arange(1, 10, dtype="u2").reshape(3, 3).repeat(4, axis=0).repeat(4, axis=1)
    save(tmp_path / "masks" / "a.png", mask)
    save(tmp_path / "images" / "a.png")
    given = {"data": tmp_path / "images", "masks": tmp_path / "masks"}
    assert "kept in questions and counts, as they are most" in " ".join(
        read(**given)[1].sentences()
    )
    assert len(Project(**given).ask(9)) == 9
    assert Project(**given, border_cells=False).ask(9) == ["a.png#5"]
