"""Predictions, for the pool or for new data, and writing them out."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Array, Floats, Indices
from askless.errors import counted, listing, warn
from askless.execution import run_tasks, spans
from askless.project import tables
from askless.project.core import Core, locked
from askless.project.keeper import shard_rows
from askless.project.labels import Label, label_array
from askless.project.model import Model

PathLike = str | os.PathLike[str]


class Results(Core):
    @locked
    def predict(self, data: Any = None) -> Array:
        """A label for each row of `data`, or of the pool, where answers come back as given."""
        if data is not None:
            return self._model().predict(data)
        codes = self._best()[0]
        return label_array(self._classes())[codes]

    @locked
    def predict_proba(self, data: Any = None) -> Floats:
        """Shape (rows, classes). With one class so far, a row sums to less than 1."""
        if data is not None:
            return self._model().predict_proba(data)
        return np.vstack([shares for _, shares in self._pool_parts(lambda shares: shares)])

    @locked
    def export(
        self,
        /,
        file: PathLike,
        data: Any = None,
        *,
        columns: bool = False,
        probabilities: bool = False,
        who: bool = False,
        **reading: Any,
    ) -> list[str]:
        """Write `id`, `label`, `confidence` and `source` for each item of the pool, or of `data`.

        The file's ending picks the format. The options add the source's own `columns`, every
        class's probability, and `who` answered. Gives notices about the data.
        """
        ledger, items = self._now()
        self.check_target(Path(file))
        if data is not None:
            return self._model().export(
                file, data, columns=columns, probabilities=probabilities, **reading
            )
        classes, changed = self._classes(), items.changed_rows()

        def parts() -> Iterator[pl.DataFrame]:
            known = np.array(list(ledger.known), int)
            for span, shares in self._pool_parts(lambda shares: shares.astype("f4"), columns):
                rows = np.arange(span.start, span.stop)
                by_expert = np.isin(rows, known)
                table = tables.predictions(
                    items.ids.series(span), shares, classes, by_expert, probabilities
                )
                if len(changed):  # The model's label was for a picture that is no longer there.
                    is_stale = pl.Series(np.isin(rows, changed) & ~by_expert)
                    table = table.with_columns(pl.when(~is_stale).then(pl.exclude("id", "source")))
                if who:
                    names = pl.Series("who", rows).replace_strict(
                        ledger.who, default=None, return_dtype=pl.String
                    )
                    table = table.with_columns(names)
                yield (
                    tables.beside(table, items.frame(rows), items.ids.column) if columns else table
                )

        self._engine()[2].predictor(ledger)  # Refuses before any file is touched.
        tables.write_table(parts(), len(items), Path(file))
        if not len(changed):
            return []
        note = (
            f"The pictures of {counted(len(changed), 'item')} have changed since the project was"
            f" made, so the model gives them no label: {listing(items.ids[r] for r in changed)}."
        )
        warn([note])
        return [note]

    @locked
    def export_model(self, file: PathLike) -> None:
        """Write a .npz bundle with which `askless.Model` predicts, without the project."""
        self.check_target(Path(file), (".npz",))
        ledger, _, engine = self._engine()
        self._model().save(Path(file), ledger, engine, self._methods)

    @locked
    def check_target(self, file: Path, endings: tuple[str, ...] = tables.ENDINGS) -> None:
        """Refuse an output of the wrong kind, or one that would take the place of the data."""
        inputs = [file for batch in self._now()[1].batches for file in batch.inputs]
        tables.check_target(file, inputs, self.path, endings)

    def _classes(self) -> list[Label]:
        return list(self._journal.ledger().classes.values())

    @locked
    def _model(self) -> Model:
        self._methods.check_learner()
        ledger, items, engine = self._engine()
        return Model(
            items.transform,
            engine.predictor(ledger),
            self._classes(),
            items.ids.column,
            items.image_settings,
            self._scheduler,
        )

    def _guesses(self, rows: Indices) -> Floats:
        """The model's probabilities for some rows of the pool, answered or not."""
        return self._model().of_features(self._engine()[2].pool.matrix[rows])

    def _best(self) -> tuple[Indices, Floats]:
        """Each row's class, as a column of `predict_proba`, and its probability."""

        def build() -> tuple[Indices, Floats]:
            def best(shares: Floats) -> Floats:
                return np.c_[shares.argmax(axis=1), shares.max(axis=1)].astype("f4")

            found = np.vstack([part for _, part in self._pool_parts(best)])
            return found[:, 0].astype(int), found[:, 1]

        self._engine()
        return self._remember("best", self._journal.position, build)

    def _pool_parts(
        self, summary: Callable[[Floats], Floats], small: bool = False
    ) -> Iterator[tuple[slice, Floats]]:
        """A `summary` of the probabilities of each span of rows, with answers as given."""
        ledger, items, engine = self._engine()
        model, matrix = self._model(), engine.pool.matrix
        column = {name: at for at, name in enumerate(ledger.classes)}
        rows = np.array(list(ledger.known), int)
        codes = np.array([column[name] for name in ledger.known.values()], int)

        def predict(span: slice) -> Floats:
            shares = model.of_features(matrix[span])
            inside = (rows >= span.start) & (rows < span.stop)
            shares[rows[inside] - span.start] = np.eye(len(column))[codes[inside]]
            return summary(shares)

        jobs = spans(len(items), shard_rows(max(matrix.shape[1], 4 * len(column), 128)))
        jobs = list(items.parts()) if small else jobs
        scheduler = self._scheduler if self.path else None
        return zip(jobs, run_tasks(predict, jobs, "Predicting", scheduler), strict=True)
