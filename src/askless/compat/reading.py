"""Reading data as the release did that made the project or the model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from askless.compat import format_2_images
from askless.compat.format_1.images import IMAGE_RULES, Format1Images
from askless.compat.format_1.tables import Format1Options
from askless.readers import Context, ReadOptions, open_source
from askless.readers.images.saving import images_from_json
from askless.segmentation.choice import WATERSHED
from askless.sources import Images, Source
from askless.sources.settings import ImageSettings

# The migration puts this among a dataset's stored options.
FORMAT_1_MARK = "is_format_1"


def stored_options(stored: Mapping[str, Any]) -> ReadOptions:
    """A dataset's options, with the rules by which its tables were first read."""
    kind = Format1Options if stored.get(FORMAT_1_MARK) else ReadOptions
    return kind(**without_old_rules(stored))


def without_old_rules(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A dataset's stored options, for reading its tables afresh by today's rules."""
    return {name: value for name, value in stored.items() if name != FORMAT_1_MARK}


def stored_images(saved: dict[str, Any], root: Path) -> Images:
    """A dataset's images, which are decoded as they first were."""
    return images_from_json(saved, root, older_kinds=[Format1Images])


def segmenter_name(settings: ImageSettings | None) -> str | None:
    """What found the cells, if not masks. Before its name was recorded, it was the watershed."""
    if not settings or not settings.cells or settings.has_masks:
        return None
    return settings.segmenter or WATERSHED


def open_like_earlier(data: Any, options: ReadOptions | None, context: Context) -> Source:
    """Open new data, whose images are decoded and segmented as the context's earlier ones were."""
    earlier = context.earlier
    if not earlier or earlier.rules > format_2_images.IMAGE_RULES.number:
        return open_source(data, options, context)
    if not earlier.is_format_1:
        return open_source(data, options, replace(context, rules=format_2_images.IMAGE_RULES))
    source = open_source(data, options, replace(context, rules=IMAGE_RULES))
    if source.images:  # A table can name images too, and its reader does not ask the rules.
        source.images = Format1Images(**vars(source.images))
    return source
