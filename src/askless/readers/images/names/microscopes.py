"""How microscopes name their files. A new one is a line in MICROSCOPES."""

import re
from typing import NamedTuple

from askless.errors import AsklessError, listing

GROUPS = ("plate", "well", "row", "column", "site", "time", "plane", "channel")
SYNONYMS = {"col": "column", "field": "site", "z": "plane", "t": "time", "timepoint": "time"}


class Naming(NamedTuple):
    maker: str
    pattern: re.Pattern[str]
    """It has groups from GROUPS. `index` numbers the wells row by row, and a group whose name
    starts with `extra` is text that differs between the files of one field."""
    is_prefix_the_plate: bool = True
    is_own: bool = False
    """Whether it is the user's."""


_WELL = r"(?<![A-Za-z0-9])(?P<well>(?:A[A-F]|[A-Z])\d\d(?:\.[a-d][1-4])?)"
_END = r"(?=[^/]*$)"


def _naming(maker: str, *parts: str, is_prefix_the_plate: bool = True) -> Naming:
    return Naming(maker, re.compile("".join([*parts, _END])), is_prefix_the_plate)


MICROSCOPES = (
    # r02c11f01p03-ch1sk1fk1fl1, or from Harmony 5 on, r02c11f01p03-ch01t01
    _naming(
        "Opera or Operetta",
        r"r(?P<row>\d\d)c(?P<column>\d\d)(f(?P<site>\d+))?(?P<plane>p\d+)?-(?P<channel>ch\d+)",
        r"((sk|t)(?P<time>\d+))?(fk\d+fl\d+)?",
    ),
    # 002011-1-001003002: row and column, field, and time, plane and channel
    _naming(
        "Columbus",
        r"(?<!\d)(?P<row>0[0-3]\d)(?P<column>0[0-4]\d)-(?P<site>\d+)-",
        r"(?P<time>\d{3})(?P<plane>\d{3})(?P<channel>\d{3})(?!\d)",
    ),
    # Plate_B02_T0001F001L01A01Z01C01: L is the timeline, and A the action within it
    _naming(
        "Yokogawa CV",
        _WELL,
        r"_T(?P<time>\d+)F(?P<site>\d+)L\d+(?P<extra>A\d+)(?P<plane>Z\d+)(?P<channel>C\d+)",
    ),
    # W0014F0001T0001Z001C1
    _naming(
        "Yokogawa CQ1",
        r"W(?P<index>\d{4})F(?P<site>\d+)T(?P<time>\d+)(?P<plane>Z\d+)(?P<channel>C\d+)",
    ),
    # B - 2(fld 1 wv UV - DAPI z 3 time 1 - 0 ms)
    _naming(
        "IN Cell",
        r"(?<![A-Za-z])(?P<row>A[A-F]|[A-Z])( - |_)?(?P<column>\d\d?)[(_](?=fld|wv)",
        r"(fld[ _](?P<site>\d+))?((?P<extra>[ _]?wv[ _])(?P<channel>[^/()]+?))?",
        r"((?P<plane>[ _]z[ _]?\d+)|[ _]time[ _](?P<time>\d+)(?P<extra_ms> - \d+ ?ms)?",
        r"|(?P<extra_index>[ _]wix[ _]\d+))*(\)|$)",
    ),
    # Plate_D03f00d0. Where there are both, the files with o in place of d are overlays.
    _naming("Cellomics", _WELL, r"f(?P<site>\d+)(?P<channel>d\d+)"),
    _naming("Cellomics", _WELL, r"f(?P<site>\d+)(?P<channel>o\d+)"),
    # Experiment_B02_s1_w2, and then an id; time and depth are folders, or further parts
    _naming("ImageXpress", _WELL, r"(_s(?P<site>\d+))?_(?P<channel>w\d\d?)(?![A-Za-z0-9])"),
    # B7_01_2_3_GFP_001: the read, the channel's number, the site, the channel and the time
    _naming(
        "Cytation",
        r"(?<![A-Za-z0-9])(?P<well>[A-P]\d\d?)_-?\d+(?P<extra>_\d)_(?P<site>\d+)",
        r"(?P<plane>Z\d+)?_(?P<channel>[A-Za-z][^_/]*)_(?P<time>\d{3})(?!\d)",
        is_prefix_the_plate=False,
    ),
)


def own_naming(pattern: str) -> Naming:
    try:
        # CellProfiler's patterns spell the groups Well and ChannelNumber.
        compiled = re.compile(re.sub(r"\(\?P?<(\w+)>", _as_our_group, pattern))
    except (re.error, TypeError) as error:
        raise AsklessError(f"--pattern is no regular expression ({error}); mend it.") from error
    if not compiled.groupindex or set(compiled.groupindex) - set(GROUPS):
        raise AsklessError(
            f"Give --pattern groups such as (?P<well>[A-P]\\d\\d), named only {listing(GROUPS, 8)}."
        )
    return Naming("--pattern", compiled, is_prefix_the_plate=False, is_own=True)


def _as_our_group(match: re.Match[str]) -> str:
    name = match[1].lower().removesuffix("number")
    return f"(?P<{SYNONYMS.get(name, name)}>"
