"""Classes' names and descriptions, with the real sentence model."""

import numpy as np
import polars as pl
import pytest
from helpers import answer

from askless import AsklessError, Model, Project
from askless.features.pretrained import ModelFiles
from askless.features.text import USUAL_MODEL
from askless.labels.wording import wordings

THINGS = {
    "cooking": ["boil the pasta", "bake some bread", "fry an onion", "roast a chicken"],
    "car_repair": ["change a tyre", "fix the brakes", "start the engine", "replace the clutch"],
    "gardening": ["prune the roses", "mow the lawn", "plant tulips", "water the seedlings"],
}
FRAMES = ["how do I {}", "time to {}", "help me {}", "she will {}", "can you {} today"]
PAIRS = [(f.format(each), name) for name, own in THINGS.items() for each in own for f in FRAMES]
TEXTS, TRUE = [text for text, _ in PAIRS], np.array([name for _, name in PAIRS])


@pytest.fixture
def model():
    if not ModelFiles.as_they_are(USUAL_MODEL, "text").version:
        pytest.skip("The sentence model can't be downloaded.")


@pytest.mark.parametrize(
    "names", [["a", "b"], [0, 1], ["class 1", "Class_2"], ["c1", "c2"], [True, False], ["fee"]]
)
def test_names_that_say_nothing_are_not_used(names):
    assert wordings(names, {}) == {}


def test_a_name_becomes_words():
    found = wordings(["cardArrival", "top_up-fee", "b", "c2"], {"b": "wants money back"})
    assert found == {
        "cardArrival": "card Arrival",
        "top_up-fee": "top up fee",
        "b": "wants money back",
    }


def test_names_alone_predict_here_and_from_a_bundle(model, tmp_path):
    project = Project(TEXTS, tmp_path / "p", classes=THINGS.keys())
    assert np.mean(project.predict() == TRUE) > 0.9
    assert "names of 3 classes" in " ".join(project.reading["notes"])
    assert set(TRUE[project.ask(5, like="gardening")]) == {"gardening"}
    answer(project, TRUE, 2)
    assert Project.open(tmp_path / "p").ask(4) == project.ask(4)
    project.export_model(tmp_path / "m.npz")
    new = ["weed the flower bed", "simmer the soup"]
    assert Model.load(tmp_path / "m.npz").predict(new).tolist() == ["gardening", "cooking"]
    with pytest.raises(AsklessError, match="no answers"):
        Project(TEXTS, classes=list(THINGS), use_names=False).predict()


def test_descriptions_count_and_can_be_edited(model, write):
    file = write("class,description\na,recipes and cooking\nb,mending cars\nc,\n")
    table = pl.DataFrame({"text": TEXTS, "length": [len(text) % 5 for text in TEXTS]})
    project = Project(table, classes=file)
    assert project.descriptions == {"a": "recipes and cooking", "b": "mending cars"}
    project.describe("c", "plants and gardens")
    assert np.mean(project.predict() == np.repeat(["a", "b", "c"], 20)) > 0.9
    project.rename("c", "d")
    assert project.descriptions["d"] == "plants and gardens"
    project.undo()
    assert str(project.undo()) == "the description of c" and "c" not in project.predict()


def test_mends_do_not_turn_it_against_the_names(model):
    project = Project(TEXTS, classes=list(THINGS))
    truth = np.where(["chicken" in text for text in TEXTS], "gardening", TRUE)
    before = np.sum(project.predict() != truth)
    project.tell_all(
        {at: truth[at] for at in np.flatnonzero(project.predict() != truth)[:4].tolist()}
    )
    assert np.sum(project.predict() != truth) <= before - 4


def test_answers_outweigh_misleading_names(model):
    swapped = np.roll(TRUE, 20)
    answer(project := Project(TEXTS, classes=list(THINGS)), swapped, 22)
    assert np.mean(project.predict() == swapped) > 0.9
