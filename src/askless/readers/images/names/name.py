"""A file's name, from which the parts that have been understood are struck out one by one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from askless.errors import AsklessError
from askless.readers.images.names.microscopes import MICROSCOPES, Naming, own_naming

# Stands for each character that is struck out, so that the others keep their positions.
STRUCK = "\0"
SEPARATORS = "_ -."
_HEX = "[0-9A-Fa-f]"
GUID = re.compile(rf"{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}")
# ImageXpress ends each file's name with an id of its own.
_LAST_GUID = re.compile(rf"[_ -]?[\[{{(]?{GUID.pattern}[\]}})]?$")
_ENDING = re.compile(r"(?i:\.ome)?\.\w+$")
NAMES_TRIED = 300

Span = tuple[int, int]


@dataclass(slots=True)
class Name:
    path: str
    text: str
    """The path without its ending."""
    channel: str | None = None
    plane: str | None = None
    groups: dict[str, str] = field(default_factory=dict)
    """What a microscope's pattern says of its place."""
    span: Span | None = None
    """Where that pattern matched."""
    group_spans: Sequence[Span] = ()
    channel_span: Span | None = None
    plane_span: Span | None = None

    def without(self, spans: Iterable[Span | None], **understood: str) -> Name:
        return replace(self, text=strike(self.text, spans), **understood)  # type: ignore[arg-type]

    @property
    def key(self) -> str:
        """What is left of the name. The files of one field have it in common."""
        return tidy(self.text)


def strike(text: str, spans: Iterable[Span | None]) -> str:
    for start, stop in filter(None, spans):
        text = text[:start] + STRUCK * (stop - start) + text[stop:]
    return text


def tidy(text: str) -> str:
    """The text without what is struck out, or the separators that only led up to it."""
    if STRUCK not in text:
        return text
    text = re.sub(r"[_ .-]*\0+(?=[_ ./-]|$)", "", text).replace(STRUCK, "")
    return "/".join(filter(None, (part.strip(SEPARATORS) for part in text.split("/"))))


def stem_of(path: str) -> str:
    return _ENDING.sub("", unicodedata.normalize("NFC", path))


def plain_name(path: str) -> Name:
    text = stem_of(path)
    guid = _LAST_GUID.search(text, max(len(text) - 40, 0))
    # Where the id is all that there is to a name, it stays.
    is_added = guid and guid.start() > text.rfind("/") + 1
    return Name(path, strike(text, [guid.span()]) if guid and is_added else text)


def sample_of(names: list[Name]) -> list[Name]:
    """About NAMES_TRIED of the names, evenly spaced."""
    step = len(names) // NAMES_TRIED
    if step % 2 == 0:  # An even step could meet only one channel of two.
        step += 1
    return names[::step]


def read_names(paths: Sequence[str], pattern: str | None) -> tuple[list[Name], Naming | None]:
    """The names, and the user's pattern or else the microscope's that half of them follow."""
    names = list(map(plain_name, paths))
    if pattern is not None:
        naming = own_naming(pattern)
        names = [_matched(name, naming) for name in names]
        if not any(name.span for name in names):
            raise AsklessError(f"--pattern matches no file, such as {paths[0]}; mend it.")
        return _by_groups_alone(names), naming
    some = sample_of(names)
    fits = [sum(bool(each.pattern.search(name.text)) for name in some) for each in MICROSCOPES]
    if 2 * max(fits) < len(some):
        return names, None
    naming = MICROSCOPES[fits.index(max(fits))]
    return [_matched(name, naming) for name in names], naming


def _matched(name: Name, naming: Naming) -> Name:
    start = name.text.rfind("/") + 1
    whole = unicodedata.normalize("NFC", name.path)
    # A user's pattern may be written for the file's name or its path, with its ending or without.
    stem = whole[: len(name.text)]
    own = [(stem[start:], start), (whole[start:], start), (stem, 0), (whole, 0)]
    for text, offset in own if naming.is_own else [(name.text, 0)]:
        if match := naming.pattern.search(text):
            spans = {
                group: (offset + match.start(group), min(offset + match.end(group), len(stem)))
                for group, value in match.groupdict().items()
                if value
            }
            name.groups = {group: match[group] for group in spans}
            name.group_spans = list(spans.values())
            name.span = offset + match.start(), min(offset + match.end(), len(stem))
            name.channel_span = spans.get("channel")
            name.plane_span = spans.get("plane")
            name.text = strike(name.text, [s for n, s in spans.items() if n.startswith("extra")])
            break
    return name


def _by_groups_alone(names: list[Name]) -> list[Name]:
    """What a user's groups leave out of a name may differ by channel, as a time stamp does. It is
    struck out, unless it is what tells two files apart."""

    def bare(name: Name) -> Name:
        text = name.text
        start = text.rfind("/") + 1
        for stop, following in [*sorted(name.group_spans), (len(text), 0)]:
            if start < stop:
                text = text[:start] + STRUCK * (stop - start - 1) + "_" + text[stop:]
            start = max(start, following)
        return replace(name, text=text)

    def count_fields(some: list[Name]) -> int:
        return len({strike(name.text, [name.channel_span]).replace(STRUCK, "") for name in some})

    found = [bare(name) if name.span else name for name in names]
    is_distinct = len({name.text.replace(STRUCK, "") for name in found}) == len(found)
    return found if is_distinct and count_fields(found) < count_fields(names) else names


def natural(text: str | None) -> list[tuple[int, str]]:
    """A key that sorts ch2 before ch10."""
    parts = re.findall(r"(\d{1,18})|(\D+)", text or "")
    return [(int(number or -1), words.casefold()) for number, words in parts]
