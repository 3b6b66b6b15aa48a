"""Every class that the log has mentioned, in the order of the probabilities' columns."""

from enum import Enum, auto

from askless.labels import Label


class Mention(Enum):
    DECLARED = auto()
    ANSWERED = auto()
    GUESSED = auto()


class ClassList:
    """Classes come in order of first mention. Where `numbers_ascend`, the numbers and booleans that
    were not declared change places so that they ascend, as scikit-learn's classes do."""

    def __init__(self, numbers_ascend: bool) -> None:
        self.numbers_ascend = numbers_ascend
        self.labels: dict[str, Label] = {}
        """Each class's label, by its name."""
        self._placed_by_the_user: set[str] = set()
        self._only_guessed: set[str] = set()

    def mention(self, label: Label, how: Mention) -> None:
        name = str(label)
        if name in self.labels:
            if how is Mention.GUESSED or name not in self._only_guessed:
                return
            # A file of guesses can't tell "1" from 1, so the user's own spelling replaces it.
            self._only_guessed.remove(name)
        elif how is Mention.GUESSED:
            self._only_guessed.add(name)
        elif how is Mention.DECLARED:
            self._placed_by_the_user.add(name)
        self.labels[name] = label
        self._sort_numbers()

    def rename(self, old: str, label: Label) -> None:
        """The class keeps its place, unless it is a number that has to move."""
        new = str(label)
        renamed = {}
        for name, own in self.labels.items():
            if name == old:
                renamed[new] = label
            elif name != new:
                renamed[name] = own
        self.labels = renamed
        was_placed = old in self._placed_by_the_user
        self._placed_by_the_user -= {old, new}
        self._only_guessed -= {old, new}
        if was_placed:
            self._placed_by_the_user.add(new)
        self._sort_numbers()

    def remove(self, name: str) -> None:
        del self.labels[name]
        self._placed_by_the_user.discard(name)
        self._only_guessed.discard(name)

    def _sort_numbers(self) -> None:
        if not self.numbers_ascend:
            return
        numbers = {
            name: label
            for name, label in self.labels.items()
            if isinstance(label, int) and name not in self._placed_by_the_user
        }
        ascending = iter(sorted(numbers, key=numbers.__getitem__))
        order = [next(ascending) if name in numbers else name for name in self.labels]
        self.labels = {name: self.labels[name] for name in order}
