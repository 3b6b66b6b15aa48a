"""A saved model, which is one .npz file. docs/format.md describes it.

The features of the answered rows, and of any anchors, stand in for the pool.
"""

import io
import json
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from askless.arrays import Arrays
from askless.compat.models import committee_for, stored_transform, upgraded_facts
from askless.compat.reading import segmenter_name
from askless.errors import AsklessError
from askless.export.files import check_output, writing
from askless.export.new_data import FittedModel
from askless.families import Family
from askless.labels import Task, task_for
from askless.learners import Learner, Names
from askless.learners.committee.prior import Prior
from askless.learners.committee.views import Views
from askless.learners.guesses import Guesses
from askless.pool import Pool
from askless.pool.usual import USUAL, Usual
from askless.project import OpenProject
from askless.project.guesses.columns import GuessReader
from askless.project.guesses.table import guesses_to_parts
from askless.project.history.state import State
from askless.project.learning.loop import predicting_by
from askless.project.learning.methods import Methods
from askless.project.predicting import Predictor, usual
from askless.readers.images.cells.segmenter_file import segmenter_arrays, segmenter_from
from askless.segmentation.choice import Segmentation
from askless.sources.settings import ImageSettings
from askless.store import Entry, Step, from_json

MODEL_FORMAT = 3


def save_model(project: OpenProject, file: Path) -> None:
    check_output(project, file, (".npz",))
    model, methods = FittedModel.of(project), project.methods.to_json()
    if methods["learner"] or methods["settings"] is None:
        raise AsklessError(
            "A saved model holds no code, and this project's learner or strategy is your own;"
            " pickle that yourself, or use a built-in one."
        )
    state, loop, names = project.state, project.loop, project.names
    answers = loop.answers(state)
    rows = loop.learner.rows_to_save(answers)
    transform, transform_arrays = project.items.transform.to_parts()
    facts = {
        "version": MODEL_FORMAT,
        "transform": transform,
        "methods": methods,
        "classes": model.classes,
        "answers": [state.label_of(name) for name in state.taught.values()],
        "picked": answers.picked.tolist(),
        "pool": {
            "seed": loop.pool.seed,
            "one_unit": loop.pool.one_unit,
            "families": [asdict(family) for family in loop.pool.families],
        },
        "multi_label": project.task.is_multi_label,
        "names": None,
        "guesses": None,
        "guess_reader": asdict(model.guess_reader) if model.guess_reader else None,
        "id_column": model.id_column,
        "images": asdict(model.images) if model.images else None,
    }
    groups = loop.learner.saved(rows) | {
        "transform": transform_arrays,
        USUAL: usual(project).saved,
        "answered": {"matrix": loop.pool.matrix[rows]},
    }
    if names:
        facts["names"] = {"wordings": names.wordings, "part": [names.part.start, names.part.stop]}
    if guesses := project.guesses:
        facts["guesses"], groups["guesses"] = guesses_to_parts(guesses.take(rows))
    if isinstance(model.segmenter, Segmentation) and model.segmenter.model:
        groups["segmenter"] = segmenter_arrays(model.segmenter)
    groups["about"] = {"json": np.frombuffer(json.dumps(facts).encode(), np.uint8)}
    named = {f"{key}/{name}": array for key, own in groups.items() for name, array in own.items()}
    with writing(file) as stream:
        np.savez_compressed(stream, allow_pickle=False, **named)


def load_model(content: bytes, name: str) -> FittedModel:
    """Load a saved model from the `content` of the file with this `name`."""
    try:
        groups = _groups_in(content)
        facts = json.loads(groups.pop("about")["json"].tobytes())
        if facts["version"] > MODEL_FORMAT:
            raise AsklessError(f"{name} was saved by a newer askless; upgrade to open it.")
        facts = upgraded_facts(facts)
        transform = stored_transform(facts["transform"], groups.pop("transform"))
        taught = segmenter_from(groups.pop("segmenter"), name) if "segmenter" in groups else None
        families = [Family(**each) for each in facts["pool"].pop("families", [])]
        pool = Pool(groups.pop("answered")["matrix"], families=families, **facts["pool"])
    except AsklessError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise not_a_model(name) from error
    names = guesses = None
    if facts["names"]:
        names = Names(facts["names"]["wordings"], slice(*facts["names"]["part"]))
    if facts["guesses"]:
        guesses = Guesses(**facts["guesses"], **groups.pop("guesses"))
    pool.remembered = groups
    state = _state_of(facts)
    learner = _learner_for(pool, facts, state.task, guesses, names)
    answers = state.encoded()
    if picked := facts["picked"]:
        answers = replace(answers, is_picked=np.isin(np.arange(len(answers)), picked))
    if len(learner.classes_for(answers)) > 1:
        learner.fit(answers)
    has_guesses = guesses is not None and guesses.folds is None
    predict = predicting_by(learner, answers, state)
    images = from_json(ImageSettings, facts.get("images"))
    return FittedModel(
        predictor=Predictor(transform, predict, state.task, has_guesses),
        usual=Usual(pool, answers.rows) if USUAL in groups else None,
        classes=facts["classes"],
        id_column=facts["id_column"],
        images=images,
        segmenter=taught or segmenter_name(images),
        guess_reader=from_json(GuessReader, facts["guess_reader"]),
    )


def not_a_model(name: str) -> AsklessError:
    return AsklessError(f"{name} is not a model; write one with `askless export-model`.")


def _groups_in(content: bytes) -> dict[str, Arrays]:
    groups: dict[str, Arrays] = {}
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        for path, array in archive.items():
            group, _, name = path.partition("/")
            groups.setdefault(group, {})[name] = array
    return groups


def _state_of(facts: dict[str, Any]) -> State:
    """The state of a project whose first rows have just the saved answers."""
    state = State(task_for(facts["multi_label"]))
    entries = [Entry("class", value=label) for label in facts["classes"]]
    entries += [Entry("answer", row, label) for row, label in enumerate(facts["answers"])]
    state.apply(Step(0, "", None, None, entries))
    return state


def _learner_for(
    pool: Pool, facts: dict[str, Any], task: Task, guesses: Guesses | None, names: Names | None
) -> Learner:
    methods = Methods(None, None, facts["methods"])
    methods.check_strategy()
    if not (guesses or names or methods.uses_committee(task)):
        return methods.strategy.default_learner(pool)
    committee = committee_for(facts["version"], Views(pool))
    if guesses or names:
        committee.start_from(Prior(committee.views, guesses, names, task.is_multi_label))
    return committee
