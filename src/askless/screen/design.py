"""A screen's columns: where each item lies, how its well was treated, and which are controls."""

import re
from enum import StrEnum
from typing import NamedTuple, Self

import polars as pl

from askless.errors import listing
from askless.screen.columns import column_for, columns_for
from askless.sources import Source
from askless.sources.unused import Unused

_CONTROL = r"([ _.-]*(control|ctrl|ctl|con)s?.*)?"
NEGATIVE = re.compile(
    rf"(neg(ative)?|-(ve)?|dmso|vehicle|mock|untreated){_CONTROL}|nc|(control|ctrl)[ _]?-", re.I
)
POSITIVE = re.compile(rf"(pos(itive)?|\+(ve)?){_CONTROL}|pc|(control|ctrl)[ _]?\+", re.I)
PERCENTAGE = re.compile(r"\s*\(?\d[\d.,]*\s?%\)?\s*")  # As in 0.1% DMSO.
MOST_VALUES_OF_A_MAP = 10**5


class Control(StrEnum):
    NEGATIVE = "negative"
    POSITIVE = "positive"


class Design(NamedTuple):
    """The columns of a screen. Only that of the wells is always there."""

    plate: str | None
    well: str
    control: str | None
    compound: str | None
    dose: str | None

    @classmethod
    def of(cls, source: Source, control: str | None = None) -> Self | None:
        """The source's design, or None if it has no wells. `control` names a column of controls."""
        names = source.columns
        if not (well := column_for("well", names)):
            return None
        compound, dose = (column_for(role, names) for role in ("compound", "dose"))
        control = source.column_named(control) if control else _column_of_controls(source, compound)
        return cls(column_for("plate", names), well, control, compound, dose)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self)))


def controls_in(cells: pl.Series) -> pl.Series:
    """Each cell as negative or positive, or as null if it is no control."""
    texts = cells.cast(pl.String)
    roles = {text: _role(text.strip()) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(roles, default=None, return_dtype=pl.String)


def controls_in_words(source: Source) -> list[str]:
    """How a screen's columns were understood."""
    if not (design := Design.of(source)) or not design.control:
        return []
    words = source.column(design.control).cast(pl.String).drop_nulls().unique().sort()
    marks = []
    for role in Control:
        own = words.filter(controls_in(words) == role.value).to_list()
        if own == [role.value]:
            marks.append(listing(own))
        elif own:
            marks.append(f"{listing(own)} for {role}")
    sentence = f"Controls are marked in the column {design.control}, with {' and '.join(marks)}"
    if design.compound:
        sentence += f"; compounds in {design.compound}"
    if design.dose:
        sentence += f"; doses in {design.dose}"
    return [f"{sentence}."]


def _role(text: str) -> str | None:
    text = PERCENTAGE.sub("", text)
    if NEGATIVE.fullmatch(text):
        return Control.NEGATIVE.value
    return Control.POSITIVE.value if POSITIVE.fullmatch(text) else None


def _column_of_controls(source: Source, compound: str | None) -> str | None:
    """Whatever its heading, a plate map's column may mark them, as a lone grid does."""
    mapped = [name for name in source.columns if source.reserved.get(name) is Unused.PLATE_MAP]
    for name in dict.fromkeys([*columns_for("control", source.columns), compound, *mapped]):
        values = source.column(name).unique() if name else pl.Series()
        if len(values) < MOST_VALUES_OF_A_MAP and controls_in(values).count():
            is_named = column_for("control", [name or ""])
            # In another column, a dash is more likely to stand for nothing.
            if is_named or controls_in(values.filter(values.cast(pl.String) != "-")).count():
                return name
    return None
