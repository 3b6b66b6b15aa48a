"""What microscopes write beside their images."""

import re
from pathlib import Path

from askless.readers.request import Request

# What is wanted comes early in these files, which can run to gigabytes.
HEAD = 1 << 22
HARMONY_INDEX = ("Index.idx.xml", "Index.xml", "Index.ref.xml")
CQ1_RESULT = ("MeasurementResult.ome.xml", "MeasurementResultMIP.ome.xml")


def stains_beside(request: Request, image: Path) -> dict[int, str]:
    """Each channel's stain by its number, from the index of an Opera or an Operetta."""
    text = _head_of(request, image, HARMONY_INDEX)
    pairs = re.findall(
        r"ChannelID(?:>|=\")(\d+)(?:(?![< ]ChannelID).){0,2000}?<ChannelName>([^<]*)",
        text,
        re.DOTALL,
    )
    return {int(number): name.strip() for number, name in pairs}


def plate_columns_beside(request: Request, image: Path) -> int | None:
    """How many columns the plate has, from the OME-XML of a CQ1."""
    match = re.search(
        r'<(?:\w+:)?Plate\s[^>]*Columns="(\d+)"', _head_of(request, image, CQ1_RESULT)
    )
    return int(match[1]) if match else None


def _head_of(request: Request, image: Path, names: tuple[str, ...]) -> str:
    for folder in (request.root / image).absolute().parents[:2]:
        for file in (folder / name for name in names):
            if file.is_file():
                request.use([file])
                with file.open(encoding="utf-8", errors="replace") as stream:
                    return stream.read(HEAD)
    return ""
