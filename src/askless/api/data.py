"""The members of `Project` that change its items."""

from typing import Any, Unpack

from askless.api.base import Base, changes, with_callers_spelling
from askless.api.options import ReadingOptions
from askless.project.guesses.giving import GivenGuesses
from askless.project.network import rejoining
from askless.project.updates import adding, updating
from askless.quality.drift import drift_of_the_latest
from askless.results import Added, Updated


class ChangingData(Base):
    @changes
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
        **options: Unpack[ReadingOptions],
    ) -> Added:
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
        given = GivenGuesses(guesses, guess_confidence)
        with rejoining(self._open):
            added = adding.add(self._open, data, features, label_column, given, who, options)
            added["notes"] += drift_of_the_latest(self._open)
        return with_callers_spelling(added)

    @changes
    def update(
        self,
        /,
        data: Any = None,
        *,
        features: Any = None,
        guesses: Any = None,
        guess_confidence: Any = None,
        who: str | None = None,
        **options: Unpack[ReadingOptions],
    ) -> Updated:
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
        given = GivenGuesses(guesses, guess_confidence)
        with rejoining(self._open):
            return with_callers_spelling(
                updating.update(self._open, data, features, given, who, options)
            )

    def prepare(self) -> None:
        """Finish computing every item's features now. Other threads can go on asking meanwhile.

        This matters only if the project started on a sample, or uses a pretrained network.

        >>> project.prepare()
        """
        self._shared.prepare()
