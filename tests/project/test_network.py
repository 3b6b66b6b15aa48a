"""How a network joins a project, with a stand-in that counts its passes.

The real runner is tested in test_real_network.py.
"""

import shutil

import numpy as np
import pytest
import tifffile
from helpers import answer, below, save, write_cells
from PIL import Image

from askless import AsklessError, AsklessWarning, Model, Project
from askless.features.network import choice, fitting, running
from askless.features.network.inputs import upright
from askless.features.pretrained import ModelFiles
from askless.project.steps.undoing import to_undo
from askless.simulate import read_labelled


class StandIn:
    """Its vector is the picture at 4 x 4 pixels."""

    device, side, at_once = "cpu", 32, 7

    def __init__(self):
        self.passes, self.shapes, self.unfinished, self.most_unfinished = 0, set(), 0, 0

    def start(self, pixels, patches=None):
        self.passes += len(pixels)
        self.shapes.add(pixels.shape[1:])
        self.unfinished += 1
        self.most_unfinished = max(self.most_unfinished, self.unfinished)

        def finish():
            self.unfinished -= 1
            small = [[Image.fromarray(p).resize((4, 4)) for p in each] for each in pixels]
            return np.array(small, "f2").reshape(len(pixels), -1)

        return finish


@pytest.fixture
def network(monkeypatch):
    stand_in = StandIn()
    monkeypatch.delenv("ASKLESS_NETWORK")
    monkeypatch.setattr(choice, "is_installed", lambda: True)
    monkeypatch.setattr(running, "load_runner", lambda files: stand_in)
    monkeypatch.setattr(fitting, "_files", lambda chosen: ModelFiles(chosen.name, "1", "images"))
    return stand_in


@pytest.fixture
def labels(tmp_path):
    return write_cells(tmp_path / "a", 40)


def width(project):
    return project._open.loop.pool.width


def test_questions_never_wait_for_it_and_predictions_do(network, labels, tmp_path):
    project = Project(tmp_path / "a", tmp_path / "p")
    answer(project, labels, 8)
    item, cheap = project.ask()[0], width(project)
    project.guess(item), project.similar(item), project.status()
    assert not network.passes
    assert project.progress()["network_to_come"] == 0
    assert project.reading["models"] == [choice.DEFAULT_NETWORK]

    assert list(project.predict()) == list(labels.values())
    assert network.passes == 2 * 40  # Each as it is, and turned.
    assert network.most_unfinished == 2
    assert project.progress()["network_to_come"] is None
    assert width(project) > cheap
    assert below(project, to_undo, None).item is not None  # Nobody can undo the joining.

    reopened = Project.open(tmp_path / "p")
    assert reopened.ask(5) == project.ask(5)
    np.testing.assert_array_equal(reopened.predict_proba(), project.predict_proba())


def test_it_can_be_declined_and_stays_so(network, labels, tmp_path):
    project = Project(tmp_path / "a", tmp_path / "p", network="none")
    (tmp_path / "a" / next(iter(labels))).unlink()
    project.update()
    project.prepare()
    assert (network.passes, project.reading["models"]) == (0, [])


def test_no_pass_is_made_twice(network, labels, tmp_path):
    project = Project(tmp_path / "a", tmp_path / "p")
    answer(project, labels, 8)
    before, made = project.predict_proba(), network.passes
    shutil.rmtree(tmp_path / "p" / "cache")
    project = Project.open(tmp_path / "p")
    np.testing.assert_array_equal(project.predict_proba(), before)
    project.predict(tmp_path / "a")
    (tmp_path / "a" / next(iter(labels))).unlink()
    project.update()
    assert (network.passes, project.progress()["network_to_come"]) == (made, None)

    save(tmp_path / "b" / "new.png", np.random.default_rng(0).integers(0, 255, (48, 48, 3), "u1"))
    project.add(tmp_path / "b")
    assert (network.passes, len(project.predict())) == (made + 2, 40)
    project.undo()
    assert (len(project.predict()), network.passes) == (39, made + 2)


@pytest.mark.parametrize("is_distilled", [False, True])
def test_a_bundle_predicts_the_same(network, labels, tmp_path, monkeypatch, is_distilled):
    monkeypatch.setitem(fitting.BUDGETS, "cpu", 64 * 60 if is_distilled else 10**6)
    project = Project(tmp_path / "a")
    answer(project, labels, 8)
    project.export_model(tmp_path / "m.npz")
    made = network.passes
    bundled = Model.load(tmp_path / "m.npz").predict_proba(tmp_path / "a")
    np.testing.assert_allclose(bundled, project.predict_proba(tmp_path / "a"), atol=1e-4)
    assert (made, network.passes - made) == ((60, 0) if is_distilled else (80, 40))
    assert list(project.predict()) == list(labels.values())


def test_each_stain_has_a_pass_and_a_family_of_its_own(network, tmp_path):
    for at, cell in enumerate(np.random.default_rng(0).integers(0, 999, (12, 5, 24, 24), "u2")):
        tifffile.imwrite(tmp_path / f"{at}.tif", cell, imagej=True, metadata={"axes": "CYX"})
    project = Project(tmp_path)
    cheap = len(project._open.loop.pool.families)
    project.prepare()
    assert (network.passes, network.shapes) == (2 * 12 * 5, {(1, 24, 24)})
    assert len(project._open.loop.pool.families) == cheap + 5


def test_the_repeats_of_a_simulation_share_it(network, labels, tmp_path):
    rows = "".join(f"{name},{label}\n" for name, label in labels.items())
    (tmp_path / "a" / "labels.csv").write_text(f"file,kind\n{rows}")
    split = read_labelled(tmp_path / "a", "kind")
    assert all(split(seed).families[-1].one_unit for seed in range(3))
    assert network.passes == 2 * 40


def test_a_default_that_cannot_be_had_is_a_warning(network, labels, tmp_path, monkeypatch):
    def fail(files):
        raise choice.unloadable(files.name, "ConnectError")

    project = Project(tmp_path / "a", tmp_path / "p")
    answer(project, labels, 8)
    with monkeypatch.context() as offline, pytest.warns(AsklessWarning, match="Going without"):
        offline.setattr(running, "load_runner", fail)
        assert list(project.predict()) == list(labels.values())
    Project.open(tmp_path / "p").prepare()
    assert network.passes == 2 * 40


def test_a_wrong_name_is_refused_at_once(network, labels, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(AsklessError, match="has no config"):
        Project(tmp_path / "a", network=tmp_path / "empty")


@pytest.mark.parametrize("passes", [1, 3, 40])
@pytest.mark.parametrize("count", [10, 900, 3000, 6000, 10**7])
def test_the_default_keeps_to_its_budget_unless_there_is_a_gpu(count, passes):
    patches, pictures = fitting.plan(count, passes, "cpu")
    looked_at = (pictures + min(pictures, fitting.IMAGES_TURNED)) * passes * (patches or 256)
    assert looked_at <= fitting.BUDGETS["cpu"]
    assert pictures == count or looked_at > 0.9 * fitting.BUDGETS["cpu"]
    assert fitting.plan(count, passes, "cuda") == (None, count)


def test_a_network_sees_the_same_whichever_way_is_up():
    pixels = np.random.default_rng(0).integers(0, 255, (20, 3, 16, 16), "u1")
    for turns in range(4):
        for each in (pixels, pixels[:, :, ::-1]):
            np.testing.assert_array_equal(upright(np.rot90(each, turns, (2, 3))), upright(pixels))
