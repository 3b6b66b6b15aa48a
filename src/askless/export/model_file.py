"""A model as one .npz file. The features of the answered rows, and of any anchors, stand in for
the pool."""

import json
import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Arrays
from askless.compat.models import committee_for, stored_transform, upgraded_facts
from askless.errors import AsklessError
from askless.export.files import check_output, writing
from askless.families import Family
from askless.labels import Label, Task, task_for
from askless.learners import Guesses, Learner, Names
from askless.learners.committee.prior import Prior
from askless.learners.committee.views import Views
from askless.pool import Pool
from askless.pool.usual import USUAL, Usual
from askless.project import OpenProject
from askless.project.guesses.giving import GuessReader
from askless.project.history.state import State
from askless.project.learning.loop import predicting_by
from askless.project.learning.methods import Methods
from askless.project.predicting import Predictor, predictor, usual
from askless.sources.settings import ImageSettings
from askless.store import Entry, Step, from_json
from askless.strategies import Auto

BUNDLE_VERSION = 3


class Bundle(NamedTuple):
    predictor: Predictor
    usual: Usual | None
    classes: list[Label]
    id_column: str | None
    images: ImageSettings | None
    guess_reader: GuessReader | None


def save_bundle(project: OpenProject, file: Path) -> None:
    check_output(project, file, (".npz",))
    predictor(project)  # Refuses a project with no answers.
    methods, state, items, loop = (
        project.methods.to_json(),
        project.state,
        project.items,
        project.loop,
    )
    if methods["learner"] or methods["settings"] is None:
        raise AsklessError(
            "A bundle holds no code, and this project's learner or strategy is your own;"
            " pickle that yourself, or use a built-in one."
        )
    answers, images = loop.answers(state), items.datasets[0].record.images
    rows = loop.learner.rows_to_save(answers)
    transform, arrays = items.transform.to_parts()
    names, guesses, reader = project.names, project.guesses, GuessReader.of(project)
    facts = {
        "version": BUNDLE_VERSION,
        "transform": transform,
        "methods": methods,
        "classes": list(state.classes.values()),
        "answers": [state.label_of(name) for name in state.taught.values()],
        "picked": answers.picked.tolist(),
        "pool": {
            "seed": loop.pool.seed,
            "one_unit": loop.pool.one_unit,
            "families": list(map(asdict, loop.pool.families)),
        },
        "multi_label": project.task.is_multi_label,
        "names": names
        and {"wordings": names.wordings, "part": [names.part.start, names.part.stop]},
        "guesses": guesses and {"classes": guesses.classes, "key": guesses.key},
        "guess_reader": reader and asdict(reader),
        "id_column": items.ids.column,
        "images": images and asdict(images),
    }
    groups = loop.learner.saved(rows) | {
        "transform": arrays,
        USUAL: usual(project).saved,
        "answered": {"matrix": loop.pool.matrix[rows]},
        "about": {"json": np.frombuffer(json.dumps(facts).encode(), np.uint8)},
    }
    if own := guesses and guesses.take(rows):
        groups["guesses"] = {"codes": own.codes, "sureness": own.sureness, "targets": own.targets}
        groups["guesses"] |= {} if own.folds is None else {"folds": own.folds}
    named = {f"{key}/{name}": array for key, own in groups.items() for name, array in own.items()}
    with writing(file) as stream:
        np.savez_compressed(stream, allow_pickle=False, **named)


def load_bundle(file: Path) -> Bundle:
    groups: dict[str, Arrays] = {}
    try:
        with np.load(file, allow_pickle=False) as archive:
            for path, array in archive.items():
                group, _, name = path.partition("/")
                groups.setdefault(group, {})[name] = array
        facts = json.loads(groups.pop("about")["json"].tobytes())
        if facts["version"] > BUNDLE_VERSION:
            raise AsklessError(f"{file} was saved by a newer askless; upgrade to open it.")
        facts = upgraded_facts(facts)
        transform = stored_transform(facts["transform"], groups.pop("transform"))
        families = [Family(**each) for each in facts["pool"].pop("families", [])]
        pool = Pool(groups.pop("answered")["matrix"], families=families, **facts["pool"])
    except AsklessError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise AsklessError(
            f"{file} is not a model; write one with `askless export-model`."
        ) from error
    task = task_for(facts.get("multi_label", False))
    pool.remembered, state = groups, State(task)
    entries = [Entry("class", value=label) for label in facts["classes"]]
    entries += [Entry("answer", row, label) for row, label in enumerate(facts["answers"])]
    state.apply(Step(0, "", None, None, entries))
    names = facts.get("names")
    guesses = facts.get("guesses") and facts["guesses"] | groups.pop("guesses")
    known = (
        guesses and Guesses(**guesses),
        names and Names(names["wordings"], slice(*names["part"])),
    )
    learner, answers = _learner_for(pool, facts, task, *known), state.encoded()
    if picked := facts.get("picked"):
        answers = replace(answers, is_picked=np.isin(np.arange(len(answers)), picked))
    if len(learner.classes_for(answers)) > 1:
        learner.fit(answers)
    predict = predicting_by(learner, answers, state)
    images = facts.get("images") and ImageSettings(**facts["images"])
    return Bundle(
        Predictor(transform, predict, task, bool(guesses and "folds" not in guesses)),
        Usual(pool, answers.rows) if USUAL in groups else None,
        facts["classes"],
        facts["id_column"],
        images,
        facts.get("guess_reader") and from_json(GuessReader, facts["guess_reader"]),
    )


def _learner_for(
    pool: Pool, facts: dict[str, Any], task: Task, guesses: Guesses | None, names: Names | None
) -> Learner:
    strategy = Methods(None, None, facts["methods"]).strategy
    if not (guesses or names or task.is_multi_label or isinstance(strategy, Auto)):
        return strategy.default_learner(pool)
    committee = committee_for(facts["version"], Views(pool))
    if guesses or names:
        committee.start_from(Prior(committee.views, guesses, names, task.is_multi_label))
    return committee
