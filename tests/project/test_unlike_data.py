import numpy as np
import polars as pl
import pytest
import tifffile
from helpers import answer, blobs, run, write_cells
from sklearn.datasets import load_digits

from askless import AsklessWarning, Model, Project

pytestmark = pytest.mark.filterwarnings("error::askless.AsklessWarning")
X, Y = blobs(3000, 6, classes=4)
TABLE = pl.DataFrame(X, list("abcdef"))


@pytest.fixture(params=["project", "bundle"])
def model(request, tmp_path):
    project = Project(TABLE.head(1500))
    answer(project, Y, 60, batch=5)
    project.export_model(tmp_path / "m.npz")
    return project if request.param == "project" else Model.load(tmp_path / "m.npz")


def test_confidence_falls_for_classes_that_the_pool_never_had(tmp_path):
    X, y = load_digits(return_X_y=True)
    is_later = np.arange(len(y)) % 4 == 0
    answer(project := Project(X[~is_later & (y < 7)]), y[~is_later & (y < 7)], 100, batch=5)
    project.export_model(tmp_path / "m.npz")
    for model in (project, Model.load(tmp_path / "m.npz")):
        assert np.mean(model.predict_proba(X[is_later & (y < 7)]).max(axis=1) > 0.8) > 0.85
        with pytest.warns(AsklessWarning, match="drifted"):
            assert np.mean(model.predict_proba(X[y >= 7]).max(axis=1) > 0.8) < 0.25


@pytest.mark.parametrize("rows", [1, 500])
def test_other_units_get_no_confidence_and_a_notice(model, rows):
    other = TABLE.tail(rows).with_columns(pl.col("c").abs() * 1000)
    with pytest.warns(AsklessWarning, match=r"in c \(higher\)\." if rows > 1 else "far outside"):
        assert np.median(model.predict_proba(other).max(axis=1)) < 0.3


def test_fresh_samples_of_any_size_have_not_drifted(model):
    rng, later = np.random.default_rng(0), TABLE.tail(1500)
    for size in (1, 2, 5, 20, 100, 1000) * 3:
        model.predict(later[rng.choice(len(later), size, replace=False)])


def test_any_learner_doubts_other_units():
    project = Project(TABLE, strategy="pbac", labels=dict(enumerate(Y[:20])))
    with pytest.warns(AsklessWarning, match="drifted"):
        assert project.predict_proba(TABLE * 1000).max() < 0.3


def test_add_and_predict_name_the_channel_that_is_brighter(tmp_path):
    rng, disc = np.random.default_rng(0), np.hypot(*(np.mgrid[:24, :24] - 11.5)) < 7
    for folder, gains in (("a", [1, 1]), ("b", [1, 1.5])):
        (tmp_path / folder).mkdir()
        for at in range(80):
            cell = rng.normal(800, 60, (2, 1, 1)) * disc + rng.normal(100, 10, (2, 24, 24))
            pixels = (cell * np.reshape(gains, (2, 1, 1))).astype("u2")
            tifffile.imwrite(
                tmp_path / folder / f"{folder}{at}.tif",
                pixels,
                imagej=True,
                metadata={"axes": "CYX"},
            )
    project = Project(tmp_path / "a", tmp_path / "p", labels={"a0.tif": "x", "a1.tif": "y"})
    said = run("predict", tmp_path / "p", tmp_path / "b", "-o", tmp_path / "o.csv").stderr
    for note in (said, project.add(tmp_path / "b")["notes"][-1]):
        assert "the brightness of channel 2 (higher)" in note
        assert "channel 1" not in note


def test_new_texts_have_drifted_only_if_their_topic_has():
    rng, words = (
        np.random.default_rng(0),
        [f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(600)],
    )
    odds = 1 / np.arange(3, 603)

    def texts(count, words):
        return [" ".join(rng.choice(words, 9, p=odds / odds.sum())) for _ in range(count)]

    project = Project(texts(400, words), text_model="none", labels={0: "a", 1: "b"})
    project.predict(texts(300, words))
    with pytest.warns(AsklessWarning, match="in text"):
        project.predict(texts(300, words[::-1]))


def test_new_pictures_are_not_strange_to_a_small_pool(tmp_path):
    labels = write_cells(tmp_path / "a", 48)
    write_cells(tmp_path / "b", 12, seed=1)
    answer(project := Project(tmp_path / "a"), labels, 10)
    assert project.predict_proba(tmp_path / "b").max(axis=1).mean() > 0.8
    assert project.add(tmp_path / "b")["unfamiliar"] < 0.2
