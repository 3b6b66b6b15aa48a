"""Arguments and options that commands share, and the projects that they name."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.project import Project

Data = Annotated[Path, Argument(metavar="DATA", help="A CSV table, plain or gzipped, or a .npy.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="The project's folder.")]
Output = Annotated[
    Path, Option("--output", "-o", help="A .csv, .csv.gz, .tsv, .parquet, .jsonl or .xlsx file.")
]
NewFolder = Annotated[
    Path | None, Option("--project", help="The project's folder.", show_default="DATA.askless")
]
IdColumn = Annotated[str | None, Option("--id", metavar="COL", help="The column of item ids.")]
LabelColumn = Annotated[
    str | None, Option("--label", metavar="COL", help="A column of answers that you already have.")
]
Classes = Annotated[str | None, Option(metavar="A,B", help="Classes to start with.")]
StrategyName = Annotated[
    str | None, Option("--strategy", metavar="NAME", help="auto, pbac, synthesis and others.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="A setting of the strategy. May be repeated."),
]
Count = Annotated[int, Option("-n", help="How many items.")]
Seed = Annotated[int | None, Option(help="Fixes every random choice.", show_default="0")]
Port = Annotated[int | None, Option(help="The port to listen on.", show_default="8765, if free")]
Browser = Annotated[bool, Option(help="Open the page in a browser.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def default_folder(data: Path) -> Path:
    return Path(f"{data}.askless")


def open_project(path: Path) -> "Project":
    """The project at `path`, or the one that `label` keeps for the data file there."""
    from askless.project import Project

    return Project.open(default_folder(path) if default_folder(path).is_dir() else path)


def choose_strategy(name: str | None, settings: list[str] | None) -> Any:
    from askless.project import make_strategy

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
    return make_strategy(name, **values)
