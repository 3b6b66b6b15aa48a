"""Labels as people type them and as files hold them, matched to the classes that they mean."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from askless.errors import AsklessError, listing
from askless.labels.classes import Label, check_label
from askless.labels.task import Answer

WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
FRACTION = re.compile(r"-?[0-9]*\.[0-9]*[1-9][0-9]*")
NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]{1,15})?")
# "None" is not among them, as it is a usual name for a class.
NO_ANSWER = re.compile(
    r"n/?a|<na>|nan|null|\\n|-+|\?+|[.\u2013\u2014]|#(n/a|nv|value!|ref!|name\?|div/0!|num!|null!)",
    re.IGNORECASE,
)
INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff\u2060\u00ad"))
# In names this short, case may be all that there is to tell classes by, as in AA, Aa and aa.
SHORTEST_WORD = 3
TWINS = {"true": "1", "false": "0", "1": "True", "0": "False"}


def read_labels(
    values: Sequence[Any], classes: Iterable[Label] = (), marks_are_classes: bool = False
) -> list[Label | None]:
    """A column of a file, with None for a blank, or for a mark such as NA that is no class."""
    known = {str(label): label for label in classes}
    counts = Counter(value for value in values if isinstance(value, str))
    texts = {value: value.strip() for value in counts}
    written = set(texts.values())
    # pandas writes 3 as 3.0 in a column with gaps; beside 2.5, though, 3.0 is a name.
    padded = not any(map(FRACTION.fullmatch, written))
    spellings = _Spellings(known, written)
    is_a_sign = "+" in written or "+" in known

    def read(text: str) -> Label | None:
        if (label := spellings.class_for(text)) is not None:
            return label
        is_a_mark = NO_ANSWER.fullmatch(text) and not (text == "-" and is_a_sign)
        if not text or (is_a_mark and not marks_are_classes):
            return None
        return spellings.add(_as_typed(text, padded))

    # The commonest spelling names a new class.
    meaning = {value: read(texts[value]) for value, _ in counts.most_common()}

    def of(value: Any) -> Label | None:
        if value is None or isinstance(value, str):
            return meaning.get(value)  # type: ignore[arg-type]
        label = check_label(value)
        found = spellings.class_for(str(label))
        return label if found is None else found

    return list(map(of, values))


def typed_label(text: str, classes: Iterable[Label] = (), padded: bool = True) -> Label:
    """One label as typed on the command line or the page. If `padded`, a new 1.0 is 1."""
    text, known = str(check_label(text)), {str(label): label for label in classes}
    found = _Spellings(known, {*known, text}).class_for(text)
    return _as_typed(text, padded) if found is None else found


def equal_class(label: Label, classes: Iterable[Label]) -> Label:
    """As in Python, True is the class 1 and 1 is the class True, whichever is there."""
    if isinstance(label, str):
        return label
    equal = [each for each in classes if each == label]
    return label if not equal or str(label) in map(str, equal) else equal[0]


def with_equal_classes(answers: Iterable[Answer], classes: Iterable[Label]) -> list[Answer]:
    """Apply `equal_class` to many answers, among which the first spelling of a new class counts."""
    known = [each for each in classes if each in (0, 1)]

    def meant(label: Label) -> Label:
        if label in (0, 1) and label not in known:
            known.append(label)
        return equal_class(label, known)

    return [list(map(meant, a)) if isinstance(a, list) else meant(a) for a in answers]


def texts_like_numbers(values: Iterable[Any], classes: Iterable[Label]) -> list[Label]:
    """The texts such as "1" among a program's labels, which must not be read as numbers."""
    names = set(map(str, classes))
    texts = dict.fromkeys(value.strip() for value in values if isinstance(value, str))
    return [t for t in texts if t not in names and (WHOLE.fullmatch(t) or t in ("True", "False"))]


def as_declared(answer: Answer, declared: Sequence[Label]) -> Answer:
    """A program's label is taken as it is, unless it is a declared class in another spelling."""
    if isinstance(answer, list):
        return [_as_declared(label, declared) for label in answer]
    return _as_declared(answer, declared)


def _as_declared(label: Label, declared: Sequence[Label]) -> Label:
    if not isinstance(label, str):
        return label
    known = {str(each): each for each in declared}
    if label in known:
        return label
    found = _Spellings(known, {*known, label}).class_for(label)
    return found if isinstance(found, str) and not NUMBER.fullmatch(label) else label


def spelling_notes(respelt: dict[str, Label]) -> list[str]:
    if not respelt:
        return []
    pairs = (f"{text!r} as {label!r}" for text, label in respelt.items())
    return [f"Read {listing(pairs)}; declare both as classes to keep them apart."]


class _Spellings:
    def __init__(self, known: dict[str, Label], written: set[str]) -> None:
        self._exact, self._written = dict(known), written
        cases: dict[str, set[str]] = defaultdict(set)
        for text in map(_tidy, written):
            cases[text.casefold()].add(text)
        self._told_by_case = {
            folded
            for folded, each in cases.items()
            if len(each) > 1 and len(folded) < SHORTEST_WORD and folded not in ("no", "ok")
        }
        self._alike: dict[str, list[Label]] = defaultdict(list)
        self._by_value: dict[float, list[Label]] = defaultdict(list)
        for name, label in known.items():
            self._alike[self._key(name)].append(label)
            if NUMBER.fullmatch(name):
                self._by_value[float(name)].append(label)

    def class_for(self, text: str) -> Label | None:
        if text in self._exact:
            return self._exact[text]
        # A spreadsheet turns 01 into 1. It has not been at a file that still has the 01.
        equal = self._by_value.get(float(text), []) if NUMBER.fullmatch(text) else []
        found = self._alike.get(self._key(text)) or [
            e for e in equal if str(e) not in self._written
        ]
        if len(found) > 1:
            raise AsklessError(
                f"The label {text!r} could be {found[0]!r} or {found[1]!r}; mend it."
            )
        if found:
            return found[0]
        twin = self._exact.get(TWINS.get(text.lower(), ""))
        return twin if isinstance(twin, int) else None

    def add(self, label: Label) -> Label:
        if str(label) not in self._exact:
            self._exact[str(label)] = label
            self._alike[self._key(str(label))].append(label)
        return label

    def _key(self, text: str) -> str:
        tidy = _tidy(text)
        return tidy if tidy.casefold() in self._told_by_case else tidy.casefold()


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(INVISIBLE).split())


def _as_typed(text: str, padded: bool) -> Label:
    whole = text.removesuffix(".0") if padded else text
    if WHOLE.fullmatch(whole):
        return int(whole)
    if text in ("True", "False"):
        return text == "True"
    return check_label(text)
