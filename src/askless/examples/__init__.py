"""Small data to try askless on. The table is real; the plates and the messages are made up."""

from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from askless.errors import AsklessError
from askless.examples.plates import DEMO_CLASSES, write_demo, write_screen

__all__ = ["DEMO_CLASSES", "write_demo", "write_examples"]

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
    write_screen(folder, rng)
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
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    table = pl.DataFrame(data.data, data.feature_names.tolist()).with_row_index("id")
    table.write_csv(folder / "nuclei.csv")
    known = table.with_columns(label=pl.Series(data.target_names[data.target]))
    known.write_csv(folder / "nuclei-known.csv")
