"""The strategy and learner that a project uses, and how they are remembered."""

from dataclasses import asdict
from typing import Any

import numpy as np

from askless.errors import AsklessError, listing
from askless.labels import Task
from askless.learners import ScikitLearner
from askless.strategies import STRATEGIES, Auto, Strategy, by_name


class Methods:
    """A user's own objects are code, which is never stored: they must be handed over again."""

    def __init__(self, strategy: Any, learner: Any, saved: dict[str, Any] | None = None) -> None:
        if learner is not None:
            ScikitLearner.check(learner)
        self._own_learner = saved["learner"] if saved and learner is None else None
        self._own_strategy = None
        if strategy is None and saved and saved["settings"] is None:
            self._own_strategy = saved["strategy"]
        elif strategy is None and saved:
            strategy = by_name(saved["strategy"], **saved["settings"])
        if strategy is None or isinstance(strategy, str):
            strategy = by_name(strategy)
        if not isinstance(strategy, Strategy):
            raise AsklessError("Give a strategy's name, or an object from askless.strategies.")
        self.strategy: Strategy = strategy
        self.learner = learner

    def to_json(self) -> dict[str, Any]:
        strategy: Any = self.strategy
        name = next((name for name, kind in STRATEGIES.items() if type(strategy) is kind), None)
        settings = asdict(strategy) if name else None
        if settings and any(map(callable, settings.values())):
            name = settings = None
        return {
            "strategy": self._own_strategy or name or type(strategy).__name__,
            "settings": settings and {key: np.array(v).item() for key, v in settings.items()},
            "learner": self._own_learner if self.learner is None else type(self.learner).__name__,
        }

    @property
    def has_strategy(self) -> bool:
        return self._own_strategy is None

    @property
    def has_learner(self) -> bool:
        return self._own_learner is None and (self.has_strategy or self.learner is not None)

    def uses_committee(self, task: Task) -> bool:
        """Whether the default learner predicts even where there are no guesses."""
        return task.is_multi_label or (isinstance(self.strategy, Auto) and self.learner is None)

    def check_can_serve(self, task: Task) -> None:
        if not task.is_multi_label:
            return
        if not self.strategy.takes_several_labels:
            able = listing(name for name, kind in STRATEGIES.items() if kind.takes_several_labels)
            raise AsklessError(
                f"The strategy {self.to_json()['strategy']} takes one label an item; with"
                f" --multi-label, choose from {able}."
            )
        self.check_learner_is_built_in("take several labels an item")

    def check_learner_is_built_in(self, to: str = "weigh guesses") -> None:
        if self.learner is not None or self._own_learner:
            raise AsklessError(f"Only askless's own learner can {to}; leave yours out.")

    def check_strategy(self) -> None:
        _require("strategy", self._own_strategy)

    def check_learner(self) -> None:
        _require("learner", self._own_learner)
        _require("strategy", self._own_strategy if self.learner is None else None)


def _require(role: str, missing: str | None) -> None:
    if missing:
        raise AsklessError(
            f"This project uses its own {role}, {missing}; open it in Python with"
            f" Project.open(path, {role}=...)."
        )
