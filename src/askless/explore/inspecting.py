"""How some data would be read, with no project made."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from askless.explore.previews import Preview, previews
from askless.features import choose_columns
from askless.features.numbers import Numbers
from askless.labels import name_of, task_for
from askless.project import starting
from askless.project.data.dataset import Dataset
from askless.project.guesses.giving import GivenGuesses
from askless.project.summary import reading_of
from askless.readers import Context
from askless.results import Reading
from askless.sources import find_ids


@dataclass
class Inspection:
    name: str
    items: int
    reading: Reading
    previews: list[Preview]
    inputs: list[Path]


def inspect(
    data: Any,
    fields: int = 0,
    *,
    id_column: str | None = None,
    label_column: str | None = None,
    features: Any = None,
    guesses: Any = None,
    guess_confidence: Any = None,
    multi_label: bool = False,
    **options: Any,
) -> Inspection:
    """It takes a project's options, and draws so many `fields`. Of a large screen, it segments
    only a sample."""
    reading, choices = starting.split_options(options)
    with TemporaryDirectory() as scratch:  # A large table waits on disk.
        dataset = Dataset.read(data, features, reading, Path(scratch), Context(is_preview=True))
        source = dataset.shown
        named = starting.Jobs.of(source, label_column, GivenGuesses(guesses, guess_confidence))
        jobs, task = named.reserved(dataset, find_ids(source, id_column)), task_for(multi_label)
        labels = starting.labels_in(source, label_column, (), task) if label_column else {}
        given = {row: name_of(label) for row, label in labels.items()}
        dataset.record.account = source.account.to_json()
        sample, roles = choose_columns(dataset.learnt, jobs, choices, given)
        if numbers := roles.kinds.get(Numbers.kind):
            roles.notes += Numbers.fit(sample, numbers, choices)[0].notes(sample)
        found = reading_of([dataset], roles)
        drawn = previews(source, fields)
    return Inspection(source.name, len(source), found, drawn, dataset.inputs)
