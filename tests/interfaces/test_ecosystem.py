import json
import pickle
import shutil

import httpx
import numpy as np
import polars as pl
import pytest
from helpers import answer, blobs, rows_of, run, write_cells
from jupyter_client.manager import start_new_kernel
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from askless import AsklessError, Model, Project
from askless.estimators import CommitteeClassifier, PrototypeClassifier
from askless.strategies import STRATEGIES

X, Y = blobs(200, spread=2)


@parametrize_with_checks([PrototypeClassifier(), CommitteeClassifier()])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "learner",
    [
        make_pipeline(StandardScaler(), SVC()),
        RandomForestClassifier(10),
        KNeighborsClassifier(5),
        CommitteeClassifier(),
    ],
)
def test_any_classifier_can_be_the_learner(learner):
    project = Project(X, learner=learner)
    for _ in range(10):
        answer(project, Y, 3)
        predicted = project.predict()
    assert np.mean(predicted == Y) > 0.75
    assert project.status()["advice"]["reason"]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_bundle_predicts_as_its_project_did(strategy, tmp_path):
    frame = pl.DataFrame(X).with_columns(kind=pl.Series(["u", "v"] * 100))
    project = Project(frame, strategy=strategy, classes=["unused"])
    answer(project, Y, 50, batch=10)
    project.export_model(tmp_path / "m.npz")
    model = Model.load(tmp_path / "m.npz")
    assert model.classes == project.classes
    np.testing.assert_allclose(model.predict_proba(frame), project.predict_proba(frame), atol=0.02)


def test_a_bundle_labels_pictures_once_its_project_and_pool_are_gone(tmp_path):
    labels, new = write_cells(tmp_path / "a"), write_cells(tmp_path / "b", 8, seed=1)
    with Project(tmp_path / "a", tmp_path / "p") as project:
        answer(project, labels, 8)
    run("export-model", "p", cwd=tmp_path)
    for name in "ap":
        shutil.rmtree(tmp_path / name)
    run("predict", "model.npz", "b", "-o", "out.csv", cwd=tmp_path)
    assert {row["id"]: row["label"] for row in rows_of((tmp_path / "out.csv").read_text())} == new


class Trap:
    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return open, (str(self.file), "w")


def test_no_file_that_askless_opens_is_ever_unpickled(tmp_path):
    trap = np.array([Trap(tmp_path / "ran")], object)
    np.savez(tmp_path / "m.npz", **{"about/json": trap})
    np.save(tmp_path / "t.npy", trap)
    (tmp_path / "p.npy").write_bytes(pickle.dumps(trap))
    for opening in (Model.load, Project):
        for name in ("m.npz", "t.npy", "p.npy"):
            with pytest.raises(AsklessError):
                opening(tmp_path / name)
    Project(X, tmp_path / "p").close()
    for file in (tmp_path / "p" / "cache").rglob("*.npy"):
        shutil.copy(tmp_path / "t.npy", file)
    assert Project.open(tmp_path / "p").ask()
    assert not (tmp_path / "ran").exists()


def test_answers_go_to_and_from_label_studio(tmp_path):
    first, second = Project(X, labels={3: "a", 9: 2}), Project(X, tmp_path / "p")
    first.export_answers(tmp_path / "tasks.json", "label-studio")
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    result = tasks[0]["annotations"][0]["result"]
    tasks.append({"data": {"id": 5}, "annotations": [{"was_cancelled": True, "result": result}]})
    tasks.append({"data": {"id": 6}, "annotations": [], "predictions": [{"result": result}]})
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    run("tell", second.path, tmp_path / "tasks.json")
    assert second.labels == first.labels
    result[0]["value"]["choices"].append("b")
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    with pytest.raises(AsklessError, match="An item has one class"):
        second.tell_all(tmp_path / "tasks.json")


def test_a_folder_for_each_class_stays_within_its_target(tmp_path):
    write_cells(tmp_path / "a", 4)
    labels = {"000.png": "../up", "001.png": "Cat", "002.png": "cat", "003.png": "NUL"}
    Project(tmp_path / "a", tmp_path / "p", labels=labels).close()
    run("export-answers", "p", "--to", "folders", "-o", "out", cwd=tmp_path)
    found = sorted(
        file.relative_to(tmp_path / "out").as_posix() for file in (tmp_path / "out").rglob("*.png")
    )
    assert found == ["2_NUL/003.png", "2_cat/002.png", "Cat/001.png", "_._up/000.png"]
    assert (tmp_path / "out" / "Cat" / "001.png").read_bytes() == (
        tmp_path / "a" / "001.png"
    ).read_bytes()


def test_a_project_in_a_real_notebook_kernel():
    manager, kernel = start_new_kernel()

    def shown_by(code):
        outputs = []
        reply = kernel.execute_interactive(
            code, output_hook=lambda m: outputs.append(m["content"]), timeout=120
        )
        assert reply["content"]["status"] == "ok", reply["content"]
        return [output["data"] for output in outputs if "data" in output]

    try:
        code = "import askless; project = askless.Project([0, 1, 8, 9], labels={0: '<i>'}); project"
        assert "&lt;i&gt;" in shown_by(code)[0]["text/html"]
        frame, address = shown_by("project.label()")
        url = address["text/plain"].strip("'")
        assert f'src="{url}"' in frame["text/html"]
        step = {"page": "p", "do": "answer", "item": "3", "label": "b"}
        httpx.post(url.replace("/?", "/api/step?"), json=step, trust_env=False).raise_for_status()
        assert shown_by("project.labels")[0]["text/plain"] == "{0: '<i>', 3: 'b'}"
        shown_by("project.close()")
        with pytest.raises(httpx.ConnectError):
            httpx.get(url, trust_env=False)
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)
