"""Projects and models of each kind, as each release saved them."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from askless import Model, Project
from askless.features.pretrained import ModelFiles
from askless.features.text import USUAL_MODEL

SAVED = sorted((Path(__file__).parents[1] / "formats").glob("*-kinds/*"))
# Another kind of processor rounds otherwise, which moves a probability by up to 0.003.
ROUNDING = 0.01


@pytest.fixture(params=SAVED, ids=lambda saved: f"{saved.parent.name} {saved.name}")
def place(request, tmp_path):
    if request.param.name == "names" and not ModelFiles.as_they_are(USUAL_MODEL, "text").version:
        pytest.skip("The sentence model can't be downloaded.")
    return shutil.copytree(request.param, tmp_path / request.param.name)


def test_a_saved_model_predicts_as_it_did(place, tmp_path):
    model = Model.load(place / "model.npz")
    model.export(tmp_path / "new.csv", place / "data.csv", probabilities=True)
    now, was = (pl.read_csv(folder / "new.csv") for folder in (tmp_path, place))
    assert_frame_equal(now, was, abs_tol=ROUNDING)


def test_a_saved_project_opens_whole_and_goes_on(place, tmp_path):
    project, stood = Project.open(place), json.loads((place / "state.json").read_text())
    assert list(map(list, project.labels.items())) == stood["labels"]
    assert project.advice().stop == stood["stop"]
    project.export(tmp_path / "own.csv")
    now, was = (pl.read_csv(folder / "own.csv") for folder in (tmp_path, place))
    if place.name in ("mended", "confirmed"):  # The release took these answers for a sample.
        truth = pl.Series(["ant", "bee", "cat"] * 48)
        assert (now["label"] == truth).sum() >= max((was["label"] == truth).sum(), 130)
    else:
        assert (now["label"] == was["label"]).all()
    project.tell(item := project.ask()[0], project.predict()[item])
    assert Project.open(place).ask(3) == project.ask(3)
