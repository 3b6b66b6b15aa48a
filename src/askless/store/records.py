"""What the store holds: steps, their entries, and settings as typed records."""

from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    NamedTuple,
    TypeAliasType,
    get_args,
    get_origin,
    get_type_hints,
)

Kind = Literal[
    "given", "answer", "opinion", "skip", "unskip", "class", "rename", "remove",
    "describe", "key", "colour", "note", "guesses", "audit", "release", "aim", "plan", "items",
    "prepared", "outline", "undo", "redo",
]  # fmt: skip


class Entry(NamedTuple):
    """docs/format.md says what each kind's value is."""

    kind: Kind
    row: int | None = None
    value: Any = None
    chosen: str | None = None
    """For an answer, how its item was chosen, if that is known."""


class Step(NamedTuple):
    """What one person did at once. It is saved, and taken back, whole."""

    number: int
    time: str
    who: str | None
    file: str | None
    """The name of the file that its answers or items came from."""
    entries: list[Entry]


def from_json[T](kind: type[T], saved: Any) -> T:
    """Make a record again from what `dataclasses.asdict` gave. A field that was not saved takes its
    default."""
    return _convert(kind, saved)


def _convert(kind: Any, value: Any) -> Any:
    kind = kind.__value__ if isinstance(kind, TypeAliasType) else kind
    origin, arguments = get_origin(kind), get_args(kind)
    if value is None or kind is Any:
        return value
    if origin is UnionType:
        return _convert(next(each for each in arguments if each is not NoneType), value)
    if origin is list and arguments[0] not in (str, int):
        return [_convert(arguments[0], each) for each in value]
    if origin is tuple:
        return tuple(value)
    if origin is dict:
        return {name: _convert(arguments[1], each) for name, each in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _convert(_hints(kind)[name], each) for name, each in value.items()})
    return kind(value) if isinstance(kind, type) and issubclass(kind, Enum) else value


_hints = cache(get_type_hints)
