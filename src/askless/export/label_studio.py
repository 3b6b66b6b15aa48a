"""Answers as Label Studio's JSON, as tasks with their choices."""

import json
from pathlib import Path
from urllib.parse import quote

from askless.export.files import check_output, writing
from askless.export.records import answered_records
from askless.project import OpenProject
from askless.readers.tables.labelling_tools import EXACT_ID, EXACT_ID_PREFIX
from askless.sources.images import EMBEDDED

# Label Studio serves this from the folder that LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT names.
LOCAL_FILES = "/data/local-files/?d="


def write_label_studio(project: OpenProject, file: Path) -> None:
    check_output(project, file, (".json",))
    tasks, addresses = [], _addresses(project)
    for at, (data, names) in enumerate(answered_records(project)):
        choice = {"from_name": "label", "to_name": "item", "type": "choices"}
        result = [choice | {"value": {"choices": names}}] if names else []
        data |= {EXACT_ID: EXACT_ID_PREFIX + data["id"]}  # Its exports may put their own in `id`.
        if addresses:
            data["image_url"] = addresses[at]
        tasks.append({"data": data, "annotations": [{"result": result}]})
    with writing(file) as stream:
        stream.write(json.dumps(tasks, indent=1, default=str).encode())


def _addresses(project: OpenProject) -> list[str]:
    """The address of each answered item's image. There are none unless each is one whole file."""
    items = project.items
    if "pictures" not in items.fit.roles.kinds:
        return []
    addresses = []
    for row in project.state.all_answers:
        source, local = items.source_of(row)
        images = source.images
        if not images or images.centre or len(images.files) > 1 or images.files == [EMBEDDED]:
            return []
        path = str(source.image_item(local)[images.files[0]]).replace("\\", "/")
        addresses.append(LOCAL_FILES + quote(f"{images.root.name}/{path}"))
    return addresses
