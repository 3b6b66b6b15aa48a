"""`askless.Project`: what Python, the command line, the page and the simulator all drive."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.errors import AsklessError
from askless.explore import browsing, display, explaining, fields, finding
from askless.explore.filters import Filter
from askless.explore.glimpses import glimpses
from askless.explore.map import pool_map
from askless.explore.previews import Preview, previews
from askless.export.answers import export_answers
from askless.export.bundle import save_bundle
from askless.export.files import TABLE_ENDINGS, check_output
from askless.export.model import Model
from askless.export.overlays import write_overlays
from askless.export.predictions import export_pool
from askless.labels import Answer, Label
from askless.project import answering, asking, growing, predicting, progress, starting, undoing
from askless.project.answering import Told
from askless.project.joining import join_network, rejoining
from askless.project.methods import Methods
from askless.project.reading import reading
from askless.project.undoing import StepSummary
from askless.project.updating import update
from askless.quality import audits, stopping
from askless.quality.accuracy import Accuracy
from askless.quality.agreement import agreement
from askless.quality.aim.steering import set_aim, steer
from askless.quality.counts import counts
from askless.quality.curve import learning_curve
from askless.quality.drift import drift_of_the_latest
from askless.quality.guesses import overruled
from askless.quality.screening import hits
from askless.quality.slips import doubtful
from askless.quality.status import status
from askless.readers import ReadOptions
from askless.strategies import Strategy

__all__ = ["Model", "Project"]

PathLike = str | os.PathLike[str]
P = ParamSpec("P")
T = TypeVar("T")


def _current(
    method: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """Run under the project's lock, on all that any process has saved."""

    @wraps(method)
    def locked(self: "Project", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._open.lock:
            self._open.refresh()
            try:
                return method(self, *args, **kwargs)
            except FileNotFoundError:
                if not self.path:
                    raise
                self._open.forget()  # The cache may be deleted at any time. A method writes last.
                return method(self, *args, **kwargs)

    return locked


def _step(
    method: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """As `_current`, for a change after which an aim may need a new plan."""
    current = _current(method)

    @wraps(method)
    def steered(self: "Project", /, *args: P.args, **kwargs: P.kwargs) -> T:
        result = current(self, *args, **kwargs)
        if self._open.state.aiming.share:
            with suppress(AsklessError):  # The step is saved, and must not seem to have failed.
                self._steer()
        return result

    return steered


def _with_network(
    method: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """As `_current`, once any network has joined."""
    current = _current(method)

    @wraps(method)
    def waiting(self: "Project", /, *args: P.args, **kwargs: P.kwargs) -> T:
        join_network(self._open)
        return current(self, *args, **kwargs)

    return waiting


class Project:
    """A pool of items, an expert's answers about some of them, and predictions for the rest.

    >>> project = Project([[0.0], [0.1], [5.0], [5.1]])
    >>> for item in project.ask(2):
    ...     project.tell(item, "low" if item < 2 else "high")
    >>> project.predict().tolist()
    ['low', 'low', 'high', 'high']

    A method that changes the project takes one step, which `undo` can withdraw. `who` names the
    step's owner. Of several calls with the same `key`, only the first is saved, so a call that may
    have failed can be repeated.
    """

    _stop_serving: Callable[[], None] | None = None

    def __init__(
        self,
        data: Any,
        path: PathLike | None = None,
        *,
        strategy: str | Strategy | None = None,
        learner: Any = None,
        labels: Mapping[Any, Answer] | None = None,
        classes: Iterable[Label] | Mapping[Any, str] | PathLike | None = None,
        guesses: Any = None,
        guess_confidence: Any = None,
        multi_label: bool = False,
        use_names: bool = True,
        seed: int = 0,
        id_column: str | None = None,
        label_column: str | None = None,
        features: Any = None,
        show: Sequence[str] = (),
        hurry: bool = False,
        scheduler: str | None = None,
        **options: Any,
    ) -> None:
        """Start a project on an array, a DataFrame, texts, files or a folder. With `path`, it is
        kept there. docs/data.md explains `features`, `show` and the `options` for reading.

        `labels` are an expert's answers. `guesses` are anyone else's, which askless starts from
        and mends: a column's name, a list, a dict by id, or a file. So is `guess_confidence`.
        `classes` may map each class to its description. For texts, names and descriptions count
        as evidence, unless `use_names` is false. With `multi_label`, an answer is a list of labels.

        Many slow items, such as pictures, start on a sample; with `hurry`, so does any large pool.
        """
        start = starting.Start(
            labels,
            classes,
            seed,
            id_column,
            label_column,
            features,
            show,
            hurry,
            guesses,
            guess_confidence,
            multi_label,
            use_names,
        )
        place, methods = None if path is None else Path(path).resolve(), Methods(strategy, learner)
        self._open = starting.create_project(data, place, methods, start, scheduler, options)
        if place:
            self.ask()  # Fills the caches, so that the next process starts at once.

    @classmethod
    def open(
        cls,
        path: PathLike,
        *,
        strategy: str | Strategy | None = None,
        learner: Any = None,
        scheduler: str | None = None,
    ) -> Self:
        """Resume a saved project. A strategy or learner given here holds until it is closed."""
        project = cls.__new__(cls)
        project._open = starting.open_project(Path(path).resolve(), strategy, learner, scheduler)
        return project

    @property
    def path(self) -> Path | None:
        return self._open.place

    @property
    def multi_label(self) -> bool:
        """Whether an item may have several labels."""
        return self._open.task.is_multi_label

    # Questions and answers

    @_current
    def ask(
        self, n: int = 1, *, like: Label | None = None, exclude: Iterable[Any] = ()
    ) -> list[Any]:
        """The ids of the next `n` questions, spread out. Asking changes nothing.

        With `like`, they are the items most likely to be of that class. `exclude` names items that
        someone else is answering.
        """
        return asking.ask(self._open, n, like, exclude)

    @_step
    def tell(
        self, item: Any, label: Answer, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Answer for any item. It is on disk when this returns.

        With no `who`, or from whoever answered, it corrects. Another person's different answer
        opens a conflict and replaces nothing. Answering an item in conflict settles it.
        """
        answering.tell(self._open, item, label, who, key)

    @_step
    def second_opinion(
        self, item: Any, label: Answer, *, who: str | None, key: str | None = None
    ) -> None:
        """An answer that never takes the place of another person's, and settles nothing."""
        answering.tell(self._open, item, label, who, key, blind=True)

    @_step
    def tell_all(
        self,
        answers: Any,
        *,
        who: str | None = None,
        key: str | None = None,
        blind: bool = False,
        encoding: str | None = None,
        separator: str | None = None,
    ) -> Told:
        """Take in a mapping from id to label, a table with the columns `id` and `label`, or another
        labelling tool's file. All are saved as one step, or none is. If they are
        `blind`, each is as in `second_opinion`.

        Gives how many were new or changed, as a number that also has `new`, `changed`, `conflicts`,
        `agreed`, `passed_over` and `new_classes`.
        """
        options = ReadOptions(encoding=encoding, separator=separator)
        return answering.tell_all(self._open, answers, who, key, blind, options)

    @_step
    def skip(self, item: Any, *, who: str | None = None, key: str | None = None) -> None:
        """Leave an item out of the questions until `unskip`. It still gets a prediction."""
        answering.skip(self._open, item, who, key)

    @_step
    def unskip(self, *, who: str | None = None, key: str | None = None) -> None:
        """Let the skipped items be asked again."""
        answering.unskip(self._open, who, key)

    @_current
    def add_class(self, label: Label, *, who: str | None = None, key: str | None = None) -> None:
        answering.add_class(self._open, label, who, key)

    @_step
    def describe(
        self, label: Label, text: str | None, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Say what belongs in a class. The page shows it, and texts are compared with it."""
        answering.describe(self._open, label, text, who, key)

    @_step
    def rename(
        self, old: Label, new: Label, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Rename a class. Onto an existing class, this merges the two."""
        answering.rename(self._open, old, new, who, key)

    @_step
    def remove_class(self, label: Label, *, who: str | None = None, key: str | None = None) -> None:
        """Withdraw a class and its answers, whose items can be asked again. With several labels an
        item, the answers stay, without this label."""
        answering.remove_class(self._open, label, who, key)

    @_step
    def undo(
        self, *, of: str | int | None = None, who: str | None = None, key: str | None = None
    ) -> StepSummary:
        """Withdraw the latest step, or the latest of `who`'s, and name it. `of` picks a step by its
        key or its number. A step that another person's later one rests on is refused."""
        return undoing.undo(self._open, of, who, key)

    @_step
    def redo(
        self, *, of: str | int | None = None, who: str | None = None, key: str | None = None
    ) -> StepSummary:
        """Put back the step that was withdrawn last, or the last such of `who`'s, and name it."""
        return undoing.redo(self._open, of, who, key)

    @_current
    def has_step(self, key: str | None) -> bool:
        """Whether a call with this `key` has been saved."""
        return self._open.log.has(key)

    @_current
    def to_undo(self, who: str | None = None) -> StepSummary | None:
        """The step that `undo` would withdraw."""
        return undoing.to_undo(self._open, who)

    # The state

    @property
    @_current
    def labels(self) -> dict[Any, Answer]:
        """The expert's answers by id, oldest first, and then those of an audit."""
        return progress.labels(self._open)

    @property
    @_current
    def classes(self) -> list[Label]:
        """In order of first mention, which is the order of `predict_proba`'s columns."""
        return list(self._open.state.classes.values())

    @property
    @_current
    def descriptions(self) -> dict[Label, str]:
        """Of the classes that have one."""
        state = self._open.state
        return {
            label: state.descriptions[name]
            for name, label in state.classes.items()
            if name in state.descriptions
        }

    @property
    @_current
    def columns(self) -> list[str]:
        """The data's."""
        source = self._open.items.datasets[0].shown
        return list(source.user_columns)

    @property
    @_current
    def people(self) -> list[str]:
        """The names of those who have answered."""
        return progress.people(self._open)

    @property
    @_current
    def skipped(self) -> list[Any]:
        return [self._open.items.ids[row] for row in self._open.state.skipped]

    @property
    @_current
    def unmatched(self) -> list[dict[str, Any]]:
        """The answers whose items an `update` could not find: each `id`, `label` and `who`."""
        return progress.unmatched(self._open)

    @property
    @_current
    def reading(self) -> dict[str, Any]:
        """How the data was read. `notes` has every notice as a sentence; docs/data.md explains the
        other keys."""
        return reading(self._open)

    @_current
    def history(self) -> list[dict[str, Any]]:
        """The standing answers, oldest first: each `id`, `label`, `who`, `origin` and `time`."""
        return progress.history(self._open)

    @_current
    def progress(self) -> dict[str, Any]:
        """The counts in `status`, which cost nothing to work out."""
        return progress.progress(self._open)

    @_current
    def status(self, *, advise: bool = True) -> dict[str, Any]:
        """Counts, audited accuracy, twins that differ and what was read; and advice on stopping,
        which takes a moment."""
        return status(self._open, advise)

    @_current
    def is_learnt(self, label: Label) -> bool:
        """Whether the model knows this class: by an answer, by guesses, or by its name."""
        return str(label) in self._open.foreseen

    @_current
    def who_answered(self, item: Any) -> str | None:
        state, row = self._open.state, self._open.items.ids.row(item)
        return state.givers[row].who if state.answer_of(row) else None

    @_current
    def is_disputed(self, item: Any) -> bool:
        """Whether two people's answers about it differ, and nobody has settled that."""
        return self._open.items.ids.row(item) in self._open.state.conflicts

    # The items

    @_step
    def add(
        self,
        /,
        data: Any,
        *,
        features: Any = None,
        label_column: str | None = None,
        guesses: Any = None,
        guess_confidence: Any = None,
        who: str | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Take in more items, keeping every answer. The project's column of guesses is read too.

        Gives how many were `added`, the share that is `unfamiliar`, those `asked_first`, and
        `notes`.
        """
        with rejoining(self._open):
            added = growing.add(
                self._open, data, features, label_column, guesses, guess_confidence, who, options
            )
            return added | {"notes": added["notes"] + drift_of_the_latest(self._open)}

    @_step
    def update(
        self,
        /,
        data: Any = None,
        *,
        features: Any = None,
        guesses: Any = None,
        guess_confidence: Any = None,
        who: str | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Carry the project over to its data as that now is, or to other `data`, or give it a new
        `plate_map` or `guesses`. New guesses replace earlier ones about the same items, and "none"
        withdraws them all.

        Gives the number of `items`, how many answers were matched `by_id` and `by_content`, those
        that are `unmatched`, and `notes`.
        """
        with rejoining(self._open):
            return update(self._open, data, features, (guesses, guess_confidence), who, options)

    def prepare(self) -> None:
        """Prepare every item, the index and any network now. Other threads can go on asking."""
        self._open.prepare()
        join_network(self._open)
        self._steer()

    @_current
    def check_made_from(self, data: list[Path]) -> None:
        growing.check_made_from(self._open, data)

    # Predictions

    @_with_network
    def predict(self, /, data: Any = None, **reading: Any) -> Array:
        """A label for each row of `data`, or of the pool, where answers come back as given. With
        several labels an item, each is a list."""
        if data is not None:
            return Model.of(self._open).predict(data, **reading)
        return self._open.task.answers(predicting.decisions(self._open), self.classes)

    @_with_network
    def predict_proba(self, /, data: Any = None, **reading: Any) -> Floats:
        """Shape (rows, classes). With one class so far, a row sums to less than 1. With several
        labels an item, each label has a chance of its own."""
        if data is not None:
            return Model.of(self._open).predict_proba(data, **reading)
        parts, width = predicting.pool_parts(self._open, np.asarray), len(self.classes)
        return np.vstack([part[:, :width] for _, part in parts])

    @_current
    def guess(self, item: Any) -> dict[Label, float]:
        """The model's probability of each class for one item, likeliest first."""
        return explaining.guess(self._open, item)

    @_current
    def explain(self, item: Any, n: int = 5) -> list[dict[str, Any]]:
        """The answers behind an item's prediction: each one's `id`, `label` and `weight`."""
        return explaining.explain(self._open, item, n)

    # Looking

    @_current
    def show(
        self, item: Any, *, longest: int = 512, field: bool = False, blind: bool = False
    ) -> dict[str, Any]:
        """What an expert needs to see of an item: its `fields`, its `picture`, and any `label`.

        `longest` bounds the picture's sides. With `field`, a cell is shown within its field.
        If `blind`, nothing tells its well or its treatment, and its `name` stands for its id.
        """
        return display.show(self._open, item, longest, field, blind)

    @_current
    def blind_name(self, item: Any) -> str:
        """What the page calls an item: its id, unless that could give away its well."""
        return display.display(self._open).blind_name(self._open.items.ids.row(item))

    @_current
    def sheet(self, items: Sequence[Any]) -> pl.DataFrame:
        """A table of the items with a blank `label` column, to fill in for `tell_all`."""
        return display.sheet(self._open, items)

    @_current
    def cells(self, items: Sequence[Any]) -> pl.DataFrame:
        """The items' rows of the data, with every column."""
        return self._open.items.frame(self._open.items.ids.rows(items))

    def previews(self, count: int = 4) -> list[Preview]:
        """A few whole fields, channel by channel, with the outlines of their cells."""
        with self._open.lock:
            source = self._open.items.datasets[0].shown
        return previews(source, count)

    @_current
    def outliers(self, n: int = 20) -> list[Any]:
        """The ids of the items with the lowest potential: those with fewest others near them."""
        return finding.outliers(self._open, n)

    @_current
    def similar(self, item: Any, n: int = 20) -> list[Any]:
        """The ids of the items most like this one, nearest first."""
        return finding.similar(self._open, item, n)

    @_current
    def search(self, text: str, n: int = 20) -> list[Any]:
        """The item with this id, then those that have all its words, in any letter case."""
        return browsing.search(self._open, text, n)

    @_current
    def browse(
        self, /, start: int = 0, count: int = 60, *, listing: str | None = None, **wanted: Any
    ) -> dict[str, Any]:
        """Filter and sort the items, as docs/page.md describes. Gives the `count` that pass, and
        some of those `items`, from `start` on.

        Calls with the same `listing` see one list, and each looks through the pool for a moment
        more; `done` is the share that has been looked through.
        """
        if unknown := wanted.keys() - vars(Filter()).keys():
            raise AsklessError(f"There is no filter {sorted(unknown)[0]}; see docs/page.md.")
        return browsing.browse(self._open, Filter(**wanted), start, count, listing)

    @_current
    def glimpses(self, items: Sequence[Any]) -> list[dict[str, Any]]:
        """These items as `browse` gives them: a thumbnail or a few `fields`, any `label`, and the
        model's `predicted` one with its `confidence`."""
        return glimpses(self._open, self._open.items.ids.rows(items))

    @_current
    def suggestions(self, label: Label, n: int = 24, *, exclude: Iterable[Any] = ()) -> list[Any]:
        """Unanswered items that the model gives this class, surest first, to confirm at a glance.

        They span its confidence, with more from the doubtful end, where an answer teaches most.
        """
        return finding.suggestions(self._open, label, n, exclude)

    @_current
    def prototypes(self, n: int = 6) -> dict[Label, list[Any]]:
        """For each class, the answered items that are the nearest answer to the most others."""
        return finding.prototypes(self._open, n)

    def map(self) -> list[dict[str, Any]]:
        """A sample of the pool and the answers in two dimensions, from 0 to 1, by t-SNE.

        Each point has its `id`, `x`, `y`, `label`, and whether it is `answered`.
        """
        return pool_map(self._open)

    # Trust

    def aim(
        self,
        share: float | None,
        *,
        wait: bool = True,
        who: str | None = None,
        key: str | None = None,
    ) -> stopping.Advice:
        """From now on, ask what it takes to promise that this `share` of all the labels is right,
        with 95% confidence. Go on with `ask` and `tell` until `advice().stop`. None ends the aim.

        The promise needs every item prepared. Without `wait`, that is left to `prepare`.
        """
        with self._open.lock:
            set_aim(self._open, share, who, key)
        progress = self.progress()
        if share and wait and (not progress["prepared"] or progress["network_to_come"] is not None):
            self.prepare()
        self._steer()
        return self.advice()

    @_current
    def _steer(self) -> None:
        steer(self._open)

    @_with_network
    def audit(self, n: int = 100, *, who: str | None = None, key: str | None = None) -> list[Any]:
        """The ids of `n` items drawn at random, to answer with `tell` without seeing any guess.

        Their answers are kept from learning until `release_audit`. Items that were drawn earlier
        and still wait for an answer count towards `n`.
        """
        return audits.audit(self._open, n, who, key)

    @property
    @_current
    def to_audit(self) -> list[Any]:
        """The audit's items that still wait for an answer."""
        return audits.to_audit(self._open)

    @_step
    def release_audit(self, *, who: str | None = None, key: str | None = None) -> None:
        """Let the model learn from the audit's answers. They then no longer measure it."""
        audits.release(self._open, who, key)

    @_current
    def accuracy(self) -> Accuracy:
        """What the audits show of the predictions as they are now, with 95% intervals."""
        return audits.accuracy(self._open)

    @_current
    def advice(self) -> stopping.Advice:
        """Whether more answers are worth giving, or are needed for the aim, and why."""
        return stopping.advice(self._open)

    @_current
    def learning_curve(self, points: int = 8) -> list[dict[str, float]]:
        """For the models of fewer `answers`: how far each had `settled` on the last one's
        predictions, and its `accuracy` on the audit, if there is one."""
        return learning_curve(self._open, points)

    @_current
    def doubtful(self, n: int = 30) -> list[dict[str, Any]]:
        """The likeliest slips: each one's `id`, `label` and `chance`, and a `likelier` class."""
        return doubtful(self._open, n)

    @_with_network
    def overruled(self, n: int | None = None) -> list[dict[str, Any]]:
        """The items whose label differs from their guess, surest first: each one's `id`, `label`,
        `guess`, `confidence` and `source`."""
        return overruled(self._open, n)

    @_current
    def agreement(self) -> dict[str, Any]:
        """How well each of the `pairs` of people agree, and the `conflicts` that are still open."""
        return agreement(self._open)

    @_current
    def awaiting_second_opinion(self, who: str, share: float) -> list[Any]:
        """Items that others answered and that fall in a fixed `share` to be answered twice."""
        return asking.awaiting_second_opinion(self._open, who, share)

    @_with_network
    def counts(self, by: str | list[str]) -> pl.DataFrame:
        """For each group of the columns `by` and each class: its `count`, its `share` with a 95%
        interval, and Analyst's `enrichment`. An audit lets the share allow for errors."""
        return counts(self._open, by)

    @_with_network
    def hits(
        self,
        /,
        label: Label | None = None,
        data: Any = None,
        *,
        control: str | None = None,
        fdr: float = 0.05,
        **reading: Any,
    ) -> dict[str, Any]:
        """Score each well's share of a class against its plate's controls, at a false discovery
        rate of `fdr`. By default the class is the one that best parts the controls.

        Gives `plates`, `wells`, `curves` and `notes`, as docs/screens.md describes. With `data`, it
        scores new plates without adding them, and says whether the model `needs_answers` for them.
        """
        if data is not None:
            return Model.of(self._open).hits(data, label, control=control, fdr=fdr, **reading)
        if reading:
            raise AsklessError(
                "Options for reading are for new data; `askless update` takes a new plate map."
            )
        return hits(self._open, label, control, fdr)

    @_with_network
    def field(
        self, plate: str | None, well: str, at: int = 0, *, longest: int = 1400
    ) -> dict[str, Any]:
        """One of a well's `fields`, by its number: its `picture`, and each of its `cells` with its
        `id`, its `label`, whether it is `answered`, and its `outline`."""
        return fields.field_of_well(self._open, plate, well, at, longest)

    # Writing

    @_with_network
    def overlay(
        self,
        folder: PathLike,
        *,
        wells: Sequence[str] = (),
        masks: bool = False,
        geojson: bool = False,
    ) -> list[str]:
        """Write each field, or those of some `wells`, with its cells outlined by class. The options
        add class `masks` for Fiji and napari, and `geojson` for QuPath. Gives notices."""
        return write_overlays(self._open, Path(folder), wells, masks, geojson)

    @_with_network
    def export(
        self,
        /,
        file: PathLike,
        data: Any = None,
        *,
        columns: bool = False,
        probabilities: bool = False,
        who: bool = False,
        overruled: bool = False,
        **reading: Any,
    ) -> list[str]:
        """Write `id`, `label`, `confidence` and `source` for each item of the pool, or of `data`.

        The file's ending picks the format. The options add the source's own `columns`, every
        class's probability, and `who` answered. With `overruled`, it writes only the items whose
        label differs from their guess, surest first. Gives notices about the data.
        """
        if data is None:
            return export_pool(self._open, Path(file), columns, probabilities, who, overruled)
        check_output(self._open, Path(file))
        model = Model.of(self._open)
        return model.export(file, data, columns=columns, probabilities=probabilities, **reading)

    @_with_network
    def export_model(self, file: PathLike) -> None:
        """Write a .npz bundle with which `askless.Model` predicts, without the project."""
        save_bundle(self._open, Path(file))

    @_current
    def export_answers(self, target: PathLike, to: str) -> None:
        """Write the expert's answers as a table, or for another tool; see docs/ecosystem.md."""
        export_answers(self._open, Path(target), to)

    def report(self, file: PathLike, by: str | None = None, label: Label | None = None) -> None:
        """Write one self-contained HTML file. `by` names a column to count classes by, and `label`
        the class that makes a well a hit."""
        from askless.report import write_report

        join_network(self._open)
        write_report(self, Path(file), by, label)

    @_current
    def check_target(self, file: Path, endings: tuple[str, ...] = TABLE_ENDINGS) -> None:
        """Refuse an output of the wrong kind, or one that would take the place of the data."""
        check_output(self._open, file, endings)

    # The page

    def label(
        self,
        *,
        port: int = 0,
        overlap: float = 0.0,
        height: int = 720,
        proxy_url: str | None = None,
    ) -> str:
        """Serve the labelling page until the project is closed, and give its address.

        In a notebook the page appears below the cell. Answers given there are in `labels` at once.
        Behind a proxy, `proxy_url` is the page's address there, with {port} for its port.
        """
        from askless.web import serve_in_background
        from askless.web.notebook import show_in_notebook

        if self._stop_serving:
            self._stop_serving()
        url, self._stop_serving = serve_in_background(self, port, overlap, proxy_url)
        show_in_notebook(url, height)
        return url

    def close(self) -> None:
        if self._stop_serving:
            self._stop_serving()
        with self._open.lock:
            self._open.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        state = self.progress()
        return (
            f"<askless.Project: {state['answered']:,} of {state['items']:,} items answered,"
            f" {len(state['classes'])} classes>"
        )

    def _repr_html_(self) -> str:
        from askless.web.notebook import summary_html

        return summary_html(self)
