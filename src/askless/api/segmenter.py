"""`askless.Segmenter`: finding cells, and learning their outlines from a few."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

from askless.api.base import PathLike
from askless.api.options import ReadingOptions
from askless.arrays import Array
from askless.errors import AsklessError, counted, warn
from askless.export.files import check_target, writing
from askless.project.starting import split_options
from askless.readers.field_list import FieldList
from askless.readers.images.cells.segmenter_file import write_segmenter
from askless.segmentation.choice import Segmentation
from askless.teaching import Patch, Teacher
from askless.teaching.mask_files import each_mask, write_drawings


class Segmenter:
    """Finds the cells in images, and learns other outlines from the patches that you correct.

    >>> from askless import Segmenter
    >>> segmenter = Segmenter("plate")

    :param who: The name of the person who takes this step, by which `undo` can find it.
    :param key: Any text. Of several calls with the same key only the first is saved.
    :param reading: The options for reading images that `Project` takes, such as `channels`.
    """

    def __init__(
        self,
        data: Any,
        path: PathLike | None = None,
        *,
        seed: int = 0,
        **reading: Unpack[ReadingOptions],
    ) -> None:
        """Start with askless's own segmenter, or go on with the outlines that are saved at `path`.

        :param data: A folder of images, or one or more of their files.
        :param path: A folder to save your outlines in, which may be a project's. Without it,
            nothing is saved.
        :param seed: Fixes every random choice.

        >>> Segmenter("plate", "outlines", nuclei="DAPI")
        <askless.Segmenter: 1 field, 0 cells outlined>
        """
        self._options = split_options(reading, choosing=False)[0]
        fields = FieldList(data, self._options)
        if not fields.segmentation.is_a_network:
            raise AsklessError("Only askless's own segmenter can be taught; leave out --segmenter.")
        warn(fields.account.losses())
        self._teacher = Teacher(fields, None if path is None else Path(path).resolve(), seed)

    def ask(self) -> Patch | None:
        """Choose the place that is most worth correcting. Asking changes nothing.

        :returns: A patch, or None if none is left. It has its `image`'s id, a `box` of two slices
            for its rows and columns, and the `mask` of the present outlines there.

        >>> segmenter.ask().image
        'B02_s1'
        """
        return self._teacher.ask()

    def tell(
        self, patch: Patch, mask: Any, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Save the right outlines for a patch. With a `path`, they are on disk when this returns.

        :param patch: One that `ask` gave.
        :param mask: An array of the patch's shape. Every cell that it shows any part of has a
            number of its own, and 0 is the background.

        >>> patch = segmenter.ask()
        >>> segmenter.tell(patch, patch.mask)
        """
        self._teacher.tell(patch.image, patch.box, mask, who, key)

    def undo(self, *, who: str | None = None, key: str | None = None) -> Patch:
        """Take back the latest patch.

        :returns: That patch, with the outlines that you gave it as its `mask`.

        >>> segmenter.tell(patch := segmenter.ask(), patch.mask)
        >>> segmenter.undo().box == patch.box
        True
        """
        return self._teacher.undo(who, key)

    def redo(self, *, who: str | None = None, key: str | None = None) -> Patch:
        """Put back the patch that was undone last.

        :returns: That patch.

        >>> segmenter.tell(patch := segmenter.ask(), patch.mask)
        >>> segmenter.undo().box == segmenter.redo().box
        True
        """
        return self._teacher.redo(who, key)

    def predict(self, data: Any = None) -> dict[str, Array]:
        """Outline every cell, those at the border too. After new patches, it first learns them,
        which takes up to a minute and needs the `images` extra.

        :param data: Other images to segment, in place of its own.
        :returns: A dict from each image's id to its mask.

        >>> list(segmenter.predict())
        ['B02_s1']
        """
        fields, segmentation = self._teacher.fields, self._teacher.finished()
        if data is not None:
            options = replace(self._options, segmenter=segmentation)
            if segmentation is not fields.segmentation:  # It has learnt the size from the patches.
                options = replace(options, diameter=None)
            fields = FieldList(data, options)
            segmentation = fields.segmentation
        masks = dict(each_mask(fields, segmentation))
        warn(fields.account.losses())
        return masks

    def quality(self) -> float:
        """Estimate how good its outlines are on its own images; see docs/outlines.md.

        :returns: The F1 that it expects, from 0 to 1. Below 0.5, it needs teaching.

        >>> segmenter.quality() > 0.5
        True
        """
        return self._teacher.quality()

    def save(self, file: PathLike) -> None:
        """Save it for `Project(segmenter=...)` and `--segmenter`. The file holds only numbers and
        JSON, and needs no extra.

        :param file: The `.npz` file to write.

        >>> segmenter.save("mine.npz")
        """
        check_target(Path(file), [], None, (".npz",))
        finished = self._teacher.finished()
        with writing(Path(file)) as stream:
            write_segmenter(finished, stream)

    def export_outlines(self, folder: PathLike) -> None:
        """Write each patch that you corrected as two TIFF files, of its pixels and of its mask.

        :param folder: A new folder.

        >>> segmenter.tell(patch := segmenter.ask(), patch.mask)
        >>> segmenter.export_outlines("drawn")
        """
        write_drawings(self._teacher.fields, self._teacher.drawings, Path(folder))

    def close(self) -> None:
        """Close its file. A `with` block does this at its end.

        >>> segmenter.close()
        """
        self._teacher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __segmentation__(self) -> Segmentation:
        """By this, `Project(segmenter=...)` takes the object itself."""
        return self._teacher.finished()

    def __repr__(self) -> str:
        cells = sum(int(drawing.mask.max()) for drawing in self._teacher.drawings)
        fields = counted(len(self._teacher.fields), "field")
        return f"<askless.Segmenter: {fields}, {counted(cells, 'cell')} outlined>"
