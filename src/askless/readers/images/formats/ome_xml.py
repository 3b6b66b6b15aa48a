"""What OME-XML says of each image: its name, its channels, its place on a plate and its scale."""

from typing import NamedTuple
from xml.etree import ElementTree

from askless.readers.images.formats.units import pixel_size
from askless.screen import Well


class OmeImage(NamedTuple):
    name: str = ""
    channels: tuple[str, ...] = ()
    plate: str | None = None
    well: str | None = None
    pixel_size: float | None = None


def read_ome_xml(text: str) -> list[OmeImage]:
    root = ElementTree.fromstring(text)
    places = {}
    for plate in root.iterfind("{*}Plate"):
        for well in plate.iterfind("{*}Well"):
            name = str(Well(int(well.attrib["Row"]) + 1, int(well.attrib["Column"]) + 1))
            for image in well.iterfind("{*}WellSample/{*}ImageRef"):
                places[image.get("ID")] = plate.get("Name"), name
    images = []
    for image in root.iterfind("{*}Image"):
        channels = image.iterfind("{*}Pixels/{*}Channel")
        names = tuple(channel.get("Name") or channel.get("Fluor") or "" for channel in channels)
        on_plate, in_well = places.get(image.get("ID"), (None, None))
        names = names if any(names) else ()
        images.append(OmeImage(image.get("Name", ""), names, on_plate, in_well, _pixel_size(image)))
    return images


def _pixel_size(image: ElementTree.Element) -> float | None:
    pixels = image.find("{*}Pixels")
    about = {} if pixels is None else pixels.attrib
    width, height = (
        (about.get(f"PhysicalSize{axis}"), about.get(f"PhysicalSize{axis}Unit", "um"))
        for axis in "XY"
    )
    return pixel_size(width, height)
