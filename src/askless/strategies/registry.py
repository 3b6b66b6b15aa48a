"""The strategies by name: the built-in ones, and those that other packages add."""

from dataclasses import fields, is_dataclass
from typing import Any

from askless.errors import AsklessError, check_choice
from askless.plugins import Plugins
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


def _is_a_strategy(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Strategy)


STRATEGY_PLUGINS = Plugins[type[Any]](
    "askless.strategies", "strategy", _is_a_strategy, "subclass of Strategy"
)


def names() -> list[str]:
    """Every strategy's name. A plug-in can't take that of a built-in one."""
    return list(dict.fromkeys([*STRATEGIES, *STRATEGY_PLUGINS.names]))


def name_of(strategy: Strategy) -> str | None:
    """The name by which `by_name` makes a strategy of this kind, if there is one."""
    for name, kind in STRATEGIES.items():
        if type(strategy) is kind:
            return name
    plugins = STRATEGY_PLUGINS.from_package_of(type(strategy))
    return next((name for name, kind in plugins.items() if type(strategy) is kind), None)


def by_name(name: str | None, /, **settings: Any) -> Strategy:
    name = DEFAULT if name is None else name
    if name in STRATEGIES:
        return _made(name, STRATEGIES[name], settings)
    check_choice("strategy", name, names())
    kind = STRATEGY_PLUGINS.load(name)
    with STRATEGY_PLUGINS.blaming(name):
        return _made(name, kind, settings)


def _made(name: str, kind: type[Any], settings: dict[str, Any]) -> Strategy:
    known = [field.name for field in fields(kind)] if is_dataclass(kind) else []
    if settings and not known:
        raise AsklessError(f"The strategy {name} has no settings; leave them out.")
    for setting in settings:
        check_choice(f"{name} setting", setting, known)
    return kind(**settings)
