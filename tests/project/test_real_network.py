"""The real runner, on tiny networks with random weights that these tests make."""

import json

import numpy as np
import pytest
from helpers import answer, write_cells

from askless import AsklessError, Model, Project
from askless.features.network import choice, fitting, running
from askless.features.pretrained import ModelFiles

WIDTH, SIDE, PATCH = 16, 224, 14
SIZES = {
    "ResNet": {"embedding_size": 8, "hidden_sizes": [8, WIDTH], "depths": [1, 1]},
    "Dinov2": {
        "hidden_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "patch_size": PATCH,
        # With the usual, smaller weights, the first token would hardly depend on the image.
        "initializer_range": 0.2,
    },
}


def make_network(kind, folder):
    # Importing these takes seconds, which collecting the other tests should not wait for.
    import torch
    import transformers

    torch.manual_seed(0)
    settings = getattr(transformers, f"{kind}Config")(**SIZES[kind])
    network = getattr(transformers, f"{kind}Model")(settings).eval()
    network.save_pretrained(folder)
    return network


def runner_in(folder):
    return running.load_runner(ModelFiles(str(folder), None, "images"))


def random_pixels(*shape):
    return np.random.default_rng(0).integers(0, 255, shape, "u1")


def width(project):
    return project._open.loop.pool.width


@pytest.mark.parametrize("channels", [1, 3])
def test_the_vector_is_the_first_token_of_pixels_scaled_as_the_network_wants(channels, tmp_path):
    import torch

    network = make_network("Dinov2", tmp_path)
    mean, spread = [0.2, 0.5, 0.7], [0.5, 0.3, 0.2]
    settings = {"size": {"shortest_edge": 56}, "image_mean": mean, "image_std": spread}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    pixels = random_pixels(3, channels, 56, 56)

    scaled = (pixels / 255 - np.reshape(mean, (3, 1, 1))) / np.reshape(spread, (3, 1, 1))
    with torch.inference_mode():
        wanted = network(torch.from_numpy(scaled).float()).last_hidden_state[:, 0].numpy()
    assert np.abs(wanted[0] - wanted[1]).max() > 0.1
    np.testing.assert_allclose(runner_in(tmp_path).start(pixels)(), wanted, atol=0.01)


def test_choosing_every_patch_is_the_same_as_choosing_none(tmp_path):
    make_network("Dinov2", tmp_path)
    runner, pixels = runner_in(tmp_path), random_pixels(3, 1, 32, 32)
    with_all = runner.start(pixels)()
    np.testing.assert_allclose(runner.start(pixels, fitting.ALL_PATCHES)(), with_all, atol=0.01)
    assert np.abs(runner.start(pixels, fitting.FEWEST_PATCHES)() - with_all).max() > 0.1


def test_the_chosen_patches_are_the_cell_and_not_the_corners(tmp_path):
    make_network("Dinov2", tmp_path)
    cell = np.zeros((1, SIDE, SIDE), "u1")
    cell[:, 6 * PATCH : 10 * PATCH, 6 * PATCH : 10 * PATCH] = random_pixels(4 * PATCH, 4 * PATCH)
    with_speck, other_cell = cell.copy(), cell[:, ::-1]
    with_speck[:, :PATCH, :PATCH] = 100
    runner, pixels = runner_in(tmp_path), np.stack([cell, with_speck, other_cell])

    of_cell, of_speck, of_other = runner.start(pixels, fitting.FEWEST_PATCHES)()
    np.testing.assert_allclose(of_speck, of_cell, atol=0.002)
    assert np.abs(of_other - of_cell).max() > 0.02
    of_cell, of_speck, _ = runner.start(pixels)()
    assert np.abs(of_speck - of_cell).max() > 0.002


def check_project_and_saved_model(project, labels, tmp_path):
    answer(project, labels, 6)
    assert list(project.predict(tmp_path / "a")) == list(labels.values())
    project.export_model(tmp_path / "m.npz")
    saved = Model.load(tmp_path / "m.npz").predict_proba(tmp_path / "a")
    np.testing.assert_allclose(saved, project.predict_proba(tmp_path / "a"), atol=1e-3)


@pytest.mark.parametrize("kind", SIZES)
def test_a_network_from_a_folder_joins_a_project_and_its_saved_model(kind, tmp_path):
    labels = write_cells(tmp_path / "a", 64)
    make_network(kind, tmp_path / "net")
    project = Project(tmp_path / "a", network=tmp_path / "net")
    cheap = width(project)
    check_project_and_saved_model(project, labels, tmp_path)
    assert width(project) == cheap + WIDTH


def test_the_default_network_looks_at_fewer_patches_to_keep_its_budget(tmp_path, monkeypatch):
    labels = write_cells(tmp_path / "a", 24)
    make_network("Dinov2", tmp_path / "net")
    monkeypatch.delenv("ASKLESS_NETWORK")
    monkeypatch.setattr(choice, "DEFAULT_NETWORK", str(tmp_path / "net"))
    # Each image is run as it is, and turned.
    monkeypatch.setattr(fitting, "BUDGET_OF_OTHER_GPUS", 2 * 24 * 100)
    monkeypatch.setattr(fitting, "BUDGETS", {})
    project = Project(tmp_path / "a")
    check_project_and_saved_model(project, labels, tmp_path)
    assert project._open.items.transform.network.vectors.patches == 100


def test_weights_that_do_not_load_get_one_sentence(tmp_path):
    make_network("Dinov2", tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"not weights")
    with pytest.raises(AsklessError, match="can't be loaded"):
        runner_in(tmp_path)
