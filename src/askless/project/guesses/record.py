"""What the log holds about the guesses that stand."""

from dataclasses import dataclass, field

from askless.labels import Label
from askless.project.data.items_change import ItemsChange


@dataclass
class GuessRecord:
    """Each item's own guess is not here, but among the store's arrays."""

    number: int = -1
    """The number of those arrays."""
    labels: list[Label] = field(default_factory=list)
    """The classes as the guesses gave them."""
    datasets: list[int] = field(default_factory=list)
    """The datasets that the guesses were given for, which have these `sizes`."""
    sizes: list[int] = field(default_factory=list)
    count: int = 0
    source: str = ""
    """Where the latest came from, in words."""
    column: str | None = None
    """The data's column that has them, and `confidence` the one with their confidence."""
    confidence: str | None = None
    is_all_in_column: bool = False
    are_by_well: bool = False
    """Whether each is about a whole well, as a control's role is."""
    notes: list[str] = field(default_factory=list)
    renamed: dict[str, str | None] = field(default_factory=dict)
    """Each name that a guessed class has had, with its present one; or None if it is deleted."""
    names: list[str | None] = field(default_factory=list)
    """What each of the `labels` is now called. A class that has been deleted has no name."""

    @property
    def columns(self) -> list[str]:
        """The data's columns that they are read from."""
        return [name for name in (self.column, self.confidence) if name]

    def rows_in(self, pool: ItemsChange) -> int:
        """How many of a pool's first rows they are about."""
        return pool.rows_shared_with(self.datasets)

    def applies_to(self, pool: ItemsChange) -> bool:
        return any(self.names) and self.rows_in(pool) > 0

    def rename(self, old: str, new: str | None) -> None:
        """Follow a class that is renamed or merged, or, with no `new` name, deleted."""

        def present(name: str | None) -> str | None:
            return new if name == old else name

        history = {old: old} | self.renamed if old in self.names else self.renamed
        self.renamed = {was: present(now) for was, now in history.items() if was != present(now)}
        self.names = [present(name) for name in self.names]
