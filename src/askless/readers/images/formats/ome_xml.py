"""What OME-XML says of each image: its name, its channels, and its place on a plate."""

from typing import NamedTuple
from xml.etree import ElementTree

from askless.screen import Well


class OmeImage(NamedTuple):
    name: str = ""
    channels: tuple[str, ...] = ()
    plate: str | None = None
    well: str | None = None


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
        place = places.get(image.get("ID"), (None, None))
        images.append(OmeImage(image.get("Name", ""), names if any(names) else (), *place))
    return images
