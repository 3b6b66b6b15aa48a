"""Several labels an item."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import answer, below, rows_of, run
from sklearn.svm import SVC

from askless import AsklessError, Model, Project
from askless.web.cards import tiles

NAMES = ["big", "odd", "red"]
FLAGS = np.random.default_rng(0).random((600, 3)) < [0.5, 0.15, 0.35]
X = np.repeat(3.0 * FLAGS, 2, axis=1) + np.random.default_rng(1).normal(size=(600, 6))
TRUE = [[name for name, has in zip(NAMES, row, strict=True) if has] for row in FLAGS]
TEXTS = pl.DataFrame({"id": list("abcd"), "text": [f"the text of item {c}" for c in "abcd"]})
GIVEN = {"a": ["x", "y"], "b": [], "c": ["y"]}


def share_right(lists, true=TRUE):
    return np.mean([one == other for one, other in zip(lists, true, strict=True)])


def small(**options):
    return Project(TEXTS, id_column="id", multi_label=True, text_model="none", **options)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    table = pl.DataFrame(X).with_columns(well=pl.Series(["A01", "A02"] * 300))
    project = Project(table, tmp_path_factory.mktemp("several") / "p", multi_label=True)
    answer(project, TRUE, 60)
    project.tell_all({item: TRUE[item] for item in project.audit(120)})
    return project


def test_it_learns_lists_and_the_empty_one(taught, tmp_path):
    predicted = taught.predict()
    assert share_right(predicted) > 0.92 and [] in predicted.tolist()
    assert taught.predict_proba().shape == (600, 3)
    assert Project.open(taught.path).ask(5) == taught.ask(5)
    taught.export_model(tmp_path / "m.npz")
    assert share_right(Model.load(tmp_path / "m.npz").predict(X)) > 0.88
    assert np.mean(["odd" in TRUE[item] for item in taught.ask(8, like="odd")]) > 0.8
    assert all(
        "red" in each["predicted"] for each in below(taught, tiles, taught.suggestions("red"))
    )


def test_audits_and_counts_go_label_by_label(taught, tmp_path):
    found, counts = taught.accuracy(), taught.counts("well")
    assert found.interval[0] <= share_right(taught.predict()) <= found.interval[1]
    assert all(each.estimate > 0.8 for each in found.precision + found.recall)
    for row in counts.rows(named=True):
        true = FLAGS[int(row["well"] == "A02") :: 2, NAMES.index(row["class"])].mean()
        assert row["low"] < true < row["high"] < row["low"] + 0.2
    assert taught.status()["counts"]["odd"] == sum("odd" in a for a in taught.labels.values())
    taught.report(tmp_path / "r.html")
    assert "only if all its labels are" in (tmp_path / "r.html").read_text()


def test_an_export_joins_labels_and_comes_back_whole(taught, tmp_path):
    taught.export(file := tmp_path / "out.csv", probabilities=True)
    rows = rows_of(file.read_text())
    assert [row["label"] for row in rows] == ["|".join(each) for each in taught.predict()]
    assert [name for name in rows[0] if name.startswith("p(")] == [
        f"p({c})" for c in taught.classes
    ]
    assert (fresh := Project(X, multi_label=True)).tell_all(file) == 180
    assert fresh.labels == taught.labels


def test_an_aim_is_about_whole_lists():
    project = Project(X, multi_label=True)
    project.aim(0.9)
    while not project.advice().stop:
        answer(project, TRUE, 10, batch=10)
    assert len(project.labels) < 250 and share_right(project.predict()) >= 0.9


def test_a_slip_is_found():
    labels = dict(enumerate(TRUE[:150]))
    labels[slip := TRUE.index(["big"])] = ["big", "odd"]
    found = Project(X, multi_label=True, labels=labels).doubtful(3)
    assert (slip, ["big"]) in [(each["id"], each["likelier"]) for each in found]


def test_guessed_lists_are_a_start():
    project = Project(X, multi_label=True, guesses=[*TRUE[:500], *[None] * 100])
    assert project.predict()[:500].tolist() == TRUE[:500]
    assert share_right(project.predict()[500:], TRUE[500:]) > 0.85


def test_editing_classes_edits_the_lists():
    project = small(labels=GIVEN)
    project.tell("d", ("z", "x", "z"))
    project.rename("z", "y")
    assert project.labels["d"] == ["x", "y"]
    project.remove_class("y")
    assert project.labels == {"a": ["x"], "b": [], "c": [], "d": ["x"]}
    project.undo()
    assert project.progress()["counts"] == {"x": 2, "y": 3}
    project.tell("a", ["y", "x"], who="Ann")
    project.tell("b", "x", who="Ann")
    assert [each["id"] for each in project.agreement()["conflicts"]] == ["b"]


@pytest.mark.parametrize(
    "cells",
    [
        ["x|y", "none", "y", ""],
        ["y | x", "(none)", "y", "NA"],
        ['["x", "y"]', "[]", "['y']", None],
        ["['x' 'y']", "|", "y|", None],
        ["x, y", "None", "y", None],
        ["x#y", "[]", "y", None],
        [["x", "y"], [], ["y"], None],
    ],
)
def test_lists_as_files_hold_them(cells):
    table = pd.DataFrame(TEXTS.to_dict(as_series=False) | {"tags": cells})
    options = {"label_column": "tags", "id_column": "id", "text_model": "none"}
    assert Project(table, classes=["x", "y"], multi_label=True, **options).labels == GIVEN
    if "," not in cells[0][:2]:
        with pytest.raises(AsklessError, match="multi_label=True"):
            Project(table, classes=["x", "y"], **options)


@pytest.mark.parametrize(
    ("tool", "name"),
    [
        ("table", "a.xlsx"),
        ("label-studio", "a.json"),
        ("doccano", "a.jsonl"),
        ("prodigy", "a.jsonl"),
        ("hugging-face", "a.parquet"),
    ],
)
def test_answers_go_to_other_tools_and_back(tool, name, tmp_path):
    small(labels=GIVEN).export_answers(file := tmp_path / name, tool)
    (other := small()).tell_all(file)
    assert other.labels == GIVEN


def test_label_studios_own_exports_tell_no_choice_from_no_answer(write):
    rows = ["id,text,label,annotator,annotation_id"]
    cells = ['"{""choices"": [""x"", ""y""]}",1,1', ",1,2", "y,1,3", ",,"]
    rows += [
        f"{at},{text},{cell}"
        for at, (text, cell) in enumerate(zip(TEXTS["text"], cells, strict=True))
    ]
    (project := small()).tell_all(write("\n".join(rows)))
    assert project.labels == GIVEN
    tasks = [{"data": {"id": "d"}, "annotations": [{"was_cancelled": True, "result": []}]}]
    assert project.tell_all(write(json.dumps(tasks), "t.json")) == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda folder: small(strategy="pbac"), "pbac takes one label an item"),
        (lambda folder: small(learner=SVC()), "own learner"),
        (lambda folder: small().add_class("a|b"), "another name"),
        (lambda folder: small().tell("a", None), "as a label"),
        (lambda folder: small(labels=GIVEN).export_answers(folder / "f", "folders"), "one label"),
        (lambda folder: Project(X).tell(0, ["a", "b"]), "multi_label=True"),
    ],
)
def test_what_cannot_serve_says_so(call, words, tmp_path):
    with pytest.raises(AsklessError, match=words):
        call(tmp_path)


def test_from_the_command_line(tmp_path):
    cells = ["|".join(each) or "none" for each in TRUE[:80]] + [None] * 520
    pl.DataFrame(X).with_columns(tags=pl.Series(cells)).write_csv(data := tmp_path / "t.csv")
    assert "--multi-label" in run("init", data, "--label", "tags", ok=False).stderr
    assert "80 answers" in run("init", data, "--label", "tags", "--multi-label").stderr
    assert "write none" in run("ask", data).stderr
