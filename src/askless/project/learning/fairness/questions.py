"""The items that askless has handed out lately, by which an answer is known to be to a question.

Asking takes no step, so these are not in the log. A saved project notes them in its cache, because
the command that tells is another process than the one that asked. Without the note, an answer is
judged like any other whose choice is unknown.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from askless.labels import Chosen
from askless.project.history.state import State

LONGEST_NOTES = 1 << 20
# Answers may pass over this share of a batch's items, and a few more. Beyond that, they were picked
# from among them. Answers that come one at a time may be in any order, so they get more room.
SHARE_PASSED_OVER = 0.3
PASSED_BY_MANY = 3
PASSED_BY_ONE = 30


class Batch(NamedTuple):
    fit: int
    """An update gives the items other rows, and the project another fit."""
    chosen: str
    rows: list[int]


class Place(NamedTuple):
    batch: Batch
    at: int


class Questions:
    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._read_up_to = 0
        self._latest: dict[int, Place] = {}
        """For each row, the latest batch that had it, and its place there."""

    def note(self, state: State, rows: Sequence[int], chosen: Chosen) -> None:
        batch = Batch(state.pool.fit, chosen.value, list(rows))
        self._take_in(batch)
        if self._file and rows:
            with suppress(OSError):
                with self._file.open("a") as stream:
                    is_full = stream.tell() > LONGEST_NOTES
                    stream.write(json.dumps(batch) + "\n")
                if is_full:
                    self._file.write_text(json.dumps(batch) + "\n")

    def how_chosen(self, state: State, rows: Sequence[int]) -> dict[int, Chosen]:
        """Of the rows that one step answers, those that count as handed out, each with how."""
        new = {row for row in rows if not state.answer_of(row)}
        if new - self._latest.keys():
            self._read_notes()
        by_batch: dict[int, list[int]] = {}
        for row in new & self._latest.keys():
            by_batch.setdefault(id(self._latest[row].batch), []).append(row)
        found: dict[int, Chosen] = {}
        for own in by_batch.values():
            batch = self._latest[own[0]].batch
            last = max(self._latest[row].at for row in own)
            passed = sum(
                row not in new and row not in state.skipped and not state.answer_of(row)
                for row in batch.rows[:last]
            )
            allowed = SHARE_PASSED_OVER * last + (PASSED_BY_MANY if len(own) > 1 else PASSED_BY_ONE)
            if batch.fit == state.pool.fit and passed <= allowed:
                found |= dict.fromkeys(own, Chosen(batch.chosen))
        return found

    def _take_in(self, batch: Batch) -> None:
        self._latest |= {row: Place(batch, at) for at, row in enumerate(batch.rows)}

    def _read_notes(self) -> None:
        if not self._file:
            return
        with suppress(OSError), self._file.open("rb") as stream:
            if self._file.stat().st_size >= self._read_up_to:  # Or else it has been started afresh.
                stream.seek(self._read_up_to)
            for line in stream:
                with suppress(ValueError, TypeError):
                    fit, chosen, rows = json.loads(line)
                    self._take_in(Batch(fit, Chosen(chosen).value, list(map(int, rows))))
            self._read_up_to = stream.tell()
