"""The loop of asking for a patch, taking its outlines, and learning from them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import RLock
from typing import IO, Any, Self

import numpy as np

from askless.arrays import Array, thinned
from askless.compat.reading import without_old_rules
from askless.errors import AsklessError, check_count, counted, require, warn
from askless.labels.givers import check_name
from askless.project import OpenProject
from askless.readers import ReadOptions
from askless.readers.field_list import FieldList
from askless.readers.images.cells.segmenter_file import write_segmenter
from askless.segmentation import network
from askless.segmentation.choice import TAUGHT, Segmentation
from askless.segmentation.network.masks import renumbered
from askless.segmentation.network.planes import Box, Field, within
from askless.segmentation.nuclear_stain import middle_of
from askless.segmentation.others import checked_mask
from askless.teaching.drawings import Drawing, Drawings

# Between two patches, the network learns only so long that nobody waits for it.
STEPS_BETWEEN_PATCHES = 10
# So short a lesson on fewer cells than this can spoil outlines that had at least that F1.
FEWEST_CELLS_TO_LEARN_FROM = 30
FAIR_F1 = 0.4
FIELDS_FOR_THE_SIZE = 6
PIXELS_AROUND_A_PATCH = 256


@dataclass(frozen=True, eq=False)
class Patch:
    """A place in an image whose outlines are worth correcting."""

    image: str
    """The image's id."""
    box: Box
    """Two slices: its rows, and its columns."""
    mask: Array = field(repr=False)
    """The present outlines there. Each cell has a number of its own, and 0 is the background."""


class Teacher:
    """Any thread may use it. What it learns depends only on the drawings and the seed."""

    def __init__(self, fields: FieldList, place: Path | None, seed: int) -> None:
        check_count("seed", seed, 0)
        self.fields, self.place, self._seed = fields, place, seed
        self._drawings = Drawings(place)
        self._lock, self._learning = RLock(), RLock()
        self._taught: dict[int | None, tuple[list[int], Segmentation]] = {}
        """By the number of steps of learning: the drawings' numbers, and what they taught."""

    @classmethod
    def of(cls, project: OpenProject, earlier: Teacher | None = None) -> Self:
        """For a project's own fields, among them those in which no cell was found. It goes on with
        the drawings of an `earlier` teacher of that project, which may be only in memory."""
        first = project.items.datasets[0]
        if not first.record.images or not first.made_from:
            raise AsklessError("The project was not made from images, so it has no outlines.")
        stored = without_old_rules(first.record.options)
        paths = [path for dataset in project.items.datasets for path in dataset.made_from]
        fields = FieldList(paths, ReadOptions(**stored))
        teacher = cls(fields, project.place, project.seed)
        if earlier:
            teacher._drawings, teacher._lock = earlier._drawings, earlier._lock
        return teacher

    @property
    def drawings(self) -> list[Drawing]:
        """Those that stand, and whose images are still as they were."""
        with self._lock:
            standing = self._drawings.standing
        checksums = dict(zip(self.fields.ids, self.fields.checksums, strict=True))
        usable = [each for each in standing if checksums.get(each.image) == each.checksum]
        if lost := len(standing) - len(usable):
            warn([f"Left out {counted(lost, 'drawing')} on images that have changed or gone."])
        return usable

    def ask(self, skipped: Sequence[tuple[str, Box]] = ()) -> Patch | None:
        """It overlaps no drawing, and none of the `skipped` places, each an image and a box."""
        drawings = self.drawings
        done = [(each.image, each.box) for each in drawings]
        done += [(image, box) for image, box in skipped if image in self.fields.ids]
        present = self._between_patches(drawings)
        found = network.next_patch(
            self.fields,
            [(self.fields.place_of(image), box) for image, box in done],
            present.model,
            seed=self._seed,
            nuclear=present.nuclear_channel,
            diameter=present.diameter,
        )
        return Patch(self.fields.ids[found.image], found.box, found.mask) if found else None

    def patch_at(self, image: str, box: Box) -> Patch:
        """One that the expert chose. The box is cut to lie within the image."""
        whole = Field(self.fields[self.fields.place_of(image)])
        box = _within(box, whole.pixels.shape)
        around = whole.widened(box, PIXELS_AROUND_A_PATCH)
        drawings = self.drawings
        is_finished = self._has_learnt(drawings, None)  # Then the expert has seen its outlines.
        present = self._learnt(drawings, None if is_finished else STEPS_BETWEEN_PATCHES)
        mask = present(whole.pixels[around]).cells
        return Patch(image, box, renumbered(mask[within(box, around)]))

    def tell(self, image: str, box: Box, mask: Any, who: str | None, key: str | None) -> None:
        at = self.fields.place_of(image)
        pixels = self.fields[at]
        box = _within(box, pixels.shape)
        shape = pixels[box].shape[:2]
        if np.shape(mask) != shape:
            raise AsklessError(f"Give a mask of the patch's shape {shape}, not {np.shape(mask)}.")
        numbered = checked_mask(mask, pixels[box])
        with self._lock:
            self._drawings.add(
                image, self.fields.checksums[at], box, numbered, check_name(who), key
            )

    def undo(self, who: str | None, key: str | None) -> Patch:
        """Gives the patch as the expert had drawn it."""
        with self._lock:
            drawing = self._drawings.undo(check_name(who), key)
        return Patch(drawing.image, drawing.box, drawing.mask)

    def redo(self, who: str | None, key: str | None) -> Patch:
        with self._lock:
            drawing = self._drawings.redo(check_name(who), key)
        return Patch(drawing.image, drawing.box, drawing.mask)

    def finished(self) -> Segmentation:
        """The segmenter after learning in full, which takes up to a minute."""
        return self._learnt(self.drawings, None)

    def quality(self) -> float:
        return self.finished().quality(self.fields) or 0.0

    def warm_up(self) -> None:
        """PyTorch's first optimiser imports for seconds, which is better done while people draw."""
        torch = require_torch()
        with self._learning:
            torch.optim.Adam([torch.zeros(1)])

    def save(self, stream: IO[bytes]) -> None:
        write_segmenter(self.finished(), stream)

    def close(self) -> None:
        with self._lock:
            self._drawings.close()

    def _between_patches(self, drawings: list[Drawing]) -> Segmentation:
        """The segmenter that chooses the next patch, and outlines it."""
        untaught = self.fields.segmentation
        cells = sum(np.count_nonzero(np.unique(each.mask)) for each in drawings)
        if cells < FEWEST_CELLS_TO_LEARN_FROM:
            f1 = network.f1_on(
                self._corrections(drawings),
                untaught.model,
                nuclear=untaught.nuclear_channel,
                diameter=untaught.diameter,
            )
            if f1 >= FAIR_F1:
                return untaught
        return self._learnt(drawings, STEPS_BETWEEN_PATCHES)

    def _corrections(self, drawings: list[Drawing]) -> list[network.Correction]:
        pixels = {each.image: self.fields[self.fields.place_of(each.image)] for each in drawings}
        return [network.Correction(pixels[each.image], each.box, each.mask) for each in drawings]

    def _learnt(self, drawings: list[Drawing], steps: int | None) -> Segmentation:
        untaught = self.fields.segmentation
        if not drawings:
            return untaught
        with self._learning:
            if not self._has_learnt(drawings, steps):
                numbers = [each.number for each in drawings]
                self._taught[steps] = numbers, self._learn(drawings, steps)
            return self._taught[steps][1]

    def _has_learnt(self, drawings: list[Drawing], steps: int | None) -> bool:
        numbers = [each.number for each in drawings]
        return steps in self._taught and self._taught[steps][0] == numbers

    def _learn(self, drawings: list[Drawing], steps: int | None) -> Segmentation:
        require_torch()
        from askless.segmentation.network.teaching import teach

        nuclear = self.fields.segmentation.nuclear_channel
        model = teach(self._corrections(drawings), seed=self._seed, nuclear=nuclear, steps=steps)
        taught = Segmentation(TAUGHT, model, tuple(self.fields.images.names))
        if steps:
            return taught
        sample = [middle_of(pixels) for pixels in thinned(self.fields, FIELDS_FOR_THE_SIZE)]
        return replace(taught, diameter=taught.usual_diameter(sample))


def require_torch() -> Any:
    # PyTorch's threads spin while they wait, which on a busy machine is many times slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    return require("images", "torch", "Teaching outlines")


def _within(box: Any, shape: tuple[int, ...]) -> Box:
    """The box with plain whole numbers for its edges, none of them beyond the image."""
    is_a_box = isinstance(box, tuple) and len(box) == 2 and all(isinstance(s, slice) for s in box)
    spans = [range(side)[span] for side, span in zip(shape, box, strict=False)] if is_a_box else []
    if not spans or not all(len(span) and span.step == 1 for span in spans):
        raise AsklessError("Give a patch whose box is two slices within its image.")
    return slice(spans[0].start, spans[0].stop), slice(spans[1].start, spans[1].stop)
