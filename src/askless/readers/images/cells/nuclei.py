"""Settling which channel has the nuclear stain and how wide the nuclei are: as the user says, as in
the project, or else by the channels' names and pixels."""

from collections.abc import Callable

from askless.arrays import Floats
from askless.errors import AsklessError, counted, listing
from askless.readers.images.channels import Channels
from askless.readers.images.names.stains import NUCLEAR_LIGHT, NUCLEAR_STAIN
from askless.readers.request import Request
from askless.segmentation.nuclear_stain import (
    LEAST_LIKENESS,
    blobs_by_channel,
    clearest_channel,
    plausible_channels,
    usual_diameter,
)

DIAMETER_IF_ALL_ARE_EMPTY = 20
LARGEST_CHANGE_OF_SIZE = 1.75

type Sample = Callable[[], list[Floats]]
"""Gives the pixels of a few fields, which are read only if they are needed."""


class NoNuclearChannel(AsklessError):
    """Several channels, of which none is plainly that of the nuclei."""


def settle_nuclear_channel(channels: Channels, sample: Sample, request: Request) -> int:
    asked, earlier = request.options.nuclei, request.context.earlier
    if asked:
        nuclei, why = channels.find(asked), "as asked"
    elif earlier and earlier.nuclei:
        nuclei, why = channels.find(earlier.nuclei), "as in the project"
    elif len(channels.names) == 1:
        nuclei, why = 0, None
    else:
        nuclei, why = _choose(channels, sample())
    if why:
        reading = f"nuclei from {channels.names[nuclei]}"
        request.account.assume(reading, why, "--nuclei", is_headline=True)
    if earlier and earlier.nuclei and nuclei != channels.find(earlier.nuclei):
        raise AsklessError(
            f"The project's nuclei are in {earlier.nuclei}; in place of --nuclei, give these"
            " channels the project's names, in order, with --channels."
        )
    if earlier and "nuclei" in earlier.judged and not asked and len(channels.names) > 1:
        _check_channel(channels, sample(), nuclei)
    return nuclei


def settle_diameter(nuclei: int, sample: Sample, request: Request) -> float:
    earlier = request.context.earlier
    if request.options.diameter:
        return request.options.diameter
    if earlier and earlier.diameter:
        if "diameter" in earlier.judged:
            check_size(usual_diameter(sample(), nuclei), earlier.diameter)
        return earlier.diameter
    diameter = usual_diameter(sample(), nuclei) or DIAMETER_IF_ALL_ARE_EMPTY
    reading = f"nuclei are about {diameter} pixels across"
    request.account.assume(reading, f"judged on {counted(len(sample()), 'field')}", "--diameter")
    return diameter


def _choose(channels: Channels, fields: list[Floats]) -> tuple[int, str]:
    """The nuclear channel, by its name or else by its pixels, and the reason for the choice."""
    every = range(len(channels.names))
    named = [at for at in every if NUCLEAR_STAIN.search(channels.called(at))]
    if len(named) == 1:
        _check_name(channels, fields, named[0])
        name = channels.names[named[0]]
        if NUCLEAR_STAIN.search(name):
            return named[0], "by its name"
        return named[0], f"which the metadata calls {channels.also[name]}"
    found = blobs_by_channel(fields, named or every)
    if (best := clearest_channel(found)) is not None:
        return best, "which looks most like nuclei"
    hinted = [at for at in plausible_channels(found) if NUCLEAR_LIGHT.search(channels.called(at))]
    if len(hinted) != 1:
        raise NoNuclearChannel(
            f"No channel of {listing(channels.names, 12)} stands out as nuclei; name one with"
            " --nuclei, give --masks or a --segmenter that you have taught, or keep the images"
            " whole with --no-cells."
        )
    return hinted[0], "which looks like nuclei, and is in the usual light for their stains"


def _check_name(channels: Channels, fields: list[Floats], named: int) -> None:
    """Refuse a channel that is named like a nuclear stain, if another plainly has the nuclei."""
    if blobs_by_channel(fields, [named])[named].likeness < LEAST_LIKENESS / 2:
        names = channels.names
        other = clearest_channel(blobs_by_channel(fields, range(len(names))))
        if other is not None and other != named:
            raise AsklessError(
                f"{names[named]} is named like a nuclear stain, but {names[other]} looks"
                " like nuclei and it does not; say which to use with --nuclei."
            )


def _check_channel(channels: Channels, fields: list[Floats], nuclei: int) -> None:
    """Refuse new fields in which the project's nuclear channel is plainly another stain."""
    names = channels.names
    found = blobs_by_channel(fields, range(len(names)))
    other = clearest_channel(found)
    if other is not None and nuclei not in plausible_channels(found):
        raise AsklessError(
            f"The project's nuclei are in {names[nuclei]}, but here {names[other]} looks like them;"
            f" give these channels the project's names, in order, with --channels, or insist with"
            f" --nuclei {names[nuclei]}."
        )


def check_size(own: float | None, diameter: float) -> None:
    """Sizes are measured in pixels, so they mean something else at another magnification."""
    if own and max(own / diameter, diameter / own) > LARGEST_CHANGE_OF_SIZE:
        raise AsklessError(
            f"Nuclei are about {own} pixels across here, and {diameter:g} in the project, as at"
            f" another magnification; rescale the images, or insist with --diameter {own}."
        )
