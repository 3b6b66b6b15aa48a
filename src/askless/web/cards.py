"""Items and steps as JSON can carry them. Ids and labels travel as text, and several labels are
joined as in a file."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from askless.explore.display import display, show
from askless.explore.explaining import likeliest_classes
from askless.explore.glimpses import glimpses
from askless.labels import name_of
from askless.labels.styles import DIGITS
from askless.project import OpenProject
from askless.project.steps.undoing import StepSummary

type Json = dict[str, Any]
"""An object for the page's scripts. `static/types.d.ts` gives the keys of each kind."""

SIDE_OF_AN_ITEM, SIDE_OF_A_FIELD = 512, 1400


def card(project: OpenProject, item: Any, field: bool = False, blind: bool = True) -> Json:
    """All that the expert sees of an item."""
    longest = SIDE_OF_A_FIELD if field else SIDE_OF_AN_ITEM
    return as_json(show(project, item, longest, field, blind))


def with_likeliest(project: OpenProject, cards: list[Json]) -> list[Json]:
    """Add each card's likeliest classes, which put the matches for a typed name in order. While
    every class can have a digit as its key, that is not worth the wait."""
    if len(project.state.classes) <= len(DIGITS):
        return cards
    ranked = likeliest_classes(project, [each["id"] for each in cards])
    return [each | {"likeliest": own} for each, own in zip(cards, ranked, strict=True)]


def tiles(project: OpenProject, items: Sequence[Any]) -> list[Json]:
    return [as_json(each) for each in glimpses(project, project.items.ids.rows(items))]


def as_json(shown: Mapping[str, Any]) -> Json:
    result = dict(shown)
    for key in ("label", "predicted", "guess"):
        if result.get(key) is not None:
            result[key] = name_of(result[key])
    if "id" in result:
        result["id"] = str(result["id"])
    if picture := result.get("picture"):
        pixels = picture["pixels"]
        packed = base64.b64encode(pixels.tobytes()).decode()
        result["picture"] = picture | {"pixels": None, "shape": pixels.shape, "bytes": packed}
    return result


def blind_name(project: OpenProject, item: Any) -> str:
    """What the page calls an item. It is the id, unless that gives away the well."""
    return display(project).blind_name(project.items.ids.row(item))


def in_blind_words(project: OpenProject, step: StepSummary) -> str:
    """Name a step without its item's id, if that could give away a well."""
    if step.item is None or (name := blind_name(project, step.item)) == str(step.item):
        return str(step)
    return f"{str(step).rpartition(' item ')[0]} item {name}"
