"""What the expert drew, in a log of its own that is as safe as a project's answers."""

import base64
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from askless.arrays import Array
from askless.cache import replacing
from askless.errors import AsklessError
from askless.project import folder
from askless.segmentation.network.planes import Box
from askless.store import Entry, Step, Store


class Drawing(NamedTuple):
    """All the cells in one patch."""

    number: int
    """That of its step."""
    image: str
    checksum: int
    """That of the image's files when it was drawn on."""
    box: Box
    mask: Array
    who: str | None


class Drawings:
    """Nothing is erased: an undo or a redo is a step that names an earlier one."""

    def __init__(self, place: Path | None) -> None:
        """With no `place`, they are kept in memory. Otherwise its file is made with the first."""
        self._file = place / folder.OUTLINES if place else None
        self._store = None if place else Store.create(None)
        self._position = 0
        self._all: dict[int, Drawing] = {}
        self._undone: list[int] = []
        self._may_redo: list[int] = []

    @property
    def standing(self) -> list[Drawing]:
        """Oldest first, with all that any process has saved. A patch's latest drawing counts."""
        self._refresh()
        latest: dict[tuple[object, ...], Drawing] = {}
        for number, drawing in self._all.items():
            if number not in self._undone:
                place = drawing.image, *drawing.box
                latest.pop(place, None)
                latest[place] = drawing
        return list(latest.values())

    def add(
        self, image: str, checksum: int, box: Box, mask: Array, who: str | None, key: str | None
    ) -> None:
        """It is on disk when this returns. Of several with one `key`, only the first is saved."""
        packed = base64.b64encode(zlib.compress(mask.astype("<u4").tobytes())).decode()
        edges = [box[0].start, box[1].start, box[0].stop, box[1].stop]
        value = {"image": image, "checksum": checksum, "box": edges, "mask": packed}
        store = self._writable()
        with store.writing():
            if store.step_with(key) is None:
                store.append([Entry("outline", value=value)], who, key)

    def undo(self, who: str | None, key: str | None) -> Drawing:
        """Take back the latest drawing, or the latest of one person's."""
        return self._take_back("undo", who, key)

    def redo(self, who: str | None, key: str | None) -> Drawing:
        return self._take_back("redo", who, key)

    def close(self) -> None:
        if self._store:
            self._store.close()

    def _take_back(
        self, kind: Literal["undo", "redo"], who: str | None, key: str | None
    ) -> Drawing:
        store = self._writable()
        with store.writing():
            self._refresh()
            if (repeated := store.step_with(key)) is not None:
                return self._all[store.steps_after(repeated - 1)[0].entries[0].value]
            undoable = [number for number in self._all if number not in self._undone]
            numbers = undoable if kind == "undo" else self._may_redo
            own = [number for number in numbers if who in (None, self._all[number].who)]
            if not own:
                raise AsklessError(f"There is no patch to {kind}.")
            store.append([Entry(kind, value=own[-1])], who, key)
        return self._all[own[-1]]

    def _writable(self) -> Store:
        if self._file and not self._file.exists():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._file) as draft:  # It appears whole or not at all.
                Store.create(draft).close()
                Path(f"{draft}-journal").unlink(missing_ok=True)
        self._refresh()
        assert self._store
        return self._store

    def _refresh(self) -> None:
        if not self._store and self._file and self._file.exists():
            self._store = Store.open(self._file)
        for step in self._store.steps_after(self._position) if self._store else ():
            self._position = step.number
            self._apply(step)

    def _apply(self, step: Step) -> None:
        kind, _, value, _ = step.entries[0]
        if kind == "undo":
            self._undone.append(value)
            self._may_redo.append(value)
        elif kind == "redo":
            self._undone.remove(value)
            self._may_redo.remove(value)
        else:
            top, left, bottom, right = value["box"]
            numbers = np.frombuffer(zlib.decompress(base64.b64decode(value["mask"])), "<u4")
            mask = numbers.reshape(bottom - top, right - left).astype("i4")
            box = slice(top, bottom), slice(left, right)
            self._all[step.number] = Drawing(
                step.number, value["image"], value["checksum"], box, mask, step.who
            )
            self._may_redo = [n for n in self._may_redo if self._all[n].who != step.who]
