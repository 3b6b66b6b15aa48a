"""Fields with their cells outlined by class, and the same as masks and as GeoJSON."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array, Indices, Mask
from askless.cache import replacing
from askless.errors import AsklessError, counted, listing
from askless.execution import run_tasks
from askless.explore.display import display
from askless.explore.drawing import class_colour, composite, with_legend
from askless.explore.fields import cells_of, rows_by_field, rows_in_wells
from askless.export.folders import safe_names
from askless.export.tables import write_csv
from askless.labels import name_of
from askless.project import OpenProject
from askless.project.predicting import decisions
from askless.sources.outlines import Outline

KEY = "classes.csv"
FULL_SIZE = 1 << 30


def write_overlays(
    project: OpenProject, target: Path, wells: Sequence[str], masks: bool, geojson: bool
) -> list[str]:
    """An earlier folder of overlays is not written into, as what is left of it would mislead."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AsklessError(f"{target} is in use; choose a new or empty folder.")
    wells = [wells] if isinstance(wells, str) else wells
    fields = list(rows_by_field(project, rows_in_wells(project, wells) if wells else None))
    classes, codes = _classes(project)
    titles = [_title(project, int(rows[0])) for rows in fields]
    times = Counter(titles)
    distinct = (f"{title} {at}" if times[title] > 1 else title for at, title in enumerate(titles))
    files = list(safe_names(distinct).values())
    shown = display(project)

    def write(at: int) -> str | None:
        """Write one field's files. If its images can't be read, give its title instead."""
        rows, place = fields[at], draft / files[at]
        try:
            picture = shown.picture(int(rows[0]), FULL_SIZE, field=True)
        except AsklessError:
            return titles[at]
        assert picture
        cells, own = cells_of(project, rows), codes[rows].tolist()
        outlined(composite(picture), cells, own, classes).save(f"{place}.png", compress_level=3)
        if masks:
            _write_mask(
                f"{place}_classes.tif", picture["pixels"].shape[:2], cells, own, len(classes)
            )
        if geojson:
            ids = [str(project.items.ids[row]) for row in rows]
            features = [_feature(*each, classes) for each in zip(ids, cells, own, strict=True)]
            Path(f"{place}.geojson").write_text(
                json.dumps({"type": "FeatureCollection", "features": features})
            )
        return None

    target.resolve().parent.mkdir(parents=True, exist_ok=True)
    with replacing(target.resolve()) as draft:
        draft.mkdir()
        colours = [f"#{bytes(class_colour(at)).hex()}" for at in range(len(classes))]
        key = pl.DataFrame(
            {"value": range(1, len(classes) + 1), "class": classes, "colour": colours}
        )
        (draft / KEY).write_text(write_csv(key), "utf-8")
        lost = list(filter(None, run_tasks(write, range(len(fields)), "Drawing")))
    notices = [f"Drew {counted(len(fields) - len(lost), 'field')}."]
    if lost:
        notices.append(
            f"The images of {listing(lost)} are missing or have changed, so they are left out."
        )
    return notices


def outlined(
    pixels: Array, cells: list[dict[str, Outline]], codes: list[int], classes: list[str]
) -> Any:
    """Draw the cells' outlines and a legend. Each line lies just within its cell, so that cells
    that touch both keep theirs."""
    from PIL import Image
    from scipy.ndimage import binary_erosion

    width = min(pixels.shape[:2]) // 1000 + 1
    for cell, code in zip(cells, codes, strict=True):
        body = cell["body"]
        _paint(
            pixels,
            body,
            body.inside & ~binary_erosion(body.inside, iterations=width),
            class_colour(code),
        )
    present = range(len(classes)) if len(classes) < 7 else sorted(set(codes))
    return with_legend(Image.fromarray(pixels), [(classes[at], class_colour(at)) for at in present])


def _classes(project: OpenProject) -> tuple[list[str], Indices]:
    """The classes to draw, and each row's place among them. With several labels an item, each set
    of labels is drawn as a class."""
    names, decided = list(project.state.classes), decisions(project)
    if decided.ndim == 1:
        return names, decided
    distinct, codes = np.unique(decided, axis=0, return_inverse=True)
    return list(map(name_of, project.task.answers(distinct, names))), codes


def _title(project: OpenProject, row: int) -> str:
    source, local = project.items.source_of(row)
    assert source.images
    if "field" in source.reserved:
        return str(project.items.ids[row]).rpartition("#")[0]
    return Path(str(source.image_item(local)[source.images.files[0]])).stem


def _paint(canvas: Array, outline: Outline, where: Mask, value: Any) -> None:
    down, across = np.nonzero(where)
    down, across = down + outline.top, across + outline.left
    fits = (down >= 0) & (across >= 0) & (down < canvas.shape[0]) & (across < canvas.shape[1])
    canvas[down[fits], across[fits]] = value


def _write_mask(
    file: str, shape: tuple[int, ...], cells: list[dict[str, Outline]], codes: list[int], count: int
) -> None:
    """Write a mask of the cells' classes, in which 0 is the background. A colour map lets Fiji show
    the classes at once."""
    from tifffile import imwrite

    mask = np.zeros(shape, np.min_scalar_type(count))
    for cell, code in zip(cells, codes, strict=True):
        _paint(mask, cell["body"], cell["body"].inside, code + 1)
    colours = 257 * np.array([(0, 0, 0), *map(class_colour, range(255))], "u2").T
    imwrite(file, mask, compression="zlib", colormap=colours if count < 256 else None)


def _feature(item: str, cell: dict[str, Outline], code: int, classes: list[str]) -> dict[str, Any]:
    """A cell in GeoJSON, as QuPath writes a detection, or a cell if its nucleus is known."""

    def polygon(outline: Outline) -> dict[str, Any]:
        return {"type": "Polygon", "coordinates": [outline.outer_curve().tolist()]}

    nucleus = {"nucleusGeometry": polygon(cell["nucleus"])} if "nucleus" in cell else {}
    properties = {
        "objectType": "cell" if nucleus else "detection",
        "name": item,
        "classification": {"name": classes[code], "color": class_colour(code)},
    }
    return {
        "type": "Feature",
        "geometry": polygon(cell["body"]),
        **nucleus,
        "properties": properties,
    }
