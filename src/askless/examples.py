"""Small data to try askless on. The table is real; the plates and the messages are made up."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import tifffile
from sklearn.datasets import load_breast_cancer

from askless.errors import AsklessError

SIDE, REACH = 360, 40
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
    folder.mkdir(parents=True, exist_ok=True)
    _write_nuclei(folder)
    _write_screen(folder, rng)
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


def _write_screen(folder: Path, rng: np.random.Generator) -> None:
    """A drug that halts cells as they divide. Next week's plate is brighter, and has three hits."""
    doses = {2: 0, 3: 1, 4: 3, 5: 10, 6: 30, 7: 100}
    layout = [
        (f"{row}{column:02}", "drug" if dose else None, dose or None, None if dose else "negative")
        for row in "BCD"
        for column, dose in doses.items()
    ] + [(f"{row}08", None, None, "positive") for row in "BCD"]
    effects = [
        1 if control == "positive" else 1 - 1 / (1 + ((dose or 0) / 8) ** 1.5)
        for _, _, dose, control in layout
    ]
    _write_plate(folder / "plate", layout, effects, 1, rng)
    layout = [
        (f"{row}{column:02}", None if control else f"compound {row}{column}", None, control)
        for row in "BCD"
        for column, control in enumerate(["negative", "negative", None, None, "positive"], 2)
    ]
    effects = [
        control == "positive" or well in ("B05", "C04", "D05") for well, *_, control in layout
    ]
    _write_plate(folder / "next-plate", layout, effects, 1.5, rng)


def _write_plate(
    folder: Path,
    layout: Sequence[tuple[Any, ...]],
    effects: Sequence[float],
    gain: float,
    rng: np.random.Generator,
) -> None:
    """The greater a well's effect, from 0 to 1, the more nuclei are small, long and bright."""
    down, across = np.mgrid[-REACH:REACH, -REACH:REACH]
    folder.mkdir()
    for (well, *_), effect in zip(layout, effects, strict=True):
        nuclei, bodies = np.zeros((2, SIDE + 2 * REACH, SIDE + 2 * REACH))
        for x, y in 35 + 58 * np.mgrid[:6, :6].reshape(2, -1).T + rng.integers(-9, 10, (36, 2)):
            divides, turn = rng.random() < 0.03 + 0.94 * effect, rng.uniform(0, np.pi)
            along, patch = (
                across * np.cos(turn) + down * np.sin(turn),
                np.s_[y : y + 2 * REACH, x : x + 2 * REACH],
            )
            squared = (across**2 + down**2) / rng.uniform(0.8, 1.2)
            nuclei[patch] += (1 + divides) * np.exp(
                -(((squared + 2 * divides * along**2) / 100) ** 3)
            )
            bodies[patch] += np.exp(
                -(((squared + (not divides) * along**2) / (500 - 250 * divides)) ** 2)
            )
        for stain, signal in (("DAPI", nuclei), ("actin", bodies)):
            pixels = rng.poisson(gain * (100 + 900 * signal[REACH:-REACH, REACH:-REACH]))
            tifffile.imwrite(folder / f"{well}_s1_{stain}.tif", pixels.astype(np.uint16))
    table = pl.DataFrame(layout, ["well", "compound", "dose", "control"], orient="row").sort("well")
    table.write_csv(f"{folder}-map.csv")
