"""How some data was read: what was found, what was assumed, and what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any, Self

from askless.errors import counted, listing

MOST_NAMES_IN_A_SENTENCE = 8


class Reason(Enum):
    """Why a file is left out."""

    HIDDEN = "hidden, or a program's lock"
    PROJECT = "part of an askless project"
    BROKEN_LINK = "a link that leads nowhere"
    REPEATED_FOLDER = "a link to a folder that is read already"
    BAD_NAME = "a name that is not valid Unicode"
    UNREADABLE = "can't be read"
    UNSUPPORTED = "in a format that askless does not read"
    OTHER_KIND = "not of the kind that is read here"
    THUMBNAIL = "thumbnails"
    MASK = "masks, or other output of a segmenter, that no field uses"
    PICKLE = "Cellpose's pickles, which are never loaded; its --save_png writes masks"
    UNMATCHED = "not matched by --pattern"
    INCOMPLETE = "in no field that has every channel"
    COPY = "the same picture as a file in another format"
    NO_MASK = "fields with no mask"


# These would have been items.
LOSSES = (
    *(Reason.BROKEN_LINK, Reason.BAD_NAME, Reason.UNREADABLE, Reason.UNSUPPORTED),
    *(Reason.UNMATCHED, Reason.INCOMPLETE, Reason.NO_MASK),
)


@dataclass(frozen=True)
class LeftOut:
    path: str
    reason: Reason
    detail: str = ""


@dataclass(frozen=True)
class Assumption:
    """Its parts read as one sentence: "nuclei from w2, which looks most like nuclei (--nuclei)"."""

    reading: str
    reason: str
    option: str
    """What overrules it."""
    is_headline: bool = False

    def __str__(self) -> str:
        return f"{self.reading}, {self.reason} ({self.option})"


@dataclass
class Account:
    counts: dict[str, int] = field(default_factory=dict)
    """By a noun such as plate, well, field or channel."""
    assumptions: list[Assumption] = field(default_factory=list)
    files_read: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    rows_left_out: Counter[str] = field(default_factory=Counter)
    """By the reason."""
    notes: list[str] = field(default_factory=list)
    on_plate_map: list[str] = field(default_factory=list)
    """Notes that another map would make untrue."""

    def assume(self, reading: str, reason: str, option: str, is_headline: bool = False) -> None:
        self.assumptions.append(Assumption(reading, reason, option, is_headline))

    def leave_out(self, paths: Iterable[str], reason: Reason, detail: str = "") -> None:
        self.left_out += [LeftOut(path, reason, detail) for path in paths]

    def include(self, other: Account) -> None:
        self.counts |= other.counts
        self.assumptions = list(dict.fromkeys(self.assumptions + other.assumptions))
        self.files_read += other.files_read
        self.left_out += other.left_out
        self.rows_left_out += other.rows_left_out
        self.notes = list(dict.fromkeys(self.notes + other.notes))

    @property
    def summary(self) -> str:
        """What was found, with the assumption that matters most."""
        found = ", ".join(counted(count, noun) for noun, count in self.counts.items())
        headlines = [str(assumption) for assumption in self.assumptions if assumption.is_headline]
        return "; ".join(filter(None, [found, *headlines]))

    def sentences(self) -> list[str]:
        groups: dict[tuple[Reason, str], list[str]] = defaultdict(list)
        for file in self.left_out:
            # What is wrong with each unreadable file differs, and is too long to say for them all.
            groups[file.reason, "" if file.reason is Reason.UNREADABLE else file.detail] += [
                file.path
            ]
        said = [
            self.summary,
            *(str(assumption) for assumption in self.assumptions if not assumption.is_headline),
        ]
        for (reason, detail), paths in groups.items():
            names = listing(paths, 50 if reason is Reason.UNREADABLE else MOST_NAMES_IN_A_SENTENCE)
            why = "; ".join(filter(None, [reason.value, detail]))
            said.append(f"left out {counted(len(paths), 'file')} ({why}): {names}")
        said += [f"left out {counted(n, 'row')} ({why})" for why, n in self.rows_left_out.items()]
        return (
            [f"{text[0].upper()}{text[1:]}." for text in said if text]
            + self.notes
            + self.on_plate_map
        )

    def losses(self) -> list[str]:
        """The sentences about files that would have been items."""
        return Account(left_out=[f for f in self.left_out if f.reason in LOSSES]).sentences()

    def to_json(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "guesses": list(map(asdict, self.assumptions)),
            "files_read": self.files_read,
            "left_out": [[file.path, file.reason.name, file.detail] for file in self.left_out],
            "rows_left_out": dict(self.rows_left_out),
            "notes": self.notes,
            "on_plate_map": self.on_plate_map,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(
            saved.get("counts", {}),
            [Assumption(**assumption) for assumption in saved.get("guesses", [])],
            saved.get("files_read", 0),
            [LeftOut(path, Reason[why], detail) for path, why, detail in saved.get("left_out", [])],
            Counter(saved.get("rows_left_out", {})),
            list(saved.get("notes", [])),
            list(saved.get("on_plate_map", [])),
        )
