"""A few whole fields, a picture for each channel, with the outlines of their cells drawn on."""

import base64
import io
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError, counted
from askless.sources import Images, Source
from askless.sources.images import REFERENCES, Item
from askless.sources.resizing import shrunk

SIDE = 800
# A field is shown by its middle where it is wider than this many cells' crops.
CROPS_ACROSS = 9
MOST_CHANNELS = 6
LINE_COLOURS = {"body": "#ffd21f", "nucleus": "#35d0ff"}


@dataclass
class Preview:
    title: str
    channels: list[tuple[str, str]]
    """Each one's name, and its picture as a JPEG within its own address."""


def previews(source: Source, count: int) -> list[Preview]:
    """From all over the source."""
    if not (images := source.images) or not count:
        return []
    keys = [*images.files, *{REFERENCES} & set(images.internal)]
    table = source.frame(keys).with_row_index(" row")
    fields = table.drop_nulls(images.files).unique(keys, keep="first", maintain_order=True)
    found = []
    for at in (
        np.unique(np.linspace(0, len(fields) - 1, count).round().astype(int)) if len(fields) else ()
    ):
        rows = table.join(fields[int(at)], keys, "semi", nulls_equal=True)[" row"].sort()
        own = source.take(rows.to_numpy() if images.centre else rows[:1].to_numpy())
        with suppress(AsklessError):
            found.append(_preview(own, images))
    return found


def _preview(own: Source, images: Images) -> Preview:
    items = own.frame(images.columns).rows(named=True)
    pixels = images.field(items[0])
    naming = next((name for name in ("field", "id") if name in own.columns), None)
    is_named = naming and own.reserved.get(naming) and (naming == "field" or not images.centre)
    title = str(own.column(naming)[0] if naming and is_named else items[0][images.files[0]])
    top = left = 0
    if images.centre:
        title += f": {counted(len(items), 'cell')}"
        width = max(CROPS_ACROSS * images.side, SIDE)
        top, left = (max((side - width) // 2, 0) for side in pixels.shape[:2])
        if top or left:
            title += ", of which those in its middle are shown"
        pixels = pixels[top : top + width, left : left + width]
    scale = (
        SIDE / max(pixels.shape[:2]) if images.centre else min(SIDE / 2 / max(pixels.shape[:2]), 4)
    )
    lines = [
        (colour, ((line - (left, top)) * scale).ravel().tolist())
        for item in items
        for colour, line in _lines(images, item)
    ]
    pixels = shrunk(pixels, 1 / scale)
    count = pixels.shape[2]
    if count == 3 and not images.names and images.nuclei is None:
        return Preview(title, [("colour", _drawn(pixels, lines))])
    names = (
        images.names if len(images.names) == count else [f"channel{n + 1}" for n in range(count)]
    )
    order = sorted(range(count), key=lambda at: at != images.nuclei)[:MOST_CHANNELS]
    return Preview(
        title,
        [
            (
                f"{names[at]} (nuclei)" if at == images.nuclei else names[at],
                _drawn(pixels[:, :, [at]], lines),
            )
            for at in order
        ],
    )


def _lines(images: Images, item: Item) -> list[tuple[str, Floats]]:
    """A cell's outlines; or a small diamond, where only its middle is known."""
    outlines = images.outlines(item)
    if outlines or not images.centre:
        return [
            (LINE_COLOURS[part], line) for part, each in outlines.items() for line in each.curves()
        ]
    diamond = np.array([[0, 1], [1, 0], [0, -1], [-1, 0], [0, 1]]) * images.side / 25
    return [(LINE_COLOURS["body"], diamond + images.position(item))]


def _drawn(pixels: Floats, lines: list[tuple[str, list[float]]]) -> str:
    from PIL import Image, ImageDraw

    black, white = np.quantile(pixels, [0.001, 0.998])
    levels = ((pixels - black) / (white - black if white > black else 1)).clip(0, 1)
    levels = levels if pixels.shape[2] == 3 else levels.repeat(3, axis=2) ** 0.75
    image = Image.fromarray((255 * levels).astype(np.uint8))
    pen = ImageDraw.Draw(image)
    for colour, points in lines:
        pen.line(points, colour)
    image.save(jpeg := io.BytesIO(), "jpeg", quality=88, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
