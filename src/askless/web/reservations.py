"""Which items each open page holds, so that two people get different ones."""

import time
from collections.abc import Callable, Sequence
from threading import RLock
from typing import Any, NamedTuple

# A page that is open renews its hold more often than this, even in a background tab.
SECONDS_HELD = 150
# A page is idle once the others have given so many answers since its own last.
ANSWERS_UNTIL_IDLE = 6


class Hold(NamedTuple):
    items: list[str]
    until: float
    active_at: int
    """How many answers all the pages had given when this one last gave any, or was opened."""


class Reservations:
    def __init__(self) -> None:
        self._held: dict[str, Hold] = {}
        self._answers = 0
        self.lock = RLock()

    def reserve(
        self,
        page: str,
        keeps: Sequence[str],
        more: Callable[[list[str]], Sequence[Any]],
        has_answered: bool = False,
        is_in_order: bool = False,
    ) -> tuple[list[Any], list[str]]:
        """The page now holds `keeps`, and what `more` picks when told what is held anywhere. In a
        sample that `is_in_order`, all wait for the earliest item, so an idle page's are handed on.

        Gives those new items, and any of `keeps` that another page has taken since it went quiet.
        """
        with self.lock:
            now, own = time.monotonic(), self._held.pop(page, None)
            if has_answered:
                self._answers += 1
            active_at = self._answers if has_answered or not own else own.active_at
            self._held = {other: held for other, held in self._held.items() if held.until > now}
            others = {item for held in self._held.values() for item in held.items}
            kept = [item for item in keeps if item not in others]
            closed = [
                item
                for held in self._held.values()
                if not is_in_order or self._answers - held.active_at < ANSWERS_UNTIL_IDLE
                for item in held.items
            ]
            new = list(more([*closed, *kept]))
            taken = set(map(str, new))
            for held in self._held.values():
                held.items[:] = [item for item in held.items if item not in taken]
            self._held[page] = Hold([*kept, *map(str, new)], now + SECONDS_HELD, active_at)
            return new, [item for item in keeps if item in others]

    def release(self, page: str) -> None:
        with self.lock:
            self._held.pop(page, None)

    def others_are_working(self, page: str) -> bool:
        with self.lock:
            return any(held.items for other, held in self._held.items() if other != page)
