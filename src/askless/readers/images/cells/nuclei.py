"""Which channel has the nuclear stain, and how wide the nuclei are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError, listing
from askless.execution import map_jobs
from askless.readers.images.channels import Channels
from askless.readers.images.names.stains import NUCLEAR_LIGHT, NUCLEAR_STAIN
from askless.segmentation.objects import Objects
from askless.segmentation.watershed import find_nuclei, highest_near, usual_radius
from askless.sources.account import Account

LARGEST_SIDE_JUDGED = 1100
# On real fields, nuclear stains score from 0.45 to 0.75, and other stains mostly below 0.4.
LEAST_LIKENESS = 0.33
LEAST_LEAD = 1.15
FEWEST_PIXELS_IN_A_RADIUS = 2.5
LARGEST_CHANGE_OF_SIZE = 1.75


class Blobs(NamedTuple):
    """What is found in one channel when it is taken for nuclei."""

    likeness: float = 0
    """From 0 to 1: how round they are, how sharply they end, and their share of the light."""
    number: float = 0
    radius: float = 0
    unevenness: float = 0
    """How much they differ in brightness. Every nucleus has one or two sets of DNA."""


def choose_nuclei(channels: Channels, sample: Callable[[], list[Floats]], account: Account) -> int:
    """By its name, or else by the pixels of the fields that `sample` gives."""
    every = range(len(channels.names))
    if len(every) == 1:
        return 0
    named = [at for at in every if NUCLEAR_STAIN.search(channels.called(at))]
    fields = sample()
    if len(named) == 1:
        (at,), name = named, channels.names[named[0]]
        if _judge(fields, [at])[at].likeness < LEAST_LIKENESS / 2:
            other = _standing_out(_judge(fields, every))
            if other not in (None, at):
                raise AsklessError(
                    f"{name} is named like a nuclear stain, but {channels.names[other or 0]} looks"
                    " like nuclei and it does not; say which to use with --nuclei."
                )
        is_own_name = NUCLEAR_STAIN.search(name)
        why = "by its name" if is_own_name else f"which the metadata calls {channels.also[name]}"
        account.assume(f"nuclei from {name}", why, "--nuclei", is_headline=True)
        return at
    found = _judge(fields, named or every)
    best, why = _standing_out(found), "which looks most like nuclei"
    if best is None:
        close = _contenders(found)
        hinted = [at for at in close if NUCLEAR_LIGHT.search(channels.called(at))]
        if len(hinted) != 1:
            raise AsklessError(
                f"No channel of {listing(channels.names, 12)} stands out as nuclei; name one with"
                " --nuclei, give --masks, or keep the pictures whole with --no-cells."
            )
        best, why = hinted[0], "which looks like nuclei, and is in the usual light for their stains"
    account.assume(f"nuclei from {channels.names[best]}", why, "--nuclei", is_headline=True)
    return best


def check_nuclei(channels: Channels, fields: list[Floats], nuclei: int) -> None:
    """Refuse new fields in which the project's nuclear channel is plainly another stain."""
    found = _judge(fields, range(len(channels.names)))
    if (other := _standing_out(found)) is not None and nuclei not in _contenders(found):
        names = channels.names
        raise AsklessError(
            f"The project's nuclei are in {names[nuclei]}, but here {names[other]} looks like them;"
            f" give these channels the project's names, in order, with --channels, or insist with"
            f" --nuclei {names[nuclei]}."
        )


def check_diameter(fields: list[Floats], nuclei: int, diameter: float) -> None:
    """Sizes are measured in pixels, so they mean something else at another magnification."""
    own = usual_diameter(fields, nuclei) or diameter
    if max(own / diameter, diameter / own) > LARGEST_CHANGE_OF_SIZE:
        raise AsklessError(
            f"Nuclei are about {own} pixels across here, and {diameter:g} in the project, as at"
            f" another magnification; rescale the pictures, or insist with --diameter {own}."
        )


def usual_diameter(fields: Sequence[Floats], channel: int) -> int | None:
    radii = map_jobs(lambda pixels: usual_radius(pixels[:, :, channel]), fields)
    found = [radius for radius in radii if radius]
    # In steps of a quarter, so that any part of a screen is most often cut as the whole is.
    return round(2 ** (round(3 * np.log2(2 * np.median(found))) / 3)) if found else None


def middle_of(pixels: Floats) -> Floats:
    """Enough of a field to judge it by."""
    top, left = (max((side - LARGEST_SIDE_JUDGED) // 2, 0) for side in pixels.shape[:2])
    return pixels[top : top + LARGEST_SIDE_JUDGED, left : left + LARGEST_SIDE_JUDGED].copy()


def _judge(fields: Sequence[Floats], channels: Sequence[int]) -> dict[int, Blobs]:
    jobs = [(pixels, at) for at in channels for pixels in fields]
    found = np.reshape(
        map_jobs(lambda job: _blobs_in(job[0][:, :, job[1]]), jobs),
        (len(channels), len(fields), -1),
    )
    filled = found[:, :, 1].any(axis=0)  # An empty well says nothing.
    if not filled.any():
        return dict.fromkeys(channels, Blobs())
    return {
        at: Blobs(*np.mean(own[filled], axis=0)) for at, own in zip(channels, found, strict=True)
    }


def _blobs_in(stain: Floats) -> Blobs:
    from scipy import ndimage

    radius = usual_radius(stain)
    if radius is None or not (count := int((mask := find_nuclei(stain, radius)).max())):
        return Blobs()
    blobs, width = Objects(mask, count), 2 * round(radius / 2) + 1
    rims = Objects(highest_near(mask, width // 2) * (mask == 0), count)
    light = ndimage.uniform_filter(stain, max(width // 3, 2))
    light = (light - np.quantile(light[::3, ::3], 0.05)).clip(0)
    inside, around = (part.mean(part.values(light)) + 1e-20 for part in (blobs, rims))
    roundness = np.median(4 * np.pi * blobs.area / blobs.shapes()["perimeter"] ** 2)
    sharpness = np.median(1 - np.nan_to_num(around / inside, nan=1))
    share = np.sum(blobs.values(light) ** 2) / (np.sum(light**2) + 1e-30)
    dim, bright = np.log(np.quantile(inside, [0.15, 0.85]))
    fit = min(float(roundness), 1) * max(float(sharpness), 0) * share
    return Blobs(fit, count, radius, bright - dim)


def _contenders(found: dict[int, Blobs]) -> dict[int, Blobs]:
    """The channels that look enough like nuclei, without those of spots within larger blobs."""
    least = max(LEAST_LIKENESS, 0.75 * max(blobs.likeness for blobs in found.values()))
    close = {at: blobs for at, blobs in found.items() if blobs.likeness >= least}

    def are_spots(own: Blobs) -> bool:
        return any(
            other.likeness > 0.85 * own.likeness
            and (own.radius < FEWEST_PIXELS_IN_A_RADIUS or own.number > 1.8 * other.number)
            and own.radius < 0.45 * other.radius
            for other in close.values()
        )

    return {at: blobs for at, blobs in close.items() if not are_spots(blobs)}


def _standing_out(found: dict[int, Blobs]) -> int | None:
    """Every cell has a nucleus, it is smaller than the cell, and nuclei are evenly bright."""
    close = _contenders(found)
    scores = {}
    for at, own in close.items():
        is_within = any(own.radius < 0.75 * other.radius for other in close.values())
        scores[at] = own.likeness * own.number**0.5 * np.exp(-0.4 * own.unevenness)
        scores[at] *= 1.3 if is_within else 1
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if len(ranked) > 1 and scores[ranked[0]] < LEAST_LEAD * scores[ranked[1]]:
        return None
    return next(iter(ranked), None)
