"""The one exception that users see, and the checks that raise it."""

import math
from collections.abc import Iterable
from importlib import import_module
from numbers import Integral, Real
from typing import Any


class AsklessError(ValueError):
    """Bad input. The message is one sentence that says what to do, and nothing has changed."""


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
        raise AsklessError(f"There is no {name} {value!r}; choose from {listing(choices, 12)}.")


def require(extra: str, module: str) -> Any:
    """Import a module that comes with one of askless's extras."""
    try:
        return import_module(module)
    except ImportError as error:
        raise AsklessError(
            f'This needs the {extra} extra; run pip install ".[{extra}]" in askless\'s folder.'
        ) from error


def listing(names: Iterable[object], most: int = 6) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
