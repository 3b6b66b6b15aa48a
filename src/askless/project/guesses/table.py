"""Each item's guess, as a project's store and a saved model hold it."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.errors import AsklessError, listing
from askless.labels import NO_LABEL, Answer, Label, classes_in, name_of
from askless.learners.guesses import FOLDS, NO_GUESS, Guesses
from askless.project.data.items_change import ItemsChange
from askless.project.guesses.record import GuessRecord
from askless.readers.guesses import GuessSheet
from askless.store import Entry, Store

# Confidence is ranked among so many of its quantiles, and the rank is stored in one signed byte.
KNOTS = 65
LEVELS = 127


class StandingGuesses(NamedTuple):
    record: GuessRecord
    by_row: Guesses
    """The guess for every row of the pool, under the classes' present names."""
    knots: Floats
    """The quantiles of the confidence that came with them."""

    @classmethod
    def load(cls, store: Store, record: GuessRecord, pool: ItemsChange) -> Self:
        saved, size, valid = store.arrays(record.number), sum(pool.sizes), record.rows_in(pool)
        targets, classes = _present_targets(saved["targets"], record.names)
        codes, sureness = np.full(size, NO_GUESS, "i4"), np.zeros(size, "f2")
        codes[:valid] = saved["codes"][:valid]
        sureness[:valid] = saved["sureness"][:valid] / LEVELS
        still_has_a_class = np.r_[targets.any(axis=1), False]  # The last is for NO_GUESS.
        codes[~still_has_a_class[codes]] = NO_GUESS
        folds = None
        if record.are_by_well:
            folds = np.full(size, FOLDS, "i1")
            folds[:valid] = saved["folds"][:valid]
        merged = [classes.index(name) if name else -1 for name in record.names]
        key = f"{record.number} {size} {zlib.crc32(repr(merged).encode())}"
        return cls(record, Guesses(codes, sureness, targets, classes, key, folds), saved["knots"])


def guesses_to_parts(guesses: Guesses) -> tuple[dict[str, Any], Arrays]:
    """The guesses as JSON and as arrays. `Guesses` takes both together as its arguments."""
    arrays = {"codes": guesses.codes, "sureness": guesses.sureness, "targets": guesses.targets}
    if guesses.folds is not None:
        arrays["folds"] = guesses.folds
    return {"classes": guesses.classes, "key": guesses.key}, arrays


def _present_targets(targets: Floats, names: list[str | None]) -> tuple[Floats, list[str]]:
    """The targets and their classes, once classes have been renamed, merged and deleted."""
    classes = [name for name in dict.fromkeys(names) if name]
    moves = np.array([[name == each for each in classes] for name in names], "f4")
    return (targets @ moves).clip(0, 1), classes


def knots_of(confidence: Floats | None) -> Floats:
    """The quantiles of the confidence. It comes on any scale, and is seldom calibrated, so only its
    rank is kept."""
    known = np.empty(0) if confidence is None else confidence[np.isfinite(confidence)]
    return np.quantile(known, np.linspace(0, 1, KNOTS), method="nearest") if len(known) else known


def sureness_of(sheet: GuessSheet, knots: Floats) -> Floats:
    if sheet.confidence is None or not len(knots):
        return np.zeros(len(sheet.rows))
    levels = np.sign(knots[:, None] - knots).mean(axis=1)  # Equal knots share their middle rank.
    return np.nan_to_num(np.interp(sheet.confidence, knots, levels))


def targets_of(answers: list[Answer]) -> tuple[Floats, list[Label]]:
    """Flags with a row for each answer and a column for each class, and those classes."""
    members = [classes_in(answer) or [NO_LABEL] for answer in answers]
    labels = {str(label): label for each in members for label in each}
    column = {name: at for at, name in enumerate(labels)}
    targets = np.zeros((len(answers), len(labels)), "f4")
    for at, each in enumerate(members):
        targets[at, [column[str(label)] for label in each]] = 1
    return targets, list(labels.values())


class GuessTable:
    """A pool's guesses, while they are being put together."""

    def __init__(self, size: int) -> None:
        self._codes, self._sureness = np.full(size, NO_GUESS, "i4"), np.zeros(size, "i1")
        self._answers: list[Answer] = []
        self.knots: Floats = np.empty(0)
        self._folds: Arrays = {}

    def keep(
        self, standing: StandingGuesses, classes: Sequence[Label], old: Indices, new: Indices
    ) -> None:
        """Keep the earlier guesses about the rows `old`, which are now the rows `new`."""
        guesses, self.knots = standing.by_row, standing.knots
        by_name = {str(label): label for label in classes}
        labels = [by_name.get(name) for name in guesses.classes]
        lists = (
            [labels[at] for at in np.flatnonzero(row) if labels[at] is not None]
            for row in guesses.targets
        )
        is_kept = guesses.codes[old] != NO_GUESS
        kept = guesses.take(old[is_kept])
        self._put(new[is_kept], kept.codes, list(lists), kept.sureness)

    def take(self, sheet: GuessSheet, start: int = 0, only_gaps: bool = False) -> None:
        """Put in these guesses, in place of any others. The sheet's rows count from `start`."""
        rows, sureness = start + sheet.rows, sureness_of(sheet, self.knots)
        some = self._codes[rows] == NO_GUESS if only_gaps else slice(None)
        self._put(rows[some], sheet.codes[some], sheet.answers, sureness[some])

    def part_by_well(self, wells: Indices, source: str) -> None:
        """Deal the wells of each guess into the folds in turn. `wells` numbers each row's."""
        has_one = self._codes != NO_GUESS
        numbers, firsts, well_of = np.unique(wells[has_one], return_index=True, return_inverse=True)
        names = np.array([name_of(self._answers[code]) for code in self._codes[has_one][firsts]])
        kinds, sizes = np.unique(names, return_counts=True)
        if len(kinds) < 2 or sizes.min() < 2:
            found = listing(f"{size} {kind}" for kind, size in zip(kinds, sizes, strict=True))
            raise AsklessError(
                f"To learn from wells, askless needs two kinds, such as negative and positive, and"
                f" at least 2 wells of each; {source} has {found or 'none'}."
            )
        fold_of = np.empty(len(numbers), "i1")
        fold_of[np.argsort(names, kind="stable")] = np.arange(len(numbers)) % FOLDS
        self._folds = {"folds": np.full(len(wells), FOLDS, "i1")}
        self._folds["folds"][has_one] = fold_of[well_of]

    def entry(self, store: Store, record: GuessRecord) -> Entry:
        """Within a transaction, save the arrays. The record's number, labels and count are set."""
        has_one = self._codes != NO_GUESS
        if not has_one.any():
            return Entry("guesses")
        used = np.flatnonzero(np.bincount(self._codes[has_one]))
        targets, record.labels = targets_of([self._answers[code] for code in used])
        distinct, code_of = np.unique(targets.astype(bool), axis=0, return_inverse=True)
        renumbered = np.full(len(self._answers) + 1, NO_GUESS, np.min_scalar_type(-len(distinct)))
        renumbered[used] = code_of
        arrays: Arrays = {"codes": renumbered[self._codes], "sureness": self._sureness}
        record.number, record.count = store.add_numbered("fit", "guesses"), int(has_one.sum())
        store.add_arrays(
            record.number, arrays | self._folds | {"targets": distinct, "knots": self.knots}
        )
        return Entry("guesses", value=asdict(record))

    def _put(self, rows: Indices, codes: Indices, answers: list[Answer], sureness: Floats) -> None:
        self._codes[rows] = len(self._answers) + codes.astype("i4")
        self._sureness[rows] = (sureness * LEVELS).round()
        self._answers += answers
