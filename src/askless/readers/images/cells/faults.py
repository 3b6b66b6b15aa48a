"""Finding the fields that are blank, blurred or saturated."""

from typing import NamedTuple

import numpy as np
import polars as pl

from askless.arrays import Floats, Mask
from askless.errors import counted, listing
from askless.sources.account import Account

FLAGS = "field_flags"
SATURATED_SHARE = "saturated_share"

SMALLEST_SIDE_JUDGED = 48
# A channel is blank if no more than a hot pixel's worth of it stands this far out of the noise.
DEVIATIONS_OF_AN_OBJECT = 6
MOST_PLACES_OF_A_HOT_PIXEL = 8
# Sharpness is judged only where the coarse detail has so many times the energy of the noise.
LEAST_SIGNAL_FOR_SHARPNESS = 10
UNCERTAINTY_OF_THE_NOISE = 0.1
# A field is blurred if it is this many times less sharp than the usual one, and also lies so many
# median deviations below it, which keeps a folder of unlike images from being flagged.
LEAST_LOSS_OF_SHARPNESS = 1.8
DEVIATIONS_OF_A_BLURRED_FIELD = 6
FEWEST_FIELDS_COMPARED = 3
# A field is saturated if, on average, more than this share of each cell is.
MOST_SATURATED = 0.2
# If more than this share of the fields have a fault, the whole result is in doubt.
SHARE_THAT_ALERTS = 0.25


class Look(NamedTuple):
    """What one field is like."""

    is_blank: bool
    sharpness: Floats
    """For each judged channel, its fine detail as a share of its coarse detail, or NaN."""
    is_saturated: bool


def look_at(pixels: Floats, cells: pl.DataFrame, nuclear_channel: int | None) -> Look:
    """Only the nuclear stain is judged for being blank or blurred, if it is known, because a
    treatment may well empty or smooth another channel."""
    channels = range(pixels.shape[2]) if nuclear_channel is None else [nuclear_channel]
    is_saturated = bool(len(cells) and cells[SATURATED_SHARE].to_numpy().mean() > MOST_SATURATED)
    if min(pixels.shape[:2]) < SMALLEST_SIDE_JUDGED:
        return Look(False, np.full(len(channels), np.nan), is_saturated)
    are_blank, sharpness = zip(*(_judge(pixels[:, :, at]) for at in channels), strict=True)
    return Look(all(are_blank), np.array(sharpness), is_saturated)


def flag_fields(names: list[str], looks: list[Look], account: Account) -> pl.Series:
    """Each field's faults in words, or null. The account gets a sentence for each fault."""
    faults = {
        "blank": np.array([look.is_blank for look in looks]),
        "blurred": _are_blurred(np.array([look.sharpness for look in looks])),
        "saturated": np.array([look.is_saturated for look in looks]),
    }
    for fault, has_it in faults.items():
        if not has_it.any():
            continue
        found = [names[at] for at in np.flatnonzero(has_it)]
        verb = "is" if len(found) == 1 else "are"
        sentences = account.alerts if has_it.mean() > SHARE_THAT_ALERTS else account.notes
        sentences.append(
            f"{len(found):,} of {counted(len(names), 'field')} {verb} {fault}: {listing(found)}."
            f" Any cells there are marked in the column {FLAGS}."
        )
    flags = ([fault for fault in faults if faults[fault][at]] for at in range(len(names)))
    return pl.Series(FLAGS, ["; ".join(own) or None for own in flags], pl.String)


def _judge(plane: Floats) -> tuple[bool, float]:
    """Whether one channel is blank, and its sharpness."""
    top_left, top_right, bottom_left, bottom_right = _corners(plane)
    halved = (top_left + top_right + bottom_left + bottom_right) / 4
    # Hardly any object shows in this checkerboard, which has the same noise as `halved`.
    checkerboard = (top_left - top_right - bottom_left + bottom_right) / 4
    noise = _energy(checkerboard)

    quartered = np.mean(_corners(halved), axis=0)
    stands_out = np.abs(_detail(quartered, 2)) > DEVIATIONS_OF_AN_OBJECT * np.sqrt(noise / 4) + 1e-7
    if stands_out.sum() <= MOST_PLACES_OF_A_HOT_PIXEL:
        return True, np.nan

    coarse = _energy(_detail(halved, 4)) - noise
    if coarse <= LEAST_SIGNAL_FOR_SHARPNESS * noise:
        return False, np.nan
    fine = max(_energy(_detail(halved, 1)) - noise, 0) + UNCERTAINTY_OF_THE_NOISE * noise
    return False, float(np.sqrt(fine / coarse))


def _corners(plane: Floats) -> list[Floats]:
    """The four pixels of each square of two by two."""
    even = plane[: plane.shape[0] // 2 * 2, : plane.shape[1] // 2 * 2]
    return [even[0::2, 0::2], even[0::2, 1::2], even[1::2, 0::2], even[1::2, 1::2]]


def _detail(plane: Floats, step: int) -> Floats:
    """How each pixel differs from the four that lie `step` away. Uneven light leaves next to
    nothing in it, and it is scaled so that noise keeps its size."""
    inner, before, after = slice(step, -step), slice(None, -2 * step), slice(2 * step, None)
    around = plane[before, inner] + plane[after, inner] + plane[inner, before] + plane[inner, after]
    return (4 * plane[inner, inner] - around) / 20**0.5


def _energy(values: Floats) -> float:
    return float(np.square(values).mean())


def _are_blurred(sharpness: Floats) -> Mask:
    """From each field's sharpness in each channel. A field must be blurred in every channel that
    can be judged."""
    is_judged = np.zeros(sharpness.shape, bool)
    is_blurred = np.zeros(sharpness.shape, bool)
    for at, values in enumerate(np.log(sharpness + 1e-9).T):
        known = values[np.isfinite(values)]
        if len(known) < FEWEST_FIELDS_COMPARED:
            continue
        usual = np.median(known)
        deviation = np.median(np.abs(known - usual))
        gap = max(np.log(LEAST_LOSS_OF_SHARPNESS), DEVIATIONS_OF_A_BLURRED_FIELD * deviation)
        is_judged[:, at] = np.isfinite(values)
        is_blurred[:, at] = values < usual - gap
    return np.any(is_blurred, axis=1) & np.all(is_blurred == is_judged, axis=1)
