"""`askless.Project`: what Python, the command line, the page and the simulator all drive."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self

import numpy as np
import polars as pl

from askless.arrays import Array, Floats
from askless.errors import AsklessError
from askless.explore import browsing, display, explaining, fields, finding
from askless.explore.columns import column_summary, columns_to_count_by
from askless.explore.filters import Filter
from askless.explore.glimpses import glimpses
from askless.explore.map import pool_map
from askless.explore.previews import Preview, previews
from askless.export.answers import export_answers
from askless.export.files import TABLE_ENDINGS, check_output
from askless.export.model import Model
from askless.export.model_file import save_bundle
from askless.export.overlays import write_overlays
from askless.export.predictions import export_pool
from askless.labels import Answer, Label
from askless.project import asking, predicting, progress, starting
from askless.project.learning.methods import Methods
from askless.project.network import join_network, rejoining
from askless.project.steps import answering, styles, undoing
from askless.project.steps import notes as item_notes
from askless.project.steps.answering import Told
from askless.project.steps.undoing import StepSummary
from askless.project.summary import reading
from askless.project.updates import adding as growing
from askless.project.updates.updating import update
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


def _current[**P, T](
    method: Callable[Concatenate[Project, P], T],
) -> Callable[Concatenate[Project, P], T]:
    """Run under the project's lock, on all that any process has saved."""

    @wraps(method)
    def locked(self: Project, /, *args: P.args, **kwargs: P.kwargs) -> T:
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


def _step[**P, T](
    method: Callable[Concatenate[Project, P], T],
) -> Callable[Concatenate[Project, P], T]:
    """As `_current`, for a change after which an aim may need a new plan."""
    current = _current(method)

    @wraps(method)
    def steered(self: Project, /, *args: P.args, **kwargs: P.kwargs) -> T:
        result = current(self, *args, **kwargs)
        if self._open.state.aiming.share:
            with suppress(AsklessError):  # The step is saved, and must not seem to have failed.
                self._steer()
        return result

    return steered


def _with_network[**P, T](
    method: Callable[Concatenate[Project, P], T],
) -> Callable[Concatenate[Project, P], T]:
    """As `_current`, once any network has joined."""
    current = _current(method)

    @wraps(method)
    def waiting(self: Project, /, *args: P.args, **kwargs: P.kwargs) -> T:
        join_network(self._open)
        return current(self, *args, **kwargs)

    return waiting


class Project:
    """A set of items, an expert's answers about some of them, and predictions for the rest.

    >>> import polars as pl
    >>> from askless import Model, Project
    >>> table = pl.DataFrame({"well": ["A01"] * 4 + ["A02"] * 4})
    >>> table = table.with_columns(area=pl.Series([10, 11, 12, 14, 30, 31, 33, 34]))
    >>> project = Project(table, labels={0: "small", 7: "large"})

    :param item: An item's id.
    :param who: The name of the person who takes this step, by which `undo` can find it.
    :param key: Any text. Of several calls with the same key only the first is saved, so you can
        safely repeat a call that may have failed.
    :param chosen: How the items were chosen, if askless should not work that out: "asked",
        "random", "sought", "picked" or "mend". See docs/corrections.md.
    :param reading: Options for reading `data`, such as `images`, `channels` and `plate_map`.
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
        """Start a project.

        :param data: An array, a DataFrame, a list of texts, one or more files, or a folder.
        :param path: A new folder to save the project in. Without it, nothing is saved.
        :param strategy: How questions are chosen; see docs/strategies.md.
        :param learner: A scikit-learn classifier to use in place of the strategy's own.
        :param labels: Answers that you already have, by id.
        :param classes: The classes to start with: a list, a dict of descriptions, or a file.
        :param guesses: Labels that may be wrong: a column's name, a list, a dict by id, or a file.
        :param guess_confidence: How sure each guess is, given in the same way.
        :param multi_label: Whether an item can have several labels. Each answer is then a list.
        :param use_names: Whether to compare texts with the classes' names and descriptions.
        :param seed: Fixes every random choice.
        :param id_column: The column that holds the ids.
        :param label_column: A column of answers that you already have.
        :param features: Your own features to learn from, with a row for each item, in order.
        :param show: The columns that the expert sees.
        :param hurry: Whether a pool of over 300,000 items starts on a sample; see docs/scale.md.
        :param scheduler: The address of a Dask scheduler that does the long work.
        :param options: Options for reading the data and choosing features; see docs/data.md.

        >>> Project(table, ignore=["well"], classes=["small", "large"])
        <askless.Project: 0 of 8 items answered, 2 classes>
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
            asking.fill_caches(self._open)

    @classmethod
    def open(
        cls,
        path: PathLike,
        *,
        strategy: str | Strategy | None = None,
        learner: Any = None,
        scheduler: str | None = None,
    ) -> Self:
        """Open a saved project.

        :param path: The project's folder.
        :param strategy: A strategy to use until the project is closed.
        :param learner: A learner to use until the project is closed.
        :param scheduler: The address of a Dask scheduler that does the long work.
        :returns: The project.

        >>> Project(table, "job.askless", labels={0: "small"}).close()
        >>> Project.open("job.askless").labels
        {0: 'small'}
        """
        project = cls.__new__(cls)
        project._open = starting.open_project(Path(path).resolve(), strategy, learner, scheduler)
        return project

    @property
    def path(self) -> Path | None:
        """The project's folder, or None if it is not saved.

        >>> project.path is None
        True
        """
        return self._open.place

    @property
    def multi_label(self) -> bool:
        """Whether an item can have several labels.

        >>> project.multi_label
        False
        """
        return self._open.task.is_multi_label

    # Questions and answers

    @_current
    def ask(
        self, n: int = 1, *, like: Label | None = None, exclude: Iterable[Any] = ()
    ) -> list[Any]:
        """Choose the next items to answer. Asking changes nothing.

        :param n: How many items to choose. They are chosen to differ from each other.
        :param like: A class. The items are then those most likely to belong to it.
        :param exclude: Ids to leave out, such as those that someone else is answering.
        :returns: The items' ids. There are fewer than `n` if few items are left.

        >>> len(project.ask(3))
        3
        """
        return asking.ask(self._open, n, like, exclude)

    @_step
    def tell(
        self,
        item: Any,
        label: Answer,
        *,
        who: str | None = None,
        key: str | None = None,
        chosen: str | None = None,
    ) -> None:
        """Save an answer for any item. In a saved project, it is on disk when this returns.

        It corrects an earlier answer, unless `who` names a different person. Their disagreement is
        then recorded as a conflict, with a warning, and the next answer settles it; see
        docs/changes.md.

        :param label: The item's class, or a list of classes in a multi-label project.

        >>> project.tell(1, "small", who="Ann")
        """
        answering.tell(self._open, item, label, who, key, chosen)

    @_step
    def second_opinion(
        self,
        item: Any,
        label: Answer,
        *,
        who: str | None,
        key: str | None = None,
        chosen: str | None = None,
    ) -> None:
        """Save an answer that never replaces another person's, and never settles a conflict.

        :param label: The item's class, or a list of classes in a multi-label project.

        >>> project.tell(3, "small", who="Ann")
        >>> project.second_opinion(3, "large", who="Ben")
        >>> project.labels[3]
        'small'
        """
        answering.tell(self._open, item, label, who, key, chosen, blind=True)

    @_step
    def tell_all(
        self,
        answers: Any,
        *,
        who: str | None = None,
        key: str | None = None,
        chosen: str | None = None,
        blind: bool = False,
        encoding: str | None = None,
        separator: str | None = None,
    ) -> Told:
        """Save many answers as one step. Either all of them are saved, or none is.

        :param answers: A dict from id to label, a table or file with the columns `id` and `label`,
            or another labelling tool's file.
        :param blind: Whether to treat each answer as `second_opinion` does.
        :param encoding: The file's text encoding, if it is misread.
        :param separator: The file's separator, if it is misread.
        :returns: The number of new and changed answers. It also has the attributes `new`,
            `changed`, `agreed`, `conflicts`, `passed_over` and `new_classes`.

        >>> project.tell_all({1: "small", 6: "large"})
        2
        """
        options = ReadOptions(encoding=encoding, separator=separator)
        return answering.tell_all(self._open, answers, who, key, chosen, blind, options)

    @_step
    def skip(self, item: Any, *, who: str | None = None, key: str | None = None) -> None:
        """Leave an item out of the questions until `unskip`. It still gets a prediction.

        >>> project.skip(3)
        """
        answering.skip(self._open, item, who, key)

    @_step
    def unskip(self, *, who: str | None = None, key: str | None = None) -> None:
        """Let all the skipped items be asked again.

        >>> project.unskip()
        """
        answering.unskip(self._open, who, key)

    @_current
    def add_class(self, label: Label, *, who: str | None = None, key: str | None = None) -> None:
        """Declare a class before any item has it.

        :param label: The class's name.

        >>> project.add_class("debris")
        """
        answering.add_class(self._open, label, who, key)

    @_step
    def describe(
        self, label: Label, text: str | None, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Say what belongs in a class. The page shows this, and texts are compared with it.

        :param label: The class.
        :param text: Its description, or None to remove that.

        >>> project.describe("large", "An area of 30 or more")
        """
        answering.describe(self._open, label, text, who, key)

    @_step
    def rename(
        self, old: Label, new: Label, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Rename a class, or merge it into another.

        :param old: The class's present name.
        :param new: Its new name. If that class exists, the two are merged.

        >>> project.rename("large", "swollen")
        """
        answering.rename(self._open, old, new, who, key)

    @_step
    def remove_class(self, label: Label, *, who: str | None = None, key: str | None = None) -> None:
        """Delete a class and its answers, so that their items can be asked again.

        :param label: The class. In a multi-label project, the answers only lose this label.

        >>> project.remove_class("large")
        """
        answering.remove_class(self._open, label, who, key)

    @_step
    def set_keys(
        self, keys: Mapping[Label, str | None], *, who: str | None = None, key: str | None = None
    ) -> None:
        """Choose the keys that give classes on the page. A class that had one of them loses it.

        :param keys: A dict from class to a digit or a letter, or to None for no key.

        >>> project.set_keys({"small": "s", "large": "l"})
        """
        styles.set_keys(self._open, keys, who, key)

    @_step
    def set_colours(
        self, colours: Mapping[Label, str], *, who: str | None = None, key: str | None = None
    ) -> None:
        """Choose the colours of classes on the page.

        :param colours: A dict from class to a colour, in hexadecimal.

        >>> project.set_colours({"large": "#d8352f"})
        """
        styles.set_colours(self._open, colours, who, key)

    @_step
    def set_note(
        self, item: Any, text: str | None, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Write a note on an item. It replaces that person's earlier one, and teaches nothing.

        :param text: The note, or None to remove it.

        >>> project.set_note(3, "Out of focus")
        """
        item_notes.set_note(self._open, item, text, who, key)

    @_step
    def undo(
        self, *, of: str | int | None = None, who: str | None = None, key: str | None = None
    ) -> StepSummary:
        """Take back the latest step. This is refused if another person's step depends on it.

        :param of: The key or the number of an earlier step to take back.
        :param who: Take back this person's latest step.
        :returns: The step, with its `what`, `who`, `time`, `number` and any `item`.

        >>> project.tell(1, "small")
        >>> project.undo().what
        'answer small for item 1'
        """
        return undoing.undo(self._open, of, who, key)

    @_step
    def redo(
        self, *, of: str | int | None = None, who: str | None = None, key: str | None = None
    ) -> StepSummary:
        """Put back the step that was undone last.

        :param of: The key or the number of another undone step to put back.
        :param who: Put back this person's step.
        :returns: The step, as `undo` gives it.

        >>> project.skip(3)
        >>> project.undo().item, project.redo().item
        (3, 3)
        """
        return undoing.redo(self._open, of, who, key)

    @_current
    def has_step(self, key: str | None) -> bool:
        """Internal: whether a call with this `key` has been saved."""
        return self._open.log.has(key)

    @_current
    def to_undo(self, who: str | None = None) -> StepSummary | None:
        """Internal: the step that `undo` would take back."""
        return undoing.to_undo(self._open, who)

    # The state

    @property
    @_current
    def labels(self) -> dict[Any, Answer]:
        """The answers by id, oldest first, followed by the answers to an audit.

        >>> project.labels
        {0: 'small', 7: 'large'}
        """
        return progress.labels(self._open)

    @property
    @_current
    def classes(self) -> list[Label]:
        """The classes in order of first mention, which is the order of `predict_proba`'s columns.

        >>> project.classes
        ['small', 'large']
        """
        return list(self._open.state.classes.values())

    @property
    @_current
    def descriptions(self) -> dict[Label, str]:
        """The description of each class that has one.

        >>> Project(table, classes={"large": "Over 30"}).descriptions
        {'large': 'Over 30'}
        """
        state = self._open.state
        return {
            label: state.descriptions[name]
            for name, label in state.classes.items()
            if name in state.descriptions
        }

    @property
    @_current
    def keys(self) -> dict[Label, str]:
        """The key on the page of each class that has one.

        >>> project.keys
        {'small': '1', 'large': '2'}
        """
        classes, found = self._open.state.classes, styles.styles(self._open)
        return {classes[name]: style.key for name, style in found.items() if style.key}

    @property
    @_current
    def colours(self) -> dict[Label, str]:
        """The colour on the page of each class.

        >>> project.colours
        {'small': '#e08900', 'large': '#dd6fc8'}
        """
        classes, found = self._open.state.classes, styles.styles(self._open)
        return {classes[name]: style.colour for name, style in found.items()}

    @property
    @_current
    def notes(self) -> dict[Any, str]:
        """The notes by id. Where several people have written one, each follows its writer's name.

        >>> project.set_note(3, "Out of focus")
        >>> project.notes
        {3: 'Out of focus'}
        """
        return item_notes.notes(self._open)

    @property
    @_current
    def columns(self) -> list[str]:
        """The names of the data's columns.

        >>> project.columns
        ['well', 'area']
        """
        source = self._open.items.datasets[0].shown
        return list(source.user_columns)

    @property
    @_current
    def people(self) -> list[str]:
        """The names of the people who have answered.

        >>> project.tell(1, "small", who="Ann")
        >>> project.people
        ['Ann']
        """
        return progress.people(self._open)

    @property
    @_current
    def skipped(self) -> list[Any]:
        """The ids of the skipped items.

        >>> project.skip(3)
        >>> project.skipped
        [3]
        """
        return [self._open.items.ids[row] for row in self._open.state.skipped]

    @property
    @_current
    def unmatched(self) -> list[dict[str, Any]]:
        """The answers whose items `update` could not find.

        >>> _ = project.update(table.tail(7))
        >>> project.unmatched
        [{'id': 0, 'label': 'small', 'who': None}]
        """
        return progress.unmatched(self._open)

    @property
    @_current
    def reading(self) -> dict[str, Any]:
        """How the data was read, as a dict whose keys are listed in docs/data.md.

        >>> project.reading["features"]
        ['area']
        """
        return reading(self._open)

    @_current
    def history(self) -> list[dict[str, Any]]:
        """List the current answers, oldest first.

        :returns: A dict for each answer, with its `id`, `label`, `who`, `origin` and `time`.

        >>> [answer["id"] for answer in project.history()]
        [0, 7]
        """
        return progress.history(self._open)

    @_current
    def progress(self) -> dict[str, Any]:
        """Count the items and the answers. This is much quicker than `status`.

        :returns: A dict that includes the numbers of `items`, `answered`, `audited` and `skipped`,
            and the `counts` of answers by class.

        >>> project.progress()["counts"]
        {'small': 1, 'large': 1}
        """
        return progress.progress(self._open)

    @_current
    def status(self, *, advise: bool = True) -> dict[str, Any]:
        """Sum up the project, as `askless status --json` does.

        :param advise: Whether to work out the advice on stopping, which takes a moment.
        :returns: A dict with the keys of `progress` and `reading`, the `advice`, any audited
            `accuracy`, and as `conflicts` any identical items that have different answers. The
            model learns from `taught` answers, and takes `picked` of them to be no fair sample.

        >>> project.status()["advice"]["stop"]
        False
        """
        return status(self._open, advise)

    @_current
    def is_learnt(self, label: Label) -> bool:
        """Internal: whether the model knows this class, by an answer, by guesses or by its name."""
        return str(label) in self._open.foreseen

    @_current
    def who_answered(self, item: Any) -> str | None:
        """Internal: the name of the person whose answer the item has."""
        state, row = self._open.state, self._open.items.ids.row(item)
        return state.givers[row].who if state.answer_of(row) else None

    @_current
    def person(self, who: str | None) -> str | None:
        """Internal: a name as its owner first typed it."""
        return self._open.log.person(who)

    @_current
    def is_disputed(self, item: Any) -> bool:
        """Internal: whether two people's answers about the item differ, and are not settled."""
        return self._open.items.ids.row(item) in self._open.state.conflicts

    @_current
    def conflict_over(self, item: Any) -> dict[str, str]:
        """Internal: each person's answer about the item, if they differ and are not settled."""
        state, row = self._open.state, self._open.items.ids.row(item)
        return dict(state.opinions[row]) if row in state.conflicts else {}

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
        """Add more items, and keep every answer.

        :param data: The new items, with the same columns or channels as the project's.
        :param features: Their features, if the project learns from your own.
        :param label_column: A column of answers for them.
        :param guesses: Guesses for them. By default, the project's column of guesses is read.
        :param guess_confidence: How sure each guess is.
        :param options: Options for reading `data`.
        :returns: A dict with the number `added`, the fraction that is `unfamiliar`, the ids that
            will be `asked_first` for that reason, and `notes`.

        >>> project.add(pl.DataFrame({"well": ["A03"], "area": [32]}))["added"]
        1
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
        """Move the answers over to edited data, or give the project a new plate map or guesses.

        :param data: The edited data. By default, the project's own files are read again.
        :param features: Its features, if the project learns from your own.
        :param guesses: Guesses that replace earlier ones for the same items. "none" removes all.
        :param guess_confidence: How sure each guess is.
        :param options: Options for reading, such as a new `plate_map`.
        :returns: A dict with the number of `items`, the numbers of answers matched `by_id` and
            `by_content`, the `unmatched` answers, and `notes`.

        >>> project.update(table.reverse())["by_content"]
        2
        """
        with rejoining(self._open):
            return update(self._open, data, features, (guesses, guess_confidence), who, options)

    def prepare(self) -> None:
        """Finish computing every item's features now. Other threads can go on asking meanwhile.

        This matters only if the project started on a sample, or uses a pretrained network.

        >>> project.prepare()
        """
        self._open.prepare()
        join_network(self._open)
        self._steer()

    @_current
    def check_made_from(self, data: list[Path]) -> None:
        """Internal: refuse data other than what the project was made from."""
        growing.check_made_from(self._open, data)

    # Predictions

    @_with_network
    def predict(self, /, data: Any = None, **reading: Any) -> Array:
        """Label every item. An item that has an answer keeps it.

        :param data: New items to label, in place of the project's own.
        :returns: An array with a label for each item, or a list in a multi-label project.

        >>> project.predict()[2:6].tolist()
        ['small', 'small', 'large', 'large']
        """
        if data is not None:
            return Model.of(self._open).predict(data, **reading)
        return self._open.task.answers(predicting.decisions(self._open), self.classes)

    @_with_network
    def predict_proba(self, /, data: Any = None, **reading: Any) -> Floats:
        """Give each item's probability of each class.

        :param data: New items to use, in place of the project's own.
        :returns: An array of shape (items, classes). A row sums to 1, unless there is only one
            class so far or the project is multi-label.

        >>> project.predict_proba().shape
        (8, 2)
        """
        if data is not None:
            return Model.of(self._open).predict_proba(data, **reading)
        parts, width = predicting.pool_parts(self._open, np.asarray), len(self.classes)
        return np.vstack([part[:, :width] for _, part in parts])

    @_current
    def guess(self, item: Any) -> dict[Label, float]:
        """Give the model's probabilities for one item. This is refused while it waits in an audit.

        :returns: A dict from class to probability, likeliest first.

        >>> list(project.guess(1))
        ['small', 'large']
        """
        return explaining.guess(self._open, item)

    @_current
    def explain(self, item: Any, n: int = 5) -> list[dict[str, Any]]:
        """Find the answers that an item's prediction depends on most.

        :param n: The most answers to give.
        :returns: A dict for each answer, with its `id`, `label` and `weight`.

        >>> project.explain(1)[0]["id"]
        0
        """
        return explaining.explain(self._open, item, n)

    # Looking

    @_current
    def show(
        self, item: Any, *, longest: int = 512, field: bool = False, blind: bool = False
    ) -> dict[str, Any]:
        """Gather what an expert needs to see of an item, as the page does.

        :param longest: The most pixels on a side of its picture.
        :param field: Whether to show a cell within its field.
        :param blind: Whether to hide its well and treatment, and give a code as its `name`.
        :returns: A dict that includes its columns as `fields`, its `picture` and any `label`.

        >>> [(each["name"], each["value"]) for each in project.show(1)["fields"]]
        [('well', 'A01'), ('area', '11')]
        """
        return display.show(self._open, item, longest, field, blind)

    @_current
    def blind_name(self, item: Any) -> str:
        """Internal: what the page calls an item. It is the id, unless that gives away the well."""
        return display.display(self._open).blind_name(self._open.items.ids.row(item))

    @_current
    def sheet(self, items: Sequence[Any]) -> pl.DataFrame:
        """Make a table of questions, to fill in and give to `tell_all`.

        :param items: The items' ids.
        :returns: A Polars DataFrame with a blank column `label`.

        >>> project.sheet(project.ask(2)).columns
        ['id', 'well', 'area', 'label']
        """
        return display.sheet(self._open, items)

    @_current
    def cells(self, items: Sequence[Any]) -> pl.DataFrame:
        """Look up items in the data.

        :param items: The items' ids.
        :returns: A Polars DataFrame with their rows, and every column.

        >>> project.cells([1]).rows()
        [('A01', 11)]
        """
        return self._open.items.frame(self._open.items.ids.rows(items))

    def previews(self, count: int = 4) -> list[Preview]:
        """Draw a few whole fields with their cells outlined, as `askless inspect` does.

        :param count: The most fields to draw.
        :returns: For each field, its `title`, and its `channels` as names with JPEG data URLs.

        >>> [name for name, _ in Project("plate").previews(1)[0].channels]
        ['DAPI (nuclei)', 'actin']
        """
        with self._open.lock:
            source = self._open.items.datasets[0].shown
        return previews(source, count)

    @_current
    def outliers(self, n: int = 20) -> list[Any]:
        """Find the items that have the fewest others near them.

        :param n: The most items to give.
        :returns: Their ids, most unusual first.

        >>> project.outliers(1)
        [3]
        """
        return finding.outliers(self._open, n)

    @_current
    def similar(self, item: Any, n: int = 20) -> list[Any]:
        """Find the items that are most like one item.

        :param n: The most items to give.
        :returns: Their ids, nearest first.

        >>> project.similar(0, 2)
        [1, 2]
        """
        return finding.similar(self._open, item, n)

    @_current
    def search(self, text: str, n: int = 20) -> list[Any]:
        """Find items by their id or their words, in any letter case.

        :param text: An id, or words that must all be present.
        :param n: The most items to give.
        :returns: Their ids. An item with exactly this id comes first.

        >>> project.search("a02")
        [4, 5, 6, 7]
        """
        return browsing.search(self._open, text, n)

    @_current
    def browse(
        self,
        /,
        start: int = 0,
        count: int = 60,
        *,
        listing: str | None = None,
        columns: Sequence[str] | None = None,
        **wanted: Any,
    ) -> dict[str, Any]:
        """Filter and sort the items, as the page's Find view does.

        :param start: How many of the matching items to pass over.
        :param count: The most items to give.
        :param listing: Any name. Calls with the same name share one list, and each call searches
            for only a moment more. Without it, one call searches every item.
        :param columns: The columns whose values each item is to have as its `fields`. By default,
            these are the ones in the filter, and those that tell the classes apart.
        :param wanted: The filters and the order, which are listed in docs/page.md.
        :returns: A dict with the `count` of matches, the fraction of the search that is `done`, and
            the `items`. Each has its `id`, any answer as `label`, `predicted` and `confidence`.

        >>> found = project.browse(label="large", where=[("area", "at most", "31")])
        >>> [item["id"] for item in found["items"]]
        [4, 5]
        """
        if unknown := wanted.keys() - vars(Filter()).keys():
            raise AsklessError(f"There is no filter {sorted(unknown)[0]}; see docs/page.md.")
        return browsing.browse(self._open, Filter(**wanted), start, count, listing, columns)

    @_current
    def glimpses(self, items: Sequence[Any]) -> list[dict[str, Any]]:
        """Internal: these items as `browse` gives them."""
        return glimpses(self._open, self._open.items.ids.rows(items))

    @_current
    def likeliest_classes(self, items: Sequence[Any]) -> list[list[str]]:
        """Internal: for each item, the classes that the model ranks first, unless it is blind."""
        return explaining.likeliest_classes(self._open, items)

    @_current
    def column_summary(self, name: str) -> dict[str, Any]:
        """Internal: a column's commonest values, or its histogram."""
        return column_summary(self._open, name)

    @_current
    def columns_to_count_by(self) -> list[str]:
        """Internal: those that the page offers for `counts`."""
        return columns_to_count_by(self._open)

    @_current
    def page_state(self) -> dict[str, Any]:
        """Internal: what every view of the page needs to know."""
        return progress.page_state(self._open)

    @property
    @_current
    def position(self) -> int:
        """Internal: a number that rises with each change to the project."""
        return self._open.log.position

    @_current
    def suggestions(self, label: Label, n: int = 24, *, exclude: Iterable[Any] = ()) -> list[Any]:
        """Choose unanswered items that the model puts in one class, as the page's Grid does.

        :param label: The class.
        :param n: The most items to give. More are taken from among the less certain ones.
        :param exclude: Ids to leave out.
        :returns: Their ids, most certain first.

        >>> sorted(project.suggestions("large"))
        [4, 5, 6]
        """
        return finding.suggestions(self._open, label, n, exclude)

    @_current
    def prototypes(self, n: int = 6) -> dict[Label, list[Any]]:
        """Find typical examples of each class: the answered items that most others are nearest to.

        :param n: The most examples for a class.
        :returns: A dict from class to ids.

        >>> project.prototypes()
        {'small': [0], 'large': [7]}
        """
        return finding.prototypes(self._open, n)

    def map(self) -> list[dict[str, Any]]:
        """Lay out the answered items and a sample of the rest in two dimensions, by t-SNE.

        :returns: A dict for each point, with `x` and `y` from 0 to 1.

        >>> list(project.map()[0])
        ['id', 'x', 'y', 'label', 'answered']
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
        """Set a target accuracy. Then go on with `ask` and `tell` until `advice().stop` is true.

        :param share: The fraction of all labels that must be right, with 95% confidence. None
            removes the target.
        :param wait: Whether to `prepare` the project now. It must be prepared to reach the target.
        :returns: The same as `advice`.

        >>> project.aim(0.9).stop
        False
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
        """Draw a random sample to measure accuracy. Answer it with `tell`, in the order given.

        The model does not learn from these answers until `release_audit`.

        :param n: The sample's size. Items that still wait from an earlier audit count towards it.
        :returns: The items' ids.

        >>> len(project.audit(4))
        4
        """
        return audits.audit(self._open, n, who, key)

    @property
    @_current
    def to_audit(self) -> list[Any]:
        """The ids of the audit's items that still wait for an answer.

        >>> project.audit(4) == project.to_audit
        True
        """
        return audits.to_audit(self._open)

    @_step
    def release_audit(self, *, who: str | None = None, key: str | None = None) -> None:
        """Let the model learn from the audit's answers, which then no longer measure it.

        >>> project.tell_all({i: "small" if i < 4 else "large" for i in project.audit(4)})
        4
        >>> project.release_audit()
        """
        audits.release(self._open, who, key)

    @_current
    def accuracy(self) -> Accuracy:
        """Estimate the accuracy from the audits; see docs/trust.md.

        :returns: The `estimate` and 95% `interval` for all the labels. Its other attributes are
            `classes`, `answers`, `unanswered`, `stale` and `guesses`. `exported` has each class's
            `precision` and `recall` in the exported labels. `model`, `precision`, `recall` and
            `confusion` are those of the model alone. An estimate that `is_range` says no more
            than its interval does.

        >>> _ = project.tell_all({i: "small" if i < 4 else "large" for i in project.audit(4)})
        >>> project.accuracy().estimate
        1.0
        """
        return audits.accuracy(self._open)

    def advice(self) -> stopping.Advice:
        """Say whether you can stop answering.

        :returns: An object with `stop` and its `reason`. With an aim, `left` estimates how many
            more answers are needed.

        >>> project.advice().stop
        False
        """
        with suppress(FileNotFoundError):  # The cache may be deleted at any time.
            return self._adviser()()
        return stopping.Advice(**self.status()["advice"])

    @_current
    def _adviser(self) -> Callable[[], stopping.Advice]:
        return stopping.adviser(self._open)

    @_current
    def learning_curve(self, points: int = 8) -> list[dict[str, float]]:
        """Show how the model changed as the answers came in.

        :param points: How many of the earlier models to fit again.
        :returns: A dict for each, with its number of `answers`, the fraction of predictions that
            had `settled` on today's, and its `accuracy` if there is an audit.

        >>> project.learning_curve()[-1]
        {'answers': 2, 'settled': 1.0}
        """
        return learning_curve(self._open, points)

    @_current
    def doubtful(self, n: int = 30) -> list[dict[str, Any]]:
        """Find the answers that are most likely to be mistakes.

        :param n: The most answers to give.
        :returns: A dict for each, with the `chance` that it is wrong and a `likelier` class.

        >>> list(project.doubtful(1)[0])
        ['id', 'label', 'chance', 'likelier']
        """
        return doubtful(self._open, n)

    @_with_network
    def overruled(self, n: int | None = None) -> list[dict[str, Any]]:
        """Find the items whose label now differs from their guess, most certain first.

        :param n: The most items to give. By default, all are given.
        :returns: A dict for each, with its `id`, `label`, `guess`, `confidence` and `source`.

        >>> _ = project.update(guesses={0: "large"})
        >>> [(each["id"], each["guess"], each["label"]) for each in project.overruled()]
        [(0, 'large', 'small')]
        """
        return overruled(self._open, n)

    @_current
    def agreement(self) -> dict[str, Any]:
        """Compare the people who have answered the same items.

        :returns: A dict with the open `conflicts`, and the `pairs` of people. Each pair has its
            number of `items`, the fraction on which they `agree`, and Cohen's `kappa`.

        >>> project.tell(3, "small", who="Ann")
        >>> project.tell(3, "large", who="Ben")
        >>> project.agreement()["conflicts"]
        [{'id': 3, 'answers': {'Ann': 'small', 'Ben': 'large'}}]
        """
        return agreement(self._open)

    @_current
    def awaiting_second_opinion(self, who: str, share: float) -> list[Any]:
        """Internal: others' answered items that fall in a fixed `share` to be answered twice."""
        return asking.awaiting_second_opinion(self._open, who, share)

    @_with_network
    def counts(self, by: str | list[str]) -> pl.DataFrame:
        """Count each class in each group of items; see docs/trust.md.

        :param by: The column or columns that make the groups.
        :returns: A Polars DataFrame with a row for each group and `class`. It has the `count`, the
            `share` with its 95% interval from `low` to `high`, the `enrichment` and a `note`.

        >>> project.counts("well").select("well", "class", "count").row(0)
        ('A01', 'small', 4)
        """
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
        """Score each well against its plate's controls; see docs/screens.md.

        :param label: The class to count. By default, the one that best separates the controls.
        :param data: New plates to score, without adding them to the project.
        :param control: The column that marks the controls, if it is not found by its name.
        :param fdr: The false discovery rate to allow.
        :returns: A dict that includes `plates`, `wells`, `curves` and `notes`. For new plates,
            `needs_answers` says whether the model needs more answers to be trusted on them.

        >>> plate = pl.DataFrame({"well": ["A01", "A02", "A03", "A04"] * 50})
        >>> plate = plate.with_columns(area=pl.Series([10, 11, 12, 33] * 50))
        >>> plate = plate.with_columns(control=pl.Series((["negative"] * 3 + [None]) * 50))
        >>> [well["well"] for well in project.hits("large", plate)["wells"] if well["hit"]]
        ['A04']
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
        """Gather one field of a well, with its cells' labels, as the page's Screen view does.

        :param plate: The plate's name, or None for any plate.
        :param well: The well's name.
        :param at: Which of the well's fields to give, counted from 0.
        :param longest: The most pixels on a side of the picture.
        :returns: A dict with the well's number of `fields`, the `picture` and the `cells`.

        >>> screen = Project("plate", labels={"B02_s1#1": "resting"})
        >>> list(screen.field(None, "B02")["cells"][0])
        ['id', 'label', 'answered', 'outline', 'in_audit']
        """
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
        """Draw each field as a PNG, with its cells outlined in their classes' colours.

        :param folder: The folder to write to.
        :param wells: The wells to draw. By default, all are drawn.
        :param masks: Whether to add masks of the classes, for Fiji and napari.
        :param geojson: Whether to add the outlines as GeoJSON, for QuPath.
        :returns: Any notices, as sentences.

        >>> screen = Project("plate", labels={"B02_s1#1": "resting"})
        >>> notices = screen.overlay("overlays", wells=["B02"], masks=True)
        """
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
        notes: bool = False,
        **reading: Any,
    ) -> list[str]:
        """Write every item's label to a table; see docs/reference.md for its columns.

        :param file: The file to write. Its ending, such as `.csv` or `.xlsx`, sets the format.
        :param data: New items to label, in place of the project's own.
        :param columns: Whether to add the data's own columns.
        :param probabilities: Whether to add the probability of each class.
        :param who: Whether to add who gave each answer.
        :param overruled: Whether to write only the items whose label differs from their guess.
        :param notes: Whether to add the notes on the items.
        :returns: Any notices about the data, as sentences.

        >>> notices = project.export("labels.csv")
        >>> pl.read_csv("labels.csv").columns
        ['id', 'label', 'confidence', 'source', 'predicted']
        """
        if data is None:
            return export_pool(
                self._open, Path(file), columns, probabilities, who, overruled, notes
            )
        check_output(self._open, Path(file))
        model = Model.of(self._open)
        return model.export(file, data, columns=columns, probabilities=probabilities, **reading)

    @_with_network
    def export_model(self, file: PathLike) -> None:
        """Save the model, so that `Model` can label new data without the project.

        :param file: The `.npz` file to write.

        >>> project.export_model("model.npz")
        """
        save_bundle(self._open, Path(file))

    @_current
    def export_answers(self, target: PathLike, to: str) -> None:
        """Write the answers alone, with no predictions.

        :param target: The file or folder to write.
        :param to: "table", or another tool's format from docs/ecosystem.md.

        >>> project.export_answers("answers.csv", "table")
        """
        export_answers(self._open, Path(target), to)

    def report(self, file: PathLike, by: str | None = None, label: Label | None = None) -> None:
        """Write a report as one HTML file.

        :param file: The file to write.
        :param by: A column to count the classes by.
        :param label: The class that makes a well a hit.

        >>> project.report("report.html")
        """
        from askless.report import write_report

        join_network(self._open)
        write_report(self, Path(file), by, label)

    @_current
    def check_target(self, file: Path, endings: tuple[str, ...] = TABLE_ENDINGS) -> None:
        """Internal: refuse an output of the wrong kind, or one that would replace the data."""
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
        """Serve the labelling page until the project is closed. A notebook shows it in the cell.

        :param port: The port to listen on. By default, a free one is chosen.
        :param overlap: The fraction of answered items that a second person is asked too.
        :param height: The page's height in a notebook, in pixels.
        :param proxy_url: The page's address behind a proxy, with `{port}` in place of its port.
        :returns: The page's address.

        >>> project.label().startswith("http")
        True
        """
        from askless.web import serve_in_background
        from askless.web.notebook import show_in_notebook

        if self._stop_serving:
            self._stop_serving()
        url, self._stop_serving = serve_in_background(self, port, overlap, proxy_url)
        show_in_notebook(url, height)
        return url

    def close(self) -> None:
        """Stop the page and close the project's files. A `with` block does this at its end.

        >>> project.close()
        """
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
