"""How the Python interface fits pandas, Polars, scikit-learn, an editor and git."""

import ast
import datetime as dt
import inspect
import json
import pickle
import re
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import FORKS, answer, blobs, run
from polars.testing import assert_frame_equal
from python_calamine import CalamineWorkbook
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import askless
from askless import AsklessError, AsklessWarning, Model, Project, results
from askless.api.options import Filters, ReadingOptions
from askless.callers import for_the_caller
from askless.explore.filters import Filter
from askless.features import Choices
from askless.readers import ReadOptions

X, Y = blobs(40, 2, classes=2, spread=0.3)
SIZE = np.r_[np.linspace(0, 1, 20), np.linspace(9, 10, 20)]
TEXTS = [f"{w} number {n}" for n in range(20) for w in ("refund my order", "my parcel is late")]


def saved(project, tmp_path):
    project.export_model(tmp_path / "m.npz")
    return Model.load(tmp_path / "m.npz")


# Ids


@pytest.mark.parametrize("name", ["id", "cell_id"])
def test_a_table_has_the_same_ids_in_memory_as_in_a_file(name, tmp_path):
    table = pl.DataFrame({name: range(1, 41), "size": SIZE})
    table.write_csv(tmp_path / "t.csv")
    frame = pd.DataFrame(table.to_dict(as_series=False))
    for data in (table, tmp_path / "t.csv", frame.set_index(name), frame.set_axis([0] * 40)):
        project = Project(data, labels={20: "low", 21: "high"})
        assert project.cells([20, 21])["size"].cast(float).to_list() == [1, 9]


def test_pandas_own_numbering_is_the_ids_and_a_rival_column_is_named():
    frame = pd.DataFrame({"id": range(1, 41), "size": SIZE})
    with pytest.warns(AsklessWarning, match="not its column id; id_column= chooses"):
        assert Project(frame).cells([20])["size"].item() == 9
    assert Project(frame, id_column="id").cells([20])["size"].item() == 1


def test_whatever_carries_ids_goes_by_them(tmp_path):
    names = [f"c{at}" for at in range(40)]
    frame, truth = pd.DataFrame({"note": TEXTS}, names), pd.Series(SIZE > 5, names)
    shuffled = pd.DataFrame({"size": SIZE}, names).sample(frac=1, random_state=0)
    shuffled.to_csv(tmp_path / "features.csv", index_label="id")
    for at, features in enumerate([shuffled, tmp_path / "features.csv"]):
        Project(frame, tmp_path / str(at), features=features, labels=truth.iloc[[0, 39]])
        assert Project.open(tmp_path / str(at)).predict().tolist() == truth.tolist()
    with pytest.raises(AsklessError, match="partly different"):
        Project(frame, features=shuffled.rename({"c3": "other"}))
    mixed = truth[shuffled.index]
    for guesses in (mixed, mixed.to_frame("guess")):
        assert Project(frame, guesses=guesses).results()["guess"].to_list() == truth.tolist()
    for answers in (mixed, mixed.to_frame("label")):
        (project := Project(frame)).tell_all(answers)
        assert project.labels == truth.to_dict()


def test_a_series_lines_up_with_the_table_that_it_came_from():
    frame, truth = pd.DataFrame({"size": SIZE}), pd.Series(SIZE > 5)
    shuffled = frame.sample(frac=1, random_state=0)
    for guesses in (truth, truth.to_frame("guess")):
        with pytest.warns(AsklessWarning, match="Matched by index"):
            found = Project(shuffled, guesses=guesses).results("pandas")
        assert found["guess"].sort_index().tolist() == truth.tolist()
    project = Project(shuffled, features=frame, labels=truth[[0, 39]])
    assert project.results("pandas")["label"].sort_index().tolist() == truth.tolist()

    (project := Project(frame[:10])).add(frame[25:])
    project.tell_all(truth.loc[[3, 30]])
    assert project.labels == {3: False, 30: True} and project.cells([30]).item() == SIZE[30]

    named = Project(frame.assign(name=[f"c{at}" for at in range(40)]), id_column="name")
    named.tell_all(truth[19:21])
    assert named.labels == {"c19": False, "c20": True}
    numbered = frame.assign(id=range(1, 41))
    for project in (Project(numbered, id_column="id"), Project(frame.set_axis([*range(20)] * 2))):
        with pytest.raises(AsklessError, match="different items"):
            project.tell_all(truth[5:9])
    (project := Project(numbered, id_column="id")).tell_all(truth.set_axis(numbered["id"])[19:21])
    assert project.labels == {20: False, 21: True}


def test_truth_values_with_gaps_stay_truth_values():
    frame = pd.DataFrame(
        {"size": SIZE, "said": pd.array([True, None, False, None] * 10, "boolean")}
    )
    assert repr(Project(frame, label_column="said").classes) == "[False, True]"
    assert repr(Project(frame, guesses="said").classes) == "[False, True]"


def test_a_gap_in_a_series_is_no_answer():
    project, series = Project(X), pd.Series([1, None, 0], index=[5, 6, 7])
    told = project.tell_all(series)
    assert (project.labels, told.passed_over) == ({5: 1, 7: 0}, {"no label": 1})
    assert Project(X, labels=series).labels == {5: 1, 7: 0}


# Labels


@pytest.mark.parametrize(
    "as_given", [list, np.array, pl.Series, pd.Series, lambda y: dict(enumerate(y))]
)
def test_guesses_keep_their_type(as_given):
    for labels in (["1", "2"], [1, 2], ["True", "False"]):
        truth = [labels[each] for each in Y]
        assert repr(Project(X, guesses=as_given(truth)).predict().tolist()) == repr(truth)


def test_a_column_of_a_programs_texts_stays_texts_and_an_answer_outranks_a_file(tmp_path):
    table = pl.DataFrame(X).with_columns(said=pl.Series(Y).cast(str))
    assert sorted(Project(table, label_column="said").classes) == ["0", "1"]
    assert sorted(Project(table, guesses="said").classes) == ["0", "1"]
    table.write_csv(tmp_path / "t.csv")
    project = Project(tmp_path / "t.csv", guesses="said")
    project.tell(0, "1")
    assert project.labels == {0: "1"}


def test_true_is_the_class_one(tmp_path):
    project = Project(X, labels={0: 1, 1: 0, 2: True})
    project.tell(3, np.False_)
    project.tell_all({4: True})
    (tmp_path / "a.csv").write_text("id,label\n5,TRUE")
    project.tell_all(tmp_path / "a.csv")
    project.add_class(True)
    assert repr((project.classes, list(project.labels.values()))) == "([0, 1], [1, 0, 1, 0, 1, 1])"
    assert len(project.ask(like=True)) == 1
    assert repr(Project(X, labels={0: True, 1: 0, 2: False, 3: 1}).classes) == "[0, True]"


def test_numbers_ascend_and_the_columns_follow(tmp_path):
    project = Project(SIZE[:, None], tmp_path / "p")
    for item, label in [(39, 10), (0, 2), (38, 10), (1, 2)]:
        project.tell(item, label)
        assert project.classes == sorted(project.classes)
    for model in (project, Project.open(project.path), saved(project, tmp_path)):
        assert model.classes == [2, 10]
        assert model.predict_proba(SIZE[:, None]).argmax(axis=1).tolist() == [0] * 20 + [1] * 20
    project.rename(2, 30)
    assert (project.classes, project.predict_proba()[5].argmax()) == ([10, 30], 1)
    assert Project(X, labels={0: True, 1: False}).classes == [False, True]
    assert Project(X, labels={0: 0, 1: 1}, classes=[1, 0]).classes == [1, 0]
    assert Project(X, labels={0: "b", 1: "a"}).classes == ["b", "a"]


def test_an_older_project_keeps_its_order(tmp_path):
    (project := Project(X, tmp_path / "p", labels={0: 1, 1: 0})).close()
    with closing(sqlite3.connect(project.path / "project.sqlite")) as store, store:
        store.execute(
            """UPDATE settings SET value = replace(value, ', "numbers_ascend": true', '')"""
        )
    assert Project.open(project.path).classes == [1, 0]


# Results


def test_results_are_the_export(tmp_path):
    project = Project(pl.DataFrame(X), guesses=Y)
    answer(project, Y, 5)
    options = {"columns": True, "probabilities": True, "who": True, "notes": True}
    project.export(tmp_path / "out.parquet", **options)
    assert_frame_equal(project.results(**options), pl.read_parquet(tmp_path / "out.parquet"))
    assert project.results("pandas")["label"].tolist() == project.predict().tolist()


INDEXES = [
    pd.RangeIndex(40),
    pd.Index(np.arange(40)[::-1] * 3, name="cell"),
    pd.Index(["a", "b"] * 20),
    pd.date_range("2024-03-20", periods=40, tz="Europe/Oslo"),
    pd.MultiIndex.from_product([["p", "q"], range(20)], names=["plate", "n"]),
]


@pytest.mark.parametrize("index", INDEXES, ids=lambda index: type(index).__name__)
def test_pandas_gets_its_own_index_and_types_back(index, tmp_path):
    frame = pd.DataFrame(
        {
            "size": SIZE.astype("f4"),
            "count": pd.array([1, None] * 20, "Int64"),
            "code": ["007", "12"] * 20,
            "digits": ["7", None] * 20,
            "grade": pd.Categorical([3, 1] * 20, [3, 2, 1], ordered=True),
            "kept": pd.array([True, None] * 20, "boolean"),
            "when": pd.date_range("2024-03-20", periods=40, freq="25h", tz="Europe/Oslo"),
            "day": pd.date_range("2024-01-01", periods=40),
            "took": pd.to_timedelta(np.arange(40), "min"),
            "born": [dt.date(2020, 1, 2)] * 40,
            "source": ["lab"] * 40,
        }
    ).set_axis(index)
    project = Project(frame, tmp_path / "p", use=["size"])
    project.tell_all(dict(zip(project.ask(2), [1, "other"], strict=True)))
    for each in (project, Project.open(project.path)):
        found = each.results("pandas", columns=True)
        own = found.drop(columns="source").rename(columns={"source (data)": "source"})
        pd.testing.assert_frame_equal(own[frame.columns], frame, check_freq=False)
        assert set(found["label"]) == {1, "other"}


def test_polars_gets_its_own_types_back_from_memory_and_from_parquet(tmp_path):
    table = pl.DataFrame({"size": SIZE}).with_columns(
        day=dt.date(2024, 5, 1),
        at=dt.time(9, 30),
        when=pl.lit(dt.datetime(2024, 5, 1, 9)).dt.replace_time_zone("Asia/Tokyo"),
        took=dt.timedelta(minutes=3),
        stage=pl.lit("b", pl.Enum(["b", "a"])),
        digits=pl.lit("12"),
    )
    table.write_parquet(tmp_path / "t.parquet")
    for data in (table, tmp_path / "t.parquet"):
        project = Project(data, labels={0: [1], 39: [1, 2], 5: []}, multi_label=True, use=["size"])
        found = project.results(columns=True)
        assert_frame_equal(found[table.columns], table)
        assert found["label"].to_list() == project.predict().tolist()
        assert project.results("pandas", columns=True)["label"].iloc[39] == [1, 2]
    project.export(tmp_path / "out.xlsx", columns=True)
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    cells = dict(
        zip(*book.get_sheet_by_index(0, load_merged_cells=False).to_python()[:2], strict=True)
    )
    assert (cells["day"], cells["at"], cells["took"]) == (dt.date(2024, 5, 1), "09:30:00", 180)
    assert cells["when"].startswith("2024-05-01 09:00")


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "xlsx"])
def test_a_text_files_numbers_are_numbers_where_the_format_has_types(ending, tmp_path):
    rows = [
        f"{size:.2f};{at};00{at % 3};{'NA' if at else 7};TRUE;5%;1.1{'0' * (at % 2)}"
        for at, size in enumerate(SIZE)
    ]
    text = "\n".join(["size;n;code;gaps;kept;part;version", *rows]).replace(".", ",")
    (tmp_path / "t.csv").write_text(text)
    project = Project(tmp_path / "t.csv", tmp_path / "p", labels={0: "a", 39: "b"})
    for data in (None, tmp_path / "t.csv"):
        project.export(file := tmp_path / f"out.{ending}", data, columns=True)
        if ending == "xlsx":
            names, *cells = (
                CalamineWorkbook.from_path(file)
                .get_sheet_by_index(0, load_merged_cells=False)
                .to_python()
            )
            first, second = (dict(zip(names, row, strict=True)) for row in cells[:2])
        else:
            table = pl.read_parquet(file) if ending == "parquet" else pl.read_ndjson(file)
            first, second = table.rows(named=True)[:2]
        assert [second[name] for name in ("size", "n", "code", "kept", "part")] == [
            0.05,
            1,
            "001",
            True,
            "5%",
        ]
        assert first["gaps"] == 7 and not second["gaps"] and second["version"] == "1,10"


# A saved model


def test_a_text_models_list_is_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("my parcel is late\nrefund my order\nlate again")
    project = Project(TEXTS, labels={0: "refund", 1: "late"}, text_model="none")
    for model in (project, saved(project, tmp_path)):
        assert model.predict(["my parcel is late, see photo.jpg"]).tolist() == ["late"]
        assert len(model.predict(["notes.txt"])) == 1
        assert len(model.predict([Path("notes.txt")])) == len(model.predict("notes.txt")) == 3
        assert model.predict([]).tolist() == [] and model.predict_proba([]).shape == (0, 2)
        gappy = [None, "refund my order", float("nan")]
        for texts in (gappy, pd.Series(gappy, name="body"), np.array(gappy, object)[:, None]):
            assert model.predict(texts)[1] == "refund"
        assert model.predict(pd.Series(gappy).values)[1] == model.predict(["refund \ud800"])[0]
        assert model.predict(pl.Series("body", gappy[:2]))[1] == "refund"
    with pytest.warns(AsklessWarning, match="not sorted"):
        model.fit(TEXTS, ["refund", "late"] * 20)
    assert project.add(["notes.txt"])["added"] == 1


def test_a_saved_model_is_a_frozen_classifier(tmp_path):
    project = Project(X, labels=dict(enumerate(Y[:10])))
    model = saved(project, tmp_path)
    assert is_classifier(model) and model.classes_.tolist() == [0, 1]
    assert repr(model) == "<askless.Model from m.npz: 0, 1>"
    pipeline = make_pipeline(FunctionTransformer(np.negative), model)
    assert clone(pipeline).fit(-X, 1 - Y).score(-X, Y) == 1
    assert "askless.Model" in repr(pipeline) and pipeline._repr_html_()
    assert cross_val_score(pipeline, -X, Y, cv=2, scoring="roc_auc").tolist() == [1, 1]
    assert CalibratedClassifierCV(FrozenEstimator(model)).fit(X, Y).score(X, Y) == 1
    assert model.predict(X[:0]).shape == (0,)
    (tmp_path / "m.npz").unlink()
    with FORKS.Pool(1) as elsewhere:
        np.testing.assert_array_equal(
            elsewhere.apply(model.predict_proba, [X]), model.predict_proba(X)
        )
    model.scheduler = "tcp://127.0.0.1:1"
    assert pickle.loads(pickle.dumps(model)).scheduler == model.scheduler


# Settings, types and messages


def test_every_setting_is_a_named_argument():
    named = inspect.signature(Project).parameters
    assert all(each.kind is not each.VAR_KEYWORD for each in named.values())
    reading = {each.name for each in fields(ReadOptions)}
    assert reading | {each.name for each in fields(Choices)} <= named.keys()
    assert ReadingOptions.__optional_keys__ == reading
    assert Filters.__optional_keys__ == {each.name for each in fields(Filter)}


def test_results_have_just_the_keys_of_their_types():
    table = pl.DataFrame({"size": SIZE, "well": [f"A0{at // 8 + 1}" for at in range(40)]})
    table = table.with_columns(control=pl.Series(["negative"] * 24 + [None] * 16))
    project = Project(table, guesses=(SIZE > 5) * 1, labels={0: 0, 39: 1}, normalise_by="none")
    project.tell_all(dict.fromkeys(project.audit(10), 1))
    status, hits = project.status(), project.hits()
    for found, kind in [
        (status, results.Status),
        (status["advice"], results.AdviceFields),
        (status["accuracy"], results.AccuracyFields),
        (status["accuracy"]["exported"], results.ExportedFields),
        (status["accuracy"]["guesses"], results.GuessAccuracyFields),
        (status["accuracy"]["guesses"]["mistakes"][0], results.MistakeFields),
        (hits["wells"][0], results.ScoredWell),
    ]:
        assert found.keys() == kind.__required_keys__, kind


def test_no_message_names_a_flag_to_python():
    arguments = {
        name for _, method in inspect.getmembers(Project, inspect.isfunction)
        for name in inspect.signature(method).parameters
    }  # fmt: skip
    source, checked = Path(askless.__file__).parent, 0
    for file in set(source.rglob("*.py")) - {*source.glob("cli/*"), source / "callers.py"}:
        tree = ast.parse(file.read_text("utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in set(ast.walk(tree)) - docstrings:
            if isinstance(node, ast.Constant) and re.search(r"--[a-z]|`askless ", str(node.value)):
                said, checked = for_the_caller(node.value), checked + 1
                # The first is Cellpose's, and only the command line has the second.
                assert set(re.findall(r"(?<![\w}])--[a-z_]+", said)) <= {"--save_png", "--host"}, (
                    said
                )
                assert set(re.findall(r"(\w+)=", said)) <= arguments, said
                assert all(hasattr(Project, n) for n in re.findall(r"project\.(\w+)\(", said))
    assert checked > 100


def test_each_caller_reads_its_own_spelling(tmp_path):
    pl.DataFrame({"cell_id": range(40), "size": SIZE}).write_csv(file := tmp_path / "t.csv")
    assert Project(file).reading["notes"] == [
        "Ids come from cell_id, which has one for each row (id_column=)."
    ]
    assert "each row (--id)." in run("inspect", file).stdout
    assert for_the_caller("Give --channels DNA,GFP, --diameter 12 or --network none.") == (
        'Give channels="DNA,GFP", diameter=12 or network="none".'
    )
    assert for_the_caller("No item has the id '--use'.") == "No item has the id '--use'."


def test_a_project_under_git_keeps_its_secrets_and_stays_clean(tmp_path):
    def git(*args, at=tmp_path / "work"):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *args]
        return subprocess.run(command, cwd=at, check=True, capture_output=True, text=True).stdout

    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefghijklmnop"), 7)) for _ in range(3000)]
    texts = [" ".join(words[at % 3000] for at in rng.zipf(1.2, 40)) for _ in range(1500)]
    with Project(
        texts, tmp_path / "work" / "p", labels={0: "a", 1: "b"}, text_model="none"
    ) as project:
        project.label()
        asked = project.ask(3)
    git("init")
    git("add", ".")
    git("commit", "-m", "Label")
    assert {Path(name).name for name in git("ls-files").split()} == {
        ".gitignore",
        "project.sqlite",
        "items.parquet",
    }
    assert (project.path / "project.sqlite").stat().st_size < 4e6
    git("clone", ".", tmp_path / "clone")
    assert json.loads(run("status", tmp_path / "clone" / "p", "--json").stdout)["answered"] == 2
    assert Project.open(tmp_path / "clone" / "p").ask(3) == asked
    assert git("status", "--porcelain", at=tmp_path / "clone") == ""
