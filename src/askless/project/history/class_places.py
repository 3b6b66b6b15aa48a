"""Each class's place, which gives it a key and a colour unless the user has chosen others."""

from collections.abc import Iterable
from itertools import count

from askless.labels.styles import DIGITS
from askless.project.history.state import State
from askless.store import Step


class Places:
    """The classes' places. They follow every step that was ever saved, so that no undo moves
    another class's key."""

    def __init__(self) -> None:
        self._places: dict[str, int] = {}
        """Each class's place. A class that is gone keeps it until another takes it."""
        self._latest: set[str] = set()
        """The classes when places were last given out."""

    def follow(self, step: Step, state: State) -> None:
        """The step has just been applied to the state."""
        kind, _, value, _ = step.entries[0]
        if kind == "rename":
            old, new = map(str, value)
            # The old name keeps the place too, in case of an undo. A merged class only leaves it.
            if old in self._places and new not in state.merged_into and not _is_digit(new):
                self._places[new] = self._places[old]
        if kind == "rename" or not state.mentioned <= self._latest:
            now = self.of(state.classes)
            given = {at for name, at in now.items() if self._places.get(name) != at}
            self._places = {name: at for name, at in self._places.items() if at not in given} | now
            self._latest = set(now)

    def of(self, classes: Iterable[str]) -> dict[str, int]:
        names, holders = list(classes), dict[int, str]()
        for name in names:
            if name in self._places:
                holders.setdefault(self._places[name], name)
        placed = set(holders.values())
        new = [name for name in names if name not in placed]
        for name in filter(_is_digit, new):
            own = DIGITS.index(name)
            if own in holders:  # Any other digit would be taken for its name, so it gets none.
                own = next(at for at in count(len(DIGITS)) if at not in holders)
            holders[own] = name
        free = (at for at in count() if at not in holders)
        for name in new:
            if not _is_digit(name):
                holders[next(free)] = name
        place_of = {name: at for at, name in holders.items()}
        return {name: place_of[name] for name in names}


def _is_digit(name: str) -> bool:
    return len(name) == 1 and name in DIGITS
