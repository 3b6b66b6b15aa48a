"""Classes' names and descriptions, as words to compare texts with."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from askless.errors import AsklessError
from askless.labels.classes import Label

LONGEST_DESCRIPTION = 2000
WORD_BREAK = re.compile(r"[\s_./-]+|(?<=[a-z])(?=[A-Z])")
SAYS_NOTHING = re.compile(r"(class|label|category|topic|type|group|cluster|[a-z])?[0-9]*", re.I)
# These mean something beside other names, as the intent "yes" does, but not by themselves.
SAYS_LITTLE = re.compile(r"yes|no|true|false|others?|misc|none|unknown", re.I)


def check_description(text: object) -> str:
    if text is not None and (not isinstance(text, str) or len(text) > LONGEST_DESCRIPTION):
        raise AsklessError(
            f"Give a class's description as text of at most {LONGEST_DESCRIPTION:,} characters."
        )
    return (text or "").encode(errors="replace").decode().strip()


def wordings(classes: Iterable[Label], descriptions: Mapping[str, str]) -> dict[str, str]:
    """Each class's wording, by its name. There are none at all unless most of the classes have
    one."""
    found = {name: _wording(name, descriptions.get(name, "")) for name in map(str, classes)}
    kept = {name: text for name, text in found.items() if text}
    telling = sum(not SAYS_LITTLE.fullmatch(text) for text in kept.values())
    return kept if len(kept) > 1 and telling >= len(found) / 2 else {}


@lru_cache(4096)
def _wording(name: str, description: str) -> str:
    words = [word for word in WORD_BREAK.split(name) if word]
    says_nothing = all(map(SAYS_NOTHING.fullmatch, words))
    return ": ".join(filter(None, ["" if says_nothing else " ".join(words), description]))
