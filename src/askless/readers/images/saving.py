"""Images as JSON, for a project's store."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from askless.readers.images.embedded import EmbeddedImages
from askless.readers.images.format_1 import Format1Images
from askless.readers.images.loading import FileImages
from askless.sources import Images
from askless.sources.images import EMBEDDED


def images_to_json(images: Images) -> dict[str, Any]:
    """Without their root, which the project has its own way to find again."""
    saved = asdict(images) | {"format": 1 if isinstance(images, Format1Images) else 2}
    del saved["root"]
    return saved


def images_from_json(saved: dict[str, Any], root: Path) -> Images:
    kind = Format1Images if saved["format"] == 1 else FileImages
    if saved["files"] == [EMBEDDED]:
        return EmbeddedImages(root, [EMBEDDED])
    return kind(root, **{name: value for name, value in saved.items() if name != "format"})
