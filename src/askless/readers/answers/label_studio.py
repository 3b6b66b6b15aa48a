"""Label Studio's JSON, as a table with a row for each annotation."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from askless.errors import AsklessError, listing
from askless.labels import Label
from askless.sources import TableSource
from askless.sources.table import column_of


def is_label_studio(data: Any) -> bool:
    if not isinstance(data, str | os.PathLike) or Path(data).suffix.lower() != ".json":
        return False
    return Path(data).is_file() and b'"annotations"' in Path(data).read_bytes()


def read_label_studio(file: Path, classes: Sequence[Label], may_be_empty: bool) -> TableSource:
    """Each task's data and its `label`. Predictions and cancelled annotations are no answers. An
    annotation with no choice is one only where a list of labels `may_be_empty`."""
    try:
        answers = [
            (task["data"], choices)
            for task in json.loads(file.read_bytes())
            for choices in list(map(_choices, task.get("annotations", []))) or [None]
        ]
        control = _control([choices or {} for _, choices in answers], classes, file)
        names = dict.fromkeys(name for data, _ in answers for name in data if name != "label")
    except AsklessError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise AsklessError(
            f"{file.name} is not Label Studio's JSON; import what `askless ask` prints there, and"
            " export it as JSON."
        ) from error
    labels = [
        repr(each.get(control, []))
        if each is not None and (may_be_empty or control in each)
        else None
        for _, each in answers
    ]
    columns = [column_of(name, [data.get(name) for data, _ in answers]) for name in names]
    return TableSource(pl.DataFrame([*columns, pl.Series("label", labels, pl.String)]), file.name)


def _choices(annotation: dict[str, Any]) -> dict[str, list[str]] | None:
    """An annotation's choices, by the control's name; or None if it was cancelled."""
    if annotation.get("was_cancelled"):
        return None
    return {
        result.get("from_name", "label"): list(map(str, result["value"]["choices"]))
        for result in annotation["result"]
        if "choices" in result.get("value", {})
    }


def _control(annotations: list[dict[str, list[str]]], classes: Sequence[Label], file: Path) -> str:
    """The control that holds the classes: the only one, the one called label, or the one in which a
    known class was chosen."""
    names, known = {name for each in annotations for name in each}, set(map(str, classes))
    fitting = {n for each in annotations for n, chosen in each.items() if known & set(chosen)}
    for found in (names or {"label"}, names & {"label"}, fitting):
        if len(found) == 1:
            return found.pop()
    raise AsklessError(
        f"{file.name} has choices from {listing(sorted(names))}; add the classes of one of them to"
        " the project, or name that control label."
    )
