"""Saves a small project of each kind, and its model, in the current format. Run it once a format.

Beside each are its export, `own.csv`, and what its model gives for `data.csv`, in `new.csv`.
"""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from askless import Model, Project
from askless.store import FORMAT_VERSION

RNG, ROWS = np.random.default_rng(0), 144
CODES = np.arange(ROWS) % 3
TRUE = np.array(["ant", "bee", "cat"])[CODES]
TABLE = pl.DataFrame((3.5 * np.eye(3)[CODES] + RNG.normal(size=(ROWS, 3))).round(3))
GUESSED = np.where(RNG.random(ROWS) < 0.15, np.roll(TRUE, 1), TRUE)
WITH_GUESSES = TABLE.with_columns(old=GUESSED, sure=RNG.random(ROWS).round(2))
DEEDS = {
    "cooking": ["boil the pasta", "bake some bread", "fry an onion"],
    "gardening": ["prune the roses", "mow the lawn", "plant tulips"],
}
TEXTS = [
    (f"{start} {deed}", name)
    for name, deeds in DEEDS.items()
    for start, deed in product(["how do I", "time to", "help me", "she will"], deeds)
]


def answered(project, truth, count):
    for _ in range(count):
        (item,) = project.ask()
        project.tell(item, truth[item])
    return project


def plain(place):
    return answered(Project(TABLE, place), TRUE, 20), TABLE


def pbac(place):
    return answered(Project(TABLE, place, strategy="pbac"), TRUE, 12), TABLE


def guesses(place):
    project = Project(WITH_GUESSES, place, guesses="old", guess_confidence="sure")
    return answered(project, TRUE, 14), WITH_GUESSES


def confirmed(place):
    """Guesses for some items, and then a run of answers in one class."""
    project = Project(TABLE, place, guesses=dict(enumerate(GUESSED[:90].tolist())))
    project.tell_all(dict.fromkeys(range(45, ROWS, 3), "ant"))
    return project, TABLE


def mended(place):
    """Only the guesses' mistakes have answers."""
    project = Project(WITH_GUESSES, place, guesses="old", guess_confidence="sure")
    wrong = np.flatnonzero(GUESSED != TRUE).tolist()
    project.tell_all({item: TRUE[item] for item in wrong[:14]})
    return project, WITH_GUESSES


def controls(place):
    well = np.arange(ROWS) // 12
    roles = np.array(["negative"] * 4 + ["positive"] * 4 + [""] * 4)[well]
    is_changed = RNG.random(ROWS) < np.array([0.03] * 4 + [0.97] * 4 + [0, 0.3, 0.6, 1])[well]
    cells = pl.DataFrame((4 * is_changed[:, None] + RNG.normal(size=(ROWS, 3))).round(3))
    cells = cells.with_columns(well=pl.Series([f"A{at + 1:02}" for at in well]), control=roles)
    truth = np.where(is_changed, "positive", "negative")
    return answered(Project(cells, place, guesses="control"), truth, 6), cells


def several(place):
    truth = [[name, *["large"] * (at % 3 == 0)] for at, name in enumerate(TRUE.tolist())]
    return answered(Project(TABLE, place, multi_label=True), truth, 20), TABLE


def words(place):
    texts = pl.DataFrame({"text": [text for text, _ in TEXTS]})
    project = Project(texts, place, text_model="none")
    return answered(project, [name for _, name in TEXTS], 8), texts


def names(place):
    """This needs the sentence model."""
    texts = pl.DataFrame({"text": [text for text, _ in TEXTS]})
    project = Project(texts, place, classes=list(DEEDS))
    return answered(project, [name for _, name in TEXTS], 3), texts


def promised(place):
    (project := Project(TABLE, place)).aim(0.85)
    while not project.advice().stop:
        answered(project, TRUE, 1)
    return project, TABLE


def audited(place):
    """With one audit that was released, and one that stands."""
    project = answered(Project(TABLE, place), TRUE, 15)
    project.tell_all({item: TRUE[item] for item in project.audit(20)})
    project.release_audit()
    project.tell_all({item: TRUE[item] for item in project.audit(20)})
    return project, TABLE


KINDS = plain, pbac, guesses, confirmed, mended, controls, several, words, names, promised, audited

if __name__ == "__main__":
    for kind in KINDS:
        place = Path(__file__).resolve().with_name(f"{FORMAT_VERSION}-kinds") / kind.__name__
        place.parent.mkdir(exist_ok=True)
        project, data = kind(place)
        data.write_csv(place / "data.csv")
        project.export(place / "own.csv", probabilities=True)
        project.export_model(place / "model.npz")
        Model.load(place / "model.npz").export(place / "new.csv", data, probabilities=True)
        stands = {"labels": list(project.labels.items()), "stop": project.advice().stop}
        (place / "state.json").write_text(json.dumps(stands) + "\n")
        project.close()
        shutil.rmtree(place / "cache")
        (place / "project.sqlite-journal").unlink()
