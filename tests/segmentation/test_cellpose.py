"""The real Cellpose, with a tiny network that is taught one field here."""

import numpy as np
import pytest
import torch
from cellpose import dynamics, transforms, vit
from helpers import save
from segment_anything.build_sam import _build_sam

from askless import AsklessError, Project


def test_cellpose_finds_a_projects_cells(tmp_path, monkeypatch):
    monkeypatch.setitem(vit.sam_model_registry, "vit_l", lambda _: _build_sam(48, 0, 1, []))
    down, across = np.mgrid[:256, :256]
    discs = np.hypot(down % 64 - 31.5, across % 64 - 31.5) < 11
    mask = discs * (1 + down // 64 * 4 + across // 64)
    save(tmp_path / "fields" / "a.png", pixels := (20 + 200 * discs).astype("u1"))

    torch.manual_seed(0)
    network = vit.CPSAM(rdrop=0)
    planes = transforms.normalize_img(transforms.convert_image(pixels)).transpose(2, 0, 1)
    flows = dynamics.labels_to_flows([mask], device=torch.device("cpu"))[0][-2:]
    wanted = torch.tensor(np.array([*5 * flows, 10 * discs - 5]), dtype=torch.float32)
    optimiser = torch.optim.Adam(network.parameters(), 0.003)
    for _ in range(60):
        optimiser.zero_grad()
        (network(torch.tensor(planes[None]))[0][0] - wanted).square().mean().backward()
        optimiser.step()
    torch.save(network.state_dict(), tmp_path / "tiny")

    project = Project(tmp_path / "fields", segmenter=f"cellpose:{tmp_path / 'tiny'}")
    cells = project.cells([f"a.png#{number}" for number in range(1, 17)])
    assert project.progress()["items"] == 16
    assert cells["area"].to_numpy() == pytest.approx(discs.sum() / 16, rel=0.15)
    with pytest.raises(AsklessError, match="Cellpose has no model nuclie"):
        Project(tmp_path / "fields", segmenter="cellpose:nuclie")
