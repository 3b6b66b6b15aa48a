"""Finding a project's items again in data that has been edited, sorted or added to."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from askless.arrays import Array, Floats, Indices, Mask
from askless.project.data.fingerprints import CONTEXT, HASHES, MISSING, MIXER, NUMBERS

NewParts = Callable[[], Iterator[Array]]
"""Gives the fingerprints of the new rows, in parts."""
Twins = dict[int, dict[int, int]]
"""For each earlier row, the new rows with its content, in order, and the context of each."""


class IdKind(Enum):
    NAMES = auto()
    """They mostly stay with their items."""
    RUNNING = auto()
    """They count the rows, before and after, and so may have been given out afresh."""
    PATHS = auto()
    """Another image can take the same one."""
    CELLS = auto()
    """They mean nothing once their field has changed."""


@dataclass
class Earlier:
    """What is known of the items as they were."""

    fingerprints: dict[int, Array]
    """The fingerprints of the rows to find and of the witnesses, as far as they are known."""
    witnesses: list[int]
    same_id: dict[int, int]
    """For each of those rows, the new row with its id."""
    id_kind: IdKind
    is_new_id: Callable[[int], bool]
    """Whether a new row has an id that no item had."""


@dataclass
class Matches:
    by_id: dict[int, int] = field(default_factory=dict)
    """From an earlier row to its new one, as `by_content` is."""
    by_content: dict[int, int] = field(default_factory=dict)
    edited: set[int] = field(default_factory=set)
    """The rows that were found by id, and whose content is not what it was."""
    is_renumbered: bool = False

    def among(self, rows: set[int]) -> Matches:
        by_id, by_content = (
            {row: new for row, new in each.items() if row in rows}
            for each in (self.by_id, self.by_content)
        )
        return Matches(by_id, by_content, self.edited & rows, self.is_renumbered)


def match(rows: list[int], earlier: Earlier, new_parts: NewParts) -> Matches:
    """Find these earlier rows among the new ones. An answer was given about content, so an id
    counts only where the witnesses bear it out."""
    prints, same_id, kind = earlier.fingerprints, earlier.same_id, earlier.id_kind
    twins = _equal_rows(prints, new_parts) if prints else {}
    twins |= _rounded_rows({r: prints[r] for r in prints if not twins.get(r)}, new_parts)
    for row, found in twins.items():
        alike = {new: own for new, own in found.items() if own == prints[row][CONTEXT]}
        twins[row] = alike or found
    unchanged = {row for row, found in twins.items() if same_id.get(row) in found}
    seen = [row for row in earlier.witnesses if twins.get(row)]
    moved = [r for r in seen if r not in unchanged and (r in same_id or kind is IdKind.RUNNING)]
    if kind is IdKind.NAMES and 10 * len(moved) < len(seen):  # Sorting would have moved most.
        moved = []
    last_unmoved = max(unchanged.intersection(seen), default=-1)

    def is_trusted(row: int) -> bool:
        if kind is IdKind.PATHS:  # Only if every image has been saved again.
            return not seen
        is_borne_out = kind is IdKind.NAMES or (kind is IdKind.RUNNING and row < last_unmoved)
        return is_borne_out and not moved

    by_id = {r: same_id[r] for r in rows if r in same_id and (r in unchanged or is_trusted(r))}
    edited = {row for row in by_id if row in prints and row not in unchanged}
    matches = Matches(by_id=by_id, edited=edited, is_renumbered=bool(moved))
    taken = set(by_id.values())
    # Where ids hold, a deleted item's answer does not pass to another that was always there.
    is_free = earlier.is_new_id if kind is IdKind.NAMES and not moved else lambda _: True
    for row in (row for row in rows if row not in by_id):
        free = (new for new in twins.get(row, ()) if new not in taken and is_free(new))
        if (new := next(free, None)) is not None:
            matches.by_content[row] = new
            taken.add(new)
    return matches


def _equal_rows(earlier: dict[int, Array], new_parts: NewParts) -> Twins:
    old = np.array(list(earlier.values()))[:, HASHES]
    is_seen = np.zeros(old.shape, bool)
    is_there = (old != MISSING).all(axis=0)
    for part in (part[:, HASHES] for part in new_parts()):
        if part.shape[1] != old.shape[1]:
            return {}
        is_there &= (part != MISSING).all(axis=0)
        is_seen |= np.column_stack([np.isin(*pair) for pair in zip(old.T, part.T, strict=True)])
    # A column in which next to none of the values are left was changed throughout, and is no guide.
    shares = is_seen.mean(axis=0)
    groups = np.flatnonzero(is_there & (shares > 0.1 * shares.max()))
    if 2 * len(groups) <= old.shape[1]:
        return {}
    keys, start = _combined(old, groups), 0
    rows: dict[int, dict[int, int]] = defaultdict(dict)
    for part in new_parts():
        combined = _combined(part, groups)
        for at in np.flatnonzero(np.isin(combined, keys)).tolist():
            rows[int(combined[at])][start + at] = int(part[at, CONTEXT])
        start += len(part)
    found = {row: rows.get(key, {}) for row, key in zip(earlier, keys.tolist(), strict=True)}
    if len(groups) < old.shape[1]:  # Rows that are equal in what is left may have differed.
        is_telling = 2 * sum(len(each) == 1 for each in found.values()) > len(found)
        return {row: each for row, each in found.items() if is_telling and len(each) == 1}
    return found


def _combined(prints: Array, groups: Indices) -> Array:
    combined = np.zeros(len(prints), np.uint64)
    for group in groups:
        combined = (combined ^ (combined >> np.uint64(29)) ^ prints[:, group]) * MIXER
    return combined


def _rounded_rows(earlier: dict[int, Array], new_parts: NewParts) -> Twins:
    """For each earlier row, the one new row that has its numbers with fewer digits."""
    from scipy.spatial import KDTree

    if not earlier:
        return {}
    old, start = _numbers_in(np.array(list(earlier.values()))), 0
    found: Twins = defaultdict(dict)
    for part in new_parts():
        new = _numbers_in(part)
        scale = new.std(axis=0) + 1e-30
        ranks = [1, 2][: len(new)]  # The nearest two, unless there is only one.
        _, nearest = KDTree(new / scale).query(old / scale, ranks, p=np.inf)
        is_rounded = _is_rounding(old[:, None], new[nearest])
        for row, near, fits in zip(earlier, nearest, is_rounded, strict=True):
            found[row] |= {start + at: int(part[at, CONTEXT]) for at in near[fits].tolist()}
        start += len(part)
    return {row: each for row, each in found.items() if len(each) == 1}


def _numbers_in(prints: Array) -> Floats:
    return np.ascontiguousarray(prints[:, NUMBERS]).view("f4").astype(float)


def _is_rounding(old: Floats, new: Floats) -> Mask:
    """Whether each new number is the old one to some decimals, or to five digits or more; and
    enough of them have changed for that to be no accident."""
    fits = np.isclose(new, old, rtol=5e-5, atol=0)
    for decimals in range(1, 12):
        is_near = np.abs(new - old) <= 0.501 * 10.0**-decimals
        fits |= is_near & np.isclose(new, new.round(decimals), rtol=2e-7, atol=0)
    return fits.all(axis=-1) & ((new != old).sum(axis=-1) >= 2)
