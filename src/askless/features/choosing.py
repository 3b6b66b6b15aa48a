"""Which columns are features, and of what kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import TypeGuard

import numpy as np

from askless.errors import AsklessError, listing
from askless.features.base import Choices
from askless.features.leaks import Given, is_named_like_answers, recodings, running_numbers
from askless.features.network.choice import NetworkChoice, is_named
from askless.features.projection import Sparse
from askless.features.registry import kind_of
from askless.features.text import blank_texts_note
from askless.screen import Design
from askless.screen.design import controls_in_words
from askless.sources import Source, SparseSource
from askless.sources.id_column import ID_NAME
from askless.sources.unused import Unused

# CellProfiler's names, alone or after an object's.
BOOKKEEPING = re.compile(
    r"(.*_)?(Image|Object|Table)Number(_.*)?|.*Number_Object_Number|(.*_)?(Parent|Location)_.*"
    r"|.*_Center_?[XYZ]|.*BoundingBox(Min|Max)imum_[XYZ]|.*ClosestObjectNumber.*"
    r"|(.*_)?(Metadata|FileName|PathName|URL|Group|ExecutionTime|ModuleError|MD5Digest)_.*"
    r"|.*TrackObjects_(Label|Parent.*Number|Kalman_.*_State_[XY]).*"
    r"|(?i:(plate|well|site|batch|file|path|url)[ _]?(name|path|no|number)?|row[ _]?(no|number))"
)
WIDEST_MADE_DENSE = 1000
SAMPLE_ROWS = 12_000
SAMPLE_VALUES = 20_000_000


@dataclass
class ColumnRoles:
    kinds: dict[str, list[str]]
    """The columns that are learnt from, by the kinds that the encoders name."""
    left_out: dict[str, Unused]
    normalised_by: str | None = None
    models: list[str] = field(default_factory=list)
    """The pretrained models that read them."""
    notes: list[str] = field(default_factory=list)
    network: NetworkChoice | None = None
    """The network whose features are to join the others, for images."""
    controls: str | None = None
    """The column that marks the controls, where plates are normalised to those."""
    is_never_normalised: bool = False

    @property
    def features(self) -> list[str]:
        return [name for names in self.kinds.values() for name in names]

    def leave_out(self, columns: list[str], why: Unused) -> None:
        """Leave these columns out, unless nothing would be left to learn from."""
        if len(columns) < len(self.features):
            kept = {kind: [n for n in own if n not in columns] for kind, own in self.kinds.items()}
            self.kinds = {kind: names for kind, names in kept.items() if names}
            self.left_out |= dict.fromkeys(columns, why)


def choose_columns(
    source: Source, reserved: Mapping[str, Unused], choices: Choices, given: Given
) -> tuple[Source, ColumnRoles]:
    """A sample of the source, and its columns' roles as judged on that.

    The `reserved` columns can't be features.
    """
    width = 1 if stays_sparse(source) else len(source.columns)
    sample = sample_of(source, int(np.clip(SAMPLE_VALUES // width, 100, SAMPLE_ROWS)))
    is_never = choices.normalise_by == "none"
    group = None
    if choices.normalise_by and not is_never:
        group = source.column_named(choices.normalise_by)
    if stays_sparse(sample):
        kinds = {Sparse.kind: [f"{sample.width:,} columns"]}
        return sample, ColumnRoles(kinds, dict(source.reserved), group)
    if group:
        reserved = {**reserved, group: Unused.GROUPS}
    kinds, left_out = _sort_columns(sample, reserved, choices)
    roles = ColumnRoles(kinds, left_out, group, is_never_normalised=is_never)
    if source.named and not choices.use:
        roles.leave_out(_about_the_wells(source, roles.features), Unused.TREATMENT)
        plain = [n for kind in ("numbers", "categories") for n in roles.kinds.get(kind, [])]
        roles.leave_out(recodings(source, plain, given), Unused.RECODED_ANSWERS)
        roles.leave_out(
            running_numbers(source, roles.kinds.get("numbers", [])), Unused.RUNNING_NUMBER
        )
    roles.notes += controls_in_words(source)
    if texts := roles.kinds.get("text"):
        roles.notes += blank_texts_note(source, texts)
    return sample, roles


def _about_the_wells(source: Source, features: list[str]) -> list[str]:
    """The columns that describe the wells of a screen with controls. A model that saw these would
    tell the controls apart by them."""
    design = Design.of(source)
    if not design or not design.control:
        return []
    return [n for n in features if n in design or n.lower() in ("row", "column", "col")]


def stays_sparse(source: Source) -> TypeGuard[SparseSource]:
    return isinstance(source, SparseSource) and source.width > WIDEST_MADE_DENSE


def sample_of(source: Source, size: int) -> Source:
    """Up to `size` rows from all over the source, which may be sorted by class."""
    rows = np.random.default_rng(0).choice(len(source), min(size, len(source)), replace=False)
    return source.take(np.sort(rows))


def matching(source: Source, patterns: Sequence[str]) -> list[str]:
    """The columns that any of the patterns name, in the source's order."""
    found: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        wild = [name for name in source.columns if "*" in pattern and fnmatchcase(name, pattern)]
        found.update(wild or [source.column_named(pattern)])
    return [name for name in source.columns if name in found]


def _sort_columns(
    sample: Source, reserved: Mapping[str, Unused], choices: Choices
) -> tuple[dict[str, list[str]], dict[str, Unused]]:
    used, ignored = set(matching(sample, choices.use)), set(matching(sample, choices.ignore))
    kinds: dict[str, list[str]] = {}
    left_out: dict[str, Unused] = {}
    for name in sample.user_columns:
        kind: str | Unused
        if name in reserved:
            kind = reserved[name]
        elif name in ignored:
            kind = Unused.IGNORED
        elif name in used:
            kind = kind_of(sample, name)
        elif used:
            kind = Unused.NOT_CHOSEN
        else:
            kind = _other_job(sample, name) or kind_of(sample, name)
        if kind is Unused.ALL_DIFFERENT and name in used:
            kind = "text"
        if isinstance(kind, Unused):
            left_out[name] = kind
        else:
            kinds.setdefault(kind, []).append(name)
    if images := sample.images:
        wanted = images.learn and not used and not ignored & set(images.files)
        if wanted or not kinds or is_named(choices):
            kinds["pictures"] = images.files
        for name in [*kinds.get("pictures", []), *set(images.columns) - set(images.files)]:
            left_out.pop(name, None)
    words = [name for name, why in left_out.items() if why == Unused.ALL_DIFFERENT]
    if not kinds and words:  # With nothing else to learn from, these are read as text.
        kinds["text"] = words
        left_out = {name: why for name, why in left_out.items() if name not in words}
    if not kinds:
        reasons = listing(f"{name}: {why}" for name, why in left_out.items())
        raise AsklessError(f"{sample.name} has no column to learn from ({reasons}); add one.")
    return kinds, left_out


def _other_job(sample: Source, name: str) -> Unused | None:
    if name in sample.reserved:
        return sample.reserved[name]
    if not sample.named:
        return None
    if sample.images and name in sample.images.files:
        return Unused.SHOWN
    if BOOKKEEPING.fullmatch(name):
        return Unused.BOOKKEEPING
    if is_named_like_answers(sample, name):
        return Unused.LIKE_ANSWERS
    return Unused.LIKE_AN_ID if ID_NAME.fullmatch(name) else None
