"""Who or what gave an answer."""

import unicodedata
from enum import StrEnum
from typing import NamedTuple

from askless.errors import AsklessError

LONGEST_NAME = 100


class Origin(StrEnum):
    EXPERT = "expert"
    """It was given on the page, or by a call in Python."""
    FILE = "file"
    """It was in a sheet of answers."""
    DATA = "data"
    """It was in a column of the data, or among the project's first labels."""


class Giver(NamedTuple):
    origin: Origin
    who: str | None
    time: str


def check_name(who: str | None) -> str | None:
    if who is not None and (not isinstance(who, str) or len(who) > LONGEST_NAME):
        raise AsklessError(f"Give who answered as text of at most {LONGEST_NAME} characters.")
    name = (who or "").encode(errors="replace").decode().strip()
    return name or None


def person_of(name: str) -> str:
    """A key that is the same for every way of typing one person's name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
