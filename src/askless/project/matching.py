"""Finding a project's items again in data that has been edited, sorted or added to."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from askless.arrays import Array, Indices
from askless.project.fingerprints import MISSING, MIXER

# So many items that turn up under other ids show that the ids were given out afresh.
FEWEST_MOVES_OF_A_RENUMBERING = 2


@dataclass
class Matches:
    by_id: dict[int, int] = field(default_factory=dict)
    """From an earlier row to its new one, as `by_content` is."""
    by_content: dict[int, int] = field(default_factory=dict)
    is_renumbered: bool = False

    def among(self, rows: set[int]) -> "Matches":
        by_id, by_content = (
            {row: new for row, new in each.items() if row in rows}
            for each in (self.by_id, self.by_content)
        )
        return Matches(by_id, by_content, self.is_renumbered)


def match(
    earlier: dict[int, Array | None],
    same_id: dict[int, int],
    new_parts: Callable[[], Iterator[Array]],
    trusts_ids: bool,
) -> Matches:
    """`earlier` has the fingerprint of each row to find, where it is known, and `same_id` the new
    row with its id. `new_parts` gives the new rows' fingerprints. If it `trusts_ids`, an item whose
    content is nowhere is taken to have been edited.

    An answer was given about content, so it follows the content where that and the id disagree.
    """
    known = {row: prints for row, prints in earlier.items() if prints is not None}
    twins = _rows_with_content(known, new_parts) if known else {}
    found = Matches({r: same_id[r] for r, rows in twins.items() if same_id.get(r) in rows})
    taken = set(found.by_id.values())
    for row, rows in twins.items():
        free = () if row in found.by_id else (each for each in rows if each not in taken)
        if (new := next(iter(free), None)) is not None:
            found.by_content[row] = new
            taken.add(new)
    moved = sum(row in same_id for row in found.by_content)
    found.is_renumbered = moved >= FEWEST_MOVES_OF_A_RENUMBERING
    if trusts_ids and not found.is_renumbered:
        rest = (row for row in same_id if row not in found.by_id and row not in found.by_content)
        found.by_id |= {row: same_id[row] for row in rest if same_id[row] not in taken}
    return found


def _rows_with_content(
    earlier: dict[int, Array], new_parts: Callable[[], Iterator[Array]]
) -> dict[int, dict[int, None]]:
    """For each earlier row, the new rows that are equal to it, in order."""
    old = np.array(list(earlier.values()))
    is_seen, is_there = np.zeros(old.shape, bool), (old != MISSING).all(axis=0)
    for part in new_parts():
        if part.shape[1] != old.shape[1]:
            return {}
        is_there &= (part != MISSING).all(axis=0)
        is_seen |= np.column_stack([np.isin(*pair) for pair in zip(old.T, part.T, strict=True)])
    # A column in which next to none of the values are left was changed throughout, and is no guide.
    shares = is_seen.mean(axis=0)
    groups = np.flatnonzero(is_there & (shares > 0.1 * shares.max()))
    is_partial = len(groups) < old.shape[1]
    if 2 * len(groups) <= old.shape[1]:
        return {}
    keys, start = _combined(old, groups), 0
    rows: dict[int, dict[int, None]] = defaultdict(dict)
    for part in new_parts():
        combined = _combined(part, groups)
        for at in np.flatnonzero(np.isin(combined, keys)).tolist():
            rows[int(combined[at])][start + at] = None
        start += len(part)
    found = {row: rows.get(key, {}) for row, key in zip(earlier, keys.tolist(), strict=True)}
    if is_partial:  # Rows that are equal in what is left may have differed in the rest.
        is_telling = 2 * sum(len(each) == 1 for each in found.values()) > len(found)
        return {row: each for row, each in found.items() if is_telling and len(each) == 1}
    return found


def _combined(prints: Array, groups: Indices) -> Array:
    combined = np.zeros(len(prints), np.uint64)
    for group in groups:
        combined = (combined ^ (combined >> np.uint64(29)) ^ prints[:, group]) * MIXER
    return combined
