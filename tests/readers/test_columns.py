"""What each column is taken for."""

import numpy as np
import polars as pl
import pytest
from helpers import run

from askless import AsklessError, Project

RNG = np.random.default_rng(0)
Y = np.arange(200) % 2
SIZE = (20 + 6 * Y + RNG.normal(size=200)).round(2)
NOISE = {f"n{at}": RNG.normal(size=200) for at in range(4)}
FIRST = dict(enumerate(Y[:20]))


def accuracy_with(size):
    project = Project(pl.DataFrame({"size": size, **NOISE}), labels=FIRST)
    return np.mean(project.predict() == Y), project.reading


@pytest.mark.parametrize("wild", [[1e13], [-9999] * 6, [1e300, -1e300], [500, 1e6, 1e9]])
def test_a_few_wild_cells_cost_the_other_rows_nothing(wild):
    size = SIZE.copy()
    size[101 : 101 + len(wild)] = wild
    found, reading = accuracy_with(size)
    assert found >= accuracy_with(SIZE)[0] - len(wild) / 200 - 0.01
    assert "Drew in a few wild values in size." in reading["notes"]


@pytest.mark.parametrize(
    "written",
    [
        lambda size: f"{size} mm",
        lambda size: f"{size}µm²".replace(".", ","),
        lambda size: "<20" if size < 20 else str(size),
        lambda size: f"~{size}*" if size > 26 else str(size),
    ],
)
def test_numbers_with_marks_or_units_are_numbers(written):
    found, reading = accuracy_with(list(map(written, SIZE)))
    assert found > 0.97 and reading["filled"] == {}


def test_words_and_other_units_among_measurements_are_gaps():
    size = ["<LOD" if at % 4 == 0 else f"{each} mm" for at, each in enumerate(SIZE)]
    size[1] = "2.6 kg"
    assert accuracy_with(size)[1]["filled"] == {"size": 51}


def test_bands_are_categories():
    project = Project(pl.DataFrame({"age": [["<65", ">=65"][y] for y in Y], "size": SIZE}))
    assert project.reading["kinds"]["categories"] == ["age"]


def test_new_data_in_another_unit_is_converted_or_refused():
    project = Project(pl.DataFrame({"size": [f"{each} mm" for each in SIZE]}), labels=FIRST)
    in_centimetres = pl.DataFrame({"size": [f"{each / 10:.3f} cm" for each in SIZE]})
    assert np.mean(project.predict(in_centimetres) == Y) > 0.97
    with pytest.raises(AsklessError, match="the project's unit"):
        project.predict(pl.DataFrame({"size": [f"{each} inch" for each in SIZE]}))


@pytest.mark.parametrize("name", ["class", "Target", "Labels", "label_text", "ground truth", "y"])
def test_a_column_that_is_named_like_answers_is_neither_learnt_nor_shown(name):
    project = Project(table := pl.DataFrame({"size": SIZE, name: Y}))
    assert project.reading["features"] == ["size"]
    assert project.sheet([0]).columns == ["id", "size", "label"]
    assert Project(table, use=["size", name]).reading["features"] == ["size", name]


def test_a_recoding_of_the_given_answers_is_left_out_and_a_measurement_stays(tmp_path):
    known = [["wt", "ko"][y] if at < 30 else None for at, y in enumerate(Y)]
    columns = {"x": SIZE, "y": SIZE[::-1], "apart": 9 * Y + RNG.random(200), "code": 7 - 3 * Y}
    pl.DataFrame(columns | {"known": known, "n": range(200)}).write_csv(tmp_path / "t.csv")
    assert Project(tmp_path / "t.csv", label_column="known").reading["features"] == [
        "x",
        "y",
        "apart",
    ]
    said = run("inspect", tmp_path / "t.csv", "--label", "known").stdout
    assert "(the given answers under other names): code (--use)" in said
    assert "(a running number): n (--use)" in said


def test_an_id_column_that_is_passed_over_is_named(write):
    project = Project(write("id,x\n5,1\n5,2\n0,9\n"))
    assert (
        "Ids are row numbers from 0, as id has '5' more than once (id_column=)."
        in (project.reading["notes"])
    )
    with pytest.raises(AsklessError, match="could mean either"):
        project.tell_all(write("id,label\n0,a\n", "a.csv"))
