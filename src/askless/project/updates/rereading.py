"""A project's items as they now are: read again, or beside a new plate map."""

import hashlib
from copy import copy
from pathlib import Path
from typing import Any

from askless.compat.reading import segmenter_name, without_old_rules
from askless.errors import AsklessError, DataChanged
from askless.features import Choices
from askless.project.data.dataset import Dataset
from askless.project.data.items import Items
from askless.project.open_project import OpenProject
from askless.project.starting import Jobs, fit_items
from askless.project.updates.adding import ids_with, places_of
from askless.readers import Context, ReadOptions
from askless.readers.opening import with_plate_map
from askless.screen import Control, Design, controls_in
from askless.sources import Ids, Source, find_ids
from askless.sources.account import Account
from askless.sources.extended import without
from askless.sources.unused import Unused

KEPT_OUT = (Unused.IGNORED, Unused.GUESSES, Unused.RECODED_ANSWERS, Unused.RUNNING_NUMBER)


def is_intact(dataset: Dataset) -> bool:
    try:
        dataset.check()
    except DataChanged:
        return False
    return all(path.exists() for path in dataset.made_from) and not len(dataset.changed_rows())


def with_new_map(project: OpenProject, plate_map: Path) -> Items:
    """The same items, without reading or segmenting them again."""
    old, datasets = project.without_network.items, []
    sources = [_remapped(each, plate_map, len(old.datasets) == 1) for each in old.datasets]
    pairs = list(zip(old.datasets, sources, strict=True))
    keeps_fit = not _learns_from_the_map(old) and (
        old.fit.roles.is_never_normalised
        or all(_negatives(d.shown) == _negatives(s) for d, s in pairs)
    )
    for (earlier, source), end in zip(pairs, old.starts[1:].tolist(), strict=True):
        datasets.append(earlier.with_source(source, plate_map, keeps_fit))
        values = None if old.ids.values is None else old.ids.values[:end]
        datasets[-1].save(Ids(end, values, old.ids.column))
    if keeps_fit:
        return old.with_datasets(datasets, old.ids)
    return _refitted(project, datasets, old.ids)


def read_again(project: OpenProject, data: Any, features: Any, given: ReadOptions) -> Items | None:
    """The items as their data now is, or None if nothing has changed."""
    old, datasets = project.items, _datasets(project, data, features, given)
    first, column = datasets[0], old.ids.column
    first.save(ids := find_ids(first.shown, column if column in first.shown.columns else None))
    for dataset in datasets[1:]:
        dataset.save(ids := ids_with(ids, dataset))
    before, now = (
        [(d.record.identity, d.made_from) for d in ds] for ds in (old.datasets, datasets)
    )
    # Another choice may give the very same items, and must still hold for those that are added.
    is_chosen_anew = given != ReadOptions() and _choices(first) != _choices(old.datasets[0])
    return _refitted(project, datasets, ids) if now != before or is_chosen_anew else None


def _choices(dataset: Dataset) -> tuple[object, ...]:
    record = dataset.record
    taught = record.segmenter.sha256 if record.segmenter else None
    return without_old_rules(record.options), segmenter_name(record.images), taught


def _remapped(dataset: Dataset, plate_map: Path, is_alone: bool) -> Source:
    """Among several datasets, one that the new map says nothing of keeps the map that it has."""
    source = without(dataset.shown, Unused.PLATE_MAP)
    source.account = Account.from_json(dataset.record.account)
    source = with_plate_map(source, plate_map, must_fit=is_alone)
    mapped = (name for name, why in source.reserved.items() if why is Unused.PLATE_MAP)
    return (
        source if is_alone or any(source.column(n).count() for n in mapped) else copy(dataset.shown)
    )


def _negatives(source: Source) -> list[int]:
    if not (design := Design.of(source)) or not design.control:
        return []
    return (
        (controls_in(source.column(design.control)) == Control.NEGATIVE.value).arg_true().to_list()
    )


def _learns_from_the_map(items: Items) -> bool:
    roles, reserved = items.fit.roles, items.datasets[0].shown.reserved
    return any(
        reserved.get(name or "") is Unused.PLATE_MAP
        for name in (*roles.features, roles.normalised_by)
    )


def _datasets(project: OpenProject, data: Any, features: Any, given: ReadOptions) -> list[Dataset]:
    """New `data` takes the place of the datasets that have changed, or else of them all."""
    old = project.items
    replaced = [] if data is None else [d for d in old.datasets if not is_intact(d)] or old.datasets
    datasets: list[Dataset] = []
    for earlier in old.datasets:
        if earlier in replaced[1:]:
            continue
        is_replaced = earlier in replaced
        own_data = data if is_replaced else earlier.made_from
        if not is_replaced and not own_data:  # It came from memory, and so can't have changed.
            datasets.append(earlier.with_source(earlier.shown, None, keeps_features=False))
            continue
        paths = {
            name: earlier.path_for(name) for name in earlier.record.paths if name != "features"
        }
        overruling = {name: value for name, value in vars(given).items() if value is not None}
        options = _without_rivals(earlier.record.options | paths, given) | overruling
        reading = ReadOptions(**without_old_rules(options))
        own_features = (
            earlier.path_for("features")
            if features is None or (data is not None and not is_replaced)
            else features
        )
        if old.fit.has_own_features and own_features is None:
            raise AsklessError("The project has features of its own; give those of the new data.")
        # Fields are segmented as before, so that their cells keep their numbers.
        settings = None if overruling.keys() - {"plate_map"} else old.datasets[0].record.images
        if settings is None and datasets and earlier.record.images:  # All are segmented alike.
            settings = datasets[0].record.images
        segmenter = (datasets or old.datasets)[0].segmenter
        context = Context(earlier=settings, segmenter=segmenter, taken_places=places_of(datasets))
        read = Dataset.read(own_data, own_features, reading, project.place, context, old.ids.column)
        datasets.append(read)
    return datasets


def _without_rivals(stored: dict[str, Any], given: ReadOptions) -> dict[str, Any]:
    """The stored options, but for those that say otherwise than `given` how cells are found."""
    rivals: tuple[str, ...] = ()
    if given.cells is False:
        rivals = ("masks", "nuclei", "diameter")
    elif given.segmenter is not None:  # A taught one has learnt the size of its own cells.
        rivals = ("masks", "cells", "diameter")
    elif given.nuclei or given.diameter:
        rivals = ("masks", "cells")
    elif given.masks:
        rivals = ("cells",)
    return {name: value for name, value in stored.items() if name not in rivals}


def _refitted(project: OpenProject, datasets: list[Dataset], ids: Ids) -> Items:
    """Fit with the project's first choices, as far as the data still has those columns."""
    fit, present = project.items.fit, {*datasets[0].shown.columns, *datasets[0].learnt.columns}
    roles, encoders = fit.roles, project.items.transform.encoders
    models = {encoder.kind: encoder.pretrained for encoder in encoders if encoder.pretrained}
    if network := roles.network:
        models["pictures"] = network.name
    was_chosen = Unused.NOT_CHOSEN in roles.left_out.values()
    choices = Choices(
        use=[name for name in roles.features if was_chosen and name in present],
        ignore=[n for n, why in roles.left_out.items() if why in KEPT_OUT and n in present],
        normalise_by="none" if roles.is_never_normalised else roles.normalised_by,
        network=None if network and network.is_default else models.get("pictures", "none"),
        text_model=models.get("text", "none" if "text" in roles.kinds else None),
    )
    columns = project.state.guesses.columns if project.state.guesses else []
    answers = fit.label_column if fit.label_column in present else None
    jobs = Jobs(answers, [name for name in columns if name in present])
    shown = [name for name in fit.shown if name in present]
    items = fit_items(datasets, ids, jobs, shown, choices, project.home, {})
    content = repr([dataset.record.identity for dataset in datasets] + [items.fit.transform])
    items.fit.identity = hashlib.sha256(content.encode()).hexdigest()[:12]
    return items
