"""The options for reading that the Data view can change, and the control that suits each."""

from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, Literal

from askless.errors import AsklessError, check_choice
from askless.project.data.dataset import Dataset
from askless.results import Reading
from askless.screen import PLATE_SHAPES
from askless.segmentation.choice import DEFAULT, TAUGHT, WATERSHED
from askless.segmentation.others import CELLPOSE, SEGMENTER_PLUGINS


@dataclass(frozen=True)
class Control:
    title: str
    kind: Literal["choice", "number", "text"]
    choices: list[tuple[str, str]] = field(default_factory=list)
    """Each is a value and its words."""
    example: str = ""
    value: str = ""
    """The present one, if it is known."""


YES_OR_NO = ("cells", "border_cells", "header")
NUMBERS = {"diameter": float, "pixel_size": float, "wells": int}
# No option that takes a path is here, as the page must not lead to other files than the project's.
CONTROLS = {
    "cells": Control("Items", "choice", [("yes", "Cells"), ("no", "Whole images")]),
    "segmenter": Control("Segmenter", "choice"),
    "nuclei": Control("Channel of the nuclei", "choice"),
    "diameter": Control("Usual width in pixels", "number"),
    "pixel_size": Control("A pixel's width in micrometres", "number"),
    "border_cells": Control("Cells at the border", "choice", [("yes", "Kept"), ("no", "Left out")]),
    "channels": Control("Channels' names", "text", example="DNA,GFP or none"),
    "pattern": Control(
        "Pattern of the files' names", "text", example=r"(?P<well>[A-P]\d+)_(?P<channel>\w+)"
    ),
    "stack": Control(
        "A TIFF's pages",
        "choice",
        [("depth", "Depths"), ("time", "Time points"), ("channels", "Channels")],
    ),
    "wells": Control("Plate", "choice", [(str(size), f"{size} wells") for size in PLATE_SHAPES]),
    "table": Control("Table to read", "text", example="Its name"),
    "header": Control("First row", "choice", [("yes", "Names the columns"), ("no", "Is an item")]),
    "separator": Control(
        "Between the cells",
        "choice",
        [
            (",", "Commas"),
            (";", "Semicolons"),
            ("\t", "Tabs"),
            ("|", "Bars"),
            (" ", "Spaces"),
            ("none", "Nothing: each line is a text"),
        ],
    ),
    "encoding": Control("Encoding", "text", example="utf-8, gbk or cp1251"),
}


def control_for(option: str, dataset: Dataset, reading: Reading) -> Control:
    """With its present value, and the choices that depend on the data or on what is installed."""
    control, images = CONTROLS[option], dataset.record.images
    present = dataset.record.options.get(option)
    if images and option in ("cells", "nuclei", "diameter", "pixel_size", "stack"):
        present = getattr(images, option)
    if option == "nuclei":
        count = dataset.account.counts.get("channel", 3)  # A photograph's are not counted.
        names = reading["channels"] or [f"channel{at + 1}" for at in range(count)]
        control = replace(control, choices=[(name, name) for name in names])
    elif option == "segmenter":
        control, present = replace(control, choices=_segmenters()), reading["segmenter"]
    elif option == "border_cells" and images:
        present = not images.leaves_out_border_cells
    elif option == "channels":
        present = present or reading["channels"]
    return replace(control, value=_as_text(present))


def value_of(option: str, text: str) -> Any:
    """What a control holds, as the option takes it."""
    check_choice("option", option, CONTROLS)
    if not text:
        raise AsklessError("Give a value first.")
    if option in YES_OR_NO:
        check_choice("value", text, ["yes", "no"])
        return text == "yes"
    if option == "segmenter":
        check_choice("segmenter", text, [name for name, _ in _segmenters()])
    try:
        return NUMBERS[option](text) if option in NUMBERS else text
    except ValueError:
        raise AsklessError(f"Give a number, not {text!r}.") from None


def _segmenters() -> list[tuple[str, str]]:
    choices = [
        (DEFAULT, "askless's own"),
        (TAUGHT, "Taught by you"),
        (WATERSHED, "Threshold and watershed"),
    ]
    if find_spec("cellpose"):
        choices.append((CELLPOSE, "Cellpose"))
    return choices + [(name, name) for name in SEGMENTER_PLUGINS.names]


def _as_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:g}"
        case list():
            return ",".join(value)
    return str(value)
