"""The channels' names and their order, which are the same in every field."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from askless.errors import AsklessError, listing
from askless.readers.images.fields import Field
from askless.readers.images.formats.files import MOST_CHANNELS, scenes_of
from askless.readers.images.metadata import stains_beside
from askless.readers.request import Request
from askless.sources.account import Reason

COLOURS = ["red", "green", "blue"]
# What may stand before a channel's number, as in channel1, ch_2 or w3.
BEFORE_A_NUMBER = r"(?:channel|chan|ch|[cwd])?[ _-]?"


@dataclass
class Channels:
    names: list[str]
    """Where nothing names the channels, these are channel1, channel2 and so on."""
    are_named: bool = True
    are_files: bool = False
    """Whether each channel is a file of its own."""
    also: dict[str, str] = field(default_factory=dict)
    """What else some are called: by their metadata, or by their files before the user's name."""
    were_colours: bool = False
    """Whether the only channel was saved three times, so that it answers to any of their names."""

    def called(self, at: int) -> str:
        """A channel's name, followed by whatever else it is called."""
        return f"{self.names[at]} {self.also.get(self.names[at], '')}".strip()

    def find(self, wanted: str) -> int:
        """The channel that a user means by a name, a part of one, or a number."""
        text = wanted.strip().casefold()
        called = [self.called(at).casefold() for at in range(len(self.names))]
        # Each way flags the channels that it would match. The first to match just one decides.
        ways = [[name.casefold() == text for name in self.names]]
        if re.fullmatch(rf"{BEFORE_A_NUMBER}\d+", text):
            number = _number_in(wanted)
            ways.append([_number_in(name) == number for name in self.names])
            if not self.are_numbered:
                ways.append([at + 1 == number for at in range(len(self.names))])
            ways.append([text in words.split() for words in called])
        elif text:
            ways.append([text in words for words in called])
        for matches in ways:
            if matches.count(True) == 1:
                return matches.index(True)
        if self.were_colours and (text in COLOURS or _number_in(wanted) in (1, 2, 3)):
            return 0
        raise AsklessError(
            f"There is no channel {wanted!r}; give --nuclei one of {listing(self.names, 12)}."
        )

    @property
    def are_numbered(self) -> bool:
        return all(re.fullmatch(rf"(?i){BEFORE_A_NUMBER}\d\d?", n) for n in self.names)


def _number_in(name: str) -> int | None:
    match = re.fullmatch(rf"(?i){BEFORE_A_NUMBER}(\d+)(?: nm)?", name.strip())
    return int(match[1]) if match else None


def find_channels(
    fields: list[Field], of_files: list[str], count: int, is_colour: bool, request: Request
) -> Channels:
    """`of_files` are the channels that files' names give, and `count` is how many a field has.
    Fields are put in the channels' order; any that has other channels is left as it is."""
    if len(of_files) == count:
        channels = Channels(of_files, are_files=True, also=_stains(fields[0], of_files, request))
    else:
        named = Counter(_names_in(each) for each in fields).most_common(1)[0][0]
        if named and len(named) == count:
            channels = Channels(list(named))
            _put_in_order(fields, named)
        else:
            channels = Channels([f"channel{at + 1}" for at in range(count)], are_named=False)
        if is_colour:
            channels.also = dict(zip(channels.names, COLOURS, strict=True))
    if (given := request.options.channels) and given != ["none"]:
        if len(given) != count:
            raise AsklessError(
                f"The channels are {listing(channels.names, 12)}; --channels must name each."
            )
        # Numbers in another order say which of the project's channels each of these is.
        earlier = request.context.earlier
        is_swap = earlier and channels.are_numbered and given != earlier.channels_given
        if sorted(given) == sorted(channels.names) and not is_swap:
            return channels
        also = {new: channels.called(at) for at, new in enumerate(given)}
        channels = replace(channels, names=given, are_named=True, also=also)
    return channels


def like_earlier(channels: Channels, fields: list[Field], request: Request, must: bool) -> Channels:
    """The channels in the order, and under the names, that the project's have. Channels with other
    names are refused if they `must` match, and are otherwise matched by their order."""
    earlier = request.context.earlier
    if not earlier or not earlier.channels or earlier.channels == channels.names:
        return channels
    own = [name.casefold() for name in channels.names]
    wanted = [name.casefold() for name in earlier.channels]
    if sorted(own) == sorted(wanted):
        for each in fields:
            _reorder(each, [own.index(name) for name in wanted], channels.are_files)
        return replace(channels, names=earlier.channels)
    is_numbered_alike = wanted[0] == "channel1" and len(own) == len(wanted)
    if is_numbered_alike and request.context.rules.matches_channels_by_order:
        return replace(channels, names=earlier.channels)
    trouble = f"These channels are {listing(channels.names)}"
    trouble += f", and the project's are {listing(earlier.channels)}"
    if must:
        raise AsklessError(f"{trouble}; give these the project's names, in order, with --channels.")
    request.account.assume(trouble, "so they are matched in that order", "--channels")
    return channels


def with_every_channel(fields: list[Field], channels: Channels, request: Request) -> list[Field]:
    """Fields whose metadata names other channels can't be measured beside the rest."""
    if channels.are_files or not fields:
        return fields
    usual = Counter(frozenset(_names_in(each)) for each in fields).most_common(1)[0][0]
    kept, others = [], []
    for each in fields:
        if frozenset(_names_in(each)) == usual:
            kept.append(each)
            continue
        request.account.leave_out(each.paths, Reason.INCOMPLETE)
        if each.site:
            others.append(each.id)
    if others:
        request.account.notes.append(f"With other channels, and so left out: {listing(others)}.")
    return kept


def _names_in(field: Field) -> tuple[str, ...]:
    """Distinct names for all of a file's channels, or none."""
    scene = field.scene
    if not scene or len(scene.channel_names) != scene.channels or not any(scene.channel_names):
        return ()
    names = [name.strip() or f"channel{at + 1}" for at, name in enumerate(scene.channel_names)]
    distinct = [n if names.count(n) == 1 else f"{n} {at + 1}" for at, n in enumerate(names)]
    return tuple(distinct[:MOST_CHANNELS])


def _put_in_order(fields: list[Field], names: Sequence[str]) -> None:
    for each in fields:
        if (own := _names_in(each)) != names and sorted(own) == sorted(names):
            _reorder(each, [own.index(name) for name in names], are_files=False)


def _reorder(field: Field, order: list[int], are_files: bool) -> None:
    layers = field.layers
    if not are_files and len(layers) == 1:
        layers = tuple(
            tuple(part._replace(channel=at) for part in layers[0]) for at in range(len(order))
        )
    field.layers = tuple(layers[at] for at in order)


def _stains(field: Field, names: list[str], request: Request) -> dict[str, str]:
    """What the microscope called the channels that its files only number."""
    indexed = stains_beside(request, Path(field.name.path))
    found = {}
    for name, layer in zip(names, field.layers, strict=True):
        with suppress(AsklessError):
            own = scenes_of(request.root / layer[0].path)[0].channel_names
            stain = own[0] if len(own) == 1 else indexed.get(_number_in(name) or -1)
            if stain:
                found[name] = stain
    return found
