"""`askless.Project`: starting, opening and closing one, and serving its page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from askless.api.answering import Answering
from askless.api.base import PathLike
from askless.api.data import ChangingData
from askless.api.looking import Looking
from askless.api.predicting import Predicting
from askless.api.state import Describing
from askless.api.trust import Measuring
from askless.api.writing import Writing
from askless.errors import warn
from askless.labels import Answer, Label
from askless.project import asking, starting
from askless.project.guesses.giving import GivenGuesses
from askless.project.learning.methods import Methods
from askless.sharing import SharedProject
from askless.sources.images import Stack
from askless.strategies import Strategy


class Project(Answering, Describing, ChangingData, Predicting, Looking, Measuring, Writing):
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
        use: Sequence[str] | None = None,
        ignore: Sequence[str] | None = None,
        normalise_by: str | None = None,
        network: PathLike | None = None,
        text_model: PathLike | None = None,
        table: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        header: bool | None = None,
        images: PathLike | None = None,
        masks: PathLike | None = None,
        cells: bool | None = None,
        plate_map: PathLike | None = None,
        nuclei: str | int | None = None,
        diameter: float | None = None,
        pattern: str | None = None,
        channels: str | Sequence[str] | None = None,
        stack: Stack | None = None,
        wells: int | None = None,
        pixel_size: float | None = None,
        border_cells: bool | None = None,
        segmenter: Any = None,
    ) -> None:
        """Start a project. What you leave out, askless works out; see docs/data.md.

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
        :param use: The only columns to learn from. A `*` in a name matches anything.
        :param ignore: Columns not to learn from.
        :param normalise_by: A column of plates or batches whose effects are removed, or "none".
        :param network: A pretrained network for images, its folder, or "none".
        :param text_model: A sentence model, its folder, or "none".
        :param table: The sheet, table, array or CellProfiler object to read.
        :param encoding: The encoding of text files, such as "gbk".
        :param separator: What stands between a text table's cells, or "none" for a text a line.
        :param header: Whether a table's first row names its columns.
        :param images: The folder of the images that a table names.
        :param masks: A folder of your own masks of the cells; see docs/images.md.
        :param cells: Whether to segment images into cells, or leave them whole.
        :param plate_map: A table with a row for each well; see docs/screens.md.
        :param nuclei: The channel with the nuclear stain, by name or number.
        :param diameter: The width of a usual nucleus, in pixels.
        :param pattern: A regular expression for file names, with groups such as `well`.
        :param channels: The channels' names in order, or "none".
        :param stack: What a plain TIFF's pages are: "depth", "time" or "channels".
        :param wells: The plate's number of wells, where names only number them.
        :param pixel_size: The width of a pixel in micrometres, if the files lack it or are wrong.
        :param border_cells: Whether to ask about and count the cells that touch a field's border.
        :param segmenter: What finds the cells: a `Segmenter` or its saved file, "cellpose", or a
            function from pixels to a mask; see docs/outlines.md.

        >>> Project(table, ignore=["well"], classes=["small", "large"])
        <askless.Project: 0 of 8 items answered, 2 classes>
        """
        start = starting.Start(
            labels=labels,
            classes=classes,
            seed=seed,
            id_column=id_column,
            label_column=label_column,
            features=features,
            show=show,
            hurry=hurry,
            guesses=GivenGuesses(guesses, guess_confidence),
            multi_label=multi_label,
            use_names=use_names,
        )
        options = {
            "use": use,
            "ignore": ignore,
            "normalise_by": normalise_by,
            "network": network,
            "text_model": text_model,
            "table": table,
            "encoding": encoding,
            "separator": separator,
            "header": header,
            "images": images,
            "masks": masks,
            "cells": cells,
            "plate_map": plate_map,
            "nuclei": nuclei,
            "diameter": diameter,
            "pattern": pattern,
            "channels": channels,
            "stack": stack,
            "wells": wells,
            "pixel_size": pixel_size,
            "border_cells": border_cells,
            "segmenter": segmenter,
        }
        place = None if path is None else Path(path).resolve()
        methods = Methods(strategy, learner)
        opened = starting.create_project(data, place, methods, start, scheduler, options)
        self._shared = SharedProject(opened)
        warn(opened.items.datasets[0].account.alerts)
        if place:
            asking.fill_caches(opened)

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
        opened = starting.open_project(Path(path).resolve(), strategy, learner, scheduler)
        project._shared = SharedProject(opened)
        return project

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
        from askless.web import serve_in_background  # FastAPI is slow to import.
        from askless.web.notebook import show_in_notebook

        if self._stop_serving:
            self._stop_serving()
        url, self._stop_serving = serve_in_background(self._shared, port, overlap, proxy_url)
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

        return summary_html(self.progress())
