"""Options and commands in messages, spelt as whoever reads them would type them.

Every message is written once, as for the command line. For a Python program, `--plate-map`
becomes `plate_map=`, and `askless update` becomes `project.update()`.
"""

import re
from collections.abc import Iterable

# Each of these is the argument of the same name. Any other `--word` may be the user's own text.
WITH_A_VALUE = (
    "channels", "chosen", "control", "diameter", "encoding", "features", "guess-confidence",
    "guesses", "header", "ignore", "images", "masks", "network", "normalise-by", "nuclei",
    "pattern", "pixel-size", "plate-map", "port", "proxy-url", "segmenter", "separator", "stack",
    "table", "text-model", "to", "use", "wells",
)  # fmt: skip
ARGUMENTS = {
    **{name: f"{name.replace('-', '_')}=" for name in WITH_A_VALUE},
    "id": "id_column=",
    "label": "label_column=",
    "cells": "cells=True",
    "no-cells": "cells=False",
    "border-cells": "border_cells=True",
    "no-border-cells": "border_cells=False",
    "multi-label": "multi_label=True",
    "no-use-names": "use_names=False",
    "notes": "notes=True",
}
CALLS = {
    "`askless init`": "`askless.Project(data, path)`",
    "`askless ask` prints": "`project.sheet()` gives",
}
# A word after an option is its value if it can't be a word of the sentence.
VALUE = r"none|raw|table|\d+(?:\.\d+)?|[\w.-]+(?:[,/][\w.-]*\w)+"
OPTION = re.compile(rf"(?<![\w'\"-])--([a-z]+(?:-[a-z]+)*)(?![\w-])(?: ({VALUE})\b)?")
COMMAND = re.compile(r"`askless ([a-z-]+)`")

_is_the_command_line = False


def speak_as_the_command_line() -> None:
    """For the rest of this process."""
    global _is_the_command_line
    _is_the_command_line = True


def for_the_caller(message: str) -> str:
    if _is_the_command_line:
        return message
    for command, call in CALLS.items():
        message = message.replace(command, call)
    message = COMMAND.sub(lambda found: f"`project.{found[1].replace('-', '_')}()`", message)
    return OPTION.sub(_as_an_argument, message)


def each_for_the_caller(messages: Iterable[str]) -> list[str]:
    return [for_the_caller(message) for message in messages]


def _as_an_argument(found: re.Match[str]) -> str:
    option, value = found.groups()
    if (argument := ARGUMENTS.get(option)) is None:
        return found[0]
    if value is None:
        return argument
    if not argument.endswith("="):
        return f"{argument} {value}"
    is_a_number = value.replace(".", "").isdigit()
    return argument + (value if is_a_number else f'"{value}"')
