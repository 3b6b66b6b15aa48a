"""askless's own numerical routines, beside the libraries that could replace them."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import faiss
import numpy as np
from scipy.sparse.linalg import eigsh, lobpcg
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from askless.explore.layout import lay_out
from askless.learners.committee import spectrum
from askless.learners.committee.relevance import column_relevance
from askless.learners.committee.scaling import principal_axes
from askless.pool.clusters import rough_kmeans
from askless.pool.neighbours import NeighbourLists
from benchmarks.speed import making
from benchmarks.speed.interfaces import Table
from benchmarks.speed.timing import said, seconds

NODES, NEIGHBOURS, EIGENVECTORS, LISTS = 16_000, 11, 200, 250

Rivals = dict[str, Callable[[], Any]]


def neighbours(X: Any, y: Any) -> Rivals:
    """Build an index and search it. FAISS's lists are set to compare as many points as ours."""
    nodes, queries = X[:NODES], X[NODES:]

    def by_faiss(kind: str) -> Any:
        index = faiss.index_factory(X.shape[1], kind)
        index.train(nodes)
        index.add(nodes)
        if kind != "Flat":
            index.nprobe = 1024 * LISTS // NODES
        return index.search(queries, NEIGHBOURS)

    return {
        "askless": lambda: NeighbourLists(nodes).search(queries, NEIGHBOURS),
        "FAISS, inverted lists": partial(by_faiss, f"IVF{LISTS},Flat"),
        "FAISS, exact": partial(by_faiss, "Flat"),
        "scikit-learn": lambda: NearestNeighbors().fit(nodes).kneighbors(queries, NEIGHBOURS),
    }


def eigenvectors(X: Any, y: Any) -> Rivals:
    rng, own = np.random.default_rng(0), spectrum._top_eigenpairs
    with patch.object(spectrum, "_top_eigenpairs", wraps=own) as watched:
        spectrum.fit_spectrum(X[:NODES], rng)
    graph, start = watched.call_args.args[0], rng.standard_normal((NODES, EIGENVECTORS), "f4")
    return {
        "askless": lambda: own(graph, EIGENVECTORS, rng),
        "SciPy's ARPACK": lambda: eigsh(graph, EIGENVECTORS, which="LA", tol=1e-2),
        "SciPy's LOBPCG": lambda: lobpcg(graph, start.copy(), tol=1e-2, maxiter=20),
    }


def axes(X: Any, y: Any) -> Rivals:
    wide = making.blobs(8000, 768)[0]
    return {
        "askless": lambda: principal_axes(wide, 256, np.random.default_rng(0)),
        "scikit-learn": lambda: randomized_svd(wide, 256, n_oversamples=16, n_iter=3),
    }


def trees(X: Any, y: Any) -> Rivals:
    forest = ExtraTreesClassifier(25, max_depth=8, max_features=9)
    return {
        "askless": lambda: column_relevance(X[:200], y[:200], np.random.default_rng(0)),
        "scikit-learn": lambda: forest.fit(X[:200], y[:200]).feature_importances_,
    }


def clusters(X: Any, y: Any) -> Rivals:
    return {
        "askless": lambda: rough_kmeans(X[:900], 45, np.random.default_rng(0), 4),
        "scikit-learn": lambda: KMeans(45, max_iter=4).fit(X[:900]),
    }


def the_map(X: Any, y: Any) -> Rivals:
    return {
        "askless": lambda: lay_out(X[:2000]),
        "scikit-learn": lambda: TSNE(perplexity=25, max_iter=400, angle=0.7).fit(X[:2000]),
    }


def libraries(scratch: Path, scale: float) -> Table:
    X, y = making.blobs(NODES + round(100_000 * scale))
    table: Table = [["On one core", "By", "Time", "Times askless's"]]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for job in (neighbours, eigenvectors, axes, trees, clusters, the_map):
            times = {name: min(seconds(run), seconds(run)) for name, run in job(X, y).items()}
            table += [
                [job.__name__, name, said(time), f"{time / times['askless']:.1f}"]
                for name, time in times.items()
            ]
    return table
