"""How some data was read: what was found, what was assumed, and what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import Enum
from typing import Any, Self, TypedDict

from askless.errors import counted, listing

MOST_NAMES_IN_A_SENTENCE = 8
MOST_UNREADABLE_NAMES = 50
# Whole images are counted under this key, which projects store and programs read.
IMAGES_KEY = "picture"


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
    COPY = "the same image as a file in another format"
    NO_MASK = "fields with no mask"


# Files that are left out for these reasons would have been items.
LOSSES = (
    Reason.BROKEN_LINK,
    Reason.BAD_NAME,
    Reason.UNREADABLE,
    Reason.UNSUPPORTED,
    Reason.UNMATCHED,
    Reason.INCOMPLETE,
    Reason.NO_MASK,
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


class SavedAccount(TypedDict, total=False):
    """An account as projects store it. Older ones lack some of the keys."""

    counts: dict[str, int]
    guesses: list[dict[str, Any]]
    """The fields of each `Assumption`."""
    files_read: int
    left_out: list[list[str]]
    """Each file's path, the name of its reason, and any detail."""
    rows_left_out: dict[str, int]
    notes: list[str]
    on_plate_map: list[str]
    alerts: list[str]


@dataclass
class Account:
    counts: dict[str, int] = field(default_factory=dict)
    """How many were found, by a noun such as plate, well, field or channel."""
    assumptions: list[Assumption] = field(default_factory=list)
    files_read: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    rows_left_out: Counter[str] = field(default_factory=Counter)
    """How many rows were left out for each reason."""
    notes: list[str] = field(default_factory=list)
    on_plate_map: list[str] = field(default_factory=list)
    """Notes that another map would make untrue."""
    alerts: list[str] = field(default_factory=list)
    """What may make the whole result wrong. These are said before anything else."""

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
        self.alerts = list(dict.fromkeys(self.alerts + other.alerts))

    @property
    def summary(self) -> str:
        """What was found, with the assumption that matters most."""
        nouns = ("image" if key == IMAGES_KEY else key for key in self.counts)
        found = ", ".join(map(counted, self.counts.values(), nouns, strict=True))
        headlines = [str(assumption) for assumption in self.assumptions if assumption.is_headline]
        return "; ".join(filter(None, [found, *headlines]))

    def sentences(self) -> list[str]:
        groups: dict[tuple[Reason, str], list[str]] = defaultdict(list)
        for file in self.left_out:
            # What is wrong with each unreadable file differs, and is too long to say for them all.
            detail = "" if file.reason is Reason.UNREADABLE else file.detail
            groups[file.reason, detail].append(file.path)
        said = [
            self.summary,
            *(str(assumption) for assumption in self.assumptions if not assumption.is_headline),
        ]
        for (reason, detail), paths in groups.items():
            is_unreadable = reason is Reason.UNREADABLE
            names = listing(
                paths, MOST_UNREADABLE_NAMES if is_unreadable else MOST_NAMES_IN_A_SENTENCE
            )
            why = "; ".join(filter(None, [reason.value, detail]))
            said.append(f"left out {counted(len(paths), 'file')} ({why}): {names}")
        said += [f"left out {counted(n, 'row')} ({why})" for why, n in self.rows_left_out.items()]
        return (
            self.alerts
            + [f"{text[0].upper()}{text[1:]}." for text in said if text]
            + self.notes
            + self.on_plate_map
        )

    def losses(self) -> list[str]:
        """The sentences about files that would have been items."""
        return Account(left_out=[f for f in self.left_out if f.reason in LOSSES]).sentences()

    def to_json(self) -> SavedAccount:
        return {
            "counts": self.counts,
            "guesses": list(map(asdict, self.assumptions)),
            "files_read": self.files_read,
            "left_out": [[file.path, file.reason.name, file.detail] for file in self.left_out],
            "rows_left_out": dict(self.rows_left_out),
            "notes": self.notes,
            "on_plate_map": self.on_plate_map,
            "alerts": self.alerts,
        }

    @classmethod
    def from_json(cls, saved: SavedAccount) -> Self:
        left_out = saved.get("left_out", [])
        return cls(
            counts=saved.get("counts", {}),
            assumptions=[Assumption(**assumption) for assumption in saved.get("guesses", [])],
            files_read=saved.get("files_read", 0),
            left_out=[LeftOut(path, Reason[why], detail) for path, why, detail in left_out],
            rows_left_out=Counter(saved.get("rows_left_out", {})),
            notes=list(saved.get("notes", [])),
            on_plate_map=list(saved.get("on_plate_map", [])),
            alerts=list(saved.get("alerts", [])),
        )
