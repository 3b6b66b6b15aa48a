"""The log, written through the store and followed by a ledger."""

from collections.abc import Sequence

from askless.errors import AsklessError
from askless.project.ledger import Ledger
from askless.store import Entry, Store

# The first action holds what the project was made with, and can't be undone.
OPENING_ACTION = 1


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ledger = Ledger()
        self._standing: dict[int, list[Entry]] = {}
        self._last = 0

    def ledger(self) -> Ledger:
        """The state now, including what other processes have written."""
        undone = False
        for action, entries in self._store.actions_after(self._last).items():
            self._last = action
            if entries[0].kind == "undo":
                self._standing.pop(entries[0].value, None)
                undone = True
            else:
                self._standing[action] = entries
                for entry in entries:
                    self._ledger.apply(entry)
        if undone:
            self._ledger = Ledger()
            for entries in self._standing.values():
                for entry in entries:
                    self._ledger.apply(entry)
        return self._ledger

    def record(self, entries: Sequence[Entry], key: str | None = None) -> None:
        """Save one action, unless one with this key is already saved."""
        with self._store.writing():
            if entries and not self.has(key):
                self._store.append(entries, key)

    def undo(self, of: str | None, who: str | None, key: str | None) -> list[Entry]:
        """Withdraw the action with the key `of`, or else the latest, and return its entries."""
        with self._store.writing():
            if self.has(key):
                return []
            self.ledger()
            steps = (
                number
                for number, (entry, *_) in reversed(self._standing.items())
                if entry.kind != "join" and (who is None or entry.who in (None, who))
            )
            latest = next(steps, None)
            action = latest if of is None else self._store.action_with(of)
            if action == OPENING_ACTION or action not in self._standing:
                raise AsklessError("There is nothing to undo; answer or skip an item first.")
            self._store.append([Entry("undo", value=action)], key)
            return self._standing[action]

    def history(self) -> list[tuple[int, str, list[Entry]]]:
        """The actions that stand, oldest first, each with its number and its time."""
        self.ledger()
        times = self._store.times()
        return [(number, times[number], entries) for number, entries in self._standing.items()]

    @property
    def position(self) -> int:
        """The number of the latest action, which any change to the project raises."""
        self.ledger()
        return self._last

    def has(self, key: str | None) -> bool:
        return key is not None and self._store.action_with(key) is not None
