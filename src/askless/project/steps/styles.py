"""The key and the colour of each class, and the steps that choose them."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from askless.errors import AsklessError
from askless.labels import Label
from askless.labels.styles import DIGITS, check_colour, check_key, colour_at
from askless.project.open_project import OpenProject
from askless.project.steps.answering import existing_class
from askless.store import Entry


class Style(NamedTuple):
    key: str | None
    colour: str
    place: int
    """It stays with the class when that is renamed."""


def styles(project: OpenProject) -> dict[str, Style]:
    return project.remember("styles", project.log.position, lambda: _styles(project))


def _styles(project: OpenProject) -> dict[str, Style]:
    state = project.state
    places = project.log.places.of(state.classes)
    chosen = {name: key for name, key in state.keys.items() if name in places}
    free_digits = {at: key for at, key in enumerate(DIGITS) if key not in chosen.values()}
    return {
        name: Style(
            chosen.get(name, free_digits.get(place)) or None,
            state.colours.get(name) or colour_at(place),
            place,
        )
        for name, place in places.items()
    }


def set_keys(
    project: OpenProject, keys: Mapping[Label, Any], who: str | None, key: str | None
) -> None:
    checked = {label: check_key(each) for label, each in keys.items()}
    given = list(filter(None, checked.values()))
    if len(set(given)) < len(given):
        raise AsklessError("Two classes can't have the same key; give each its own.")
    _record(project, "key", checked, who, key)


def set_colours(
    project: OpenProject, colours: Mapping[Label, str], who: str | None, key: str | None
) -> None:
    checked = {label: check_colour(each) for label, each in colours.items()}
    _record(project, "colour", checked, who, key)


def _record(
    project: OpenProject,
    kind: Literal["key", "colour"],
    by_class: dict[Label, str],
    who: str | None,
    key: str | None,
) -> None:
    who = project.log.person(who)
    with project.writing():
        entries = [
            Entry(kind, value=[existing_class(project.state, label), value])
            for label, value in by_class.items()
        ]
        project.record(entries, who, key)
