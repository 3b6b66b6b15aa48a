"""Taking in more items."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array
from askless.cache import shard_rows
from askless.errors import AsklessError
from askless.execution import spans
from askless.labels.classes import check_class_count
from askless.learners.committee.novelty import unfamiliar_rows
from askless.project.data.dataset import Dataset
from askless.project.data.items import Items
from askless.project.guesses.giving import GivenGuesses, NewGuesses, guess_notes
from askless.project.open_project import OpenProject, keep_fingerprints
from askless.project.prepared import Prepared
from askless.project.starting import split_options, store_items
from askless.project.updates.label_column import under_present_names
from askless.readers import Context
from askless.results import Added
from askless.rows import Rows
from askless.sources import Ids, find_ids
from askless.store import Entry

FEWEST_IN_A_REPEAT = 3


def add(
    project: OpenProject,
    data: Any,
    features: Any,
    label_column: str | None,
    guesses: GivenGuesses,
    who: str | None,
    options: Mapping[str, Any],
) -> Added:
    own, pool, who = project.without_network, project.state.pool, project.log.person(who)
    old = own.items
    if guesses:
        project.methods.check_learner_is_built_in()
    views = (own.loop or project.start_loop(own)).views
    if old.fit.has_own_features != (features is not None):
        raise AsklessError("Give features with new items if, and only if, the first had them.")
    reading = split_options(options, choosing=False)[0]
    maps = (dataset.path_for("plate_map") for dataset in reversed(old.datasets))
    plate_map = None if reading.plate_map else next(filter(None, maps), None)
    if plate_map and not plate_map.is_file():
        raise AsklessError(f"The plate map {plate_map} is missing; name one with --plate-map.")
    first = old.datasets[0]
    context = Context(
        earlier=first.record.images,
        segmenter=first.segmenter,
        taken_places=places_of(old.datasets),
        remembered_map=plate_map,
    )
    dataset = Dataset.read(
        old.as_more_items(data), features, reading, project.place, context, old.ids.column
    )
    source = dataset.shown
    if any(_repeats(dataset, earlier) for earlier in old.datasets):
        raise AsklessError(
            f"{source.name} holds files that the project has; name only new ones, or take them"
            " all in with `askless update`."
        )
    adapted = old.transform.adapted_to(dataset.learnt)  # Refuses data of another kind.
    ids = ids_with(old.ids, dataset, is_pandas=old.pandas_index() is not None)
    classes = list(project.state.classes.values())
    given = under_present_names(source, label_column, project.state) if label_column else {}
    check_class_count([*project.state.classes, *given.values()])

    dataset.save(ids)
    items = old.with_datasets([*old.datasets, dataset], ids)
    guessed = None
    if guesses or project.standing_guesses:
        guessed = NewGuesses(items, classes, project.task)
        guessed.follow_addition(guesses, project.standing_guesses)
    prepared = Prepared(items)
    grown = project.start_loop(prepared).pool
    if old.ids.values is None or "id" in source.reserved:  # The user's own ids can't repeat.
        _check_is_new(items, grown.matrix)
    share, strangest = unfamiliar_rows(views, grown, len(old))
    entries = [Entry("given", len(old) + row, label) for row, label in given.items()]
    with project.writing():
        if project.state.pool.datasets != pool.datasets:
            raise AsklessError("Another process changed the items meanwhile; add these again.")
        change = store_items(project.store, items, pool.fit, unfamiliar=strangest.tolist())
        keep_fingerprints(project.store, items, [len(old) + row for row in given])
        if guessed:
            entries.append(guessed.entry(project.store, change))
        project.store.append(
            [Entry("items", value=asdict(change)), *entries], who, file=source.name
        )
    project.adopt(change, prepared)
    project.delete_old_indexes()
    return {
        "added": len(source),
        "unfamiliar": share,
        "asked_first": [ids[row] for row in strangest],
        "notes": [
            *source.account.sentences(),
            *adapted.notes(),
            *guess_notes(project.state.guesses, len(items)),
        ],
    }


def ids_with(earlier: Ids, dataset: Dataset, is_pandas: bool = False) -> Ids:
    """Ids that askless made from paths or object numbers start again in each folder. Where they
    would clash with earlier ones, they get the folder's name in front. If the earlier data
    `is_pandas`, its row numbers are an index, which the new table's own may continue."""
    source = dataset.shown
    if earlier.values is None and is_pandas and _goes_on_from(source.index, earlier.count):
        earlier = Ids.of_index(range(earlier.count))
    own = Ids(len(source)) if earlier.values is None else find_ids(source, earlier.column)
    if "id" in source.reserved and own.values is not None and earlier.values is not None:
        clashes = own.values.is_in(earlier.values.cast(pl.String).implode()).any()
        own = Ids(own.count, f"{source.name}/" + own.values, own.column) if clashes else own
    return earlier.followed_by(own, source.name)


def _goes_on_from(index: Ids | None, count: int) -> bool:
    """Whether an index holds whole numbers that are none of the first `count`."""
    values = index.values if index else None
    return values is not None and values.dtype.is_integer() and bool((values >= count).all())


def places_of(datasets: list[Dataset]) -> frozenset[tuple[str | None, ...]]:
    """The plates, wells and sites of the fields that came from folders of images."""
    places: set[tuple[str | None, ...]] = set()
    for source in (dataset.shown for dataset in datasets):
        if source.images and {"id", "plate", "well"} <= source.reserved.keys():
            named = [name for name in ("plate", "well", "site") if name in source.columns]
            places.update((*row, None)[:3] for row in source.frame(named).unique().iter_rows())
    return frozenset(places)


def _repeats(dataset: Dataset, earlier: Dataset) -> bool:
    """Whether it has one of that dataset's table files, or starts with the same image."""
    had = [file for file in earlier.inputs if file.exists()]
    if any(file.samefile(other) for file in dataset.shown.files for other in had):
        return True
    firsts = [
        (source.images.root / str(source.take([0]).values(source.images.files[0])[0])).resolve()
        for source in (dataset.shown, earlier.shown)
        if source.images and "id" in source.reserved
    ]
    return len(firsts) == 2 and firsts[0] == firsts[1]


def _check_is_new(items: Items, matrix: Rows) -> None:
    """Refuse a last dataset that holds all of an earlier one, in any order and under any name."""
    weights = np.random.default_rng(0).integers(1 << 62, size=matrix.shape[1], dtype=np.uint64)

    def hashes(at: int) -> Array:
        start, count = items.starts[at], len(items.datasets[at])
        parts = (
            matrix[start + s.start : start + s.stop] for s in spans(count, shard_rows(len(weights)))
        )
        return np.unique(np.concatenate([part.view(np.uint32) @ weights for part in parts]))

    *earlier, new = items.datasets
    suspects = [
        at for at, each in enumerate(earlier) if FEWEST_IN_A_REPEAT <= len(each) <= len(new)
    ]
    fresh = hashes(len(earlier)) if suspects else np.empty(0)
    for at in suspects:
        had = hashes(at)
        if 5 * len(had) > len(earlier[at]) and np.isin(had, fresh).all():
            raise AsklessError(
                f"{new.record.name} repeats the items of {earlier[at].record.name}; add only new"
                " ones, or put it in that one's place with `askless update`."
            )


def check_made_from(project: OpenProject, data: list[Path]) -> None:
    origins = [origin for origin in project.items.datasets[0].made_from if origin.exists()]
    if not all(path.exists() and any(map(path.samefile, origins)) for path in data):
        raise AsklessError(f"{project.place} is a project on other data; choose another folder.")
