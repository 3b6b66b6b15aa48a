"""The measures of pictures, and the weighing of their families."""

import numpy as np
import pytest
import tifffile
from helpers import answer, blobs, save, write_cells
from PIL import Image
from scipy.ndimage import gaussian_filter

from askless import Model, Project
from askless.families import Family
from askless.learners.committee.scaling import Scaling, fit_scaling
from askless.readers import open_source
from askless.sources import MatrixSource


def features_of(project, data):
    return project._open.items.transform(open_source(data))["rows"]


@pytest.mark.parametrize("turn", [Image.Transpose.ROTATE_90, Image.Transpose.FLIP_LEFT_RIGHT])
def test_features_do_not_depend_on_which_way_is_up(turn, tmp_path):
    for name in write_cells(tmp_path / "a", 20):
        with Image.open(tmp_path / "a" / name) as image:
            oblong = image.crop((0, 4, image.width, image.height - 4))
        oblong.save(tmp_path / "a" / name)
        save(tmp_path / "b" / name, np.asarray(oblong.transpose(turn)))
    project = Project(tmp_path / "a")
    upright, turned = (features_of(project, tmp_path / each) for each in "ab")
    assert np.mean(np.abs(upright - turned) / (upright.std(axis=0) + 1e-3)) < 0.01


def test_texture_is_learnt_whatever_the_brightness_and_a_bundle_predicts_the_same(tmp_path):
    rng, away = np.random.default_rng(0), np.hypot(*(np.mgrid[:64, :64] - 31.5))
    for at in range(80):
        grain = gaussian_filter(rng.normal(size=(64, 64)), [1.0, 1.4][at % 2])
        cell = (away < rng.uniform(15, 25)) * (1 + 0.2 * grain / grain.std()) * rng.uniform(30, 130)
        save(tmp_path / "cells" / f"{at:02}.png", cell.clip(0, 255).astype("u1"))
    project = Project(tmp_path / "cells")
    answer(project, {f"{at:02}.png": at % 2 for at in range(80)}, 20)
    assert np.mean(project.predict() == np.arange(80) % 2) > 0.95
    project.export_model(tmp_path / "m.npz")
    own, bundled = (
        m.predict_proba(tmp_path / "cells") for m in (project, Model.load(tmp_path / "m.npz"))
    )
    np.testing.assert_allclose(own, bundled, atol=1e-4)


def test_the_last_of_forty_channels_counts(tmp_path):
    rng, away = np.random.default_rng(0), np.hypot(*(np.mgrid[:24, :24] - 11.5))
    for at in range(40):
        levels = np.r_[rng.uniform(500, 900, 39), 300 + 600 * (at % 2)]
        cell = levels[:, None, None] * (away < 7) + rng.normal(100, 10, (40, 24, 24))
        tifffile.imwrite(
            tmp_path / f"{at:02}.tif", cell.astype("u2"), imagej=True, metadata={"axes": "CYX"}
        )
    project = Project(tmp_path, labels={f"{at:02}.tif": at % 2 for at in range(16)})
    assert np.mean(project.predict() == np.arange(40) % 2) > 0.95


def test_a_wide_and_useless_family_costs_little():
    def accuracy(seed, useless):
        X, y = blobs(500, 8, classes=4, spread=2.5, seed=seed)
        source = MatrixSource(np.c_[X, np.random.default_rng(seed).normal(size=(500, useless))], "")
        source.one_unit, source.families = False, [Family(8), Family(useless)] * bool(useless)
        answer(project := Project(source), y, 60)
        return np.mean(project.predict() == y)

    assert np.mean([accuracy(seed, 0) - accuracy(seed, 300) for seed in range(10)]) < 0.02


def test_only_a_wide_family_without_structure_counts_for_less_among_neighbours():
    rng = np.random.default_rng(0)

    def share_of_second(second):
        sample = np.hstack([blobs(500, 8)[0], second], dtype="f4")
        scaling = Scaling(fit_scaling(sample, False, rng, [Family(8), Family(second.shape[1])]))
        columns = scaling.columns(sample)
        whole = scaling.plain(columns)
        columns[:, :8] = 0
        return np.sum(scaling.plain(columns) ** 2) / np.sum(whole**2)

    noise = rng.normal(size=(500, 300))
    assert share_of_second(noise) < 0.15
    assert share_of_second(noise[:, :6]) > 0.4
    assert share_of_second(noise + rng.normal(size=(500, 5)) @ rng.normal(size=(5, 300))) > 0.4


def test_a_family_without_structure_is_still_learnt_from():
    noise = np.random.default_rng(0).normal(size=(500, 60))
    source, y = MatrixSource(np.c_[blobs(500, 8)[0], noise], ""), noise[:, 7] > 0
    source.one_unit, source.families = False, [Family(8), Family(60)]
    answer(project := Project(source), y, 60)
    assert np.mean(project.predict() == y) > 0.9
