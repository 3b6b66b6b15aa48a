"""Answers as Label Studio's JSON, as tasks with one choice each."""

import json
from pathlib import Path

from askless.errors import DataChanged
from askless.export.files import check_output, writing
from askless.project import OpenProject


def write_label_studio(project: OpenProject, file: Path) -> None:
    check_output(project, file, (".json",))
    answers, items, tasks = project.state.all_answers, project.items, []
    try:
        records = items.frame(list(answers)).rows(named=True)
    except DataChanged:
        records = [{} for _ in answers]
    for (row, name), record in zip(answers.items(), records, strict=True):
        choice = {"from_name": "label", "to_name": "item", "type": "choices"}
        result = [choice | {"value": {"choices": [name]}}]
        # JSON has no way to write a number that is not one.
        data = {column: None if value != value else value for column, value in record.items()}
        tasks.append(
            {"data": data | {"id": str(items.ids[row])}, "annotations": [{"result": result}]}
        )
    with writing(file) as stream:
        stream.write(json.dumps(tasks, indent=1, default=str).encode())
