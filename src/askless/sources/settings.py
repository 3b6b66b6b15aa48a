"""What was settled when a project's first images were read, so that later ones are read alike."""

from dataclasses import dataclass, field

from askless.sources.images import Stack

# Below this estimate of their F1, the user is told that the outlines need teaching.
POOR_OUTLINES = 0.5


@dataclass
class ImageSettings:
    channels: list[str] = field(default_factory=list)
    """The channels' names in order, where they have any."""
    cells: bool = False
    """Whether the items are cells, and not whole images."""
    has_masks: bool = False
    nuclei: str | None = None
    diameter: float | None = None
    judged: list[str] = field(default_factory=list)
    """Which of "nuclei" and "diameter" askless worked out, and so can check on later fields."""
    side: int | None = None
    """The width of a cell's crop."""
    pattern: str | None = None
    stack: Stack | None = None
    wells: int | None = None
    channels_given: list[str] = field(default_factory=list)
    """What the user said of the channels, with --channels."""
    segmenter: str | None = None
    """The name of the `Segmentation` that found the cells. Earlier formats recorded none."""
    quality: float | None = None
    """That segmenter's estimate of its own F1, if it has one."""
    is_grey: bool = False
    """Whether an image with three equal channels is read as one channel."""
    pixel_size: float | None = None
    """The width of a pixel in micrometres, if the user gave it."""
    leaves_out_border_cells: bool = False
    """Whether the cells that touch a field's border are left out of questions and counts."""
    rules: int = 2
    """The number of the `ImageRules` that the images were read by. Format 2 stored none."""
    is_format_1: bool = False
    """Projects and models store it under this name. Only `askless.compat` reads it."""
