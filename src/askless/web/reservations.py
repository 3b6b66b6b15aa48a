"""Which items each open page holds, so that two people get different ones."""

import time
from collections.abc import Callable, Sequence
from threading import RLock
from typing import Any

# A page that is open renews its hold more often than this, even in a background tab.
SECONDS_HELD = 150


class Reservations:
    def __init__(self) -> None:
        self._held: dict[str, tuple[list[str], float]] = {}
        self.lock = RLock()

    def reserve(
        self, page: str, keeps: Sequence[str], more: Callable[[list[str]], Sequence[Any]]
    ) -> tuple[list[Any], list[str]]:
        """The page now holds `keeps`, and what `more` picks when told what is held anywhere.

        Gives those new items, and any of `keeps` that another page has taken since it went quiet.
        """
        with self.lock:
            now = time.monotonic()
            self._held = {p: held for p, held in self._held.items() if p != page and held[1] > now}
            others = {item for items, _ in self._held.values() for item in items}
            kept = [item for item in keeps if item not in others]
            new = list(more([*others, *kept]))
            self._held[page] = [*kept, *map(str, new)], now + SECONDS_HELD
            return new, [item for item in keeps if item in others]

    def release(self, page: str) -> None:
        with self.lock:
            self._held.pop(page, None)

    def others_are_working(self, page: str) -> bool:
        with self.lock:
            return any(items for other, (items, _) in self._held.items() if other != page)
