"""The built-in strategies by name."""

from dataclasses import fields
from typing import Any

from askless.errors import AsklessError, check_choice
from askless.strategies.auto import Auto
from askless.strategies.base import Strategy
from askless.strategies.papers.kernel_synthesis import KernelSynthesis
from askless.strategies.papers.llr import LLR
from askless.strategies.papers.lvq import ActiveLVQ
from askless.strategies.papers.margin_svm import MarginSVM
from askless.strategies.papers.pbac import PBAC
from askless.strategies.papers.representative_svm import RepresentativeSVM
from askless.strategies.papers.synthesis import Synthesis
from askless.strategies.papers.uncertainty import Uncertainty
from askless.strategies.random import Random

STRATEGIES: dict[str, type[Any]] = {
    "auto": Auto,
    "pbac": PBAC,
    "synthesis": Synthesis,
    "kernel-synthesis": KernelSynthesis,
    "random": Random,
    "uncertainty": Uncertainty,
    "llr": LLR,
    "margin-svm": MarginSVM,
    "representative-svm": RepresentativeSVM,
    "lvq": ActiveLVQ,
}
DEFAULT = "auto"


def by_name(name: str | None, /, **settings: Any) -> Strategy:
    name = DEFAULT if name is None else name
    check_choice("strategy", name, STRATEGIES)
    known = [field.name for field in fields(STRATEGIES[name])]
    if settings and not known:
        raise AsklessError(f"The strategy {name} has no settings; leave them out.")
    for setting in settings:
        check_choice(f"{name} setting", setting, known)
    return STRATEGIES[name](**settings)
