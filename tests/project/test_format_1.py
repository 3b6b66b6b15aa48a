"""What format 1 read in ways of its own, against what its release made of the same files."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from askless import AsklessError, Model, Project
from askless.compat.format_1.network import Network
from askless.readers import open_source

FORMATS = Path(__file__).parents[1] / "formats"
TABLES = sorted((FORMATS / "1-tables").iterdir())


def gave(place):
    return json.loads((place / "gave.json").read_text("utf-8"))


@pytest.mark.parametrize("saved", TABLES, ids=lambda saved: saved.name)
def test_a_table_is_read_as_the_release_read_it(saved, tmp_path):
    with Project.open(shutil.copytree(saved, tmp_path / "p")) as project:
        predictions = project.predict().tolist()
        cells = project.cells(list(range(len(predictions)))).to_dict(as_series=False)
    assert cells == gave(saved)["cells"]
    assert predictions == gave(saved)["predictions"]


@pytest.mark.parametrize("saved", TABLES, ids=lambda saved: saved.name)
def test_a_new_project_would_read_it_otherwise(saved):
    data = next(saved.glob("data*"))
    if saved.name == "old_encoding":
        with pytest.raises(AsklessError, match="encoding="):
            open_source(data)
    else:
        was = {name: cells for name, cells in gave(saved)["cells"].items() if name != "id"}
        assert open_source(data).frame().to_dict(as_series=False) != was


def test_a_network_sees_and_predicts_as_it_did(tmp_path, monkeypatch):
    place = shutil.copytree(FORMATS / "1-network", tmp_path / "p")
    monkeypatch.chdir(place)
    runpy.run_path(str(FORMATS / "make_format_1.py"))["make_network"]("tiny")

    vectors = Network(["file"], np.full(3, 0.8, "f4"), "tiny").encode(open_source("images"))
    was = np.load("vectors.npy")
    assert np.abs(was[0] - was[1]).max() > 0.01  # The network tells the two classes apart.
    np.testing.assert_allclose(vectors, was, atol=1e-4)

    # A later release calibrates a model of format 1 afresh, which changes no label.
    Model.load("model.npz").export(tmp_path / "new.csv", "images", probabilities=True)
    was = pl.read_csv("new.csv")
    assert_frame_equal(pl.read_csv(tmp_path / "new.csv").select(was.columns), was, abs_tol=0.1)

    with Project.open(place) as project:
        assert project.predict().tolist() == pl.read_csv("own.csv")["label"].to_list()
