"""What the Outlines view reads and saves. It needs a teacher, and no project."""

import io
from collections.abc import Callable
from threading import Thread
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field, NonNegativeInt

from askless.arrays import Array, thinned
from askless.errors import AsklessError
from askless.explore.patches import picture_of_part
from askless.segmentation.network.planes import Box
from askless.teaching import Patch, Teacher
from askless.teaching.teacher import require_torch
from askless.web.cards import SIDE_OF_A_FIELD, Json, as_json

# On each side of a patch, this share of its longer side is shown too.
SURROUNDINGS = 0.2
SIDE_OF_A_PATCH = 900
FIELDS_TO_LOOK_AT = 6
# Of a larger field only the middle is segmented for a look, so that nobody waits for long.
WIDEST_LOOK = 2048
MOST_CELLS_IN_A_PATCH = 65_535


class Place(BaseModel):
    image: str
    box: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt, NonNegativeInt]
    """Its top, left, bottom and right, in the image's pixels."""

    @property
    def slices(self) -> Box:
        top, left, bottom, right = self.box
        return slice(top, bottom), slice(left, right)


class Drawn(Place):
    runs: list[NonNegativeInt]
    """The mask row by row, as pairs: a cell's number or 0, and how many pixels in a row have it."""


class OutlineStep(BaseModel):
    """Sent again with the same `key`, a step is stored once."""

    do: Literal["confirm", "undo"]
    key: str = Field(max_length=64)
    who: str | None = None
    patch: Drawn | None = None


def outline_routes(teacher: Callable[[], Teacher]) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/outlined")
    def get_outlined() -> Json:
        require_torch()
        own = teacher()
        Thread(target=own.warm_up, daemon=True).start()
        return _tally(own)

    @router.post("/patch")
    def next_patch(skipped: list[Place]) -> JSONResponse:
        patch = teacher().ask([(each.image, each.slices) for each in skipped])
        return JSONResponse(_patch_as_json(patch) if patch else None)

    @router.post("/chosen")
    def chosen_patch(place: Place) -> JSONResponse:
        return JSONResponse(_patch_as_json(teacher().patch_at(place.image, place.slices)))

    @router.post("/surroundings")
    def surroundings(place: Place) -> JSONResponse:
        return JSONResponse(_surroundings(teacher(), place))

    @router.post("/outline")
    def outline(step: OutlineStep) -> JSONResponse:
        return JSONResponse(_take(teacher(), step))

    @router.get("/whole")
    def get_whole_field(at: Annotated[int, Query(ge=0)]) -> JSONResponse:
        return JSONResponse(_whole_field(teacher(), at))

    @router.get("/segmenter")
    def get_segmenter() -> Response:
        teacher().save(stream := io.BytesIO())
        headers = {"Content-Disposition": 'attachment; filename="segmenter.npz"'}
        return Response(stream.getvalue(), headers=headers, media_type="application/octet-stream")

    return router


def _tally(teacher: Teacher) -> Json:
    drawings = teacher.drawings
    return {"patches": len(drawings), "cells": sum(int(each.mask.max()) for each in drawings)}


def _take(teacher: Teacher, step: OutlineStep) -> Json:
    reopened = None
    if step.do == "undo":
        reopened = _patch_as_json(teacher.undo(step.who, step.key))
    elif patch := step.patch:
        teacher.tell(patch.image, patch.slices, _mask_of(patch, teacher), step.who, step.key)
    return {"tally": _tally(teacher), "reopened": reopened}


def _pixels_of(place: Place, teacher: Teacher) -> Array:
    pixels = teacher.fields[teacher.fields.place_of(place.image)]
    top, left, bottom, right = place.box
    if not (top < bottom <= pixels.shape[0] and left < right <= pixels.shape[1]):
        raise AsklessError("That patch is not within its image; skip it.")
    return pixels


def _surroundings(teacher: Teacher, place: Place) -> Json:
    pixels, (top, left, bottom, right) = _pixels_of(place, teacher), place.box
    margin = round(SURROUNDINGS * max(bottom - top, right - left))
    rows = slice(max(top - margin, 0), min(bottom + margin, pixels.shape[0]))
    columns = slice(max(left - margin, 0), min(right + margin, pixels.shape[1]))
    picture = picture_of_part(pixels, (rows, columns), teacher.fields.images, SIDE_OF_A_PATCH)
    return as_json({"picture": picture, "box": _edges((rows, columns))})


def _whole_field(teacher: Teacher, at: int) -> Json:
    fields = teacher.fields
    shown = thinned(range(len(fields)), FIELDS_TO_LOOK_AT)
    place = shown[at % len(shown)]
    pixels = fields[place]
    rows, columns = (_middle(side) for side in pixels.shape[:2])
    mask = teacher.finished()(pixels[rows, columns]).cells
    found = {
        **_patch_as_json(Patch(fields.ids[place], (rows, columns), mask)),
        "picture": picture_of_part(pixels, (rows, columns), fields.images, SIDE_OF_A_FIELD),
        "is_whole": mask.shape == pixels.shape[:2],
        "fields": len(shown),
    }
    return as_json(found)


def _middle(side: int) -> slice:
    start = max((side - WIDEST_LOOK) // 2, 0)
    return slice(start, min(start + WIDEST_LOOK, side))


def _edges(box: Box) -> list[int]:
    rows, columns = box
    return [int(edge) for edge in (rows.start, columns.start, rows.stop, columns.stop)]


def _patch_as_json(patch: Patch) -> Json:
    numbers = patch.mask.ravel()
    starts = np.r_[0, np.flatnonzero(np.diff(numbers)) + 1]
    runs = np.c_[numbers[starts], np.diff(starts, append=len(numbers))]
    return {"image": patch.image, "box": _edges(patch.box), "runs": runs.ravel().tolist()}


def _mask_of(patch: Drawn, teacher: Teacher) -> Array:
    height, width = _pixels_of(patch, teacher)[patch.slices].shape[:2]
    numbers, lengths = patch.runs[::2], patch.runs[1::2]
    is_whole = len(numbers) == len(lengths) and sum(lengths) == height * width
    if not is_whole or max(numbers) > MOST_CELLS_IN_A_PATCH:
        raise AsklessError("Those outlines do not fit their patch; reload the page.")
    return np.repeat(numbers, lengths).reshape(height, width)
