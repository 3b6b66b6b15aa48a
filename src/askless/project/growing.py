"""Taking in more items."""

from pathlib import Path
from typing import Any

from askless.errors import AsklessError, listing
from askless.learners.committee.novelty import unfamiliar_rows
from askless.project.batch import Batch
from askless.project.core import Core, locked
from askless.project.items import Items
from askless.project.labels import check_class_count
from askless.project.starting import given_entries, split_options
from askless.readers import Context
from askless.readers.scanning import scan
from askless.readers.tables.files import TABLE_ENDINGS
from askless.sources import Ids, find_ids
from askless.sources.account import Account
from askless.store import Entry


class Growing(Core):
    @locked
    def add(
        self, /, data: Any, *, features: Any = None, label_column: str | None = None, **options: Any
    ) -> dict[str, Any]:
        """Take in more items, keeping every answer.

        Gives how many were `added`, the share that is `unfamiliar`, and those `asked_first`.
        """
        ledger, old, old_engine = self._engine()
        if self._store.setting("account")["own_features"] != (features is not None):
            raise AsklessError("Give features with new items if, and only if, the first had them.")
        reading = split_options(options, choosing=False)[0]
        plate_map = next(filter(None, (each.plate_map for each in reversed(old.batches))), None)
        if plate_map and not reading.plate_map and not plate_map.is_file():
            raise AsklessError(f"The plate map {plate_map} is missing; name one with --plate-map.")
        context = Context(None, old.image_settings, _places(old), plate_map)
        batch = Batch.read(data, features, reading, self.path, context)
        source, column = batch.shown, old.ids.column
        if any(batch.repeats(earlier) for earlier in old.batches):
            raise AsklessError(f"{source.name} holds files that the project has; name new ones.")
        old.transform.adapted_to(batch.learnt)  # Refuses data of another kind.
        own = Ids(len(source)) if old.ids.values is None else find_ids(source, column)
        ids = old.ids.followed_by(batch.distinguished(own, old.ids), source.name)
        given = given_entries(source, own, label_column)
        check_class_count([*ledger.classes, *(entry.value for entry in given)])

        record = batch.seal(ids, self.path)
        batches = [*old.batches, Batch(record, self.path) if self.path else batch]
        items = Items(batches, self._store, self.path, self._scheduler)
        items.ids, items.transform, items.built = ids, old.transform, dict(old.built)
        whole = self._start_engine(items)
        share, first = unfamiliar_rows(old_engine.committee.views, whole.engine.pool, len(old))
        joined = {"batches": len(batches), "is_whole": True, "unfamiliar": first.tolist()}
        answers = [Entry("answer", len(old) + (entry.row or 0), entry.value) for entry in given]
        with self._store.writing():
            if self._journal.ledger().batches != len(old.batches):
                raise AsklessError("Another process added items meanwhile; add these again.")
            self._store.add_setting(f"batch {len(old.batches)}", record)
            self._store.append([Entry("join", value=joined), *answers])
        self._loaded, self._whole = items, whole
        self._tidy(items)
        return {
            "added": len(source),
            "unfamiliar": share,
            "asked_first": [ids[row] for row in first],
            "notes": source.account.sentences(),
        }

    @locked
    def files_beside(self) -> list[str]:
        """A note on tables that have appeared in the folder that the project was made from."""
        batches = self._now()[1].batches
        folders = [origin for origin in batches[0].made_from() if origin.is_dir()]
        if not folders or batches[0].record["shown"]["is_copy"]:
            return []
        known = {file.resolve() for batch in batches for file in batch.inputs}
        files = (each / path for each in folders for path in scan(each, [""], Account()))
        found = (file for file in files if file.resolve() not in known)
        new = listing(file.name for file in found if file.name.endswith(TABLE_ENDINGS))
        return (
            [f"New beside the data, and not in the project: {new}; see `askless add`."]
            if new
            else []
        )

    @locked
    def check_made_from(self, data: list[Path]) -> None:
        origins = [origin for origin in self._now()[1].batches[0].made_from() if origin.exists()]
        if not all(path.exists() and any(map(path.samefile, origins)) for path in data):
            raise AsklessError(f"{self.path} is a project on other data; choose another folder.")


def _places(items: Items) -> frozenset[tuple[str | None, ...]]:
    """The plates, wells and sites of the fields that came from folders of images."""
    places: set[tuple[str | None, ...]] = set()
    for source in (batch.shown for batch in items.batches):
        if source.pictures and {"id", "plate", "well"} <= source.reserved.keys():
            named = [name for name in ("plate", "well", "site") if name in source.columns]
            places.update((*row, None)[:3] for row in source.frame(named).unique().iter_rows())
    return frozenset(places)
