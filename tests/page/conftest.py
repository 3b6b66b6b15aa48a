import polars as pl
import pytest
from helpers import answer, blobs, write_cells, write_table

from askless import Project


@pytest.fixture
def project(tmp_path):
    data = write_table(tmp_path / "t.csv", blobs(60)[0])
    return Project(data, tmp_path / "t.csv.askless", classes=["cat", "dog"])


@pytest.fixture
def cells(tmp_path):
    """A project on pictures with ten answers, and every picture's class."""
    labels = write_cells(tmp_path / "a", 120)
    wells = [f"{'ABC'[at % 3]}{at % 4 + 1:02}" for at in range(120)]
    pl.DataFrame({"file": list(labels), "well": wells}).write_csv(tmp_path / "a" / "wells.csv")
    project = Project(tmp_path / "a", tmp_path / "p", classes=["round", "long"])
    answer(project, labels, 10)
    return project, labels
