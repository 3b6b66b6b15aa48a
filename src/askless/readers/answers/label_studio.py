"""Label Studio's JSON, with one choice for each task."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from askless.errors import AsklessError
from askless.labels import Label, typed_label
from askless.readers.answers.sheet import AnswerSheet


def is_label_studio(data: Any) -> bool:
    if not isinstance(data, str | os.PathLike) or Path(data).suffix.lower() != ".json":
        return False
    return Path(data).is_file() and b'"annotations"' in Path(data).read_bytes()


def read_label_studio(file: Path, classes: Sequence[Label]) -> AnswerSheet:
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
    return AnswerSheet(file.name, list(answers), list(answers.values()))
