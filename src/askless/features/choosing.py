"""Which columns are features, and of what kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import polars as pl

from askless.errors import AsklessError, listing
from askless.features.categories import tidy
from askless.features.dates import date_orders
from askless.features.numbers import STRAY_TEXT_SHARE
from askless.sources import Source
from askless.sources.ids import ID_NAME

# CellProfiler's names, alone or after an object's.
BOOKKEEPING = re.compile(
    r"(.*_)?(Image|Object|Table)Number(_.*)?|.*Number_Object_Number|(.*_)?(Parent|Location)_.*"
    r"|.*_Center_?[XYZ]|.*BoundingBox(Min|Max)imum_[XYZ]|.*ClosestObjectNumber.*"
    r"|(.*_)?(Metadata|FileName|PathName|URL|Group|ExecutionTime|ModuleError|MD5Digest)_.*"
    r"|.*TrackObjects_(Label|Parent.*Number|Kalman_.*_State_[XY]).*"
    r"|(?i:(plate|well|site|batch|file|path|url)[ _]?(name|path|no|number)?|row[ _]?(no|number))"
)
PROSE_NAME = re.compile(r"text|message|body|sentence|comment|review|title|content", re.IGNORECASE)
MOST_CATEGORIES = 200


@dataclass
class Choices:
    """What the user says about features. Everything here is optional."""

    use: Sequence[str] = ()
    """Only these columns. A * in a name stands for anything."""
    ignore: Sequence[str] = ()
    normalise_by: str | None = None
    network: str | None = None
    text_model: str | None = None
    """A sentence model, or "none". By default the usual one, if the text extra is installed."""


def matching(source: Source, patterns: Sequence[str]) -> list[str]:
    """The columns that any of the patterns name, in the source's order."""
    found: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        wild = [name for name in source.columns if "*" in pattern and fnmatchcase(name, pattern)]
        found.update(wild or [source.column_named(pattern)])
    return [name for name in source.columns if name in found]


def sort_columns(
    sample: Source, reserved: Mapping[str, str], choices: Choices
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The columns of each kind (numbers, categories, dates, text, pictures), and why each other
    column is left out. `reserved` holds those that can't be features, each with its reason."""
    used, ignored = set(matching(sample, choices.use)), set(matching(sample, choices.ignore))
    kinds: dict[str, list[str]] = {}
    left_out: dict[str, str] = {}
    for name in sample.user_columns:
        why = reserved.get(name) or ("ignored as asked" if name in ignored else None)
        if not why and name not in used:
            why = "not among those to use" if used else _other_job(sample, name)
        kind = None if why else _kind_of(sample, name)
        if kind in ("numbers", "categories", "dates", "text", "pictures"):
            kinds.setdefault(kind, []).append(name)
        elif kind == "all different" and name in used:
            kinds.setdefault("text", []).append(name)
        else:
            left_out[name] = why or str(kind)
    if pictures := sample.pictures:
        wanted = pictures.learn and not used and not ignored & set(pictures.files)
        if wanted or not kinds or choices.network:
            kinds["pictures"] = pictures.files
        for name in [*kinds.get("pictures", []), *set(pictures.columns) - set(pictures.files)]:
            left_out.pop(name, None)
    if not kinds and (words := [name for name, why in left_out.items() if why == "all different"]):
        kinds["text"], left_out = words, {n: why for n, why in left_out.items() if n not in words}
    if not kinds:
        reasons = listing(f"{name}: {why}" for name, why in left_out.items())
        raise AsklessError(f"{sample.name} has no column to learn from ({reasons}); add one.")
    return kinds, left_out


def _other_job(sample: Source, name: str) -> str | None:
    if name in sample.reserved:
        return sample.reserved[name]
    if not sample.named:
        return None
    if sample.pictures and name in sample.pictures.files:
        return "shown as pictures"
    if BOOKKEEPING.fullmatch(name):
        return "bookkeeping"
    if ID_NAME.fullmatch(name):
        return "an id"
    return "looks like answers" if name.lower() == "label" else None


def _kind_of(sample: Source, name: str) -> str:
    """A kind of feature, or else the reason that the column is none."""
    if sample.pictures and name in sample.pictures.files:
        return "pictures"
    stray = sample.non_numbers(name)
    if not stray or stray <= STRAY_TEXT_SHARE * np.isfinite(sample.numbers([name])).sum():
        return "numbers"
    cells = tidy(sample.cells(name))
    cells = cells.filter(cells != "")
    if orders := date_orders(cells):
        return (
            "dates" if len(orders) == 1 else "dates whose day and month could be either way round"
        )
    distinct, words = cells.n_unique(), _mean(cells.str.count_matches(r"\S+"))
    recurring = distinct <= min(MOST_CATEGORIES, max(len(cells) / 2, 2))
    # Chinese and Japanese put no spaces between words.
    is_long = words >= 4 or _mean(cells.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Thai}]")) > 6
    if is_long or PROSE_NAME.fullmatch(name) or (words >= 1.5 and not recurring):
        return "text"
    return "categories" if distinct < 0.9 * len(cells) else "all different"


def _mean(counts: pl.Series) -> float:
    return float(counts.to_numpy().mean()) if len(counts) else 0.0
