"""Carrying a project over to its edited data, or giving it a new plate map."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array, Indices
from askless.errors import AsklessError, DataChanged, counted, listing
from askless.project.data.items import Items
from askless.project.guesses.giving import GivenGuesses, NewGuesses, guess_notes
from askless.project.history.log import rows_of
from askless.project.open_project import OpenProject, keep_fingerprints
from askless.project.prepared import Prepared
from askless.project.starting import split_options, store_items
from askless.project.steps.notes import as_one_text
from askless.project.updates.label_column import ColumnEdits, column_edits
from askless.project.updates.matching import Earlier, IdKind, Matches, match
from askless.project.updates.overlapping import by_overlap
from askless.project.updates.rereading import is_intact, read_again, with_new_map
from askless.project.updates.restoring import restored
from askless.readers import ReadOptions
from askless.results import LabelledItem, Updated
from askless.sources import Ids
from askless.store import Entry

NO_ROWS = np.empty(0, int)


def update(
    project: OpenProject,
    data: Any,
    features: Any,
    guesses: GivenGuesses,
    who: str | None,
    options: Mapping[str, Any],
) -> Updated:
    old, who = project.items, project.log.person(who)
    reading = split_options(options, choosing=False)[0]
    if guesses and not guesses.withdraws:
        project.methods.check_learner_is_built_in()
    plate_map = reading.plate_map
    names_no_data = (
        data is None and features is None and reading == ReadOptions(plate_map=plate_map)
    )
    if names_no_data and (plate_map or guesses) and all(map(is_intact, old.datasets)):
        if plate_map:
            items = with_new_map(project, plate_map)
            return _carry_over(project, items, guesses, who, plate_map.name, are_the_same=True)
    elif changed := read_again(project, old.as_more_items(data), features, reading):
        return _carry_over(project, changed, guesses, who, changed.datasets[0].record.name)
    notes = _give_guesses(project, guesses, who) if guesses else ["The data has not changed."]
    return _reply(len(old), Matches(), [], notes)


def _give_guesses(project: OpenProject, given: GivenGuesses, who: str | None) -> list[str]:
    """Save them as a step by itself. Gives notes."""
    items, pool, before = project.items, project.state.pool, project.state.guesses
    items.check()
    guesses = NewGuesses(items, list(project.state.classes.values()), project.task)
    guesses.give(given, project.standing_guesses)
    with project.writing():
        if project.state.pool.datasets != pool.datasets or project.state.guesses != before:
            raise AsklessError("Another process changed the project meanwhile; give them again.")
        project.record([guesses.entry(project.store, pool)], who, None)
    return guess_notes(project.state.guesses, len(items)) or ["The project has no guesses now."]


def _carry_over(
    project: OpenProject,
    items: Items,
    guesses: GivenGuesses,
    who: str | None,
    file: str,
    are_the_same: bool = False,
) -> Updated:
    old, pool = project.without_network.items, project.state.pool
    prepared = Prepared(items)
    project.start_loop(prepared)
    while True:  # Others may answer meanwhile, and matching is too slow to keep them out for.
        rows = _rows_in_use(project)
        found = Matches({r: r for r in rows}) if are_the_same else _match(project, items, rows)
        moves = found.by_id | found.by_content
        back, edits, position = {}, ColumnEdits(), project.log.position
        if not are_the_same:
            are_names = _are_names(old, items) and not found.is_renumbered
            back = restored(project, items, set(moves.values()), are_names)
            edits = column_edits(project.state, items, moves, back)
        given = edits.new | edits.corrected
        guessed = None
        if (standing := project.standing_guesses) or guesses:
            same = _same_rows(old, items, found, are_the_same) if standing else (NO_ROWS, NO_ROWS)
            guessed = NewGuesses(items, list(project.state.classes.values()), project.task)
            guessed.follow_update(guesses, standing, *same)
        with project.writing():
            if project.state.pool.datasets != pool.datasets:
                raise AsklessError("Another process changed the items meanwhile; update again.")
            if _rows_in_use(project) != rows or (given and project.log.position != position):
                continue
            answered = set(project.state.all_answers)
            lost_notes = {
                old.ids[row]: as_one_text(own)
                for row, own in project.state.notes.items()
                if row not in moves
            }
            unmatched_before = len(project.state.unmatched) - len(back)
            change = store_items(
                project.store,
                items,
                pool.fit if items.fit is old.fit else None,
                moves=list(map(list, moves.items())),
                lost=[[row, old.ids[row]] for row in rows if row not in moves],
                found=[[*each.place, row] for row, each in back.items()],
            )
            keep_fingerprints(project.store, items, [*moves.values(), *back, *given])
            entries = [Entry("given", row, label) for row, label in given.items()]
            if guessed:
                entries.append(guessed.entry(project.store, change))
            project.store.append([Entry("items", value=asdict(change)), *entries], who, file=file)
        break
    project.adopt(change, prepared)
    project.delete_old_indexes()

    notes = [sentence for dataset in items.datasets for sentence in dataset.account.sentences()]
    if found.is_renumbered and old.ids.values is not None:
        notes.append("The ids were given out afresh, so answers followed their items' content.")
    if edited := [old.ids[row] for row in sorted(found.edited & answered)]:
        notes.append(f"These have changed since they were answered: {listing(edited)}.")
    if back:
        notes.append(f"Gave {counted(len(back), 'answer')} back to items that had been missing.")
    notes += edits.notes(items)
    notes += [f"Item {item} is gone, with its note: {text}" for item, text in lost_notes.items()]
    if guessed:
        notes += guess_notes(project.state.guesses, len(items)) or [
            "The project has no guesses now; if you want them, give them again."
        ]
    unmatched: list[LabelledItem] = [
        {"id": each.item, "label": project.state.label_of(each.name)}
        for each in project.state.unmatched[unmatched_before:]
    ]
    return _reply(len(items), found.among(answered), unmatched, notes)


def _reply(items: int, found: Matches, unmatched: list[LabelledItem], notes: list[str]) -> Updated:
    return {
        "items": items,
        "by_id": len(found.by_id),
        "by_content": len(found.by_content),
        "unmatched": unmatched,
        "notes": notes,
    }


def _rows_in_use(project: OpenProject) -> list[int]:
    """Every row that the standing steps mention, since any of those may yet be undone."""
    rows: set[int] = set()
    for step in project.log.standing:
        kind, _, value, _ = step.entries[0]
        if kind == "items" and value.get("moves") is not None:
            rows = {new for _, new in value["moves"]} | {f[-1] for f in value.get("found", ())}
        rows.update(rows_of(step.entries))
    return sorted(rows)


def _match(project: OpenProject, items: Items, rows: list[int]) -> Matches:
    old = project.items
    has_ids = old.ids.values is not None and items.ids.values is not None
    wanted = sorted({*rows, *old.witnesses})
    by_position = (row if row < len(items) else None for row in wanted)
    found_ids = items.ids.find(old.ids[row] for row in wanted) if has_ids else by_position
    same_id = {row: new for row, new in zip(wanted, found_ids, strict=True) if new is not None}
    prints = _fingerprints_of(project, wanted)
    if images := old.datasets[0].record.images:
        kind = IdKind.CELLS if images.cells else IdKind.PATHS
    elif _is_appended_to(old, items):
        kind = IdKind.NAMES
    else:
        is_running = not has_ids or (prints and _are_running(old.ids) and _are_running(items.ids))
        kind = IdKind.RUNNING if is_running else IdKind.NAMES

    @cache
    def are_new_ids() -> pl.Series:
        before, now = (ids.series(slice(None)).cast(pl.String) for ids in (old.ids, items.ids))
        return ~now.is_in(before.implode())

    def is_new_id(row: int) -> bool:
        return not has_ids or are_new_ids()[row]

    new_parts = partial(items.all_fingerprints, old.fit)
    found = match(rows, Earlier(prints, old.witnesses, same_id, kind, is_new_id), new_parts)
    if kind is IdKind.CELLS:
        moved = found.by_id | found.by_content
        rest = [row for row in wanted if row not in moved]
        if followed := by_overlap(old, items, rest, set(moved.values())):
            found.by_content |= {row: followed[row] for row in followed.keys() & rows}
            found.is_renumbered = True  # The fields are the same, and their cells are not.
    return found if has_ids else Matches({}, found.by_id | found.by_content, found.edited)


def _same_rows(
    old: Items, new: Items, found: Matches, are_the_same: bool
) -> tuple[Indices, Indices]:
    """Every earlier row that is known to be there still, and where it is."""
    rows: Indices = np.arange(len(old))
    if are_the_same or _is_appended_to(old, new):
        return rows, rows
    if old.ids.values is None or new.ids.values is None or found.is_renumbered:
        return NO_ROWS, NO_ROWS
    places = pl.Series(new.ids.find(old.ids.series(slice(None))), dtype=pl.Int64)
    return rows[places.is_not_null().to_numpy()], places.drop_nulls().to_numpy()


def _are_names(old: Items, new: Items) -> bool:
    """Whether the ids say which item is which, as paths and running numbers may not."""
    has_ids = old.ids.values is not None and new.ids.values is not None
    is_of_images = old.datasets[0].record.images is not None
    return has_ids and not is_of_images and not _are_running(new.ids)


def _are_running(ids: Ids) -> bool:
    """Whether each ends in a number that is one more than the last one's."""
    texts = ids.series(slice(None)).cast(pl.String)
    steps = texts.str.extract(r"(\d{1,18})$").cast(pl.Int64).diff().slice(1)
    return bool((steps.fill_null(0) == 1).all())


def _is_appended_to(old: Items, new: Items) -> bool:
    """Whether the one file that there was still starts with all that it held."""
    saved, files = old.datasets[0].record.shown, new.datasets[0].shown.files
    if len(old.datasets) > 1 or not saved or len(saved.files) != 1 or len(files) != 1:
        return False
    with files[0].open("rb") as stream:
        digest, left = hashlib.sha256(), (saved.files[0].stamp or [0])[0]
        while left and (block := stream.read(min(left, 1 << 24))):
            digest.update(block)
            left -= len(block)
    return digest.hexdigest() == saved.files[0].sha256


def _fingerprints_of(project: OpenProject, rows: list[int]) -> dict[int, Array]:
    """The fingerprints that were kept, and others from the old data if that can still be had."""
    items = project.items
    found: dict[int, Array] = {}
    for dataset, own in items.by_dataset(np.array(rows, int)):
        start = int(items.starts[items.datasets.index(dataset)])
        kept = project.store.fingerprints(dataset.number)
        found |= {start + r: np.frombuffer(kept[r], "<u4") for r in own.tolist() if r in kept}
        if len(rest := own[[row not in kept for row in own.tolist()]]):
            with suppress(DataChanged):
                found |= dict(
                    zip((start + rest).tolist(), items.fingerprints(dataset, rest), strict=True)
                )
    return found
