"""Answers about texts, as doccano and Prodigy import them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from askless.export.files import check_output, writing
from askless.export.records import text_records
from askless.project import OpenProject
from askless.readers.tables.labelling_tools import EXACT_ID, EXACT_ID_PREFIX


def write_doccano(project: OpenProject, file: Path) -> None:
    """doccano keeps any other key as metadata, and writes it out again beside an id of its own."""
    lines = (
        {"text": text, "label": names, EXACT_ID: EXACT_ID_PREFIX + item}
        for item, text, names in text_records(project, "doccano")
    )
    _write(project, lines, file)


def write_prodigy(project: OpenProject, file: Path) -> None:
    options = [{"id": name, "text": name} for name in project.state.classes]
    lines = (
        {
            "text": text,
            "meta": {"id": item},
            "options": options,
            "accept": names,
            "answer": "accept",
        }
        for item, text, names in text_records(project, "Prodigy")
    )
    _write(project, lines, file)


def _write(project: OpenProject, lines: Iterable[dict[str, Any]], file: Path) -> None:
    check_output(project, file, (".jsonl",))
    with writing(file) as stream:
        stream.writelines(f"{json.dumps(line)}\n".encode() for line in lines)
