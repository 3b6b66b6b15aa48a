"""Pictures as JSON, for a project's store."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from askless.readers.images.embedded import EmbeddedPictures
from askless.readers.images.format_1 import Format1Pictures
from askless.readers.images.loading import FilePictures
from askless.sources import Pictures
from askless.sources.pictures import EMBEDDED


def pictures_to_json(pictures: Pictures) -> dict[str, Any]:
    """Without their root, which the project has its own way to find again."""
    saved = asdict(pictures) | {"format": 1 if isinstance(pictures, Format1Pictures) else 2}
    del saved["root"]
    return saved


def pictures_from_json(saved: dict[str, Any], root: Path) -> Pictures:
    kind = Format1Pictures if saved["format"] == 1 else FilePictures
    if saved["files"] == [EMBEDDED]:
        return EmbeddedPictures(root, [EMBEDDED])
    return kind(root, **{name: value for name, value in saved.items() if name != "format"})
