"""Finding the items of unmatched answers, in data that has them again."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from askless.project.data.fingerprints import HASHES
from askless.project.data.items import Items
from askless.project.data.records import Fit
from askless.project.history.state import Unmatched
from askless.project.open_project import OpenProject
from askless.store import from_json


def restored(
    project: OpenProject, items: Items, taken: Collection[int], ids_are_names: bool
) -> dict[int, Unmatched]:
    """The unmatched answers that are found again, by their rows among `items`, of which some are
    `taken`. Nothing vouches for a lost item any longer, so it needs its own id if ids are names,
    and otherwise all of its content."""
    lost, found = project.state.unmatched, {}
    if not lost:
        return {}
    same_id: list[int | None] = [None] * len(lost)
    if items.ids.values is not None:
        same_id = items.ids.find(each.item for each in lost)
    twins = [[] for _ in lost] if ids_are_names else _twins(project, items, lost)
    # Of two answers that one item had at different times, the later is restored.
    for each, row, equal in reversed(list(zip(lost, same_id, twins, strict=True))):
        rows = [row] if ids_are_names or row in equal else equal
        free = (own for own in rows if own is not None and own not in taken and own not in found)
        if (new := next(free, None)) is not None:
            found[new] = each
    return found


def _twins(project: OpenProject, items: Items, lost: list[Unmatched]) -> list[list[int]]:
    """For each lost answer, the rows that have exactly its item's content."""
    kept = {n: project.store.fingerprints(n) for n in {each.place.dataset for each in lost}}
    prints = [kept[each.place.dataset].get(each.place.row, b"") for each in lost]
    keys = [
        (each.place.fit, np.frombuffer(own, "<u4")[HASHES].tobytes())
        for each, own in zip(lost, prints, strict=True)
    ]
    rows: dict[tuple[int, bytes], list[int]] = defaultdict(list)
    for number in {fit for fit, hashes in keys if hashes}:
        fit, start = from_json(Fit, project.store.setting(f"fit {number}")), 0
        firsts = [
            np.frombuffer(hashes, "<u4")[0] for own, hashes in keys if own == number and hashes
        ]
        for part in items.all_fingerprints(fit):
            for at in np.flatnonzero(np.isin(part[:, 0], firsts)).tolist():
                rows[number, part[at, HASHES].astype("<u4").tobytes()].append(start + at)
            start += len(part)
    return [rows.get(key, []) for key in keys]
