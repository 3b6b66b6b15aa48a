"""The members of `Project` that ask questions and save answers."""

from collections.abc import Iterable, Mapping
from typing import Any

from askless.api.base import Base, changes, reads
from askless.labels import Answer, Label
from askless.project import asking
from askless.project.steps import answering, notes, styles, undoing
from askless.project.steps.answering import Told
from askless.project.steps.undoing import StepSummary
from askless.readers import ReadOptions


class Answering(Base):
    @reads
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

    @changes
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

    @changes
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

    @changes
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

        :param answers: A dict or a pandas series from id to label, a table or file with the columns
            `id` and `label`, or another labelling tool's file.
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

    @changes
    def skip(self, item: Any, *, who: str | None = None, key: str | None = None) -> None:
        """Leave an item out of the questions until `unskip`. It still gets a prediction.

        >>> project.skip(3)
        """
        answering.skip(self._open, item, who, key)

    @changes
    def unskip(self, *, who: str | None = None, key: str | None = None) -> None:
        """Let all the skipped items be asked again.

        >>> project.unskip()
        """
        answering.unskip(self._open, who, key)

    @reads
    def add_class(self, label: Label, *, who: str | None = None, key: str | None = None) -> None:
        """Declare a class before any item has it.

        :param label: The class's name.

        >>> project.add_class("debris")
        """
        answering.add_class(self._open, label, who, key)

    @changes
    def describe(
        self, label: Label, text: str | None, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Say what belongs in a class. The page shows this, and texts are compared with it.

        :param label: The class.
        :param text: Its description, or None to remove that.

        >>> project.describe("large", "An area of 30 or more")
        """
        answering.describe(self._open, label, text, who, key)

    @changes
    def rename(
        self, old: Label, new: Label, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Rename a class, or merge it into another.

        :param old: The class's present name.
        :param new: Its new name. If that class exists, the two are merged.

        >>> project.rename("large", "swollen")
        """
        answering.rename(self._open, old, new, who, key)

    @changes
    def remove_class(self, label: Label, *, who: str | None = None, key: str | None = None) -> None:
        """Delete a class and its answers, so that their items can be asked again.

        :param label: The class. In a multi-label project, the answers only lose this label.

        >>> project.remove_class("large")
        """
        answering.remove_class(self._open, label, who, key)

    @changes
    def set_keys(
        self, keys: Mapping[Label, str | None], *, who: str | None = None, key: str | None = None
    ) -> None:
        """Choose the keys that give classes on the page. A class that had one of them loses it.

        :param keys: A dict from class to a digit or a letter, or to None for no key.

        >>> project.set_keys({"small": "s", "large": "l"})
        """
        styles.set_keys(self._open, keys, who, key)

    @changes
    def set_colours(
        self, colours: Mapping[Label, str], *, who: str | None = None, key: str | None = None
    ) -> None:
        """Choose the colours of classes on the page.

        :param colours: A dict from class to a colour, in hexadecimal.

        >>> project.set_colours({"large": "#d8352f"})
        """
        styles.set_colours(self._open, colours, who, key)

    @changes
    def set_note(
        self, item: Any, text: str | None, *, who: str | None = None, key: str | None = None
    ) -> None:
        """Write a note on an item. It replaces that person's earlier one, and teaches nothing.

        :param text: The note, or None to remove it.

        >>> project.set_note(3, "Out of focus")
        """
        notes.set_note(self._open, item, text, who, key)

    @changes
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

    @changes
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
