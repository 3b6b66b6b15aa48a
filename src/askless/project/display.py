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
from askless.sources import MatrixSource
from askless.sources.pictures import CHECKSUM

SAMPLE_ROWS = 1000
PICTURES_FOR_LIMITS = 12
MOST_FIELDS = 2000
# Nuclei come first, and are blue by custom.
STAIN_COLOURS = ("#2a5cff", "#00e040", "#ff2020", "#c0a000", "#c000c0", "#00a0a0")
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
        bookkeeping = (name for name, why in account["left_out"].items() if why == "bookkeeping")
        self._noise = {name for name in bookkeeping if not PROVENANCE.search(name)}
        self._noise.difference_update(account["show"])
        shown = [n for n in source.columns if n not in hidden and n.lower() != "label"]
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
        pictures, mark = source.pictures, None
        if field and pictures and pictures.centre:
            item = source.take([local]).frame(pictures.columns).row(0, named=True)
            pixels: Floats | None = pictures.field(item)
            mark = [*pictures.position(item), pictures.side]
        else:
            pixels = source.pixels(local)
        if pixels is None:
            return None
        shrink = max(max(pixels.shape[:2]) / longest, 1)
        black, white = self._limits.get(pixels.shape[2]) or _limits_of([pixels])
        pixels = (_shrunk(pixels, shrink) - black) / (white - black)
        names = pictures.names if pictures and len(pictures.names) == pixels.shape[2] else []
        return {
            "pixels": (pixels.clip(0, 1) * 255).round().astype(np.uint8),
            "channels": names,
            "colours": _colours(pixels.shape[2], bool(names)),
            "in_field": bool(pictures and pictures.centre),
            "mark": mark and [value / shrink for value in mark],
        }

    def as_file(self, row: int) -> tuple[bytes, str]:
        source, local = self._items.source_of(row)
        pictures, taken = source.pictures, source.take([local])
        if pictures and len(pictures.files) == 1 and not pictures.centre:
            file = pictures.root / taken.values(pictures.files[0])[0].strip().replace("\\", "/")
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
                    item = source.take([local]).frame(source.pictures.columns).row(0, named=True)
                    pixels: Floats | None = source.pictures.field(item)
                else:
                    pixels = source.pixels(local)
                if pixels is not None:
                    groups.setdefault(pixels.shape[2], []).append(pixels[::2, ::2].copy())
        return {channels: _limits_of(group) for channels, group in groups.items()}


def _colours(channels: int, are_stains: bool) -> list[str]:
    if channels == 1:
        return ["#ffffff"]
    if channels == 3 and not are_stains:
        return ["#ff0000", "#00ff00", "#0000ff"]
    return list(islice(cycle(STAIN_COLOURS), channels))


def _limits_of(pictures: list[Floats]) -> tuple[Array, Array]:
    values = np.vstack(
        [p.reshape(-1, p.shape[2])[:: p[:, :, 0].size // 20_000 + 1] for p in pictures]
    )
    black, white = np.quantile(values, [0.001, 0.9995], axis=0).astype("f4")
    if black.min() >= 0 and 0.6 < white.min() <= white.max() <= 1:  # An ordinary photograph.
        return np.zeros_like(black), np.ones_like(white)
    return black, np.where(white > black, white, black + np.maximum(np.abs(black), 1))


def _shrunk(pixels: Floats, factor: float) -> Floats:
    from PIL import Image

    if factor == 1:
        return pixels
    size = max(round(pixels.shape[1] / factor), 1), max(round(pixels.shape[0] / factor), 1)
    planes = np.moveaxis(pixels, 2, 0).copy()
    return np.dstack(
        [np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BOX)) for plane in planes]
    )
