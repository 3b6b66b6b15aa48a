"""The one exception that users see, the checks that raise it, and the words of messages."""

import math
import warnings
from collections.abc import Iterable
from importlib import import_module
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from askless.callers import for_the_caller


class AsklessError(ValueError):
    """Bad input. The message is one sentence that says what to do, and nothing has changed."""

    def __str__(self) -> str:
        return for_the_caller(super().__str__())


class DataChanged(AsklessError):
    """A project's data is missing, or is no longer what the project was made from."""


class StorageError(AsklessError):
    """A disk or a database failed. The request was sound, so it may succeed if it is repeated."""


class AsklessWarning(UserWarning):
    """A notice about data that was read for one call, and so has no project to keep its account."""


class UnrecordedWarning(AsklessWarning):
    """A notice that no account has, so that commands show it too."""


class NetworkWarning(UnrecordedWarning):
    """A project goes on without its network."""


class PluginWarning(UnrecordedWarning):
    """askless goes on without a plug-in that does not work."""


def warn(sentences: Iterable[str], kind: type[Warning] = AsklessWarning) -> None:
    """The warning points at the line of the user's program that called askless."""
    own_files = (str(Path(__file__).parent),)
    for sentence in sentences:
        warnings.warn(for_the_caller(sentence), kind, skip_file_prefixes=own_files)


def check_number(
    name: str, value: object, low: float, high: float = math.inf, *, above: bool = False
) -> None:
    """Require a finite number from `low` (or above it) to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if math.isfinite(number) and low <= number <= high and not (above and number == low):
            return
    wanted = f"above {low}" if above else f"of at least {low}"
    if high < math.inf:
        wanted += f" and at most {high}"
    raise AsklessError(f"Set {name} to a number {wanted}, not {value!r}.")


def check_count(name: str, value: object, low: int) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < low:
        raise AsklessError(f"Set {name} to a whole number of at least {low}, not {value!r}.")


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    choices = list(choices)
    if value not in choices:
        raise AsklessError(f"There is no {name} {value!r}; choose from {listing(choices, 20)}.")


class MissingExtra(AsklessError):
    """A part of askless that is not installed."""


def require(extra: str, module: str, what: str = "This") -> Any:
    """Import a module that comes with one of askless's extras, for `what`."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f'{what} needs the {extra} extra; run pip install ".[{extra}]" in askless\'s folder.'
        ) from error


def listing(names: Iterable[object], most: int = 6) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
