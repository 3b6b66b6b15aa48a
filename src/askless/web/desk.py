"""Which item each open page is showing, so that two people get different ones."""

import time
from threading import Lock
from typing import Any

from askless.project import Project

SECONDS_RESERVED = 600


class Desk:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._held: dict[str, tuple[Any, float]] = {}
        self._lock = Lock()

    def next_for(self, page: str, wanted: Any = None) -> Any:
        """Reserve `wanted`, or else the next question, in place of what the page held."""
        with self._lock:
            now = time.monotonic()
            self._held = {
                other: (item, until)
                for other, (item, until) in self._held.items()
                if other != page and until > now
            }
            if wanted is None:
                taken = [item for item, _ in self._held.values()]
                wanted = next(iter(self._project.ask(exclude=taken)), None)
            if wanted is not None:
                self._held[page] = wanted, now + SECONDS_RESERVED
            return wanted

    def release(self, page: str) -> None:
        with self._lock:
            self._held.pop(page, None)

    def others_are_working(self, page: str) -> bool:
        return any(other != page for other in self._held)
