"""The keys and colours of classes, and notes on items, as the project stores them."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from helpers import blobs
from skimage.color import deltaE_ciede2000, rgb2lab

from askless import AsklessError, Project


@pytest.fixture
def project(tmp_path):
    table = pl.DataFrame(blobs(30)[0]).with_row_index("id")
    table.write_csv(tmp_path / "t.csv")
    return Project(tmp_path / "t.csv", tmp_path / "p", classes=["ant", "bee", "cat", "dog"])


def test_a_key_and_a_colour_stay_with_their_class(project):
    before = project.colours
    project.remove_class("ant")
    project.rename("cat", "lynx")
    project.rename("bee", "dog")
    reopened = Project.open(project.path)
    assert project.keys == reopened.keys == {"lynx": "3", "dog": "4"}
    assert project.colours == reopened.colours == {"lynx": before["cat"], "dog": before["dog"]}
    for _ in range(3):
        project.undo()
    assert project.keys == {"ant": "1", "bee": "2", "cat": "3", "dog": "4"}
    assert project.colours == before


def test_a_chosen_key_is_taken_from_the_class_that_had_it(project):
    project.set_keys({"ant": "2", "dog": "D", "cat": None})
    project.add_class("eel")
    assert project.keys == {"ant": "2", "dog": "d", "eel": "5"}


@pytest.mark.parametrize(
    "keys", [{"ant": "/"}, {"ant": "ab"}, {"ant": "q", "bee": "Q"}, {"x": "q"}]
)
def test_keys_that_could_not_work_are_refused(keys, project):
    before = project.keys
    with pytest.raises(AsklessError):
        project.set_keys(keys)
    assert project.keys == before


def test_thirty_classes_have_colours_that_can_be_told_apart():
    project = Project(blobs(30)[0], classes=[f"class {number}" for number in range(30)])
    rgb = np.array([list(bytes.fromhex(each[1:])) for each in project.colours.values()]) / 255
    # A difference of 2 can just be seen.
    assert min(deltaE_ciede2000(*pair) for pair in combinations(rgb2lab(rgb), 2)) > 6


def test_notes_follow_their_items_through_an_update(project, tmp_path):
    project.tell_all({0: "ant", 1: "bee"})
    project.set_note(3, "blurred", who="Ann")
    project.set_note(3, "=two cells", who="Bo")
    project.set_note(7, "edge")
    pl.read_csv(tmp_path / "t.csv").reverse().write_csv(tmp_path / "t.csv")
    project.update()
    assert Project.open(project.path).notes == {3: "Ann: blurred; Bo: =two cells", 7: "edge"}
    assert [each["id"] for each in project.browse(words="BLUR")["items"]] == [3]
    project.set_note(3, None, who="Ann")
    project.export(tmp_path / "out.csv", notes=True)
    exported = pl.read_csv(tmp_path / "out.csv").drop_nulls("expert note")
    assert dict(exported["id", "expert note"].rows()) == {3: "'=two cells", 7: "edge"}
    assert project.labels == {0: "ant", 1: "bee"}
