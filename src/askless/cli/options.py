"""Arguments and options that commands share, and the projects that they name."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.api import Project


Data = Annotated[
    list[Path],
    Argument(metavar="DATA", help="Tables or arrays, or a folder of tables, images or texts."),
]
Folder = Annotated[Path, Argument(metavar="DIR", help="The project's folder.")]
Output = Annotated[
    Path, Option("--output", "-o", help="A .csv, .csv.gz, .tsv, .parquet, .jsonl or .xlsx file.")
]
LabelColumn = Annotated[
    str | None, Option("--label", metavar="COL", help="A column of answers that you already have.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A setting of the strategy. May be repeated."),
]
Who = Annotated[str | None, Option(metavar="NAME", help="Whose step this is.")]
Count = Annotated[int, Option("-n", help="How many items.")]
Seed = Annotated[int | None, Option(help="Fixes every random choice.", show_default="0")]
Port = Annotated[int | None, Option(help="The port to listen on.", show_default="8765, if free")]
Browser = Annotated[bool, Option(help="Open the page in a browser.")]
HitClass = Annotated[
    str | None,
    Option(
        "--class",
        metavar="NAME",
        help="The class that makes a hit.",
        show_default="by the controls",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler to do the long work.")
]


def _option(kind: Any, panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return Annotated[kind | None, Option(*names, metavar=metavar, help=text, rich_help_panel=panel)]


TEXT_FILES = {
    "encoding": _option(str, "Reading", "NAME", "Of text files, such as gbk or cp1251."),
    "separator": _option(str, "Reading", "MARK", "Between cells, or none for a text on each line."),
}
READING = TEXT_FILES | {
    "header": _option(bool, "Reading", None, "Whether a table's first row names its columns."),
    "table": _option(str, "Reading", "NAME", "The sheet, table, array or CellProfiler object."),
    "images": _option(Path, "Reading", "DIR", "Where the images are that the data names."),
    "cells": _option(bool, "Reading", None, "Segment images into cells, or leave them whole."),
    "nuclei": _option(str, "Reading", "CHANNEL", "The nuclear stain, by name or number."),
    "diameter": _option(float, "Reading", "PIXELS", "The width of a usual nucleus."),
    "pattern": _option(str, "Reading", "REGEX", "For file names, with groups such as well."),
    "channels": _option(str, "Reading", "A,B", "The channels' names in order, or none."),
    "stack": _option(str, "Reading", "KIND", "A plain TIFF's pages: depth, time or channels."),
    "wells": _option(int, "Reading", "N", "The plate's size, where names only number its wells."),
    "segmenter": _option(str, "Reading", "NAME_OR_FILE", "A saved segmenter, or cellpose."),
    "pixel_size": _option(float, "Reading", "MICROMETRES", "The width of a pixel."),
    "border_cells": _option(
        bool, "Reading", None, "Ask about and count cells at a field's border."
    ),
    "masks": _option(Path, "Reading", "DIR", "Your own masks of the cells, named as the fields."),
    "plate_map": _option(Path, "Reading", "FILE", "A table with a row for each well."),
}
SEGMENTING = {
    name: READING[name]
    for name in ("segmenter", "nuclei", "diameter", "pattern", "channels", "stack", "wells")
}
OWN_FEATURES = {
    "features": _option(Path, "Features", "FILE", "Your own features, with a row for each item.")
}
FEATURES = OWN_FEATURES | {
    "use": _option(list[str], "Features", "COLS", "Learn from these only. * matches anything."),
    "ignore": _option(list[str], "Features", "COLS", "Do not learn from these."),
    "normalise_by": _option(str, "Features", "COL", "Remove plate or batch effects; or none."),
    "network": _option(str, "Features", "NAME", "A pretrained image network, its folder, or none."),
    "text_model": _option(str, "Features", "NAME", "A sentence model, its folder, or none."),
}
GUESSES = {
    "guesses": _option(str, "Guesses", "COL_OR_FILE", "Labels to start from, which may be wrong."),
    "guess_confidence": _option(str, "Guesses", "COL", "How sure each of those is."),
}
MAKING = GUESSES | {
    "project": _option(Path, "Project", "DIR", "The project's folder. [default: DATA.askless]"),
    "id_column": _option(str, "Project", "COL", "The column of item ids.", "--id"),
    "label_column": _option(str, "Project", "COL", "Answers that you already have.", "--label"),
    "classes": _option(
        str, "Project", "A,B", "Classes to start with, or a table with descriptions."
    ),
    "multi_label": _option(
        bool, "Project", None, "An item may have several labels.", "--multi-label"
    ),
    "use_names": _option(bool, "Project", None, "Compare texts with the classes' names."),
    "show": _option(list[str], "Project", "COLS", "The columns that the expert sees."),
    "strategy": _option(str, "Project", "NAME", "auto, pbac, synthesis and others."),
    "settings": _option(list[str], "Project", "NAME=VALUE", "A setting of it.", "--set"),
    "seed": _option(int, "Project", "N", "Fixes every random choice."),
}


def taking[Command: Callable[..., None]](*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Give a command these groups of options, which arrive in its `**options`."""

    def add(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        shared = {name: kind for group in groups for name, kind in group.items()}
        for name, kind in shared.items():
            own.append(
                inspect.Parameter(
                    name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
                )
            )
        vars(command)["__signature__"] = inspect.Signature(own)
        command.__annotations__ |= shared
        return command

    return add


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed, with lists of columns split at their commas."""
    typed = {name: value for name, value in options.items() if value is not None}
    return typed | {
        name: names_in(typed[name]) for name in typed.keys() & {"use", "ignore", "show"}
    }


def names_in(lists: list[str]) -> list[str]:
    return [name.strip() for each in lists for name in each.split(",") if name.strip()]


def one_or_many(data: list[Path]) -> Path | list[Path]:
    return data[0] if len(data) == 1 else data


def default_folder(data: Path) -> Path:
    return Path(f"{data if data.name not in ('', '..') else data.resolve()}.askless")


def is_model(path: Path) -> bool:
    from askless.project import is_project

    return path.suffix == ".npz" and not is_project(default_folder(path))


def open_project(path: Path, scheduler: str | None = None) -> Project:
    """The project at `path`, or the one that `label` keeps for the data there."""
    from askless.api import Project
    from askless.project import is_project

    beside = not is_project(path) and is_project(default_folder(path))
    return Project.open(default_folder(path) if beside else path, scheduler=scheduler)


def check_output(project: Project, file: Path, *endings: str) -> None:
    """Refuse an output of the wrong kind, or one that would replace the project's data."""
    from askless.api import shared_by
    from askless.export import files

    shared_by(project).read(files.check_output, file, endings or files.TABLE_ENDINGS)


def choose_strategy(name: str | None, settings: list[str] | None) -> Any:
    from askless.strategies import by_name

    values: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, text = setting.partition("=")
        if not equals:
            raise AsklessError(f"Write the setting {setting!r} as NAME=VALUE.")
        key = key.replace("-", "_")
        values[key] = text
        with suppress(ValueError):
            values[key] = float(text)
            values[key] = json.loads(text)
    return by_name(name, **values)


def aim_in(text: str) -> float | None:
    if text.strip().lower() == "none":
        return None
    try:
        return round(float(text.strip().removesuffix("%")) / (100 if "%" in text else 1), 12)
    except ValueError:
        raise AsklessError(f"Give the aim as a share such as 0.95, not {text!r}.") from None
