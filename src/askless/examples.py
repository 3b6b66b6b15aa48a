"""Small data to try askless on. The table is real; the plate and the messages are made up here."""

from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import tifffile
from sklearn.datasets import load_breast_cancer

from askless.errors import AsklessError

SIDE = 360
REQUESTS = {
    "delivery": "where is my {}|my {} has not arrived|when will the {} be shipped|track my {}",
    "refund": "I want my money back for the {}|refund the {}|can I return this {}",
    "fault": "the {} stopped working|my {} will not turn on|this {} makes an odd noise",
}
THINGS = ("kettle", "lamp", "printer", "radio", "blender", "heater", "camera", "drill")
OPENINGS = ("", "Hello, ", "Help: ", "Good morning, ", "Sorry to ask again, but ")


def write_examples(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AsklessError(f"{folder} is in use; choose a new or empty folder.")
    rng = np.random.default_rng(0)
    (folder / "plate").mkdir(parents=True)
    _write_nuclei(folder)
    _write_plate(folder, rng)
    messages = [
        (opening + request.format(thing), label)
        for (label, requests), thing, opening in product(REQUESTS.items(), THINGS, OPENINGS)
        for request in requests.split("|")
    ]
    table = pl.DataFrame(messages, ["text", "label"], orient="row")[rng.permutation(len(messages))]
    table.write_csv(folder / "messages-known.csv")
    table.drop("label").write_csv(folder / "messages.csv")
    _with_guesses(table, rng).write_csv(folder / "messages-guessed.csv")


def _with_guesses(messages: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """As a language model might err: now and then at random, and always about returns."""
    count, is_return = len(messages), messages["text"].str.contains("return").to_numpy()
    is_slip = rng.random(count) < 0.08
    guesses = np.where(is_slip, rng.choice(list(REQUESTS), count), messages["label"])
    confidence = rng.uniform(0.7, 1, count) - 0.15 * is_slip
    guesses = np.where(is_return, "delivery", guesses).tolist()
    return messages.select("text", guess=pl.Series(guesses), confidence=confidence.round(2))


def _write_nuclei(folder: Path) -> None:
    """Wolberg, Street and Mangasarian's measurements of nuclei, which scikit-learn ships."""
    data = load_breast_cancer()
    table = pl.DataFrame(data.data, data.feature_names.tolist()).with_row_index("id")
    table.write_csv(folder / "nuclei.csv")
    known = table.with_columns(label=pl.Series(data.target_names[data.target]))
    known.write_csv(folder / "nuclei-known.csv")


def _write_plate(folder: Path, rng: np.random.Generator) -> None:
    """Eight wells. The higher the dose, the more nuclei are small, long and bright."""
    down, across = np.mgrid[:SIDE, :SIDE]
    wells = [(f"{row}{column:02}", column - 2) for row in "BC" for column in range(2, 6)]
    for well, dose in wells:
        nuclei, bodies = np.zeros((2, SIDE, SIDE))
        for x, y in 35 + 58 * np.mgrid[:6, :6].reshape(2, -1).T + rng.integers(-9, 10, (36, 2)):
            divides, turn = rng.random() < 0.05 + 0.12 * dose, rng.uniform(0, np.pi)
            along = (across - x) * np.cos(turn) + (down - y) * np.sin(turn)
            squared = ((across - x) ** 2 + (down - y) ** 2) / rng.uniform(0.8, 1.2)
            nuclei += (1 + divides) * np.exp(-(((squared + 2 * divides * along**2) / 100) ** 3))
            bodies += np.exp(-(((squared + (not divides) * along**2) / (500 - 250 * divides)) ** 2))
        for stain, signal in (("DAPI", nuclei), ("actin", bodies)):
            pixels = rng.poisson(100 + 900 * signal).astype(np.uint16)
            tifffile.imwrite(folder / "plate" / f"{well}_s1_{stain}.tif", pixels)
    pl.DataFrame(wells, ["well", "dose"], orient="row").write_csv(folder / "plate-map.csv")
