"""Matching the rows of a plate map to the items in its wells."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import polars as pl

from askless.errors import AsklessError, counted, listing
from askless.screen.columns import Role, column_for, columns_for
from askless.screen.layouts import with_a_row_for_each_well
from askless.screen.wells import Well
from askless.sources import Source
from askless.sources.extended import extend
from askless.sources.spelling import parse_numbers
from askless.sources.unused import Unused

PLATE_WORD = re.compile(r"(?<!tem)plate(?!let)|barcode", re.IGNORECASE)


class _Pair(NamedTuple):
    """The columns that hold the same thing."""

    of_items: str
    of_map: str


def join_plate_map(source: Source, layout: pl.DataFrame, name: str, must_fit: bool) -> Source:
    """The items with the map's columns beside them. Items and rows with no match are counted, and
    if the map `must_fit`, one that matches nothing is refused."""
    layout = with_a_row_for_each_well(layout)
    wells, plates = _best_pair(source, layout, "well"), _best_pair(source, layout, "plate")
    if wells is None:
        if column_for("well", layout.columns):
            raise AsklessError(
                f"The items have no wells to match with {name}; give them a column called well, or"
                " find the wells in the files' names with --pattern."
            )
        raise AsklessError(f"{name} has no column called well, or row and column; add one.")
    layout = layout.filter(layout[wells.of_map].cast(pl.String).str.strip_chars() != "")
    layout = layout.unique(maintain_order=True)
    notes = source.account.on_plate_map
    notes.clear()
    ours = _wells(source.column(wells.of_items)).to_frame()
    theirs = _wells(layout[wells.of_map]).to_frame()
    if plates:
        own, mapped = source.column(plates.of_items), layout[plates.of_map]
        named = _match_plates(_distinct(own), _distinct(mapped), source.plate_aliases)
        # One folder's name says little; a table that names its plate is believed.
        if must_fit and not named and len(source.plate_aliases) == len(_distinct(mapped)) == 1:
            named = {_distinct(own)[0]: _plain(_distinct(mapped)[0])}
            notes.append(f"The one plate in {name}, {mapped[0]}, was taken to be {own[0]}.")
        ours = ours.with_columns(plate=_renamed(own, named))
        theirs = theirs.with_columns(
            plate=_renamed(mapped, {n: _plain(n) for n in _distinct(mapped)})
        )
    elif (column := column_for("plate", source.columns)) and source.column(column).n_unique() > 1:
        notes.append(f"{name} names no plates, so it was used for every plate.")
    if theirs.is_duplicated().any():
        raise AsklessError(
            f"{name} lists {_places(theirs.filter(theirs.is_duplicated()))} twice; keep one, or"
            " give it and the items a column of plates."
        )
    rows = ours.join(theirs.with_row_index(), ours.columns, "left", maintain_order="left")["index"]
    keys = list(filter(None, (plates, wells)))
    if rows.has_nulls():
        missed = _places(source.frame([key.of_items for key in keys]).filter(rows.is_null()))
        if must_fit and not rows.count():
            raise AsklessError(
                f"{name} has none of the items' wells and plates, which are {missed}; check it."
            )
        notes.append(f"{name} has no row for {counted(rows.null_count(), 'item')}, in {missed}.")
    if unused := len(layout) - rows.drop_nulls().n_unique():
        notes.append(f"{name} has {counted(unused, 'well')} with no item.")
    added = layout.drop(key.of_map for key in keys if _is_place(key.of_map))
    added = added.rename(lambda n: f"{n}_right" if n in source.columns else n)
    if not added.width:
        return source
    return extend(source, added.select(pl.all().gather(rows)), Unused.PLATE_MAP)


def _is_place(column: str) -> bool:
    return bool(column_for("well", [column]) or column_for("plate", [column]))


def _places(table: pl.DataFrame) -> str:
    return listing(" ".join(map(str, row)) for row in table.unique(maintain_order=True).rows())


def _best_pair(source: Source, layout: pl.DataFrame, role: Role) -> _Pair | None:
    """Of several columns that are named for the role, those whose values agree most."""

    def agreement(pair: _Pair) -> int:
        own, mapped = source.column(pair.of_items), layout[pair.of_map]
        if role == "well":
            return len(set(_distinct(_wells(own))) & set(_distinct(_wells(mapped))))
        return len(_match_plates(_distinct(own), _distinct(mapped), source.plate_aliases))

    ours, theirs = columns_for(role, source.columns), columns_for(role, layout.columns)
    pairs = [_Pair(*pair) for pair in product(ours, theirs)]
    if role == "plate" and not pairs:
        # Whatever its heading, a column may hold the plates' names. Bare numbers are no evidence:
        # a dose or a replicate has them too.
        ours = list(filter(PLATE_WORD.search, source.columns))
        theirs = list(filter(PLATE_WORD.search, layout.columns))
        theirs += [series.name for series in layout if not parse_numbers(series)[0].count()]
        pairs = list(filter(agreement, map(_Pair._make, product(ours, theirs))))
    return max(pairs, key=agreement) if len(pairs) > 1 else next(iter(pairs), None)


def _match_plates(
    own: Sequence[str], mapped: Sequence[str], aliases: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """Each of the items' plates that the map has, with the plain form of the map's name for it.
    A looser likeness counts only where it pairs one plate with one."""
    found: dict[str, str] = {}
    for key, by_alias in product((_plain, _loose), (False, True)):
        theirs: dict[str, set[str]] = defaultdict(set)
        for name in mapped:
            if _plain(name) not in found.values():
                theirs[key(name)].add(_plain(name))
        claims: dict[str, set[str]] = defaultdict(set)
        for plate in own:
            if plate not in found:
                for each in aliases.get(plate, ()) if by_alias else [plate]:
                    claims[plate] |= theirs.get(key(each), set())
        owners: dict[str, set[str]] = defaultdict(set)
        for plate, names in claims.items():
            for name in names:
                owners[name].add(_plain(plate))
        for plate, names in claims.items():
            sole = [name for name in names if len(owners[name]) == 1]
            if len(sole) == 1:
                found[plate] = sole[0]
    return found


def _plain(name: str) -> str:
    """The name without what a spreadsheet or a keyboard changes: case, spaces, 02 and 2.0 for 2."""
    text = unicodedata.normalize("NFKC", name).strip().casefold()
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", text)


def _loose(name: str) -> str:
    """A form of the name that is the same for Plate_01, plate 1, P1 and 1."""
    words = re.findall(r"[^\W\d_]+|\d+", _plain(name))
    words = words[1:] if len(words) > 1 and words[0] in ("plate", "p") else words
    return ".".join(word.lstrip("0") or "0" for word in words)


def _wells(series: pl.Series) -> pl.Series:
    """Each well in the form B07. Text that is no well's name stays, in its plain form."""
    names = {name: str(Well.parse(name) or _plain(name)) for name in _distinct(series)}
    return _renamed(series, names).alias("well")


def _renamed(series: pl.Series, names: dict[str, str]) -> pl.Series:
    return series.cast(pl.String).replace_strict(names, default=None, return_dtype=pl.String)


def _distinct(series: pl.Series) -> list[str]:
    return series.cast(pl.String).drop_nulls().unique(maintain_order=True).to_list()
