"""What a reader is asked to read, and where it says what became of each file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from askless.readers.options import ReadOptions
from askless.readers.rules import ImageRules
from askless.segmentation.choice import Segmentation
from askless.sources import Shelf
from askless.sources.account import Account
from askless.sources.settings import ImageSettings


@dataclass
class Context:
    """What the data is read for."""

    shelf: Shelf | None = None
    """Where tables are kept on disk. With none, they are held in memory."""
    earlier: ImageSettings | None = None
    """How the images were read that these are to join, or to be judged like."""
    taken_places: frozenset[tuple[str | None, ...]] = frozenset()
    """The plates, wells and sites that a project has already."""
    remembered_map: Path | None = None
    """A plate map that the project's earlier items had."""
    is_preview: bool = False
    """Whether a sample will do, where there are many fields to segment."""
    segmenter: Segmentation | str | None = None
    """What found the project's first cells, or its name. The options may name another."""
    wants_fields: bool = False
    """Whether to give each field as an item, with the way to segment it, and segment none."""
    rules: ImageRules = field(default_factory=ImageRules)


@dataclass
class Request:
    root: Path
    paths: list[str]
    """Every file that may be data, from the root and in name order."""
    options: ReadOptions
    context: Context
    account: Account
    used: set[str] = field(default_factory=set)
    """A file that is neither here nor left out in the account is counted as of another kind."""

    def use(self, files: Iterable[str | Path]) -> None:
        """Count these files as read. A string is a path from the root; a Path may lie anywhere."""
        for file in files:
            if isinstance(file, str):
                self.used.add(file)
            elif file.absolute().is_relative_to(self.root.absolute()):
                self.used.add(file.absolute().relative_to(self.root.absolute()).as_posix())

    def ending_with(self, endings: tuple[str, ...]) -> list[str]:
        return [path for path in self.paths if path.lower().endswith(endings)]
