"""CellProfiler Analyst's .properties files."""

import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath


def read_properties(file: Path) -> dict[str, str]:
    """The file's plain settings. Filters and gates are Python, and are never run."""
    lines = file.read_text(errors="replace").splitlines()
    pairs = (line.partition("=") for line in lines if not line.lstrip().startswith("#"))
    return {name.strip(): value.strip() for name, _, value in pairs if value.strip()}


def database_of(file: Path) -> Path | None:
    """The database that the file names, or None if these are some other program's properties."""
    properties = read_properties(file)
    if not properties.keys() & {"db_type", "db_sqlite_file", "image_table", "object_table"}:
        return None
    recorded = properties.get("db_sqlite_file", "")
    beside = file.parent / PureWindowsPath(recorded).name
    return beside if beside.is_file() else file.parent / recorded


def listed(properties: dict[str, str], name: str) -> list[str]:
    """Values are set apart by commas, or by backticks where they hold commas themselves."""
    text = properties.get(name, "")
    values = text.split("`")[1::2] if "`" in text else text.split(",")
    return [value.strip() for value in values if value.strip()]


def ignored_columns(properties: dict[str, str], columns: Iterable[str]) -> list[str]:
    """Analyst takes each entry as a regular expression for a whole name."""
    patterns = []
    for entry in listed(properties, "classifier_ignore_columns"):
        try:
            patterns.append(re.compile(entry))
        except re.error:
            patterns.append(re.compile(re.escape(entry)))
    return [name for name in columns if any(pattern.fullmatch(name) for pattern in patterns)]
