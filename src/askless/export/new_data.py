"""Labelling new data, with a project's model or with a saved one."""

from collections.abc import Iterator, Mapping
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
from askless.export.predictions import Columns, Predictions
from askless.export.tables import write_table
from askless.export.typed_columns import TypedColumns, has_types
from askless.labels import Label, Task
from askless.learners.calibration import evened
from askless.pool.usual import Usual
from askless.project import OpenProject
from askless.project.data.border import notes_on_uncounted, uncounted_in
from askless.project.data.dataset import TableShelf
from askless.project.data.items import feature_spans
from askless.project.guesses.columns import GuessReader, note_on_missing_guesses
from askless.project.predicting import Predictor, predictor, usual
from askless.project.starting import split_options
from askless.project.summary import undecoded_note
from askless.quality.drift import Glance, drift_notes
from askless.readers import Context
from askless.readers.in_memory import as_texts
from askless.results import Hits
from askless.screen.hits import check_controls, judge_new_plates, score_screen
from askless.screen.tallies import WellCounts, design_for_hits, places_in, unit_in
from askless.segmentation.choice import Segmentation
from askless.sources import Source, find_ids
from askless.sources.settings import ImageSettings

# A label with less confidence than this counts as unsure, in judging a new plate.
UNSURE = 0.55

type Options = Mapping[str, Any]
"""The user's options for reading the data."""


@dataclass
class FittedModel:
    """A fitted transform and learner, with all that is needed to read data for them."""

    predictor: Predictor
    usual: Usual | None
    """What its pool was like. The oldest saved models do not say."""
    classes: list[Label]
    id_column: str | None
    images: ImageSettings | None
    segmenter: Segmentation | str | None
    """What finds the cells in new fields, or its name."""
    guess_reader: GuessReader | None = None
    scheduler: str | None = None
    """A Dask scheduler that does the predicting."""

    @classmethod
    def of(cls, project: OpenProject) -> Self:
        """An open project's model as it is now."""
        return cls(
            predictor=predictor(project),
            usual=usual(project),
            classes=list(project.state.classes.values()),
            id_column=project.items.ids.column,
            images=project.items.datasets[0].record.images,
            segmenter=project.items.datasets[0].segmenter,
            guess_reader=GuessReader.of(project.standing_guesses),
            scheduler=project.home.scheduler,
        )

    @property
    def task(self) -> Task:
        return self.predictor.task

    def predict(self, data: Any, options: Options) -> Array:
        return self.task.answers(self.task.decide(self._shares(data, options)), self.classes)

    def predict_proba(self, data: Any, options: Options) -> Floats:
        return self._shares(data, options)[:, : len(self.classes)]

    def export(self, file: Path, data: Any, columns: Columns, options: Options) -> list[str]:
        """Write the labels of new data to a file, and give the notices for the user."""
        check_target(file, [], None)  # Refuse what can be refused before the data is read.
        # A large table waits on disk beside the output, where workers can reach it too.
        with TemporaryDirectory(prefix=".", dir=file.resolve().parent) as scratch:
            source = self._read(data, options, Path(scratch))
            check_target(file, [*source.files, *source.inputs], None)
            ids = find_ids(source, self.id_column if self.id_column in source.columns else None)

            typed = TypedColumns([source]) if columns.of_the_data and has_types(file) else None

            def data_in(span: slice) -> pl.DataFrame:
                part, names = source.take(span), source.user_columns
                return typed.frame(part, names) if typed else part.frame(names)

            wanted = data_in if columns.of_the_data else None
            table = Predictions(ids, self.classes, self.task, columns.probabilities, wanted)
            parts = (table.finish(s, table.begin(s, shares)) for s, shares in self._parts(source))
            write_table(parts, len(source), file)
        return source.account.sentences()

    def hits(
        self, data: Any, label: Label | None, control: str | None, fdr: float, options: Options
    ) -> Hits:
        with TemporaryDirectory() as scratch:
            source = self._read(data, options, Path(scratch))
            design = design_for_hits(source, control)
            places = places_in(source, design, source.name)
            check_controls([places])
            is_counted = ~uncounted_in(source)
            parts, unsure = [], []
            # Hits are meant to differ from the pool, and the controls say more than drift could.
            for span, shares in self._parts(source, minds_drift=False):
                flags = self.task.flags(self.task.decide(shares), len(self.classes))
                parts.append(WellCounts.of(places[span], flags, is_counted[span]))
                unsure.append(self.task.confidence(shares) < UNSURE)
        result = score_screen(WellCounts.total(parts), self.classes, label, fdr, unit_in(design))
        result["notes"] += notes_on_uncounted(int(np.count_nonzero(~is_counted)))
        is_unsure = np.concatenate(unsure)[is_counted]
        return judge_new_plates(
            result, places.filter(is_counted), is_unsure, source.account.sentences()
        )

    def _shares(self, data: Any, options: Options) -> Floats:
        if _is_empty(data):
            return np.empty((0, len(self.task.columns(map(str, self.classes)))))
        return np.vstack([shares for _, shares in self._parts(self._read(data, options))])

    def _read(self, data: Any, options: Options, scratch: Path | None = None) -> Source:
        """With a `scratch` folder, a large table waits there and not in memory."""
        reading = split_options(options, choosing=False)[0]
        context = Context(
            TableShelf.of(scratch, reading.variant), self.images, segmenter=self.segmenter
        )
        if self.predictor.transform.reads_one_text:
            data = as_texts(data)
        source = open_like_earlier(data, reading, context)
        warn([*source.account.alerts, *source.account.losses()])
        return source

    def _parts(self, source: Source, minds_drift: bool = True) -> Iterator[tuple[slice, Floats]]:
        """The probabilities of each span of rows. At the end, any notes go to the account."""
        predict, known = self.predictor, self.usual
        transform = predict.transform.adapted_to(source)
        even = self.task.unknown(len(self.classes))
        reader = self.guess_reader
        guesses = reader(source, self.classes, self.task) if reader else None
        jobs = feature_spans(len(source), len(transform.fill), transform.is_slow)

        def run(span: slice) -> tuple[Floats, int, Glance | None]:
            features = transform(source.take(span))
            rows, undecoded = features["rows"], transform.undecoded(features["gaps"])
            shares = predict(rows, None, guesses.take(span) if guesses else None)
            if not known:
                return shares, undecoded, None
            familiarity = known.familiarity(rows)
            is_far = familiarity < 1
            shares[is_far] = evened(shares[is_far], familiarity[is_far].clip(1e-3), even)
            return shares, undecoded, Glance.at(known, rows)

        undecoded, glances = 0, []
        results = run_tasks(run, jobs, "Predicting", self.scheduler)
        for span, (shares, count, glance) in zip(jobs, results, strict=True):
            undecoded += count
            if glance:
                glances.append(glance)
            yield span, shares
        notes = [undecoded_note(undecoded)] if undecoded else []
        if known and minds_drift:
            notes += drift_notes(glances, known, transform, source)
        notes += transform.notes()
        if predict.has_guesses and not guesses:
            source.account.notes.append(note_on_missing_guesses(reader, source))
        source.account.notes += notes
        warn(notes)


def _is_empty(data: Any) -> bool:
    """Whether it is a list, an array or a table with no items."""
    if isinstance(data, list | tuple):
        return not data
    return tuple(getattr(data, "shape", ()))[:1] == (0,)
