"""The members of `Project` that say how the project stands."""

from pathlib import Path
from typing import Any

from askless.api.base import Base, reads, with_callers_spelling
from askless.labels import Answer, Label
from askless.project import progress
from askless.project.steps import notes, styles
from askless.project.summary import reading
from askless.quality.status import status
from askless.results import GivenAnswer, Progress, Reading, Status, UnmatchedAnswer


class Describing(Base):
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

    @property
    @reads
    def labels(self) -> dict[Any, Answer]:
        """The answers by id, oldest first, followed by the answers to an audit.

        >>> project.labels
        {0: 'small', 7: 'large'}
        """
        return progress.labels(self._open)

    @property
    @reads
    def classes(self) -> list[Label]:
        """The classes, in the order of `predict_proba`'s columns. They come in order of first
        mention, but numbers and booleans that you did not declare ascend.

        >>> project.classes
        ['small', 'large']
        """
        return list(self._open.state.classes.values())

    @property
    @reads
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
    @reads
    def keys(self) -> dict[Label, str]:
        """The key on the page of each class that has one.

        >>> project.keys
        {'small': '1', 'large': '2'}
        """
        classes, found = self._open.state.classes, styles.styles(self._open)
        return {classes[name]: style.key for name, style in found.items() if style.key}

    @property
    @reads
    def colours(self) -> dict[Label, str]:
        """The colour on the page of each class.

        >>> project.colours
        {'small': '#e08900', 'large': '#dd6fc8'}
        """
        classes, found = self._open.state.classes, styles.styles(self._open)
        return {classes[name]: style.colour for name, style in found.items()}

    @property
    @reads
    def notes(self) -> dict[Any, str]:
        """The notes by id. Where several people have written one, each follows its writer's name.

        >>> project.set_note(3, "Out of focus")
        >>> project.notes
        {3: 'Out of focus'}
        """
        return notes.notes(self._open)

    @property
    @reads
    def columns(self) -> list[str]:
        """The names of the data's columns.

        >>> project.columns
        ['well', 'area']
        """
        source = self._open.items.datasets[0].shown
        return list(source.user_columns)

    @property
    @reads
    def people(self) -> list[str]:
        """The names of the people who have answered.

        >>> project.tell(1, "small", who="Ann")
        >>> project.people
        ['Ann']
        """
        return progress.people(self._open)

    @property
    @reads
    def skipped(self) -> list[Any]:
        """The ids of the skipped items.

        >>> project.skip(3)
        >>> project.skipped
        [3]
        """
        return [self._open.items.ids[row] for row in self._open.state.skipped]

    @property
    @reads
    def unmatched(self) -> list[UnmatchedAnswer]:
        """The answers whose items `update` could not find.

        >>> _ = project.update(table.tail(7))
        >>> project.unmatched
        [{'id': 0, 'label': 'small', 'who': None}]
        """
        return progress.unmatched(self._open)

    @property
    @reads
    def reading(self) -> Reading:
        """How the data was read, as a dict whose keys are listed in docs/data.md.

        >>> project.reading["features"]
        ['area']
        """
        return with_callers_spelling(reading(self._open))

    @reads
    def history(self) -> list[GivenAnswer]:
        """List the current answers, oldest first.

        :returns: A dict for each answer, with its `id`, `label`, `who`, `origin` and `time`.

        >>> [answer["id"] for answer in project.history()]
        [0, 7]
        """
        return progress.history(self._open)

    @reads
    def progress(self) -> Progress:
        """Count the items and the answers. This is much quicker than `status`.

        :returns: A dict that includes the numbers of `items`, `answered`, `audited` and `skipped`,
            and the `counts` of answers by class.

        >>> project.progress()["counts"]
        {'small': 1, 'large': 1}
        """
        return progress.progress(self._open)

    @reads
    def status(self, *, advise: bool = True) -> Status:
        """Sum up the project, as `askless status --json` does.

        :param advise: Whether to work out the advice on stopping, which takes a moment.
        :returns: A dict with the keys of `progress` and `reading`, the `advice`, any audited
            `accuracy`, and as `conflicts` any identical items that have different answers. The
            model learns from `taught` answers, and takes `picked` of them to be no fair sample.

        >>> project.status()["advice"]["stop"]
        False
        """
        return with_callers_spelling(status(self._open, advise))
