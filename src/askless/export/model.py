"""A fitted transform and learner, which label new data with no project behind them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.compat.reading import open_like_earlier
from askless.errors import warn
from askless.execution import run_tasks
from askless.export.files import check_target
from askless.export.model_file import load_bundle
from askless.export.predictions import Predictions
from askless.labels import Label, Task
from askless.learners.calibration import evened
from askless.pool.usual import Usual
from askless.project import OpenProject
from askless.project.data.dataset import TableShelf
from askless.project.data.items import feature_spans
from askless.project.guesses.giving import GuessReader
from askless.project.predicting import Predictor, predictor, usual
from askless.project.starting import split_options
from askless.project.summary import undecoded_note
from askless.quality.drift import Glance, drift_notes
from askless.readers import Context, ReadOptions
from askless.screen.hits import check_controls, judge_new_plates, score_screen
from askless.screen.tallies import WellCounts, design_for_hits, places_in, unit_in
from askless.sources import Shelf, Source, find_ids
from askless.sources.settings import ImageSettings

UNSURE = 0.55


@dataclass
class Model:
    """A saved model, which labels new data without its project.

    >>> project.export_model("model.npz")
    >>> model = Model.load("model.npz")

    :param data: New items of the same kind as the project's, as files or in memory.
    :param reading: Options for reading `data`, such as `images`, `channels` and `plate_map`.
    """

    predictor: Predictor
    usual: Usual | None
    """What its pool was like, which a bundle of format 1 does not say."""
    classes: list[Label]
    id_column: str | None
    images: ImageSettings | None
    guess_reader: GuessReader | None = None
    scheduler: str | None = None
    """A Dask scheduler that does the predicting."""

    @property
    def task(self) -> Task:
        """Internal: whether an item has one label or several."""
        return self.predictor.task

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Self:
        """Read a saved model. The file holds only numbers and JSON, so nothing in it is run.

        :param file: A file that `Project.export_model` wrote.
        :returns: The model. Its `classes` are in the order of `predict_proba`'s columns.

        >>> Model.load("model.npz").classes
        ['small', 'large']
        """
        bundle = load_bundle(Path(file))
        return cls(*bundle)

    @classmethod
    def of(cls, project: OpenProject) -> Self:
        """Internal: an open project's model as it is now."""
        items, classes = project.items, list(project.state.classes.values())
        images = items.datasets[0].record.images
        return cls(
            predictor(project),
            usual(project),
            classes,
            items.ids.column,
            images,
            GuessReader.of(project),
            project.home.scheduler,
        )

    def predict(self, data: Any, **reading: Any) -> Array:
        """Label new items.

        :returns: An array with a label for each item, or a list if the project was multi-label.

        >>> model.predict(pl.DataFrame({"area": [13, 32]})).tolist()
        ['small', 'large']
        """
        return self.task.answers(self.task.decide(self._shares(data, reading)), self.classes)

    def predict_proba(self, data: Any, **reading: Any) -> Floats:
        """Give each new item's probability of each class.

        :returns: An array of shape (items, classes).

        >>> model.predict_proba(table).shape
        (8, 2)
        """
        return self._shares(data, reading)[:, : len(self.classes)]

    def _shares(self, data: Any, reading: dict[str, Any]) -> Floats:
        source = self._read(data, split_options(reading, choosing=False)[0])
        return np.vstack([shares for _, shares in self._parts(source)])

    def export(
        self,
        file: str | os.PathLike[str],
        data: Any,
        *,
        columns: bool = False,
        probabilities: bool = False,
        **reading: Any,
    ) -> list[str]:
        """Label new items, and write them to a table as `Project.export` does.

        :param file: The file to write. Its ending, such as `.csv` or `.xlsx`, sets the format.
        :param columns: Whether to add the data's own columns.
        :param probabilities: Whether to add the probability of each class.
        :returns: Any notices about the data, as sentences.

        >>> notices = model.export("labels.csv", table, columns=True)
        """
        options = split_options(reading, choosing=False)[0]
        # A large table waits on disk beside the output, where workers can reach it too.
        with TemporaryDirectory(prefix=".", dir=Path(file).resolve().parent) as scratch:
            source = self._read(data, options, TableShelf.of(Path(scratch), options.variant))
            check_target(Path(file), [*source.files, *source.inputs], None)
            ids = find_ids(source, self.id_column if self.id_column in source.columns else None)

            def beside(span: slice) -> pl.DataFrame:
                return source.take(span).frame(source.user_columns)

            writer = Predictions(
                ids, self.classes, self.task, probabilities, beside if columns else None
            )
            writer.write(self._parts(source), Path(file))
        return source.account.sentences()

    def hits(
        self,
        data: Any,
        label: Label | None = None,
        *,
        control: str | None = None,
        fdr: float = 0.05,
        **reading: Any,
    ) -> dict[str, Any]:
        """Score each well of new plates against their controls.

        :param label: The class to count. By default, the one that best separates the controls.
        :param control: The column that marks the controls, if it is not found by its name.
        :param fdr: The false discovery rate to allow.
        :returns: The same as `Project.hits` gives for new plates.

        >>> plate = pl.DataFrame({"well": ["A01", "A02", "A03", "A04"] * 50})
        >>> plate = plate.with_columns(area=pl.Series([10, 11, 12, 33] * 50))
        >>> plate = plate.with_columns(control=pl.Series((["negative"] * 3 + [None]) * 50))
        >>> model.hits(plate, "large")["plates"][0]["hits"]
        1
        """
        options, width = split_options(reading, choosing=False)[0], len(self.classes)
        with TemporaryDirectory() as scratch:  # A large table waits on disk.
            source = self._read(data, options, TableShelf.of(Path(scratch), options.variant))
            places = places_in(source, design := design_for_hits(source, control), source.name)
            check_controls([places])
            parts, unsure = [], []
            # Hits are meant to differ from the pool, and the controls say more than drift could.
            for span, shares in self._parts(source, minds_drift=False):
                flags = self.task.flags(self.task.decide(shares), width)
                parts.append(WellCounts.of(places[span], flags))
                unsure.append(self.task.confidence(shares) < UNSURE)
        result = score_screen(WellCounts.total(parts), self.classes, label, fdr, unit_in(design))
        return judge_new_plates(result, places, np.concatenate(unsure), source.account.sentences())

    def _read(self, data: Any, options: ReadOptions, shelf: Shelf | None = None) -> Source:
        source = open_like_earlier(data, options, Context(shelf, self.images))
        warn(source.account.losses())
        return source

    def _parts(self, source: Source, minds_drift: bool = True) -> Iterator[tuple[slice, Floats]]:
        predict, known = self.predictor, self.usual
        transform = predict.transform.adapted_to(source)
        reader, even = self.guess_reader, self.task.unknown(len(self.classes))
        guesses = reader(source, self.classes, self.task) if reader else None
        jobs = feature_spans(len(source), len(transform.fill), transform.is_slow)

        def run(span: slice) -> tuple[Floats, int, Glance | None]:
            features = transform(source.take(span))
            rows, undecoded = features["rows"], transform.undecoded(features["gaps"])
            shares = predict(rows, None, guesses and guesses.take(span))
            if not known:
                return shares, undecoded, None
            is_far = (familiar := known.familiarity(rows)) < 1
            shares[is_far] = evened(shares[is_far], familiar[is_far].clip(1e-3), even)
            return shares, undecoded, Glance.at(known, rows)

        results, undecoded, glances = run_tasks(run, jobs, "Predicting", self.scheduler), 0, []
        for span, (shares, count, glance) in zip(jobs, results, strict=True):
            undecoded += count
            glances += [glance] if glance else []
            yield span, shares
        notes = [undecoded_note(undecoded)] * bool(undecoded)
        notes += drift_notes(glances, known, transform, source) if known and minds_drift else []
        notes += transform.notes()
        if predict.has_guesses and not guesses:
            lacks = f"no column {reader.column}" if reader else "no guesses"
            source.account.notes.append(
                f"{source.name} has {lacks}, so its labels rest on its features alone."
            )
        source.account.notes += notes
        warn(notes)
