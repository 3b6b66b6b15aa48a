"""Items and steps as JSON can carry them. Ids and labels travel as text, and several labels are
joined as in a file."""

import base64
from typing import TYPE_CHECKING, Any

from askless.labels import name_of
from askless.labels.styles import DIGITS
from askless.project.steps.undoing import StepSummary

if TYPE_CHECKING:
    from askless.api import Project


def card(project: Project, item: Any, **options: Any) -> dict[str, Any]:
    """All that the expert sees of an item."""
    return as_json(project.show(item, **{"blind": True} | options))


def with_likeliest(project: Project, cards: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """They put the matches for a typed name in order. While every class can have a digit as its
    key, that is not worth the wait."""
    if len(project.classes) <= len(DIGITS):
        return cards
    ranked = project.likeliest_classes([each["id"] for each in cards])
    return [each | {"likeliest": own} for each, own in zip(cards, ranked, strict=True)]


def tiles(project: Project, items: list[Any]) -> list[dict[str, Any]]:
    return list(map(as_json, project.glimpses(items)))


def as_json(shown: dict[str, Any]) -> dict[str, Any]:
    texts = {
        key: None if shown[key] is None else name_of(shown[key])
        for key in shown.keys() & {"label", "predicted", "guess"}
    } | {key: str(shown[key]) for key in shown.keys() & {"id"}}
    if not (picture := shown.get("picture")):
        return shown | texts
    pixels = picture["pixels"]
    packed = {"shape": pixels.shape, "bytes": base64.b64encode(pixels.tobytes()).decode()}
    return shown | texts | {"picture": picture | packed | {"pixels": None}}


def in_blind_words(project: Project, step: StepSummary) -> str:
    """Without its item's id, if that could give away a well."""
    name = None if step.item is None else project.blind_name(step.item)
    is_blind = name not in (None, str(step.item))
    return f"{str(step).rpartition(' item ')[0]} item {name}" if is_blind else str(step)
