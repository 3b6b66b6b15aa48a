"""How some data would be read, with no project made."""

from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from askless.features import choose_columns
from askless.project import starting
from askless.project.batch import Batch
from askless.project.previews import Preview, previews
from askless.project.reading import reading_of
from askless.readers import Context
from askless.sources import find_ids


@dataclass
class Inspection:
    name: str
    reading: dict[str, Any]
    """As a project's, with the number of `items`."""
    previews: list[Preview]
    inputs: list[Path]


def inspect(
    data: Any,
    fields: int = 0,
    *,
    id_column: str | None = None,
    label_column: str | None = None,
    features: Any = None,
    **options: Any,
) -> Inspection:
    """It takes a project's options, and draws so many `fields`. Of a large screen, it cuts only a
    sample."""
    reading, choices = starting.split_options(options)
    with TemporaryDirectory() as scratch:  # A large table waits on disk.
        batch = Batch.read(data, features, reading, Path(scratch), Context(is_preview=True))
        source = batch.shown
        jobs = starting.other_jobs(batch, find_ids(source, id_column), label_column)
        found = reading_of([batch], asdict(choose_columns(batch.learnt, jobs, choices)[1]))
        drawn = previews(source, fields)
    return Inspection(source.name, {"items": len(source), **found}, drawn, batch.inputs)
