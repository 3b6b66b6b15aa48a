"""Settling how some fields are segmented, and saying so when the outlines are likely to be poor."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from askless.arrays import Floats
from askless.errors import counted
from askless.readers.images.cells.nuclei import (
    NoNuclearChannel,
    Sample,
    check_size,
    settle_diameter,
    settle_nuclear_channel,
)
from askless.readers.images.cells.segmenter_file import chosen_segmentation
from askless.readers.images.channels import Channels
from askless.readers.images.fields import Field
from askless.readers.images.items import on_each_field
from askless.readers.images.loading import FileImages
from askless.readers.images.names.stains import NUCLEAR_STAIN
from askless.readers.request import Request
from askless.segmentation.choice import DEFAULT, WATERSHED, Segmentation, segmentation_named
from askless.segmentation.network.planes import Field as Planes
from askless.segmentation.network.planes import mixing_for_one_stain
from askless.segmentation.nuclear_stain import middle_of
from askless.sources.settings import POOR_OUTLINES, ImageSettings

FIELDS_JUDGED = 6


def settle_segmentation(
    fields: list[Field],
    images: FileImages,
    channels: Channels,
    settings: ImageSettings,
    request: Request,
) -> Segmentation:
    """What is settled is also recorded in `images` and `settings`."""

    @cache
    def sample() -> list[Floats]:
        some = spread_over_the_plate(fields, FIELDS_JUDGED)
        _, found = on_each_field(lambda own: middle_of(images.read(own)), some, len(some), request)
        return [pixels for pixels in found if pixels.shape[2] == len(channels.names)]

    options, earlier = request.options, request.context.earlier
    chosen = _chosen(request).for_channels(channels.names)
    nuclei = _nuclear_channel(chosen, channels, sample, request)
    is_beside_others = len(channels.names) > 1 and chosen.seeks_nuclei
    chosen = replace(chosen, nuclear_channel=nuclei if is_beside_others else None, diameter=None)
    if chosen.name == WATERSHED:
        diameter: float | None = settle_diameter(nuclei or 0, sample, request)
    else:
        diameter = _diameter(chosen, sample, request)
    chosen = replace(chosen, diameter=diameter)

    images.nuclei = nuclei
    settings.segmenter, settings.diameter = chosen.name, diameter
    settings.nuclei = None if nuclei is None else channels.names[nuclei]
    judged = [name for name in ("nuclei", "diameter") if not getattr(options, name)]
    settings.judged = earlier.judged if earlier else judged
    if chosen.is_a_network and not request.context.wants_fields and sample():
        settings.quality = round(chosen.quality(sample()) or 0, 2)
        request.account.alerts += alerts_on(settings.quality, "in the page's Outlines view")
    return chosen


def spread_over_the_plate(fields: list[Field], most: int) -> list[Field]:
    if len(fields) <= most:
        return fields
    step = len(fields) // most + 1
    if step % 2 == 0:  # With an even step, they could all come from one column of the plate.
        step += 1
    return fields[::step]


def _chosen(request: Request) -> Segmentation:
    """As the user says, or else as the project's first fields were segmented."""
    if request.options.segmenter is not None:
        return chosen_segmentation(request.options.segmenter)
    earlier = request.context.segmenter
    if isinstance(earlier, Segmentation):
        return earlier
    return segmentation_named(earlier or DEFAULT)


def _nuclear_channel(
    chosen: Segmentation, channels: Channels, sample: Sample, request: Request
) -> int | None:
    """None if the fields are stained slides, or the segmenter has no need to know."""
    asked, earlier = request.options.nuclei, request.context.earlier
    if chosen.name == WATERSHED or asked or (earlier and earlier.nuclei):
        return settle_nuclear_channel(channels, sample, request)
    if not chosen.seeks_nuclei:  # It then only chooses the channel's colour on the page.
        named = [at for at, name in enumerate(channels.names) if NUCLEAR_STAIN.search(name)]
        return named[0] if len(named) == 1 else None
    if earlier:
        return None
    if len(channels.names) > 1 and not channels.are_named and _show_one_stain(sample()):
        reading = "the channels are the colours of one stain"
        request.account.assume(reading, "as in a photograph of a slide", "--nuclei")
        return None
    if request.context.wants_fields:  # Teaching can mend whatever the network makes of them.
        with suppress(NoNuclearChannel):
            return settle_nuclear_channel(channels, sample, request)
        return None
    return settle_nuclear_channel(channels, sample, request)


def _show_one_stain(fields: list[Floats]) -> bool:
    count = sum(mixing_for_one_stain(Planes(pixels)) is not None for pixels in fields)
    return 2 * count > len(fields)


def _diameter(chosen: Segmentation, sample: Sample, request: Request) -> float | None:
    earlier = request.context.earlier
    if request.options.diameter or not chosen.is_a_network:
        return request.options.diameter or (earlier.diameter if earlier else None)
    if earlier:
        if earlier.diameter and "diameter" in earlier.judged:
            check_size(chosen.usual_diameter(sample()), earlier.diameter)
        return earlier.diameter
    objects = "nuclei" if chosen.seeks_nuclei else "cells"
    if diameter := chosen.usual_diameter(sample()):
        reading = f"{objects} are about {diameter} pixels across"
        request.account.assume(
            reading, f"judged on {counted(len(sample()), 'field')}", "--diameter"
        )
    else:
        reading = f"the size of the {objects} is judged in each field"
        request.account.assume(reading, "as the fields differ", "--diameter")
    return diameter


def alerts_on(quality: float | None, where: str) -> list[str]:
    """`where` says how the user gets to teach."""
    if quality is None or quality >= POOR_OUTLINES:
        return []
    return [
        f"The cells' outlines are probably wrong: askless estimates their F1 at {quality:.2f},"
        f" where 1 is perfect. Mend a few {where}, and it will learn them. Or choose another"
        " --segmenter."
    ]
