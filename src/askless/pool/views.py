"""The label-free coordinates that the default learner sees rows in."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.execution import stack_chunks
from askless.pool.pool import Pool
from askless.pool.scaling import Scaling, fit_scaling, local_whitening
from askless.pool.spectrum import Spectrum, fit_spectrum
from askless.rows import Rows

ROWS_FOR_SCALING = 8000
NUMBERS_FOR_SCALING = 10**7
MOST_NODES = 16_000
GRAPHS = ("graph", "whitened_graph")


class PlainSpace:
    """The pool in a few well-scaled coordinates, for finding neighbours."""

    name = "plain"

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.scaling = Scaling(pool.remember("scaling", self._fit))

    def rows(self, rows: Indices | slice | int) -> Floats:
        return self._points[rows].astype("f4")

    @cached_property
    def _points(self) -> Rows:
        matrix, scaling = self.pool.matrix, self.scaling

        def plain(rows: slice) -> Floats:
            return scaling.plain(scaling.columns(matrix[rows])).astype("f2")

        return self.pool.for_each_row("plain", plain, self.pool.width)

    def _fit(self) -> Arrays:
        pool = self.pool
        size = min(ROWS_FOR_SCALING, max(NUMBERS_FOR_SCALING // pool.width, 500))
        return fit_scaling(pool.matrix[pool.sample(size)], pool.one_unit, pool.rng("scaling"))


class Views:
    """Several views of a row side by side in one vector; `parts` says where each one lies.

    columns         every column, half value and half rank; or principal axes, where the columns
                    have one unit
    whitened        the plain coordinates, less the directions in which neighbours differ
    graph           the row's place in the neighbour graph of a sample, the nodes
    whitened_graph  the same, with neighbours found in the whitened view
    """

    def __init__(self, pool: Pool) -> None:
        self.pool, self.plain = pool, PlainSpace(pool)
        self.nodes = pool.shuffled()[:MOST_NODES]
        fitted = pool.remember("graphs", self._fit)
        self._whitening = fitted["whitening"]
        self._spectra = [
            Spectrum({k.split(".")[1]: v for k, v in fitted.items() if k.startswith(f"{name}.")})
            for name in GRAPHS
        ]
        first = self._parts(pool.matrix[:1])
        ends = np.cumsum([0, *(part.shape[1] for part in first.values())]).tolist()
        self.parts = {name: slice(*ends[at : at + 2]) for at, name in enumerate(first)}
        self._by_row = np.argsort(self.nodes)
        self._sorted_nodes = self.nodes[self._by_row]

    def __call__(self, features: Floats) -> Floats:
        def view(rows: slice) -> Floats:
            return np.hstack(list(self._parts(features[rows]).values()))

        return stack_chunks(view, len(features), max(features.shape[1], 256))

    def rows(self, rows: Indices) -> Floats:
        at = np.searchsorted(self._sorted_nodes, rows).clip(max=len(self.nodes) - 1)
        result = self._of_nodes()[self._by_row[at]]
        if (others := self._sorted_nodes[at] != rows).any():
            result[others] = self(self.pool.matrix[rows[others]])
        return result

    def whitened(self, rows: Indices) -> Floats:
        return self.plain.rows(rows) @ self._whitening

    def whiten(self, features: Floats) -> Floats:
        return self.plain.scaling.plain(self.plain.scaling.columns(features)) @ self._whitening

    def squared_to_nodes(self, whitened: Floats, count: int) -> Floats:
        """From each point to its `count` nearest nodes."""
        return self._spectra[1].index.search(whitened, count)[1]

    def isolation(self, rows: Indices, rank: int) -> Floats:
        """The squared distance from each row to its `rank`-th nearest node, itself aside."""
        squared = self.squared_to_nodes(self.whitened(rows), rank + 1)
        return np.where(np.isin(rows, self.nodes), squared[:, -1], squared[:, :rank][:, -1])

    def _of_nodes(self) -> Floats:
        def view(chunk: slice) -> Floats:
            return self(self.pool.matrix[self.nodes[chunk]])

        width = max(self.pool.width, 256)
        return self.pool.remember(
            "views", lambda: {"nodes": stack_chunks(view, len(self.nodes), width)}
        )["nodes"]

    def _parts(self, features: Floats) -> Arrays:
        scaling = self.plain.scaling
        columns = scaling.columns(features)
        plain = scaling.plain(columns)
        whitened = plain @ self._whitening
        return {
            "columns": scaling.detailed(columns),
            "whitened": whitened,
            "graph": self._spectra[0](plain),
            "whitened_graph": self._spectra[1](whitened),
        }

    def _fit(self) -> Arrays:
        plain = self.plain.rows(self.nodes)
        whitening = local_whitening(plain)
        with ThreadPoolExecutor() as threads:
            rngs = [self.pool.rng(name) for name in GRAPHS]
            spectra = threads.map(fit_spectrum, [plain, plain @ whitening], rngs)
        fitted = {"whitening": whitening}
        for name, spectrum in zip(GRAPHS, spectra, strict=True):
            fitted |= {f"{name}.{key}": array for key, array in spectrum.items()}
        return fitted
