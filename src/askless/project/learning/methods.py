"""The strategy and learner that a project uses, and how they are remembered."""

from dataclasses import asdict, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from askless.errors import AsklessError, listing
from askless.labels import Task
from askless.learners import ScikitLearner
from askless.plugins import BrokenPlugin
from askless.project.data.records import SavedMethods
from askless.strategies import STRATEGIES, Auto, Strategy, by_name, names
from askless.strategies.registry import name_of


class Methods:
    """A user's own objects are code, which is never stored: they must be handed over again."""

    def __init__(self, strategy: Any, learner: Any, saved: SavedMethods | None = None) -> None:
        """`strategy` and `learner` are the user's, and take the place of any that were `saved`."""
        if learner is not None:
            ScikitLearner.check(learner)
        self.learner = learner
        self._own_learner = saved["learner"] if saved and learner is None else None
        self._saved = saved if strategy is None else None
        self._given = None
        if not self._saved:
            self._given = by_name(strategy) if isinstance(strategy, str | None) else strategy
            if not isinstance(self._given, Strategy):
                raise AsklessError("Give a strategy's name, or an object from askless.strategies.")

    @property
    def strategy(self) -> Strategy:
        """The default one stands in for one that can't be had, where only its loop is needed."""
        return self._given or self._remade[0]

    @cached_property
    def _remade(self) -> tuple[Strategy, str | None]:
        """The saved strategy; or else the default, and why the saved one can't be had. A plug-in is
        imported only here, so that opening a project runs none."""
        assert self._saved
        name, settings = self._saved["strategy"], self._saved["settings"]
        if settings is None:
            return by_name(None), _hand_over("strategy", name)
        try:
            return by_name(name, **settings), None
        except BrokenPlugin as error:
            return by_name(None), str(error)
        except AsklessError:
            if name in names():
                raise
            return by_name(None), (
                f"This project uses the strategy {name}, which is a plug-in; install its package."
            )

    def to_json(self) -> SavedMethods:
        learner = self._own_learner if self.learner is None else type(self.learner).__name__
        if self._saved:
            return self._saved | {"learner": learner}
        strategy: Any = self.strategy
        settings = asdict(strategy) if is_dataclass(strategy) else {}  # type: ignore[arg-type]
        if not (name := name_of(strategy)) or not all(map(_is_plain, settings.values())):
            return {"strategy": type(strategy).__name__, "settings": None, "learner": learner}
        plain = {key: np.array(value).item() for key, value in settings.items()}
        return {"strategy": name, "settings": plain, "learner": learner}

    @property
    def has_strategy(self) -> bool:
        return self._given is not None or self._remade[1] is None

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
        if not self.has_strategy:
            raise AsklessError(self._remade[1])

    def check_learner(self) -> None:
        if self._own_learner:
            raise AsklessError(_hand_over("learner", self._own_learner))
        if self.learner is None:
            self.check_strategy()


def _is_plain(setting: Any) -> bool:
    return setting is None or isinstance(setting, str | int | float | np.generic)


def _hand_over(role: str, name: str) -> str:
    return (
        f"This project uses its own {role}, {name}; open it in Python with"
        f" Project.open(path, {role}=...)."
    )
