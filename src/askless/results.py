"""The types of the dicts that `Project` and `Model` give. They are plain dicts when a program runs.

An item's `id` has the type that the data gives it, so it is `Any` here.
"""

from typing import Any, Literal, NotRequired, TypedDict

from askless.arrays import Array
from askless.labels import Answer, Label

# Answers and progress


class LabelledItem(TypedDict):
    id: Any
    label: Answer


class UnmatchedAnswer(LabelledItem):
    who: str | None


class GivenAnswer(LabelledItem):
    who: str | None
    origin: str
    time: str


class AimProgress(TypedDict):
    share: float
    phase: Literal["teach", "check", "audit", "promised", "blocked"]
    left: int | None
    takes_most: bool
    """Whether reaching the aim will take answers for most of the items."""


class Progress(TypedDict):
    items: int
    numbering: int
    """It changes with each update, which may give an id to another item."""
    prepared: bool
    network_to_come: float | None
    """The share of its work that is done, if a network has yet to join."""
    aim: AimProgress | None
    answered: int
    audited: int
    to_audit: int
    audit_size: int
    skipped: int
    classes: list[Label]
    counts: dict[str, int]
    descriptions: dict[str, str]
    multi_label: bool
    guessed: int
    guesses_by_well: bool
    has_wells: bool
    learnt: list[str]
    """The classes that the model can give."""
    can_predict: bool


# Reading and changing the data


class Assumption(TypedDict):
    reading: str
    reason: str
    option: str
    """The command line's option that overrules it."""


class FileLeftOut(TypedDict):
    path: str
    reason: str
    detail: str


class Reading(TypedDict):
    """docs/data.md says what each key holds."""

    features: list[str]
    kinds: dict[str, list[str]]
    left_out: dict[str, str]
    filled: dict[str, int]
    models: list[str]
    normalised_by: str | None
    controls: str | None
    notes: list[str]
    changes: list[str]
    columns: list[str]
    found: dict[str, int]
    channels: list[str]
    nuclei: str | None
    diameter: float | None
    has_masks: bool
    segmenter: str | None
    outline_quality: float | None
    alerts: list[str]
    guesses: list[Assumption]
    """These are assumptions about the data, and not labels from elsewhere."""
    losses: list[str]
    rows_left_out: dict[str, int]
    files_read: int
    files_left_out: list[FileLeftOut]


class Added(TypedDict):
    added: int
    unfamiliar: float
    asked_first: list[Any]
    notes: list[str]


class Updated(TypedDict):
    items: int
    by_id: int
    by_content: int
    unmatched: list[LabelledItem]
    notes: list[str]


# Trust


class AdviceFields(TypedDict):
    """What `Project.advice` gives, as a dict."""

    stop: bool
    reason: str
    potential: float | None
    change: float | None
    unseen: float | None
    aim: float | None
    left: int | None
    note: str


class EstimateFields(TypedDict):
    estimate: float
    interval: tuple[float, float]
    is_range: bool


class PrecisionAndRecall(TypedDict):
    precision: list[EstimateFields | None]
    recall: list[EstimateFields | None]


class ExportedFields(PrecisionAndRecall):
    missing: list[float]
    fewest: list[float]


class MistakeFields(EstimateFields):
    true: Label
    guess: Label


class GuessAccuracyFields(EstimateFields, PrecisionAndRecall):
    confusion: list[list[int]]
    mistakes: list[MistakeFields]


class AccuracyFields(EstimateFields, PrecisionAndRecall):
    """What `Project.accuracy` gives, as a dict."""

    model: EstimateFields
    answers: int
    classes: list[Label]
    confusion: list[list[int]]
    stale: str | None
    unanswered: int
    guesses: GuessAccuracyFields | None
    exported: ExportedFields | None


class Status(Progress, Reading):
    strategy: str
    learner: str | None
    advice: AdviceFields | None
    accuracy: AccuracyFields | None
    taught: int
    picked: int | None
    conflicts: list[list[Any]]
    """Groups of identical items whose answers differ. For people who differ, see `disputed`."""
    disputed: int
    """The number of the open conflicts between people, which `Project.agreement` lists."""
    unmatched: int


class PairOfPeople(TypedDict):
    people: tuple[str, str]
    items: int
    agree: float
    kappa: float | None


class Conflict(TypedDict):
    id: Any
    answers: dict[str, str]
    """By the person's name."""


class Agreement(TypedDict):
    pairs: list[PairOfPeople]
    conflicts: list[Conflict]


class CurvePoint(TypedDict):
    answers: int
    settled: float
    accuracy: NotRequired[float]


class DoubtfulAnswer(LabelledItem):
    chance: float
    likelier: Answer


class OverruledGuess(LabelledItem):
    guess: Answer
    confidence: float
    source: Literal["expert", "model"]


class WeighedAnswer(LabelledItem):
    weight: float


# Looking at items


class Picture(TypedDict):
    """An item's image, drawn for a person to look at."""

    pixels: Array
    """Shape (height, width, channels), from 0 to 255, on one scale for every item."""
    channels: list[str]
    colours: list[str]
    in_field: bool
    """Whether the item is a cell that can also be shown within its field."""
    shrink: float
    mark: list[float] | None
    """Within a field, the cell's x and y and the side of its crop."""
    outlines: list[list[float]]


class Value(TypedDict):
    """What an item has in one column."""

    name: str
    value: str
    prose: bool


class RankedValue(Value):
    rank: float | None
    """For a numeric feature, the share of the pool that has a smaller value."""
    stands_out: float


class _AboutAnItem(TypedDict):
    id: Any
    name: str
    label: Answer | None
    opinions: dict[str, str]
    notes: dict[str, str]
    in_audit: bool
    picture: Picture | None
    trouble: str | None
    """Why it has no picture, if it should have one."""


class ShownItem(_AboutAnItem):
    is_blind: bool
    fields: list[RankedValue]


class ListedItem(_AboutAnItem):
    who: str | None
    is_skipped: bool
    fields: list[Value]
    predicted: Answer | None
    confidence: float | None
    guess: Answer | None
    likeliest: list[str] | None
    extremes: NotRequired[list[Value]]


class FoundItems(TypedDict):
    count: int
    done: float
    columns: list[str]
    items: list[ListedItem]


class MapPoint(TypedDict):
    id: Any
    x: float
    y: float
    label: Answer | None
    answered: bool


class CellInField(TypedDict):
    id: Any
    label: Answer | None
    answered: bool
    outline: list[float]
    in_audit: bool


class FieldOfWell(TypedDict):
    fields: int
    picture: Picture
    cells: list[CellInField]


# Screens. docs/screens.md gives the method.


class ControlWells(TypedDict):
    wells: int
    mean: float | None
    deviation: float | None


class ScoredPlate(TypedDict):
    plate: str
    z_prime: float | None
    controls_are_apart: bool | None
    wells: int
    cells: int
    negative: ControlWells
    positive: ControlWells
    notes: list[str]
    hits: int


class ScoredWell(TypedDict):
    plate: str
    well: str
    control: str | None
    compound: str | None
    dose: float | None
    cells: int
    count: int
    share: float
    z_score: float | None
    p: float | None
    q: float | None
    hit: bool
    flags: list[str]


class DoseCurve(TypedDict):
    compound: str | None
    ec50: float | None
    low: float | None
    high: float | None
    hill: float | None
    bottom: float | None
    top: float | None
    note: str | None
    wells: int


# One of its keys is a keyword, so it can't be written as a class.
Hits = TypedDict(
    "Hits",
    {
        "class": Label,
        "fdr": float,
        "direction": str,
        "dose_unit": str | None,
        "plates": list[ScoredPlate],
        "wells": list[ScoredWell],
        "curves": list[DoseCurve],
        "notes": list[str],
        "needs_answers": NotRequired[bool],
        "advice": NotRequired[str],
    },
)
