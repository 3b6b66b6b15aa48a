"""Teaching on a folder of images by itself, as `askless segment --teach` does."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any

from askless.errors import AsklessError
from askless.export.files import writing
from askless.project import folder, is_project
from askless.project.starting import split_options
from askless.readers.field_list import FieldList
from askless.teaching.mask_files import check_is_free, segment_to_files
from askless.teaching.teacher import Teacher, require_torch

SEGMENTER_FILE = "segmenter.npz"
# A taught segmenter has learnt the size of its cells.
REPLACED_BY_TEACHING = ("segmenter", "diameter")


class DataToTeach:
    """Some images, their teacher, and the places where its results go."""

    def __init__(
        self, data: list[Path], options: Mapping[str, Any], project: Path, masks: Path | None
    ) -> None:
        """`project` is where the data's project would be, and `masks` is a new folder, if any."""
        require_torch()
        if masks:
            check_is_free(masks)
        fields = FieldList(data, split_options(options, choosing=False)[0])
        if not fields.segmentation.is_a_network:
            raise AsklessError("Only askless's own segmenter can be taught; leave out --segmenter.")
        self.place = _place_for_drawings(project)
        self.teacher = Teacher(fields, self.place.resolve(), seed=0)
        self.file, self.masks = self.place / SEGMENTER_FILE, masks
        self._data, self._project = data, project
        self._options = {n: value for n, value in options.items() if n not in REPLACED_BY_TEACHING}
        self._has_written_masks = False

    def save_segmenter(self) -> None:
        with writing(self.file) as stream:
            self.teacher.save(stream)

    def write_masks(self, target: Path) -> None:
        """After more teaching, they replace those that this object wrote before."""
        options = self._options | {"segmenter": self.teacher.finished()}
        if not self._has_written_masks:
            segment_to_files(self._data, options, target, "here")
            self._has_written_masks = True
            return
        with TemporaryDirectory() as scratch:
            segment_to_files(self._data, options, Path(scratch, "masks"), "here")
            copytree(Path(scratch, "masks"), target, dirs_exist_ok=True)

    @property
    def next_command(self) -> str:
        """The one that lets the user label the cells which the saved segmenter finds."""
        if is_project(self._project):
            words = ["update", str(self._project)]
        else:
            words = ["label", *map(str, self._data)]
            for name, value in self._options.items():
                words += [f"--{name}", str(value)]
        return shlex.join(["askless", *words, "--segmenter", str(self.file)])


def _place_for_drawings(project: Path) -> Path:
    """The project's folder; or one beside the data, if there is no project or the drawings began
    before there was one."""
    beside = project.with_suffix(".outlines")
    began_beside = (beside / folder.OUTLINES).exists() and not (project / folder.OUTLINES).exists()
    return project if is_project(project) and not began_beside else beside
