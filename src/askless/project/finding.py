"""Looking at items, and finding them by likeness, class, strangeness or text."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from askless.arrays import Arrays, Floats, Indices
from askless.errors import AsklessError, check_choice, check_count
from askless.pool.distances import nearest, squared_norms
from askless.project.core import locked
from askless.project.display import Display
from askless.project.labels import Label, check_label
from askless.project.results import Results
from askless.sources.table import column_of
from askless.strategies.auto.index import PoolIndex

ROWS_FOR_SUGGESTIONS = 5000
ROWS_NEAR_AN_ITEM = 20_000
ROWS_ON_THE_MAP = 2000


class Finding(Results):
    def _display(self) -> Display:
        engine, items = self._ready().engine, self._loaded
        return self._remember(
            "display", engine, lambda: Display(items, engine.pool, self._store.setting("account"))
        )

    @locked
    def show(self, item: Any, *, longest: int = 512, field: bool = False) -> dict[str, Any]:
        """What an expert needs to see of an item: its `fields`, its `picture`, and any `label`.

        `longest` bounds the picture's sides. With `field`, a cell is shown within its field.
        """
        ready, (ledger, items) = self._ready(), self._now()
        row, display = items.ids.row(item), self._display()
        picture, trouble = None, None
        try:
            picture = display.picture(row, longest, field)
        except AsklessError as error:
            trouble = str(error)
        at = ready.place_of(row)
        is_array = picture and not items.source_of(row)[0].pictures
        features = None if at is None else ready.engine.pool.matrix[at]
        name = ledger.answers.get(row) or ledger.audited.get(row)
        return {
            "id": items.ids[row],
            "label": name and ledger.classes[name],
            "fields": [] if is_array else display.fields(row, features),
            "picture": picture,
            "trouble": trouble,
        }

    @locked
    def sheet(self, items: Sequence[Any]) -> pl.DataFrame:
        """A table of the items with a blank `label` column, to fill in for `tell_all`."""
        rows = [self._now()[1].ids.row(item) for item in items]
        blank = pl.Series("label", [None] * len(rows), pl.String)
        return pl.DataFrame([column_of("id", list(items)), *self._display().sheet(rows), blank])

    @locked
    def cells(self, items: Sequence[Any]) -> pl.DataFrame:
        """The items' rows of the data, with every column."""
        loaded = self._now()[1]
        return loaded.frame(loaded.ids.rows(items))

    @locked
    def as_file(self, item: Any) -> tuple[bytes, str]:
        """An item as the content of a file, with the file's ending."""
        return self._display().as_file(self._now()[1].ids.row(item))

    @locked
    def guess(self, item: Any) -> dict[Label, float]:
        """The model's probability of each class for one item, likeliest first."""
        ledger, items = self._now()
        row = items.ids.row(item)
        if row in ledger.held and row not in ledger.audited:
            raise AsklessError("This item is in an audit, which is blind; answer it first.")
        shares, classes = self._guesses(np.array([row]))[0], self._classes()
        return {classes[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}

    @locked
    def explain(self, item: Any, n: int = 5) -> list[dict[str, Any]]:
        """The answers behind an item's prediction: each one's `id`, `label` and `weight`."""
        check_count("the number of answers", n, 1)
        self._methods.check_learner()
        ledger, items, engine = self._engine()
        return [
            {"id": items.ids[row], "label": ledger.classes[ledger.answers[row]], "weight": weight}
            for row, weight in engine.explain(ledger, items.ids.row(item), n)
        ]

    @locked
    def outliers(self, n: int = 20) -> list[Any]:
        """The ids of the items with the lowest potential: those with fewest others near them."""
        check_count("the number of outliers", n, 0)
        _, items, engine = self._engine()
        return [items.ids[row] for row in engine.outliers()[:n]]

    @locked
    def similar(self, item: Any, n: int = 20) -> list[Any]:
        """The ids of the items most like this one, nearest first."""
        check_count("the number of items", n, 0)
        _, items, engine = self._engine()
        row, views = items.ids.row(item), engine.committee.views
        others = np.ones(len(items), bool)
        others[row] = False
        rows = PoolIndex(views.plain).around(
            views.plain.rows(row), others, max(ROWS_NEAR_AN_ITEM, n)
        )
        squared = squared_norms(views.whitened(rows) - views.whitened(np.array([row])))
        return [items.ids[each] for each in rows[squared.argsort(kind="stable")[:n]]]

    @locked
    def search(self, text: str, n: int = 20) -> list[Any]:
        """The item with this id, then those whose id or text holds it, in any letter case."""
        check_count("the number of items", n, 0)
        items = self._now()[1]
        found: list[int] = []
        with suppress(AsklessError):
            found.append(items.ids.row(text))
        account, wanted = self._store.setting("account"), text.strip().lower()
        columns = [name for name in items.batches[0].shown.columns if name in account["searched"]]
        for span in items.parts() if wanted and (columns or items.ids.values is not None) else ():
            cells = (
                items.frame(np.arange(span.start, span.stop), columns).get_columns()
                if columns
                else []
            )
            if items.ids.values is not None:
                cells.append(items.ids.series(span).alias(" id"))
            holds = pl.all().cast(pl.String).str.to_lowercase().str.contains(wanted, literal=True)
            hits = pl.DataFrame(cells).select(pl.any_horizontal(holds)).to_series().arg_true()
            found += (hits.head(n).to_numpy() + span.start).tolist()
            if len(found) > n:
                break
        return [items.ids[row] for row in dict.fromkeys(found)][:n]

    @locked
    def suggestions(self, label: Label, n: int = 24, *, exclude: Iterable[Any] = ()) -> list[Any]:
        """Unanswered items that the model gives this class, surest first, to confirm at a glance.

        They span its confidence, with more from the doubtful end, where an answer teaches most.
        """
        check_count("the number of items", n, 0)
        ledger, items, engine = self._engine()
        check_choice("class", str(check_label(label)), ledger.classes)
        rows = engine.pool.sample(ROWS_FOR_SUGGESTIONS + 2 * len(ledger.closed))
        rows = np.setdiff1d(rows, [*ledger.closed, *map(items.ids.row, exclude)])
        shares, column = self._guesses(rows), list(ledger.classes).index(str(check_label(label)))
        ranked = np.argsort(shares[:, column], kind="stable")
        ranked = ranked[shares[ranked].argmax(axis=1) == column]
        if len(ranked) > n:
            ranked = ranked[
                np.arange(n) + (np.linspace(0, 1, n) ** 3 * (len(ranked) - n)).astype(int)
            ]
        return [items.ids[row] for row in rows[ranked[::-1]]]

    @locked
    def prototypes(self, n: int = 6) -> dict[Label, list[Any]]:
        """For each class, the answered items that are the nearest answer to the most others."""
        ledger, items, engine = self._engine()
        answers, names = ledger.encoded()
        found: dict[Label, list[Any]] = {label: [] for label in ledger.classes.values()}
        if len(answers):
            views = engine.committee.views
            owner = nearest(views.whitened(views.nodes[:4000]), views.whitened(answers.rows))
            for at in np.argsort(-np.bincount(owner, minlength=len(answers)), kind="stable"):
                if len(members := found[ledger.classes[names[answers.codes[at]]]]) < n:
                    members.append(items.ids[answers.rows[at]])
        return found

    def map(self) -> list[dict[str, Any]]:
        """A sample of the pool and the answers in two dimensions, from 0 to 1, by t-SNE.

        Each point has its `id`, `x`, `y`, `label`, and whether it is `answered`.
        """
        with self._lock:
            pool, views = self._engine()[2].pool, self._engine()[2].committee.views
            sample = views.nodes[:ROWS_ON_THE_MAP]
            points = views.whitened(sample)
        layout = pool.remember("map", lambda: _lay_out(points))["xy"]  # Slow, so outside the lock.
        with self._lock:
            ledger, items = self._now()
            known, classes = ledger.known, self._classes()
            others = np.setdiff1d(list(known)[-ROWS_ON_THE_MAP:], sample).astype(int)
            rows: Indices = np.r_[sample, others]
            if len(others):  # An answer outside the sample lies where its nearest neighbour does.
                layout = np.vstack([layout, layout[nearest(views.whitened(others), points)]])
            guessed = self._guesses(rows).argmax(axis=1) if ledger.answers else None
            return [
                {
                    "id": items.ids[row],
                    "x": x,
                    "y": y,
                    "label": ledger.classes[known[row]]
                    if row in known
                    else None
                    if guessed is None
                    else classes[guessed[at]],
                    "answered": row in known,
                }
                for at, (row, (x, y)) in enumerate(zip(rows.tolist(), layout.tolist(), strict=True))
                if row in known or row not in ledger.held
            ]


def _lay_out(points: Floats) -> Arrays:
    from sklearn.manifold import TSNE

    layout = np.pad(points, [(0, 0), (0, 2)])[:, :2]
    if points.shape[1] > 2 and len(np.unique(points, axis=0)) > 10:
        perplexity = min(25, len(points) / 4)
        layout = TSNE(perplexity=perplexity, max_iter=400, angle=0.7, random_state=0).fit_transform(
            points
        )
    extent = np.ptp(layout, axis=0)
    return {
        "xy": ((layout - layout.min(axis=0)) / np.where(extent > 0, extent, 1))
        .astype(float)
        .round(4)
    }
