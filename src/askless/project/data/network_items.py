"""A project's networks, and its items once one has joined."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock

from askless.arrays import Arrays
from askless.cache.shards import rows_of
from askless.execution import Progress, spans
from askless.features.network.joined import Joined
from askless.features.network.kept import KeptVectors
from askless.project import folder
from askless.project.data.dataset import Dataset
from askless.project.data.items import Features, Items
from askless.rows import Rows
from askless.store import Store

# Each shard ends with a wait for its last batch, so on a GPU they should be long.
ROWS_IN_A_SHARD = 8000


class Networks:
    """The networks that have joined a project, and the vectors that they have made."""

    def __init__(self, store: Store, place: Path | None) -> None:
        self._store = store
        self.kept = KeptVectors(place / folder.NETWORK if place else None)
        self.lock = Lock()
        """It is held while a network runs."""

    def load(self, number: int) -> Joined:
        saved, arrays = self._store.setting(f"fit {number}"), self._store.arrays(number)
        return replace(Joined.from_parts(saved, arrays), kept=self.kept)

    def save(self, network: Joined) -> int:
        """Save a network within a transaction, and give its number."""
        saved, arrays = network.to_parts()
        number = self._store.add_numbered("fit", saved)
        self._store.add_arrays(number, arrays)
        return number


class JoinedItems(Items):
    """The same items, with a network's features beside their own."""

    def __init__(self, own: Items, network: Joined, progress: Progress | None = None) -> None:
        width = own.fit.width + sum(family.width for family in network.families)
        fit = replace(own.fit, width=width, families=[*own.fit.families, *network.families])
        super().__init__(own.datasets, fit, own._arrays, own._home)
        self.ids, self.transform = own.ids, replace(own.transform, network=network)
        self._own, self._network, self._progress = own, network, progress
        self._digest = hashlib.sha256(network.axes.tobytes()).hexdigest()[:12]

    def index_name(self, last: int = -1) -> str:
        return f"{super().index_name(last)}-{self._digest}"

    def features(self) -> Features:
        own, shards = self._own.features(), []
        for start, dataset in zip(self.starts.tolist(), self.datasets, strict=False):
            builder = partial(self._builder, dataset, own.matrix, start)
            jobs = spans(len(dataset), ROWS_IN_A_SHARD)
            if cache := self.cache(self.index_name()):
                # The network reports its own progress, unless it runs elsewhere.
                title = "Running the network" if cache.scheduler else ""
                shards += cache.shards(f"features {start}", builder, jobs, title)
            else:
                shards += map(builder(), jobs)
        return Features(rows_of(shards), own.gaps)

    def _builder(self, dataset: Dataset, cheap: Rows, start: int) -> Callable[[slice], Arrays]:
        source, progress = dataset.learnt, self._progress
        network = self._network.adapted_to(source)

        def build(span: slice) -> Arrays:
            own = cheap[start + span.start : start + span.stop]
            return {"rows": network(source.take(span), own, progress)}

        return build
