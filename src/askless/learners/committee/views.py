"""The label-free coordinates that the default learner sees rows in."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Protocol

import numpy as np

from askless.arrays import Arrays, Floats, Indices, find_sorted, under
from askless.execution import map_jobs, spans, stack_chunks
from askless.execution.local import CHUNK_NUMBERS
from askless.families import side_by_side
from askless.learners.committee import strokes
from askless.learners.committee.scaling import fit_scaling, local_whitening
from askless.learners.committee.spectrum import Nearest, Spectrum, fit_spectrum
from askless.pool.pool import Pool
from askless.rows import Rows

ROWS_FOR_SCALING = 8000
NUMBERS_FOR_SCALING = 10**7
MOST_NODES = 16_000
GRAPHS = ("graph", "whitened_graph")
PARTS = ("columns", "whitened", *GRAPHS)
NUMBERS_IN_CACHE = 1 << 17


class Description(Protocol):
    """Another way to describe the rows than by their own values, with views of its own."""

    @property
    def prefix(self) -> str: ...

    def fit_scaling(self, sample: Floats, rng: np.random.Generator) -> Arrays: ...


class PlainSpace:
    """The pool in a few well-scaled coordinates, for finding neighbours."""

    name = "plain"

    def __init__(
        self, pool: Pool, description: Description | None = None, fitted_to: Pool | None = None
    ) -> None:
        """With a `description`, the coordinates are of that, and not of the rows' own values."""
        self.pool = pool
        self.fitted_to = pool if fitted_to is None else fitted_to
        self.prefix = description.prefix if description else ""
        self._description = description
        fitted = self.fitted_to.remember(f"{self.prefix}scaling", self._fit)
        self.scaling = strokes.load_scaling(fitted)
        self.second_description: Description | None = strokes.second_description(fitted)

    def of(self, features: Floats) -> Floats:
        return self.scaling.plain(self.scaling.columns(features))

    def rows(self, rows: Indices | slice | int) -> Floats:
        if self.fitted_to is self.pool.base:
            return self._points[rows].astype("f4")
        features = self.pool.matrix[rows]
        points = self._rounded(np.atleast_2d(features)).astype("f4")
        return points if features.ndim > 1 else points[0]

    def for_the_index(self) -> PlainSpace:
        """The space whose points are kept for every row, which is fitted to the pool's base."""
        base = self.pool.base
        return self if self.fitted_to is base else PlainSpace(self.pool, fitted_to=base)

    def _rounded(self, features: Floats) -> Floats:
        return self.of(features).astype("f2")

    @cached_property
    def _points(self) -> Rows:
        pool = self.pool
        return pool.for_each_row(
            "plain", lambda rows: self._rounded(pool.matrix[rows]), pool.width, self.fitted_to
        )

    def _fit(self) -> Arrays:
        pool = self.fitted_to
        size = min(ROWS_FOR_SCALING, max(NUMBERS_FOR_SCALING // pool.width, 500))
        sample, rng = pool.matrix[pool.sample(size)], pool.rng("scaling")
        if self._description:
            return self._description.fit_scaling(sample, rng)
        fitted = fit_scaling(sample, pool.one_unit, rng, pool.families)
        return fitted | strokes.look_for_images(sample, pool.one_unit)


class Views:
    """Several views of a row side by side in one vector; `parts` says where each one lies.

    columns         every column, half value and half rank; or principal axes, where the columns
                    have one unit; or every column, and then each family's axes
    whitened        the plain coordinates, less the directions in which neighbours differ
    graph           the row's place in the neighbour graph of a sample, the nodes
    whitened_graph  the same, with neighbours found in the whitened view

    If the rows have a second description, the same four views of that come after these, and their
    names start with `second_prefix`.
    """

    def __init__(self, pool: Pool, description: Description | None = None) -> None:
        self.pool = pool
        self.plain = PlainSpace(pool, description)
        self.nodes = pool.shuffled()[:MOST_NODES]
        fitted = pool.remember(f"{self.plain.prefix}graphs", self._fit)
        self._whitening = fitted["whitening"]
        self._spectra = [Spectrum(under(f"{name}.", fitted)) for name in GRAPHS]
        columns = self.plain.scaling.detailed(self.plain.scaling.columns(pool.matrix[:1]))
        widths = [columns.shape[1], len(self._whitening), *(each.width for each in self._spectra)]
        self.parts = dict(zip(PARTS, side_by_side(widths), strict=True))
        self._second: Views | None = None
        self.second_prefix = ""
        if second := self.plain.second_description:
            self._second = Views(pool, second)
            self.second_prefix = second.prefix
            start = sum(widths)
            for name, part in self._second.parts.items():
                self.parts[second.prefix + name] = slice(start + part.start, start + part.stop)
        self._by_row = np.argsort(self.nodes)
        self._sorted_nodes = self.nodes[self._by_row]

    def __call__(self, features: Floats, wanted: Collection[str] | None = None) -> Floats:
        """Shape (rows, views). The parts that are not `wanted` are left as zeros."""
        return self.with_nearest(features, wanted)[0]

    def with_nearest(
        self, features: Floats, wanted: Collection[str] | None
    ) -> tuple[Floats, dict[str, Nearest]]:
        """The views, and the rows' nearest nodes in each graph that is wanted."""
        scaling, parts = self.plain.scaling, self.parts
        wanted = parts if wanted is None else wanted
        result = np.zeros((len(features), parts[PARTS[-1]].stop), "f4")
        plain = np.empty((len(features), len(self._whitening)), "f4")
        for rows in spans(len(features), NUMBERS_IN_CACHE // features.shape[1] + 1):
            columns = scaling.columns(features[rows])
            plain[rows] = scaling.plain(columns)
            if "columns" in wanted:
                result[rows, parts["columns"]] = scaling.detailed(columns)
        result[:, parts["whitened"]] = whitened = plain @ self._whitening
        nearest = {
            name: spectrum.place(points, result[:, parts[name]])
            for name, spectrum, points in zip(GRAPHS, self._spectra, (plain, whitened), strict=True)
            if name in wanted
        }
        if not self._second:
            return result, nearest
        prefix = self.second_prefix
        wanted = [name.removeprefix(prefix) for name in wanted if name.startswith(prefix)]
        more, more_nearest = self._second.with_nearest(features, wanted)
        nearest |= {prefix + name: each for name, each in more_nearest.items()}
        return np.hstack([result, more]), nearest

    def saved(self) -> dict[str, Arrays]:
        own = self.pool.recall(f"{self.plain.prefix}scaling", f"{self.plain.prefix}graphs")
        return own | (self._second.saved() if self._second else {})

    def in_chunks(self, function: Callable[[slice], Floats], count: int) -> Floats:
        """Run a function that views rows in chunks, which are large so as to share searches."""
        step = np.clip(count // 8, 1000, 16_000)
        return stack_chunks(function, count, max(CHUNK_NUMBERS // step, self.pool.width // 32))

    def rows(self, rows: Indices) -> Floats:
        at, is_node = find_sorted(self._sorted_nodes, rows)
        result = self._of_nodes()[self._by_row[at]]
        if not is_node.all():
            result[~is_node] = self(self.pool.matrix[rows[~is_node]])
        return result

    def whitened(self, rows: Indices) -> Floats:
        return self.plain.rows(rows) @ self._whitening

    def whiten(self, features: Floats) -> Floats:
        return self.plain.of(features) @ self._whitening

    def squared_to_nodes(self, whitened: Floats, count: int) -> Floats:
        """The squared distances from each point to its `count` nearest nodes."""
        return self._spectra[1].index.search(whitened, count)[1]

    def between_nodes(self, graph: str, count: int | None, others: int) -> Nearest:
        """For each of the first `count` nodes of a graph, so many of the nearest other nodes."""
        if self._second and graph.startswith(self.second_prefix):
            return self._second.between_nodes(graph.removeprefix(self.second_prefix), count, others)
        return self._spectra[GRAPHS.index(graph)].between_nodes(count, others)

    def isolation(self, rows: Indices, rank: int) -> Floats:
        """The squared distance from each row to its `rank`-th nearest node, itself aside."""
        squared = self.squared_to_nodes(self.whitened(rows), rank + 1)
        return np.where(np.isin(rows, self.nodes), squared[:, -1], squared[:, :rank][:, -1])

    def _of_nodes(self) -> Floats:
        def view(chunk: slice) -> Floats:
            return self(self.pool.matrix[self.nodes[chunk]])

        built = self.pool.remember(
            "views", lambda: {"nodes": self.in_chunks(view, len(self.nodes))}
        )
        return built["nodes"]

    def _fit(self) -> Arrays:
        def of_nodes(chunk: slice) -> Floats:
            return self.plain.of(self.pool.matrix[self.nodes[chunk]])

        if self.plain.prefix:  # Nothing else needs a second description of every row.
            plain = self.in_chunks(of_nodes, len(self.nodes))
        else:
            plain = self.plain.rows(self.nodes)

        def fit(name: str) -> Arrays:
            fitted, points = {}, plain
            if name == "whitened_graph":
                fitted["whitening"] = local_whitening(plain)
                points = plain @ fitted["whitening"]
            spectrum = fit_spectrum(points, self.pool.rng(name))
            return fitted | {f"{name}.{key}": array for key, array in spectrum.items()}

        graph, whitened_graph = map_jobs(fit, GRAPHS)
        return graph | whitened_graph
