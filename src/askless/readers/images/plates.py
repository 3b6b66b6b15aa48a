"""Plates, wells, sites and channels, as microscopes write them into file names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import polars as pl

from askless.errors import AsklessError, listing
from askless.readers.tables.formats import whole_table

NUCLEAR_STAIN = re.compile(r"dapi|hoechst|dna|nuc", re.IGNORECASE)
STAIN = re.compile(
    r"(?<![a-z])(dapi|hoechst\d*|dna|nuclei|[egrycb]{0,2}fp|fitc|tritc|cy\d|txred|mcherry|actin"
    r"|tubulin|mito|agp|er|rna|ph3|phalloidin|brightfield|bf|red|green|blue)(?![a-z])",
    re.IGNORECASE,
)
NUMBERED_CHANNEL = re.compile(
    r"(?<![A-Za-z])((?i:channel|ch)[_-]?|[wd]|c(?=\d(?!\d)))\d{1,2}(?!\d)"
)
# ImageXpress ends each name with an id of its own.
GUID = re.compile(r"[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}$", re.IGNORECASE)
WELL = re.compile(r"(?:(?<![A-Za-z0-9])|(?i:well))([A-P])[ -]{0,3}(0?[1-9]|1\d|2[0-4])(?!\d)")
ROW_AND_COLUMN = re.compile(r"r(0[1-9]|1[0-6])c(\d\d)")
SITE = re.compile(r"(?<![A-Za-z])(?i:site|field|fld|s|f)[ _-]?(\d+)")
PLATE = re.compile(r"plate[ _-]?[a-z0-9]+", re.IGNORECASE)


def group_channels(paths: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The channels' names, and for each field that has them all, its files in their order."""
    for pattern in (STAIN, NUMBERED_CHANNEL):
        named: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for path in paths:
            stem = GUID.sub("", str(PurePosixPath(path).with_suffix("")))
            *_, match = None, *pattern.finditer(stem, stem.rfind("/") + 1)
            if match:
                rest = stem[: match.start()] + stem[match.end() :]
                named[match.group()].append((path, re.split(r"(?=[_ /-])", rest)))
        echoes = _parts_that_follow_the_channel(named)
        fields: dict[str, dict[str, str]] = defaultdict(dict)
        for channel, files in named.items():
            for path, parts in files:
                kept = (part for at, part in enumerate(parts) if at not in echoes and part != "_")
                fields["".join(kept).strip("_- ")][channel] = path
        channels = sorted(named, key=lambda name: (not NUCLEAR_STAIN.search(name), name))
        whole = {k: [f[c] for c in channels] for k, f in fields.items() if len(f) == len(channels)}
        if 1 < len(channels) <= 16 and 2 * len(whole) * len(channels) > len(paths):
            return channels, dict(sorted(whole.items()))
    return [], {}


def _parts_that_follow_the_channel(named: dict[str, list[tuple[str, list[str]]]]) -> set[int]:
    """Such as the 1 and 2 of B7_1_DAPI and B7_2_GFP."""
    shortest = min((len(parts) for files in named.values() for _, parts in files), default=0)
    echoes = set()
    for at in range(1, shortest):
        values = [{parts[at] for _, parts in files} for files in named.values()]
        if all(len(each) == 1 for each in values) and len(set().union(*values)) == len(values):
            echoes.add(at)
    return echoes


def places(paths: Sequence[str], folder: str) -> pl.DataFrame:
    """The plate, well and site of each path, as far as most of the paths name them."""

    def place(path: str) -> tuple[str, str | None, str | None]:
        well = site = None
        if match := ROW_AND_COLUMN.search(path):
            well = f"{chr(64 + int(match[1]))}{match[2]}"
        elif wells := WELL.findall(path.rpartition("/")[2]) or WELL.findall(path):
            well = f"{wells[-1][0]}{int(wells[-1][1]):02}"
        if sites := SITE.findall(path):
            site = str(int(sites[-1]))
        plate = PLATE.search(path)
        return (
            plate.group() if plate else path.rpartition("/")[0].partition("/")[0] or folder,
            well,
            site,
        )

    schema = dict.fromkeys(["plate", "well", "site"], pl.String)
    found = pl.DataFrame([place(path) for path in paths], schema, orient="row")
    if 2 * found["well"].count() <= len(paths):
        return pl.DataFrame()
    return found if found["site"].count() else found.drop("site")


def join_plate_map(items: pl.DataFrame, file: Path) -> pl.DataFrame:
    """Add the map's columns to each item, by its well, and by its plate where both have one."""
    layout, keys = whole_table(file), {}
    for role in ("well", "plate"):
        pair = [column_for(role, table.columns) for table in (items, layout)]
        if pair[0] and pair[1]:
            keys[role] = pair[0], pair[1]
    if "well" not in keys:
        raise AsklessError(f"{file.name} and the items both need a column of wells; add one.")

    def key(side: int) -> pl.Expr:
        parts = (pl.col(pair[side]).cast(pl.String).str.strip_chars() for pair in keys.values())
        joined = pl.concat_str(list(parts), separator="/").str.to_uppercase()
        return joined.str.replace(r"^([A-Z]+)0*", "${1}").alias(" key")

    layout = layout.with_columns(key(1)).drop(pair[1] for pair in keys.values())
    if (twice := layout.filter(pl.col(" key").is_duplicated())).height:
        raise AsklessError(f"{file.name} lists {listing(twice[' key'].unique())} twice; keep one.")
    joined = items.with_columns(key(0)).join(layout, " key", "left", maintain_order="left")
    if not joined[" key"].is_in(layout[" key"].implode()).any():
        raise AsklessError(f"{file.name} has none of the items' wells and plates; check its names.")
    return joined.drop(" key")


def column_for(role: str, columns: Sequence[str]) -> str | None:
    """The column that holds the well, or the plate."""
    pattern = re.compile(rf"((image_)?metadata_)?{role}[ _]?(id|name|position)?", re.IGNORECASE)
    return next(filter(pattern.fullmatch, columns), None)
