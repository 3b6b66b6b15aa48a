"""What to show an expert of an item."""

import re
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from types import MappingProxyType
from typing import Any, get_args

import numpy as np
import polars as pl

from askless.arrays import Array, Floats, Indices
from askless.errors import AsklessError
from askless.project import OpenProject
from askless.project.data.items import Items
from askless.project.data.wells import has_wells
from askless.readers.tables.labelling_tools import EXACT_ID, exact_ids
from askless.results import Picture, RankedValue, ShownItem
from askless.screen.columns import Role, column_for, columns_for
from askless.sources import Images, MatrixSource
from askless.sources.images import CHECKSUM
from askless.sources.resizing import shrunk, thinned
from askless.sources.table import column_of
from askless.sources.unused import Unused

SAMPLE_ROWS = 1000
IMAGES_FOR_LIMITS = 12
PIXELS_FOR_LIMITS = 20_000
MOST_FIELDS = 2000
MOST_OF_A_WIDE_ROW = 60
NUCLEAR_COLOUR = "#2a5cff"
STAIN_COLOURS = ("#00e040", "#ff2020", "#c0a000", "#c000c0", "#00a0a0")
PROVENANCE = re.compile("metadata|plate|well|site|batch|file|path|url", re.IGNORECASE)
SHEET_COLUMNS = ("id", "label", "source", EXACT_ID)

SWAYING = (Unused.GUESSES, Unused.LIKE_ANSWERS, Unused.RECODED_ANSWERS, Unused.ABOUT_THE_LABELS)


def display(project: OpenProject) -> Display:
    guesses = project.state.guesses
    hidden = guesses.columns if guesses else []
    return project.remember("display", hidden, lambda: Display(project.items, hidden))


def show(project: OpenProject, item: Any, longest: int, field: bool, blind: bool) -> ShownItem:
    state, items, shown = project.state, project.items, display(project)
    row = items.ids.row(item)
    picture = trouble = None
    try:
        picture = shown.picture(row, longest, field)
    except AsklessError as error:
        trouble = str(error)
    is_array = picture and not items.source_of(row)[0].images
    fields = [] if is_array else shown.fields(row, _ranks(project, row))
    blinded = shown.telling(row) if blind else set()
    return {
        "id": items.ids[row],
        "name": shown.blind_name(row) if blind else str(items.ids[row]),
        "is_blind": blind and has_wells(items),
        "label": state.given_label(row),
        "opinions": state.conflict_over(row),
        "notes": dict(state.notes.get(row, {})),
        "in_audit": state.waits_in_audit(row),
        "fields": [each for each in fields if each["name"] not in blinded],
        "picture": picture,
        "trouble": trouble,
    }


def _ranks(project: OpenProject, row: int) -> dict[str, float]:
    """For each numeric feature, the share of the pool that has a smaller value."""
    names, some = _numeric_features(project)
    features = project.sample.features_of(row) if project.sample else project.loop.pool.matrix[row]
    if features is None or not names:
        return {}
    ranks = (np.sign(features[: len(names)] - some).mean(axis=0) + 1) / 2
    return dict(zip(names, ranks.tolist(), strict=True))


def most_extreme(project: OpenProject, rows: Indices, count: int) -> list[list[str]]:
    """For each row, the numeric columns in which it lies farthest from the pool's middle."""
    names, some = _numeric_features(project)
    if not names:
        return [[] for _ in rows]
    deviations = abs(project.loop.pool.matrix[rows][:, : len(names)] - np.median(some, axis=0))
    order = np.argsort(-deviations / (some.std(axis=0) + 1e-9), axis=1, kind="stable")
    shown = set(display(project).columns_to_compare())
    return [list(islice((names[at] for at in own if names[at] in shown), count)) for own in order]


def _numeric_features(project: OpenProject) -> tuple[list[str], Floats]:
    """The numeric features' names, and their values in a sample of the pool."""
    fit, pool = project.items.fit, project.current_loop().pool
    names = [] if fit.has_own_features else fit.roles.kinds.get("numbers", [])
    return names, project.remember(
        "ranked", pool, lambda: pool.matrix[pool.sample(SAMPLE_ROWS)][:, : len(names)].copy()
    )


def sheet(project: OpenProject, items: Sequence[Any]) -> pl.DataFrame:
    rows = [project.items.ids.row(item) for item in items]
    blank = pl.Series("label", [None] * len(rows), pl.String)
    ids = column_of("id", list(items))
    exact = [exact_ids(ids)] if project.items.ids.are_fragile else []
    return pl.DataFrame([ids, *display(project).sheet(rows), *exact, blank])


class Display:
    def __init__(self, items: Items, hidden_columns: Sequence[str] = ()) -> None:
        self._items = items
        source, fit, kinds = items.datasets[0].shown, items.fit, items.fit.roles.kinds
        # Labels that the data has, in a column or as a folder's name, would sway the expert.
        hidden = {items.ids.column, fit.label_column, CHECKSUM, "folder", *hidden_columns}
        hidden |= {name for name, why in fit.roles.left_out.items() if why in SWAYING}
        if "id" in source.reserved:
            hidden.add("id")
        bookkeeping = (n for n, why in fit.roles.left_out.items() if why is Unused.BOOKKEEPING)
        self._noise = {name for name in bookkeeping if not PROVENANCE.search(name)} - set(fit.shown)
        shown = [n for n in source.user_columns if n not in hidden and n.lower() != "label"]
        if isinstance(source, MatrixSource):
            shown = source.columns[: source.width]
        self._shown = fit.shown or shown[:MOST_FIELDS]
        self._prose = set(kinds.get("text", []))

    def telling(self, row: int) -> set[str]:
        """In a screen, the columns that could tell an item's well or its treatment. That is any
        that is not learnt from, unless the user chose to show it."""
        source, fit = self._items.source_of(row)[0], self._items.fit
        if not has_wells(self._items):
            return set()
        roles = (columns_for(role, source.columns) for role in get_args(Role))
        apart = {name for names in roles for name in names}.union(source.reserved)
        if fit.has_own_features:
            apart.update(filter(PROVENANCE.search, source.columns))
        else:
            apart.update(fit.roles.left_out)
        return apart - set(fit.shown)

    def columns_to_compare(self) -> list[str]:
        """The columns that are shown, but for images' paths and whatever could tell a well."""
        images = self._items.datasets[0].shown.images
        unwanted = self._noise | self.telling(0) | set(images.columns if images else ())
        return [name for name in self._shown if name not in unwanted]

    def blind_name(self, row: int) -> str:
        """What to call a row without giving away its well. Ids often hold the well, and rows lie in
        the order of the wells."""
        items = self._items
        if not has_wells(items) or column_for("well", items.fit.shown):
            return str(items.ids[row])
        return disguised(items.ids[row])

    def sheet(self, rows: Sequence[int]) -> pl.DataFrame:
        """The rows' shown columns, under names that `tell` will not take for its own."""
        frame = self._items.frame(rows, self._shown)
        return frame.rename(lambda n: f"{n} (data)" if n.lower() in SHEET_COLUMNS else n)

    def fields(
        self, row: int, rank_of: Mapping[str, float] = MappingProxyType({})
    ) -> list[RankedValue]:
        """A field's `rank` is the share of the pool with a smaller value, for numeric features."""
        source, local = self._items.source_of(row)
        taken = source.take([local])
        if isinstance(taken, MatrixSource) and taken.headings:
            return _largest_values(taken)
        present = set(taken.columns)
        unwanted = self._noise.union(taken.images.files) if taken.images else self._noise
        names = [name for name in self._shown if name in present and name not in unwanted]
        fields: list[RankedValue] = []
        centre = taken.images.centre if taken.images else []
        for name, value in zip(names, taken.record(names), strict=True):
            value = round(value, 1) if name in centre and isinstance(value, float) else value
            text = "" if value is None or value != value else str(value)
            rank = rank_of.get(name) if text else None
            prose = name in self._prose
            stands_out = 0 if rank is None else abs(2 * rank - 1)
            if prose:  # A text stands out more than any number can.
                stands_out = 2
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

    def picture(self, row: int, longest: int, field: bool = False) -> Picture | None:
        """The row's image, or its whole `field`, with at most `longest` pixels on a side."""
        source, local = self._items.source_of(row)
        images = source.images
        mark, lines = None, []
        if images and images.centre:
            item = source.image_item(local)
            pixels: Floats | None = images.field(item) if field else images.load(item)
            mark = [*images.position(item), images.side] if field else None
            corner = (0, 0) if field else images.corner(item)[::-1]
            lines = [
                line - corner for each in images.outlines(item).values() for line in each.curves()
            ]
        else:
            pixels = source.pixels(local)
        if pixels is None:
            return None
        shrink = max(max(pixels.shape[:2]) / longest, 1)
        black, white = self._limits.get(pixels.shape[2]) or _limits_of([pixels], images)
        pixels = (shrunk(pixels, shrink) - black) / (white - black)
        names = images.names if images and len(images.names) == pixels.shape[2] else []
        return {
            "pixels": (pixels.clip(0, 1) * 255).round().astype(np.uint8),
            "channels": names,
            "colours": channel_colours(
                pixels.shape[2], bool(names), images.nuclei if images else None
            ),
            "in_field": bool(images and images.centre),
            "shrink": shrink,
            "mark": [value / shrink for value in mark] if mark else None,
            "outlines": [(line / shrink).round(1).ravel().tolist() for line in lines],
        }

    @cached_property
    def _limits(self) -> dict[int, tuple[Array, Array]]:
        """For each number of channels, the pixel values that are drawn as black and as white."""
        groups: dict[int, list[Floats]] = {}
        for row in np.linspace(0, len(self._items) - 1, IMAGES_FOR_LIMITS).astype(int):
            source, local = self._items.source_of(row)
            with suppress(AsklessError):
                if source.images and source.images.centre:
                    pixels: Floats | None = source.images.field(source.image_item(local))
                else:
                    pixels = source.pixels(local)
                if pixels is not None:
                    groups.setdefault(pixels.shape[2], []).append(thinned(pixels))
        images = self._items.datasets[0].shown.images
        return {channels: _limits_of(group, images) for channels, group in groups.items()}


def _largest_values(row: MatrixSource) -> list[RankedValue]:
    """The largest values of a very wide row, such as the genes that a cell has most of."""
    values = row.numbers(row.columns[: row.width])[0]
    top = np.argsort(-values, kind="stable")[:MOST_OF_A_WIDE_ROW]
    return [
        RankedValue(
            name=row.headings[at], value=f"{values[at]:g}", rank=None, prose=False, stands_out=0
        )
        for at in top
    ]


def channel_colours(channels: int, are_stains: bool, nuclei: int | None) -> list[str]:
    if channels == 1:
        return ["#ffffff"]
    if channels == 3 and not are_stains:
        return ["#ff0000", "#00ff00", "#0000ff"]
    colours = list(islice(cycle(STAIN_COLOURS), channels - 1))
    colours.insert(nuclei or 0, NUCLEAR_COLOUR)
    return colours


def _limits_of(sample: list[Floats], images: Images | None) -> tuple[Array, Array]:
    """For each channel, the values to draw as black and as white, judging by these images."""

    def some_pixels(image: Floats) -> Floats:
        pixels = image.reshape(-1, image.shape[2])
        step = len(pixels) // PIXELS_FOR_LIMITS + 1
        return pixels[::step]

    values = np.vstack([some_pixels(image) for image in sample])
    is_field = bool(images and images.centre and images.names)
    black, white = np.quantile(values, [0.001, 0.998 if is_field else 0.9995], axis=0).astype("f4")
    if not is_field and black.min() >= 0 and 0.6 < white.min() <= white.max() <= 1:  # A photograph.
        return np.zeros_like(black), np.ones_like(white)
    return black, np.where(white > black, white, black + np.maximum(np.abs(black), 1))


def disguised(item: Any) -> str:
    """A name for an id that tells nothing of it."""
    return f"#{zlib.crc32(str(item).encode()) % 10**6:06}"
