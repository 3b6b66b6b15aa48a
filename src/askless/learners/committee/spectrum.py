"""Coordinates in which rows are near when many short paths of neighbours join them."""

from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.execution import spans
from askless.learners import tuning
from askless.pool.distances import unit
from askless.pool.neighbours import NeighbourLists

ROWS_IN_CACHE = 96
VECTORS_IN_CACHE = 72
# Subspace iteration carries so many more vectors than are wanted, and filters them in so many
# rounds by a polynomial of this degree, which damps the eigenvalues below a floor in this range.
SPARE_VECTORS = 16
ROUNDS = 4
DEGREE = 8
LOWEST_FLOOR = 0.3
HIGHEST_FLOOR = 0.98


class Nearest(NamedTuple):
    """The nodes that are nearest to each of some points, nearest first."""

    nodes: Indices
    squared: Floats


class Spectrum:
    """The smoothest eigenvectors of the nodes' neighbour graph, carried over to any point."""

    def __init__(self, fitted: Arrays) -> None:
        self.index = NeighbourLists(fitted["nodes"], fitted)
        self._nodes, self._vectors = fitted["nodes"], fitted["vectors"]
        self.width: int = self._vectors.shape[1]

    def place(self, points: Floats, out: Floats) -> Nearest:
        """Write each point's coordinates, which have unit length."""
        near, weights, squared = _affinity(self.index, points)
        for rows in spans(len(points), ROWS_IN_CACHE):
            out[rows] = unit((weights[rows, None] @ self._vectors.take(near[rows], axis=0))[:, 0])
        return Nearest(near, squared)

    def between_nodes(self, count: int | None, others: int) -> Nearest:
        """For each of the first `count` nodes, so many of the nearest other nodes."""
        near, squared = self.index.search(self._nodes[:count], others + 1)
        first = 1 if near.shape[1] > 1 else 0  # A node is its own nearest, which is left out.
        return Nearest(near[:, first:], squared[:, first:])


def fit_spectrum(nodes: Floats, rng: np.random.Generator) -> Arrays:
    from scipy import sparse

    index, count = NeighbourLists(nodes), len(nodes)
    near, weights, _ = _affinity(index, nodes)
    weights[near == np.arange(count)[:, None]] = 1e-6  # Not zero: a lone node keeps a degree.
    starts = np.arange(0, near.size + 1, near.shape[1])
    graph = sparse.csr_array((weights.ravel(), near.ravel(), starts), shape=(count, count))
    graph = graph + graph.T
    scale = graph.sum(axis=1)[:, None] ** -0.5
    wanted = max(1, min(tuning.MOST_EIGENVECTORS, count // 3))
    values, vectors = _top_eigenpairs((graph * scale * scale.T).tocsr(), wanted, rng)
    vectors = scale * vectors / (np.maximum(1 - values, 0) + tuning.GRAPH_SMOOTHING)
    return {"nodes": nodes, "vectors": unit(vectors.astype("f4")), **index.lists}


def _affinity(index: NeighbourLists, points: Floats) -> tuple[Indices, Floats, Floats]:
    near, squared = index.search(points, tuning.GRAPH_NEIGHBOURS + 1)
    return (
        near,
        np.exp(-tuning.GRAPH_FALL * squared / (squared[:, -1:] + np.float32(1e-6))),
        squared,
    )


def _top_eigenpairs(matrix: Any, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Subspace iteration with a Chebyshev filter, for eigenvalues within [-1, 1].

    ARPACK takes four times as long here, to separate eigenvectors that need not be separated.
    """
    from scipy import sparse

    size = matrix.shape[0]
    identity = sparse.eye_array(size, dtype="f4", format="csr")
    block = rng.standard_normal((size, min(size, count + SPARE_VECTORS)), dtype=np.float32)
    floor = LOWEST_FLOOR
    for round_ in range(ROUNDS):
        # The polynomial stays small on [-1, floor] and grows fast above.
        shifted = (matrix - (floor - 1) / 2 * identity) * (4 / (floor + 1))
        for some in spans(block.shape[1], VECTORS_IN_CACHE):
            before = block[:, some].copy()
            latest = shifted @ before / 2
            for _ in range(DEGREE - 1):
                before, latest = latest, np.subtract(shifted @ latest, before, out=before)
            block[:, some] = latest
        # After the first round the columns are nearly at right angles, so float32 is enough.
        block = block / np.sqrt(np.einsum("ij,ij->j", block, block))
        wide = block if round_ else block.astype(float)
        lengths, axes = np.linalg.eigh((wide.T @ wide).astype(float))
        least = lengths[-1] * 100 * np.finfo(wide.dtype).eps
        basis = axes / np.sqrt(np.maximum(lengths, least))
        values, axes = np.linalg.eigh(basis.T @ (wide.T @ (matrix @ wide)) @ basis)
        block = (wide @ (basis @ axes).astype(wide.dtype)).astype("f4", copy=False)
        floor = float(np.clip(values[0], LOWEST_FLOOR, HIGHEST_FLOOR))
    return values[-count:], block[:, -count:]
