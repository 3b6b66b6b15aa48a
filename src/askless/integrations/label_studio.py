"""Answers to and from Label Studio's JSON, as tasks with one choice each."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from askless.errors import AsklessError
from askless.project import Label, Project, typed_label, writing


def is_label_studio(data: Any) -> bool:
    if not isinstance(data, str | os.PathLike) or Path(data).suffix.lower() != ".json":
        return False
    return Path(data).is_file() and b'"annotations"' in Path(data).read_bytes()


def write_label_studio(project: Project, file: Path) -> None:
    project.check_target(file, (".json",))
    labels, tasks = project.labels, []
    cells = project.cells(list(labels))
    for (item, label), data in zip(labels.items(), cells.iter_rows(named=True), strict=True):
        choice = {"from_name": "label", "to_name": "item", "type": "choices"}
        result = [choice | {"value": {"choices": [str(label)]}}]
        # JSON has no way to write a number that is not one.
        data = {name: None if cell != cell else cell for name, cell in data.items()}
        tasks.append({"data": data | {"id": str(item)}, "annotations": [{"result": result}]})
    with writing(file) as stream:
        stream.write(json.dumps(tasks, indent=1, default=str).encode())


def read_label_studio(file: Path, classes: Sequence[Label]) -> dict[Any, Label]:
    """By the `id` in each task's data. Predictions and cancelled annotations are no answers."""
    answers: dict[Any, Label] = {}
    try:
        for task in json.loads(file.read_bytes()):
            choices = {
                choice
                for annotation in task.get("annotations", [])
                if not annotation.get("was_cancelled")
                for result in annotation["result"]
                for choice in result["value"].get("choices", [])
            }
            if len(choices) > 1:
                raise AsklessError(
                    f"An item has one class, and {file.name} gives item {task['data']['id']}"
                    " several; keep one."
                )
            if choices:
                answers[task["data"]["id"]] = typed_label(str(choices.pop()), classes)
    except AsklessError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise AsklessError(
            f"{file.name} is not Label Studio's JSON with an id in each task's data; import what"
            " `askless ask` prints there, and export it as JSON."
        ) from error
    return answers
