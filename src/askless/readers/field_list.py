"""The fields of a folder, to be segmented or taught on with no project made."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, overload

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.readers.opening import open_source
from askless.readers.options import ReadOptions
from askless.readers.request import Context
from askless.sources.images import CHECKSUM


class FieldList(Sequence[Floats]):
    """Each field's pixels, of shape (height, width, channels), are read when they are asked for."""

    def __init__(self, data: Any, options: ReadOptions, context: Context | None = None) -> None:
        options = replace(options, masks=None, cells=None, plate_map=None)
        source = open_source(data, options, replace(context or Context(), wants_fields=True))
        if not source.images or not source.segmentation:
            raise AsklessError(f"{source.name} holds no images to segment; name a folder of some.")
        self.images, self.account = source.images, source.account
        self.segmentation = source.segmentation
        """The way to segment that the options chose, as it was settled for these fields."""
        self.ids: list[str] = source.column("id").to_list()
        self.checksums: list[int] = source.column(CHECKSUM).to_list()
        self._items = source.frame(source.images.columns)

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, at: int) -> Floats: ...

    @overload
    def __getitem__(self, at: slice) -> list[Floats]: ...

    def __getitem__(self, at: int | slice) -> Floats | list[Floats]:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        return self.images.field(self._items.row(range(len(self))[at], named=True))

    def place_of(self, image: str) -> int:
        if image not in self.ids:
            raise AsklessError(f"There is no image {image!r}; give an id such as {self.ids[0]!r}.")
        return self.ids.index(image)
