"""Saves a project of cut fields, and its model, in the current format. Run it once a format.

The fields have grey palettes and their nuclei second, which format 1 read in a way of its own.
"""

import shutil
from pathlib import Path

import numpy as np
import tifffile

from askless import Model, Project
from askless.store import FORMAT_VERSION

if __name__ == "__main__":
    place = Path(__file__).resolve().with_name(f"{FORMAT_VERSION}-fields")
    data, (down, across) = place / "fields", np.mgrid[:100, :100]
    data.mkdir(parents=True)
    (place / "unfinished").touch()  # So that the data can lie within, and no other path is saved.
    palette, rng = np.tile(np.arange(256, dtype="u2") * 257, (3, 1)), np.random.default_rng(0)
    for well in ("A01", "B02"):
        channels = np.full((2, 100, 100), 10.0)
        for at, (x, y) in enumerate(20 + 30 * np.mgrid[:3, :3].reshape(2, -1).T):
            away = np.hypot(across - x, down - y) / rng.uniform(0.85, 1.15)
            channels += [(60 + 90 * (at % 2)) * (away < 10), 120 * (away < 5)]
        for number, pixels in enumerate(channels.astype("u1"), 1):
            file = data / f"Channel{number}-{well}.tif"
            tifffile.imwrite(file, pixels, colormap=palette, compression="zlib")
    with Project(data, place, cells=True) as project:
        for item in project.ask(6):
            cell = project.cells([item]).row(0, named=True)
            project.tell(item, "odd" if round((cell["x"] + cell["y"] - 40) / 30) % 2 else "even")
        project.export(place / "own.csv", probabilities=True)
        project.export_model(place / "model.npz")
    Model.load(place / "model.npz").export(place / "new.csv", data, probabilities=True, cells=True)
    shutil.rmtree(place / "cache")
    (place / "project.sqlite-journal").unlink()
