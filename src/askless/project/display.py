"""What to show an expert of an item."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.errors import AsklessError
from askless.pool import Pool
from askless.project.items import Items
from askless.sources import MatrixSource, Pictures
from askless.sources.pictures import CHECKSUM, Reference
from askless.sources.resizing import shrunk, thinned
from askless.sources.unused import Unused

SAMPLE_ROWS = 1000
PICTURES_FOR_LIMITS = 12
MOST_FIELDS = 2000
MOST_OF_A_WIDE_ROW = 60
NUCLEAR_COLOUR = "#2a5cff"
STAIN_COLOURS = ("#00e040", "#ff2020", "#c0a000", "#c000c0", "#00a0a0")
PROVENANCE = re.compile("metadata|plate|well|site|batch|file|path|url", re.IGNORECASE)
SHEET_COLUMNS = ("id", "label", "source")


class Display:
    def __init__(self, items: Items, pool: Pool, account: dict[str, Any]) -> None:
        """`account` says how the data was read."""
        self._items, self._pool = items, pool
        source, kinds = items.batches[0].shown, account["kinds"]
        # Labels that the data has, in a column or as a folder's name, would sway the expert.
        hidden = {items.ids.column, account["label_column"], CHECKSUM, "folder"}
        hidden |= {"id"} if "id" in source.reserved else set()
        bookkeeping = (
            name for name, why in account["left_out"].items() if why == Unused.BOOKKEEPING
        )
        self._noise = {name for name in bookkeeping if not PROVENANCE.search(name)}
        self._noise.difference_update(account["show"])
        shown = [n for n in source.user_columns if n not in hidden and n.lower() != "label"]
        if isinstance(source, MatrixSource):
            shown = source.columns[: source.width]
        self._shown = account["show"] or shown[:MOST_FIELDS]
        self._ranked = [] if account["own_features"] else kinds.get("numbers", [])
        self._prose = set(kinds.get("text", []))

    def sheet(self, rows: Sequence[int]) -> pl.DataFrame:
        """Cells by column, under names that `tell` will not take for its own."""
        frame = self._items.frame(rows, self._shown)
        return frame.rename(lambda n: f"{n} (data)" if n.lower() in SHEET_COLUMNS else n)

    def fields(self, row: int, features: Floats | None) -> list[dict[str, Any]]:
        """A field's `rank` is the share of the pool with a smaller value, for numeric features."""
        source, local = self._items.source_of(row)
        taken, rank_of = source.take([local]), {}
        if isinstance(taken, MatrixSource) and taken.headings:
            return _largest_values(taken)
        if features is not None and self._ranked:
            ranks = (np.sign(features[: len(self._ranked)] - self._sample).mean(axis=0) + 1) / 2
            rank_of = dict(zip(self._ranked, ranks.tolist(), strict=True))
        present = set(taken.columns)
        unwanted = self._noise.union(taken.pictures.files) if taken.pictures else self._noise
        names = [name for name in self._shown if name in present and name not in unwanted]
        fields = []
        for name, cell in zip(names, taken.record(names), strict=True):
            text = "" if cell is None or cell != cell else str(cell)
            rank = rank_of.get(name) if text else None
            prose = name in self._prose
            stands_out = 2 if prose else 0 if rank is None else abs(2 * rank - 1)
            fields.append(
                {
                    "name": name,
                    "value": text,
                    "rank": rank,
                    "prose": prose,
                    "stands_out": stands_out,
                }
            )
        return fields

    def picture(self, row: int, longest: int, field: bool = False) -> dict[str, Any] | None:
        """`pixels` of shape (height, width, channels) from 0 to 255, alike for every item."""
        source, local = self._items.source_of(row)
        pictures, mark, lines = source.pictures, None, []
        if pictures and pictures.centre:
            item = source.picture_item(local)
            pixels: Floats | None = pictures.field(item) if field else pictures.load(item)
            mark = [*pictures.position(item), pictures.side] if field else None
            corner = (0, 0) if field else pictures.corner(item)[::-1]
            lines = [
                line - corner for each in pictures.outlines(item).values() for line in each.curves()
            ]
        else:
            pixels = source.pixels(local)
        if pixels is None:
            return None
        shrink = max(max(pixels.shape[:2]) / longest, 1)
        black, white = self._limits.get(pixels.shape[2]) or _limits_of([pixels], pictures)
        pixels = (shrunk(pixels, shrink) - black) / (white - black)
        names = pictures.names if pictures and len(pictures.names) == pixels.shape[2] else []
        return {
            "pixels": (pixels.clip(0, 1) * 255).round().astype(np.uint8),
            "channels": names,
            "colours": _colours(
                pixels.shape[2], bool(names), pictures.nuclei if pictures else None
            ),
            "in_field": bool(pictures and pictures.centre),
            "mark": mark and [value / shrink for value in mark],
            "outlines": [(line / shrink).round(1).ravel().tolist() for line in lines],
        }

    def as_file(self, row: int) -> tuple[bytes, str]:
        source, local = self._items.source_of(row)
        if (pictures := source.pictures) and not pictures.centre:
            layers = pictures.layers(source.picture_item(local))
            file = pictures.root / layers[0][0].path
            if layers == ((Reference(layers[0][0].path),),) and file.is_file():
                source.pixels(local)  # Only what is a picture is ever copied.
                return file.read_bytes(), file.suffix
        if (pixels := source.pixels(local)) is not None:
            from tifffile import imwrite

            planes = np.moveaxis(pixels, 2, 0)
            imwrite(tiff := io.BytesIO(), planes, imagej=True, metadata={"axes": "CYX"})
            return tiff.getvalue(), ".tif"
        fields = self.fields(row, None)
        prose = [field["value"] for field in fields if field["prose"]]
        return "\n".join(prose or [f"{f['name']}: {f['value']}" for f in fields]).encode(), ".txt"

    @cached_property
    def _sample(self) -> Floats:
        return self._pool.matrix[self._pool.sample(SAMPLE_ROWS)][:, : len(self._ranked)]

    @cached_property
    def _limits(self) -> dict[int, tuple[Array, Array]]:
        """Black and white for pictures with each number of channels."""
        groups: dict[int, list[Floats]] = {}
        for row in np.linspace(0, len(self._items) - 1, PICTURES_FOR_LIMITS).astype(int):
            source, local = self._items.source_of(row)
            with suppress(AsklessError):
                if source.pictures and source.pictures.centre:
                    pixels: Floats | None = source.pictures.field(source.picture_item(local))
                else:
                    pixels = source.pixels(local)
                if pixels is not None:
                    groups.setdefault(pixels.shape[2], []).append(thinned(pixels))
        pictures = self._items.batches[0].shown.pictures
        return {channels: _limits_of(group, pictures) for channels, group in groups.items()}


def _largest_values(row: MatrixSource) -> list[dict[str, Any]]:
    """Of thousands of genes, those that a cell has most of."""
    values = row.numbers(row.columns[: row.width])[0]
    top = np.argsort(-values, kind="stable")[:MOST_OF_A_WIDE_ROW]
    plain = {"rank": None, "prose": False, "stands_out": 0}
    return [{"name": row.headings[at], "value": f"{values[at]:g}", **plain} for at in top]


def _colours(channels: int, are_stains: bool, nuclei: int | None) -> list[str]:
    if channels == 1:
        return ["#ffffff"]
    if channels == 3 and not are_stains:
        return ["#ff0000", "#00ff00", "#0000ff"]
    colours = list(islice(cycle(STAIN_COLOURS), channels - 1))
    colours.insert(nuclei or 0, NUCLEAR_COLOUR)
    return colours


def _limits_of(sample: list[Floats], pictures: Pictures | None) -> tuple[Array, Array]:
    values = np.vstack(
        [p.reshape(-1, p.shape[2])[:: p[:, :, 0].size // 20_000 + 1] for p in sample]
    )
    is_field = bool(pictures and pictures.centre and pictures.names)
    black, white = np.quantile(values, [0.001, 0.998 if is_field else 0.9995], axis=0).astype("f4")
    if not is_field and black.min() >= 0 and 0.6 < white.min() <= white.max() <= 1:  # A photograph.
        return np.zeros_like(black), np.ones_like(white)
    return black, np.where(white > black, white, black + np.maximum(np.abs(black), 1))
