"""AnnData, FCS and QuPath's measurements."""

import anndata
import flowio
import numpy as np
import pandas as pd
import pytest
from helpers import blobs, read
from scipy import sparse

from askless import Project
from askless.readers.tables import anndata as reader

X, Y = blobs(60, 4, 2, spread=0.2)
MARKERS = ["CD3", "CD4", "CD8", "CD19"]


def write_h5ad(file, matrix, names):
    ids = pd.Index([f"AAC-{at}" for at in range(len(Y))], dtype=object)
    cells = pd.DataFrame(
        {"kind": pd.Categorical.from_codes(Y, pd.Index(["T", "B"], dtype=object)), "leak": Y}, ids
    )
    data = anndata.AnnData(matrix, cells, pd.DataFrame(index=pd.Index(names, dtype=object)))
    data.obsm["X_pca"] = X[:, :2]
    data.write_h5ad(file)
    return file


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_anndata_gives_named_columns_and_its_own_ids(kind, tmp_path):
    file = write_h5ad(tmp_path / "a.h5ad", kind(X), MARKERS)
    Project(file, tmp_path / "p", labels={"AAC-0": "T", "AAC-1": "B"}).close()
    project = Project.open(tmp_path / "p")
    assert project.reading["features"] == MARKERS
    np.testing.assert_allclose(project.cells(["AAC-7"]).select(MARKERS), X[[7]])
    assert project.predict().tolist() == ["T", "B"] * 30
    assert Project(file, label_column="kind").labels["AAC-3"] == "B"
    assert Project(file, table="X_pca").reading["features"] == ["X_pca_0", "X_pca_1"]


def test_thousands_of_genes_stay_sparse_and_match_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MOST_NAMED_VARIABLES", 100)
    rng, genes = np.random.default_rng(0), np.array([f"g{at}" for at in range(1200)])
    counts = rng.poisson(0.05 + 3 * (np.arange(1200) // 40 == Y[:, None]))
    file = write_h5ad(tmp_path / "a.h5ad", sparse.csr_matrix(counts), genes)
    Project(file, tmp_path / "p", labels={"AAC-0": "T", "AAC-1": "B"}).close()
    project, order = Project.open(tmp_path / "p"), rng.permutation(1200)
    shuffled = write_h5ad(tmp_path / "b.h5ad", sparse.csr_matrix(counts[:, order]), genes[order])
    assert project.predict(shuffled).tolist() == ["T", "B"] * 30
    top = project.show("AAC-5")["fields"][0]
    assert counts[5, int(top["name"][1:])] == counts[5].max() == int(top["value"])


def test_fcs_files_give_markers_and_are_compensated(tmp_path):
    spill = np.array([[1, 0.2], [0.05, 1]])
    events = np.c_[X[:, :2], X[:, 2:] @ spill, np.arange(60)]
    for name in ("a.fcs", "b.fcs"):
        with (tmp_path / name).open("wb") as stream:
            detectors, markers = (
                ["FSC-A", "SSC-A", "B1-A", "B2-A", "Time"],
                ["", "", "CD4", "CD8", ""],
            )
            about = {"spillover": "2,B1-A,B2-A,1,0.2,0.05,1"}
            flowio.create_fcs(stream, events.ravel().tolist(), detectors, markers, about)
    project, names = Project(tmp_path, tmp_path / "p"), ["FSC-A", "SSC-A", "CD4", "CD8"]
    assert project.reading["features"] == names
    assert project.cells([0, 60])["file"].to_list() == ["a.fcs", "b.fcs"]
    np.testing.assert_allclose(project.cells(range(60)).select(names), X, atol=1e-5)
    np.testing.assert_allclose(
        read(tmp_path / "a.fcs", table="raw")[0].select(names), events[:, :4], atol=1e-5
    )


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_qupaths_names_and_places_are_never_learnt(name, tmp_path):
    about = {
        "Image": "s.svs",
        "Object ID": [f"id{n}" for n in range(60)],
        "Name": np.where(Y, "Tumor", "Cell"),
    }
    about |= {"Classification": np.where(Y, "Tumor", ""), "Parent": "Annotation", "ROI": "Polygon"}
    measured = {"Centroid X µm": X[:, 0], "Centroid Y µm": X[:, 1], "Nucleus: Area": X[:, 2]}
    pd.DataFrame(about | measured).to_csv(tmp_path / name, sep="\t", index=False)
    for data in (tmp_path, tmp_path / name):
        project = Project(data)
        assert project.reading["features"] == ["Nucleus: Area"]
        assert "Name" not in [field["name"] for field in project.show("id1")["fields"]]
