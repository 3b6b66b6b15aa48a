"""Images as JSON, for a project's store."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from askless.readers.images.embedded import EmbeddedImages
from askless.readers.images.loading import FileImages
from askless.sources import Images
from askless.sources.images import EMBEDDED


def images_to_json(images: Images) -> dict[str, Any]:
    """Their fields, but for their root, which the project has its own way to find again."""
    saved = asdict(images) | {"format": images.decoding}
    del saved["root"]
    return saved


def images_from_json(
    saved: dict[str, Any], root: Path, older_kinds: Sequence[type[FileImages]] = ()
) -> Images:
    if saved["files"] == [EMBEDDED]:
        return EmbeddedImages(root, [EMBEDDED])
    fields = dict(saved)
    decoding = fields.pop("format")
    kind = next((kind for kind in older_kinds if kind.decoding == decoding), FileImages)
    return kind(root, **fields)
