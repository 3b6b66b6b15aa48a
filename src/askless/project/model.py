"""A fitted transform and learner, which label new data with no project behind them."""

import json
import os
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import polars as pl

from askless.arrays import Array, Arrays, Floats
from askless.errors import AsklessError, warn
from askless.execution import run_tasks, spans
from askless.features import Transform
from askless.pool import Pool
from askless.project import tables
from askless.project.batch import shelf_in
from askless.project.engine import Engine
from askless.project.items import SLOW_ROWS_IN_A_SHARD
from askless.project.keeper import shard_rows
from askless.project.labels import Label, label_array
from askless.project.ledger import Ledger
from askless.project.methods import Methods
from askless.project.reading import undecoded_note
from askless.project.starting import split_options
from askless.readers import Context, open_source
from askless.readers.images import format_1
from askless.sources import Shelf, Source, find_ids
from askless.sources.settings import ImageSettings
from askless.store import Entry

BUNDLE_VERSION = 2


@dataclass
class Model:
    """From `Model.load`, or from a project."""

    transform: Transform
    learner: Callable[[Floats], Floats]
    classes: list[Label]
    id_column: str | None
    images: ImageSettings | None = None
    scheduler: str | None = None
    """A Dask scheduler that does the predicting."""

    def predict(self, data: Any) -> Array:
        return label_array(self.classes)[self.predict_proba(data).argmax(axis=1)]

    def predict_proba(self, data: Any) -> Floats:
        return np.vstack([shares for _, shares in self._parts(self._read(data))])

    def export(
        self,
        file: str | os.PathLike[str],
        data: Any,
        *,
        columns: bool = False,
        probabilities: bool = False,
        **reading: Any,
    ) -> list[str]:
        """As `Project.export` does for new data. `reading` has options such as `images`."""
        # A large table waits on disk beside the output, where workers can reach it too.
        with TemporaryDirectory(prefix=".", dir=Path(file).resolve().parent) as scratch:
            source = self._read(data, reading, shelf_in(Path(scratch)))
            tables.check_target(Path(file), [*source.files, *source.inputs], None)
            self._export(Path(file), source, columns, probabilities)
        return source.account.sentences()

    def _read(
        self, data: Any, options: dict[str, Any] | None = None, shelf: Shelf | None = None
    ) -> Source:
        reading = split_options(options or {}, choosing=False)[0]
        source = open_source(data, reading, Context(shelf, self.images))
        warn(source.account.losses())
        return source

    def _export(self, file: Path, source: Source, columns: bool, probabilities: bool) -> None:
        ids = find_ids(source, self.id_column if self.id_column in source.columns else None)

        def parts() -> Iterator[pl.DataFrame]:
            for span, shares in self._parts(source):
                by_expert = np.zeros(len(shares), bool)
                table = tables.predictions(
                    ids.series(span), shares, self.classes, by_expert, probabilities
                )
                yield (
                    tables.beside(table, source.take(span).frame(source.user_columns), ids.column)
                    if columns
                    else table
                )

        tables.write_table(parts(), len(source), file)

    def of_features(self, features: Floats) -> Floats:
        shares = self.learner(features)
        shares[self.transform.blank(features)] = 1 / max(len(self.classes), 2)
        return shares

    def _parts(self, source: Source) -> Iterator[tuple[slice, Floats]]:
        transform = self.transform.adapted_to(source)
        step = SLOW_ROWS_IN_A_SHARD if transform.is_slow else shard_rows(len(transform.fill))
        jobs = spans(len(source), step)

        def predict(span: slice) -> tuple[Floats, int]:
            features = transform(source.take(span))
            return self.of_features(features["rows"]), transform.undecoded(features["gaps"])

        results, undecoded = run_tasks(predict, jobs, "Predicting", self.scheduler), 0
        for span, (shares, count) in zip(jobs, results, strict=True):
            undecoded += count
            yield span, shares
        if undecoded:
            source.account.notes.append(note := undecoded_note(undecoded))
            warn([note])

    def save(self, file: Path, ledger: Ledger, engine: Engine, methods: Methods) -> None:
        """The answered rows' features stand in for the pool, beside what was fitted on it."""
        described = methods.to_json()
        if described["learner"] or described["settings"] is None:
            raise AsklessError(
                "A bundle holds no code, and this project's learner or strategy is your own;"
                " pickle that yourself, or use a built-in one."
            )
        rows, pool = ledger.encoded()[0].rows, engine.pool
        transform, arrays = self.transform.to_parts()
        arrays = {f"transform/{name}": array for name, array in arrays.items()}
        for key, own in engine.learner.saved(rows).items():
            arrays |= {f"{key}/{name}": array for name, array in own.items()}
        facts = {
            "version": BUNDLE_VERSION,
            "transform": transform,
            "methods": described,
            "classes": self.classes,
            "answers": [ledger.classes[name] for name in ledger.answers.values()],
            "pool": {"seed": pool.seed, "one_unit": pool.one_unit},
            "id_column": self.id_column,
            "images": self.images and asdict(self.images),
        }
        arrays |= {"answered/matrix": pool.matrix[rows]}
        arrays |= {"about/json": np.frombuffer(json.dumps(facts).encode(), np.uint8)}
        with tables.writing(file) as stream:
            np.savez_compressed(stream, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Self:
        """Read what `export_model` wrote. It holds numbers and JSON, and nothing in it is run."""
        groups: dict[str, Arrays] = {}
        try:
            with np.load(file, allow_pickle=False) as bundle:
                for path, array in bundle.items():
                    group, _, name = path.partition("/")
                    groups.setdefault(group, {})[name] = array
            facts = json.loads(groups.pop("about")["json"].tobytes())
            if facts["version"] > BUNDLE_VERSION:
                raise AsklessError(f"{file} was saved by a newer askless; upgrade to open it.")
            transform = Transform.from_parts(facts["transform"], groups.pop("transform"))
            pool = Pool(groups.pop("answered")["matrix"], **facts["pool"])
        except AsklessError:
            raise
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise AsklessError(
                f"{file} is not a model; write one with `askless export-model`."
            ) from error
        pool.remembered, ledger = groups, Ledger()
        for label in facts["classes"]:
            ledger.apply(Entry("class", value=label))
        for row, label in enumerate(facts["answers"]):
            ledger.apply(Entry("answer", row, label))
        engine = Engine(pool, Methods(None, None, facts["methods"]).strategy, None)
        images = facts.get("images") and ImageSettings(**facts["images"])
        if facts["version"] == 1:
            images = format_1.settings_of(transform.all_columns)
        return cls(
            transform, engine.predictor(ledger), facts["classes"], facts["id_column"], images
        )
