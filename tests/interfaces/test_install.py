"""The package as users get it, away from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

import httpx
from helpers import blobs, write_table

ROOT = Path(__file__).parents[2]


def test_a_built_wheel_serves_the_page_and_needs_no_heavy_package(serve, tmp_path, monkeypatch):
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (metadata,) = (tmp_path / "site").glob("*/METADATA")
    needs = [
        n
        for n in message_from_bytes(metadata.read_bytes()).get_all("Requires-Dist")
        if "extra" not in n
    ]
    assert not [name for name in needs if name.startswith(("torch", "dask", "transformers"))]
    network = tmp_path / "site/askless/segmentation/network"
    assert sum((network / name).stat().st_size for name in ("graph.onnx", "weights.npz")) < 3e6

    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.chdir(tmp_path)
    where = subprocess.check_output(
        [sys.executable, "-c", "import askless; print(askless.__file__)"], text=True
    )
    assert where.startswith(str(tmp_path))
    root, query = serve(
        "label", write_table(tmp_path / "t.csv", *blobs()), "--label", "label"
    ).url.split("?")
    for path in ("?", "static/views/label.js?", "static/views.css?", "api/export?ending=html&"):
        assert httpx.get(root + path + query, trust_env=False, timeout=60).status_code == 200


def test_the_shell_completes_commands(monkeypatch):
    for name, value in {
        "_ASKLESS_COMPLETE": "complete_bash",
        "COMP_WORDS": "askless exp",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    program = shutil.which("askless", path=Path(sys.executable).parent)
    assert "export-model" in subprocess.check_output([program], text=True).split()
