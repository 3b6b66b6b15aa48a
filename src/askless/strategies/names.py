"""The built-in strategies by name."""

from dataclasses import fields
from typing import Any

from askless.errors import AsklessError, check_choice
from askless.strategies.base import Strategy
from askless.strategies.pbac import PBAC
from askless.strategies.random import Random
from askless.strategies.synthesis import Synthesis

STRATEGIES: dict[str, type[Any]] = {"pbac": PBAC, "synthesis": Synthesis, "random": Random}
DEFAULT = "pbac"


def by_name(name: str | None, /, **settings: Any) -> Strategy:
    name = DEFAULT if name is None else name
    check_choice("strategy", name, STRATEGIES)
    known = [field.name for field in fields(STRATEGIES[name])]
    if settings and not known:
        raise AsklessError(f"The strategy {name} has no settings; leave them out.")
    for setting in settings:
        check_choice(f"{name} setting", setting, known)
    return STRATEGIES[name](**settings)
