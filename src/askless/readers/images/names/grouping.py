"""Which files are the channels and depth planes of one field, by their names and their pixels."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import multimode
from typing import NamedTuple

from askless.arrays import thinned
from askless.errors import AsklessError, counted, listing
from askless.readers.images.evidence import Evidence
from askless.readers.images.fields import Field
from askless.readers.images.formats.files import MOST_CHANNELS
from askless.readers.images.names.microscopes import Naming
from askless.readers.images.names.name import (
    NAMES_TRIED,
    STRUCK,
    Name,
    Span,
    natural,
    sample_of,
    stem_of,
)
from askless.readers.images.names.places import names_wells
from askless.readers.images.names.stains import COLOUR, DYE, NUCLEAR_STAIN, STAIN
from askless.sources.account import Account, Reason
from askless.sources.images import Reference

# More than this many are channels only where a name says "channel"; else they are running numbers.
MOST_CHANNELS_BY_A_HINT = 16
NUMBERED = re.compile(r"(?<![A-Za-z])(?i:channel\d{3}|(?:channel|chan|ch)[_ -]?\d\d?)(?!\d)")
FIJI = re.compile(r"(?<![^/])C\d(?=-)")
LETTERED = re.compile(r"(?<![A-Za-z])([wd]\d\d?|[cC]0?\d)(?!\d)")
METAMORPH = re.compile(r"(?<=_)w\d[^_/\0]*")
WAVELENGTH = re.compile(
    r"(?<![\d.])(350|365|385|390|405|445|470|475|488|514|532|546|555|561|568|594|633|640|647|750)"
    r"( ?nm)?(?![\dA-Za-z])"
)
PLANE = re.compile(r"(?<![A-Za-z])(?i:zstep|zplane|plane|slice|z)[_ -]?\d+(?![\dxy])")
COMPOSITE = re.compile(r"merge|overlay|composite|outline|montage|rgb|preview|mask|label", re.I)
LAST_WORD = re.compile(r"(?<=[_ -])[A-Za-z][A-Za-z0-9]*(?=\0*$)")
PART = re.compile(r"[^_ ./\0-]+")
FIELDS_CHECKED = 5
NAMES_SEARCHED_FOR_LAST_WORDS = 2000
MOST_CHANNELS_SUGGESTED = 8

Files = dict[str, dict[str, list[Name]]]
"""The files' names by field, and then by channel."""


@dataclass
class Grouping:
    fields: list[Field]
    channels: list[str] = field(default_factory=list)
    """Empty unless each channel is a file of its own."""


class _Reading(NamedTuple):
    """One way to find the channels in the names."""

    names: list[Name]
    is_stated: bool = False
    """Whether a microscope's pattern or the user says so, so the pixels need not agree."""
    needs_proof: bool = False
    """Whether the words could as well name classes, as those of folders often do."""
    most_channels: int = MOST_CHANNELS


def group(
    names: list[Name], naming: Naming | None, evidence: Evidence, given: list[str], account: Account
) -> Grouping:
    """Group the files into fields. `given` has the channels' names, if any are known, or only
    "none", to keep the files apart."""
    if given == ["none"]:
        return Grouping(_single_files(names, account))
    is_own = bool(naming and naming.is_own)
    names = _with_planes(names, is_own, account)
    for reading in _readings(names, naming, given):
        files = _by_field(_without_repeats_of_channel(reading.names))
        channels, complete = _usual_channels(files)
        share = sum(len(each[c]) for each in complete.values() for c in channels) / len(names)
        if not 1 < len(channels) <= reading.most_channels:
            continue
        if share <= 0.5 and not reading.is_stated:
            _refuse_several_panels(reading, files, channels, complete, evidence)
            continue
        if not reading.is_stated and (why := _objection(reading, channels, complete, evidence)):
            account.assume(f"{listing(channels)} in the names are no channels", why, "--pattern")
            continue
        fields = [
            _field(key, [each[c] for c in channels], account) for key, each in complete.items()
        ]
        used = {name.path for each in complete.values() for c in channels for name in each[c]}
        account.leave_out((n.path for n in names if n.path not in used), Reason.INCOMPLETE)
        if not is_own:
            why = "by their names"
            is_certain = reading.is_stated or _names_wells(channels, complete)
            paths = _some_paths(channels, complete)
            if not is_certain and not evidence.show_the_same_things(paths):
                why += ", though the files of one name do not look alike"
            account.assume(f"the channels are {listing(channels, 8)}", why, "--channels")
        account.notes += _notes_on_missing_planes(fields)
        return Grouping(fields, channels)
    if not given and not is_own:
        _say_what_may_be_channels(names, evidence, account)
    return Grouping(_single_files(names, account))


def _refuse_several_panels(
    reading: _Reading, files: Files, channels: list[str], complete: Files, evidence: Evidence
) -> None:
    """Fields that were stained in different ways can't be measured alike."""
    panels = Counter(tuple(sorted(each, key=natural)) for each in files.values() if len(each) > 1)
    is_usual = 2 * sum(len(panel) * count for panel, count in panels.items()) > len(reading.names)
    is_stained = is_usual and all(any(map(NUCLEAR_STAIN.search, panel)) for panel in panels)
    if is_stained and len(panels) > 1 and not _objection(reading, channels, complete, evidence):
        (one, _), (other, _) = panels.most_common(2)
        raise AsklessError(
            f"Some fields have the channels {listing(one)}, and others {listing(other)}; make a"
            " project of each, or keep every file apart with --channels none."
        )


def _notes_on_missing_planes(fields: list[Field]) -> list[str]:
    depths = [tuple(map(len, each.layers)) for each in fields]
    # Each channel's commonest number of planes. A tie goes to the larger.
    usual = [max(multimode(counts)) for counts in zip(*depths, strict=True)]
    short = [
        each.id
        for each, own in zip(fields, depths, strict=True)
        if any(count < most for count, most in zip(own, usual, strict=True))
    ]
    return [f"With fewer depth planes than the other fields: {listing(short)}."] if short else []


def _say_what_may_be_channels(names: list[Name], evidence: Evidence, account: Account) -> None:
    """Names that end in the same few words may be channels, or two views, or before and after."""
    files = _by_field(
        [
            _with_channel(name, _last(LAST_WORD, name.text))
            for name in names[:NAMES_SEARCHED_FOR_LAST_WORDS]
        ]
    )
    channels, complete = _usual_channels(
        {key: each for key, each in files.items() if "" not in each}
    )
    is_regular = (
        1 < len(channels) <= MOST_CHANNELS_SUGGESTED
        and 2 * len(complete) > len(files)
        and not account.assumptions
    )
    if is_regular and not _objection(_Reading([], needs_proof=True), channels, complete, evidence):
        account.assume(
            f"files that differ only in {listing(channels, 8)} are separate images",
            "as those are no stains that askless knows",
            f"--channels {','.join(channels)}",
        )


def _single_files(names: list[Name], account: Account) -> list[Field]:
    stacks: dict[str, list[Name]] = defaultdict(list)
    for name in names:
        stacks[name.key if name.plane else name.path].append(name)
    fields = []
    for key, planes in stacks.items():
        if planes[0].plane:
            fields.append(_field(key, [planes], account))
        else:
            fields.append(Field(key, planes[0], layers=((Reference(key),),)))
    return fields


def _field(key: str, channels: list[list[Name]], account: Account) -> Field:
    layers = []
    for names in channels:
        planes: dict[str | None, Name] = {}
        for name in sorted(names, key=lambda name: ".tif" not in name.path.lower()):
            first = planes.setdefault(name.plane, name)
            if first is not name and stem_of(first.path) == stem_of(name.path):
                account.leave_out([name.path], Reason.COPY)
            elif first is not name:
                raise AsklessError(
                    f"{first.path} and {name.path} both read as the same channel of one field; move"
                    " one away, or say what sets them apart with --pattern."
                )
        layers.append(tuple(Reference(name.path) for name in planes.values()))
    return Field(key, channels[0][0], tuple(layers))


def _with_planes(names: list[Name], is_own: bool, account: Account) -> list[Name]:
    """Names that differ only in their depth plane lose it, and so become one."""

    def struck(name: Name) -> Name:
        span = name.plane_span or (None if is_own else _last(PLANE, name.text))
        return name.without([span], plane=name.text[slice(*span)]) if span else name

    found = list(map(struck, names))
    depths = Counter(key for key, _ in {(n.key, n.plane) for n in found if n.plane} if key)
    # A few files that are called only z1 and z2 are more likely a class, beside x and y.
    planes = [name for name in found if name.plane]
    is_a_class = 2 * len(planes) <= len(names) and all(
        n.text.endswith(f"/{STRUCK * len(n.plane or '')}") for n in planes
    )
    if not depths or max(depths.values()) == 1 or is_a_class:
        return names
    if not is_own:
        reading = f"up to {counted(max(depths.values()), 'file')} are the depth planes of one image"
        account.assume(reading, "and become their brightest projection", "--pattern")
    return [new if new.key else old for old, new in zip(names, found, strict=True)]


def _readings(names: list[Name], naming: Naming | None, given: list[str]) -> Iterator[_Reading]:
    """The ways in which the names might give channels, with the surest first."""
    # Channels are in most names or in none. Neighbours are tried too, as only one may be known.
    some = names[:NAMES_TRIED] + sample_of(names)

    def by(find: Callable[[Name], Span | None]) -> list[Name]:
        return [_with_channel(name, find(name)) for name in names] if any(map(find, some)) else []

    def in_name(pattern: re.Pattern[str]) -> list[Name]:
        return by(lambda name: _last(pattern, name.text, name.text.rfind("/") + 1))

    if naming:
        stated = by(lambda name: name.channel_span)
        yield _Reading(_apart_by_action(stated), is_stated=True)
        if naming.is_own:
            return
    if given:
        own = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, given))})(?![^\W_])")
        found = by(lambda name: _last(own, name.text))
        if {name.channel for name in found} >= set(given):
            yield _Reading(found, is_stated=True)
    yield _Reading(_with_unknown_stains(in_name(STAIN)))
    yield _Reading(in_name(NUMBERED))
    for pattern in (FIJI, LETTERED, METAMORPH, WAVELENGTH):
        found = in_name(pattern)
        days = sorted({n.channel for n in found if n.channel and n.channel[0] == "d"}, key=natural)
        if days == [f"d{at}" for at in range(len(days))]:  # Dyes count from 0; days have gaps.
            yield _Reading(found, most_channels=MOST_CHANNELS_BY_A_HINT)
    for pattern in (STAIN, NUMBERED, LETTERED, WAVELENGTH):
        found = by(lambda name, pattern=pattern: _folder_named(pattern, name.text))  # type: ignore[misc]
        if not any(n.channel and re.fullmatch(r"d\d+", n.channel) for n in found):
            yield _Reading(_with_unknown_stains(found), needs_proof=True)


def _with_channel(name: Name, span: Span | None) -> Name:
    if span is None:
        return replace(name, channel_span=None) if name.channel_span else name
    found = name.without([span], channel=name.text[slice(*span)].strip("_ -"))
    found.channel_span = span
    return found


def _last(pattern: re.Pattern[str], text: str, start: int = 0) -> Span | None:
    matches = list(pattern.finditer(text, start))
    return matches[-1].span() if matches else None


def _folder_named(pattern: re.Pattern[str], text: str) -> Span | None:
    folders = text.rpartition("/")[0]
    return _last(pattern, folders)


def _apart_by_action(names: list[Name]) -> list[Name]:
    """Yokogawa's channels are cameras' settings, and two actions may use the same one."""
    actions: dict[tuple[str, str | None, str | None], set[str]] = defaultdict(set)
    for name in names:
        if name.groups.get("extra", "").startswith("A"):
            actions[name.key, name.channel, name.plane].add(name.groups["extra"])
    if all(len(each) == 1 for each in actions.values()):
        return names
    return [replace(n, channel=n.groups["extra"] + n.channel) if n.channel else n for n in names]


def _with_unknown_stains(names: list[Name]) -> list[Name]:
    """Whatever stands where DAPI does in a name that is otherwise alike is a channel too."""
    surroundings = {
        (name.text[: name.channel_span[0]], name.text[name.channel_span[1] :])
        for name in names
        if name.channel_span
    }

    def completed(name: Name) -> Name:
        parts = [] if name.channel else [match.span() for match in PART.finditer(name.text)]
        spans = ((one[0], other[1]) for at, one in enumerate(parts) for other in parts[at : at + 3])
        for start, stop in spans:
            word = name.text[start:stop]
            is_a_name = "/" not in word and not word.isdecimal() and not COMPOSITE.search(word)
            if is_a_name and (name.text[:start], name.text[stop:]) in surroundings:
                return _with_channel(name, (start, stop))
        return name

    return list(map(completed, names)) if surroundings else names


def _without_repeats_of_channel(names: list[Name]) -> list[Name]:
    """The names that have a channel, without any other part that only changes with the channel, as
    the folder does in DAPI/A01_w1 and GFP/A01_w2."""
    named = [name for name in names if name.channel]
    parts = [PART.findall(name.text) for name in named]
    channels = {name.channel for name in named}
    if len(channels) < 2:
        return named
    repeats = []
    for at in range(min(map(len, parts))):
        pairs = {(name.channel, own[at]) for name, own in zip(named, parts, strict=True)}
        if len(pairs) == len(channels) == len({part for _, part in pairs}):
            repeats.append(at)
    if not repeats:
        return named

    def struck(name: Name) -> Name:
        matches = list(PART.finditer(name.text))
        found = name.without(matches[at].span() for at in repeats)
        stains = [matches[at].group() for at in repeats if STAIN.search(matches[at].group())]
        if stains and not STAIN.search(name.channel or ""):
            found.channel = stains[-1]
        return found

    return list(map(struck, named))


def _by_field(names: Sequence[Name]) -> Files:
    files: Files = defaultdict(lambda: defaultdict(list))
    spelt: dict[str, str] = {}
    for name in names:
        channel = name.channel or ""
        files[name.key][spelt.setdefault(channel.casefold(), channel)].append(name)
    return files


def _usual_channels(files: Files) -> tuple[list[str], Files]:
    """The set of channels that takes in most files, and the fields that have them all."""
    sets = Counter(frozenset(each) for each in files.values() if len(each) > 1)
    if not sets:
        return [], {}

    def files_taken_in(channels: frozenset[str]) -> int:
        return len(channels) * sum(count for own, count in sets.items() if channels <= own)

    usual = max((each for each, _ in sets.most_common(8)), key=files_taken_in)
    channels = sorted(usual, key=lambda name: (not NUCLEAR_STAIN.search(name), natural(name)))
    return channels, {key: files[key] for key in sorted(files) if usual <= files[key].keys()}


def _objection(
    reading: _Reading, channels: list[str], complete: Files, evidence: Evidence
) -> str | None:
    """Why files that are named like channels are not channels, or None if they may be."""
    only_colours = all(COLOUR.fullmatch(channel) for channel in channels)
    if only_colours and list(complete) == [""]:
        return "as a colour is all that they say"
    paths = _some_paths(channels, complete)
    if not evidence.are_single_stains(paths, needs_dark=only_colours):
        return "as the files are colour images, or differ in size"
    is_plain = any(DYE.search(channel) or NUMBERED.search(channel) for channel in channels)
    needs_proof = reading.needs_proof and not is_plain and not _names_wells(channels, complete)
    if needs_proof and not evidence.show_the_same_things(paths):
        return "as files of one name do not show the same things"
    return None


def _some_paths(channels: list[str], complete: Files) -> list[list[str]]:
    some = thinned(list(complete.values()), FIELDS_CHECKED)
    return [[each[channel][0].path for channel in channels] for each in some]


def _names_wells(channels: list[str], complete: Files) -> bool:
    return names_wells(
        [each[channels[0]][0].text.replace(STRUCK, "_") for each in complete.values()]
    )
