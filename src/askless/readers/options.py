"""What the user says about how to read the data."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self, get_args

from askless.errors import AsklessError, check_choice, check_number
from askless.readers.rules import TableRules
from askless.screen import PLATE_SHAPES
from askless.sources.images import Stack

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass
class ReadOptions:
    """Each overrules an assumption. docs/data.md and docs/images.md explain them."""

    table: str | None = None
    """The sheet, SQLite table, array or CellProfiler object to read."""
    encoding: str | None = None
    separator: str | None = None
    """What stands between a text table's cells; or "none", if each line is one text."""
    header: bool | None = None
    """Whether a table's first row names its columns."""
    images: Path | None = None
    """Where the images are that a table or an export names."""
    masks: Path | None = None
    cells: bool | None = None
    """Whether to segment images into cells."""
    plate_map: Path | None = None
    nuclei: str | None = None
    """The channel with the nuclear stain, by name or number."""
    diameter: float | None = None
    """The width of a usual nucleus, in pixels."""
    pattern: str | None = None
    """A regular expression for file names, with groups such as well and channel."""
    channels: Any = None
    """The channels' names in order; or "none", if no two files are channels of one image."""
    stack: Stack | None = None
    wells: int | None = None
    """How many wells the plate has, where names only number them."""
    pixel_size: float | None = None
    """The width of a pixel, in micrometres."""
    border_cells: bool | None = None
    """Whether the cells that touch a field's border are asked about and counted."""

    segmenter: Any = None
    """What finds the cells: a name, a saved segmenter's file, a `Segmenter` or a function."""

    rules: ClassVar[TableRules] = TableRules()

    def __post_init__(self) -> None:
        for name in ("images", "masks", "plate_map"):
            if path := getattr(self, name):
                setattr(self, name, Path(path))
        self.nuclei = None if self.nuclei is None else str(self.nuclei)
        if self.channels is not None:
            names = self.channels.split(",") if isinstance(self.channels, str) else self.channels
            self.channels = [str(name).strip() for name in names]
            if not all(self.channels) or len(set(self.channels)) < len(self.channels):
                raise AsklessError("Give each channel a name of its own, as in --channels DNA,GFP.")
        if self.encoding is not None:
            try:
                b"ab".decode(self.encoding, "replace")
            except (LookupError, TypeError, ValueError) as error:
                raise AsklessError(
                    f"There is no encoding {self.encoding!r}; give one such as gbk or cp1251."
                ) from error
        if self.separator is not None:
            self.separator = SEPARATOR_NAMES.get(str(self.separator), str(self.separator))
            if self.separator != "none" and not re.fullmatch(r"[\t -!#-/:-@^|~]", self.separator):
                raise AsklessError("Give --separator one mark such as ';', or tab, space or none.")
        if self.diameter is not None:
            check_number("the diameter", self.diameter, 3, 2000)
        if self.pixel_size is not None:
            check_number("the pixel size, in micrometres,", self.pixel_size, 0, 1000, above=True)
        if self.stack is not None:
            check_choice("kind of stack", self.stack, get_args(Stack))
        if self.wells is not None:
            check_choice("plate with wells numbering", str(self.wells), map(str, PLATE_SHAPES))
        if self.segmenter is not None and (self.masks or self.cells is False):
            raise AsklessError("--segmenter finds the cells, so leave out --masks and --no-cells.")
        if self.cells is False and (self.masks or self.nuclei or self.diameter):
            raise AsklessError(
                "--no-cells leaves nothing for --masks, --nuclei or --diameter to do."
            )

    def emptied(self) -> Self:
        """The same rules, with no option set."""
        return type(self)()

    @property
    def variant(self) -> str | None:
        """What sets this reading of a table's file apart from others."""
        return repr([self.table, self.encoding, self.separator, self.header])

    @property
    def is_about_measuring(self) -> bool:
        """Whether an option was given that bears only on cells once they have been found."""
        return self.pixel_size is not None or self.border_cells is not None

    @property
    def for_folders_of_images(self) -> list[str]:
        """The options that were given, and that mean nothing for other data."""
        names = (
            "nuclei",
            "diameter",
            "pattern",
            "channels",
            "stack",
            "wells",
            "segmenter",
            "pixel_size",
            "border_cells",
        )
        return [f"--{name.replace('_', '-')}" for name in names if getattr(self, name) is not None]
