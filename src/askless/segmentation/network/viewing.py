"""Deciding how to show an image to the network: with which channels where, and how large."""

import math
from dataclasses import dataclass, replace

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError
from askless.segmentation.network import layout
from askless.segmentation.network.flows import certainty, objects_in
from askless.segmentation.network.masks import usual_diameter
from askless.segmentation.network.model import Model
from askless.segmentation.network.planes import (
    Box,
    Field,
    mixing_for_nuclei_in,
    mixing_for_one_stain,
)

# Objects of these diameters are outlined as they are. Others are resized to the nearer of the two.
WORKING_DIAMETERS = (14.0, 26.0)
MOST_ZOOM = 4.0
# The size is judged in a square of this side after resizing, starting from each of these zooms.
PROBE_SIDE = 224
FIRST_ZOOMS = (1.0, 0.3)
MOST_PROBES = 3
# A diameter is settled when it is within this factor of the one that the zoom was made for.
SETTLED_WITHIN = 1.35
OUTLINES_TRUSTED_WITHIN = 2.0
CONVINCING_SURENESS = 0.6
# In places of the maps. A probe needs the first to say anything, and is half trusted at the second.
FEWEST_PLACES = 4
FEW_PLACES = 50


@dataclass(frozen=True, eq=False)
class View:
    """An image as one model is shown it."""

    field: Field
    model: Model
    mixing: Floats
    diameter: float

    @property
    def zoom(self) -> float:
        return zoom_for(self.diameter)

    @property
    def has_nuclei_and_cells(self) -> bool:
        """Whether the network is asked for whole cells around nuclei."""
        planes_in_use = self.mixing.any(0).tolist()
        return planes_in_use == [True, True, False] and not self.model.is_taught

    def maps(self, box: Box) -> Floats:
        return self.model.maps(self.field.planes(box, self.zoom, self.mixing))


def zoom_for(diameter: float) -> float:
    return min(float(np.clip(diameter, *WORKING_DIAMETERS)) / diameter, MOST_ZOOM)


def view_of(field: Field, model: Model, nuclear: int | None, diameter: float | None) -> View:
    """How to show a field to a model. What is not given is worked out from the image."""
    mixings = _possible_mixings(field, model, nuclear)
    if diameter is None:
        first_try = layout.REFERENCE_DIAMETER if model.diameter is None else model.diameter
        view = _sized(View(field, model, mixings[0], first_try))
    else:
        view = View(field, model, mixings[0], diameter)
    if len(mixings) == 1:
        return view
    best = min((replace(view, mixing=mixing) for mixing in mixings), key=_swapped_odds)
    if diameter is None and best.mixing is not view.mixing:
        return _sized(best)
    return best


def _possible_mixings(field: Field, model: Model, nuclear: int | None) -> list[Floats]:
    if model.mixing is not None:
        if len(model.mixing) != field.channels:
            raise AsklessError(
                f"The segmenter was taught on images with {len(model.mixing)} channel(s), but "
                f"this one has {field.channels}."
            )
        return [model.mixing]
    if nuclear is not None:
        return [mixing_for_nuclei_in(nuclear, field.channels)]
    if (mixing := mixing_for_one_stain(field)) is not None:
        return [mixing]
    return [mixing_for_nuclei_in(channel, field.channels) for channel in range(field.channels)]


def _swapped_odds(view: View) -> float:
    """The log odds that the view's first plane does not hold the nuclei."""
    maps = view.maps(view.field.busiest(PROBE_SIDE / view.zoom))
    return float(np.average(maps[layout.SWAPPED], weights=certainty(maps[layout.CELLS]) + 1e-6))


def _sized(view: View) -> View:
    """The view with the diameter at which the network is surest of what it sees."""
    zooms = (view.zoom,) if view.model.is_taught else FIRST_ZOOMS
    found: list[tuple[float, float]] = []  # Each is a sureness and a diameter.
    for zoom in zooms:
        for probes in range(1, MOST_PROBES + 1):
            diameter, sureness = _probe(view, zoom)
            if diameter is None:
                break
            if _is_near(zoom_for(diameter), zoom):
                found.append((sureness, diameter))
                break
            if any(_is_near(diameter, earlier) for _, earlier in found):
                break
            if probes == MOST_PROBES:  # It never settled, so it counts for less.
                found.append((sureness / 2, diameter))
            zoom = zoom_for(diameter)
    if not found:
        return view
    sureness, diameter = max(found)
    if sureness < CONVINCING_SURENESS:
        # In a much reduced image, whole patches of tissue can pass for cells.
        _, diameter = found[0]
    return replace(view, diameter=diameter)


def _probe(view: View, zoom: float) -> tuple[float | None, float]:
    """The diameter that the network reports at a zoom, if it finds anything, and how sure it is."""
    box = view.field.busiest(PROBE_SIDE / zoom)
    maps = view.model.maps(view.field.planes(box, zoom, view.mixing))
    objects = maps[layout.NUCLEI]
    inside = objects[0] > 0
    if inside.sum() < FEWEST_PLACES:
        return None, 0.0
    sure = certainty(objects)[inside]
    size = np.quantile(
        maps[layout.SIZE][inside], 0.5, weights=sure**2 + 1e-6, method="inverted_cdf"
    )
    sureness = sure.sum() / (inside.sum() + FEW_PLACES)
    diameter = layout.REFERENCE_DIAMETER * 2 ** float(size)
    # The map of size leans to the usual. Outlines do not, but are right only near the right zoom.
    mask = np.where(inside, objects_in(objects), 0)
    if mask.any():
        outlined = usual_diameter(mask) * layout.STRIDE
        if 1 / OUTLINES_TRUSTED_WITHIN < outlined / diameter < OUTLINES_TRUSTED_WITHIN:
            diameter = outlined
    return diameter / zoom, float(sureness)


def _is_near(one: float, other: float) -> bool:
    return abs(math.log(one / other)) < math.log(SETTLED_WITHIN)
