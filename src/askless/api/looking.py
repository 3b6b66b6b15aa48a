"""The members of `Project` that show and find items."""

from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import polars as pl

from askless.api.base import Base, reads
from askless.api.options import Filters
from askless.errors import AsklessError
from askless.explore import browsing, display, finding
from askless.explore.filters import Filter
from askless.explore.map import pool_map
from askless.explore.previews import Preview, previews
from askless.labels import Label
from askless.results import FoundItems, MapPoint, ShownItem


class Looking(Base):
    @reads
    def show(
        self, item: Any, *, longest: int = 512, field: bool = False, blind: bool = False
    ) -> ShownItem:
        """Gather what an expert needs to see of an item, as the page does.

        :param longest: The most pixels on a side of its picture.
        :param field: Whether to show a cell within its field.
        :param blind: Whether to hide its well and treatment, and give a code as its `name`.
        :returns: A dict that includes its columns as `fields`, its `picture` and any `label`.

        >>> [(each["name"], each["value"]) for each in project.show(1)["fields"]]
        [('well', 'A01'), ('area', '11')]
        """
        return display.show(self._open, item, longest, field, blind)

    @reads
    def sheet(self, items: Sequence[Any]) -> pl.DataFrame:
        """Make a table of questions, to fill in and give to `tell_all`.

        :param items: The items' ids.
        :returns: A Polars DataFrame with a blank column `label`.

        >>> project.sheet(project.ask(2)).columns
        ['id', 'well', 'area', 'label']
        """
        return display.sheet(self._open, items)

    @reads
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
        source = self._shared.read(lambda project: project.items.datasets[0].shown)
        return previews(source, count)

    @reads
    def outliers(self, n: int = 20) -> list[Any]:
        """Find the items that have the fewest others near them.

        :param n: The most items to give.
        :returns: Their ids, most unusual first.

        >>> project.outliers(1)
        [3]
        """
        return finding.outliers(self._open, n)

    @reads
    def similar(self, item: Any, n: int = 20) -> list[Any]:
        """Find the items that are most like one item.

        :param n: The most items to give.
        :returns: Their ids, nearest first.

        >>> project.similar(0, 2)
        [1, 2]
        """
        return finding.similar(self._open, item, n)

    @reads
    def search(self, text: str, n: int = 20) -> list[Any]:
        """Find items by their id or their words, in any letter case.

        :param text: An id, or words that must all be present.
        :param n: The most items to give.
        :returns: Their ids. An item with exactly this id comes first.

        >>> project.search("a02")
        [4, 5, 6, 7]
        """
        return browsing.search(self._open, text, n)

    @reads
    def browse(
        self,
        /,
        start: int = 0,
        count: int = 60,
        *,
        listing: str | None = None,
        columns: Sequence[str] | None = None,
        **wanted: Unpack[Filters],
    ) -> FoundItems:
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

    @reads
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

    @reads
    def prototypes(self, n: int = 6) -> dict[Label, list[Any]]:
        """Find typical examples of each class: the answered items that most others are nearest to.

        :param n: The most examples for a class.
        :returns: A dict from class to ids.

        >>> project.prototypes()
        {'small': [0], 'large': [7]}
        """
        return finding.prototypes(self._open, n)

    def map(self) -> list[MapPoint]:
        """Lay out the answered items and a sample of the rest in two dimensions, by t-SNE.

        :returns: A dict for each point, with `x` and `y` from 0 to 1.

        >>> list(project.map()[0])
        ['id', 'x', 'y', 'label', 'answered']
        """
        return pool_map(self._open)
