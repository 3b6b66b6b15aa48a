"""Other people's active learners: a way to choose questions, and a model to answer with."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from askless.arrays import Array
from askless.simulate import LabelledData

CHECKPOINTS = np.arange(10, 201, 10)
FIRST_MEDOIDS, PIXELS, COMPONENTS, NEIGHBOURS, SINGLE_GRAPH_STEPS = 10, 784, 50, 15, 40
PEERS = [
    *(f"margin+{model}" for model in ("logistic", "svm", "forest", "graph")),
    *(f"maxherding+{model}" for model in ("logistic", "svm", "nn")),
    *(f"random+{model}" for model in ("logistic", "svm", "forest")),
]
MODELS: dict[str, Callable[[int], Any]] = {
    "logistic": lambda _: LogisticRegression(max_iter=300),
    "svm": lambda _: SVC(C=10),
    "forest": lambda seed: RandomForestClassifier(random_state=seed),
    "nn": lambda _: KNeighborsClassifier(1),
}


class Run:
    """One split, as the peers get it: the pool's rows and then the test's, standardised. Pixels
    become principal components instead."""

    def __init__(self, data: LabelledData, seed: int) -> None:
        pool, test, self.y = data.pool, data.test, np.r_[data.pool_labels, data.test_labels]
        scaling = PCA(COMPONENTS, random_state=0) if pool.shape[1] == PIXELS else StandardScaler()
        self.X, self.seed = scaling.fit(pool).transform(np.vstack([pool, test])), seed
        self.pool, self.test = np.split(np.arange(len(self.X)), [len(pool)])
        self._herded, self._laplace = None, None

    def curve(self, peer: str) -> list[float]:
        """The accuracy at each checkpoint."""
        rule, model = peer.split("+")
        with warnings.catch_warnings(action="ignore"):
            order = np.array(list(getattr(self, rule)(model)))
            return [self.accuracy(model, order[:count]) for count in CHECKPOINTS]

    def accuracy(self, model: str, asked: Array) -> float:
        """On the test rows, or if there are none, on the rest of the pool."""
        rows = self.test if len(self.test) else np.delete(self.pool, asked)
        return float(np.mean(self.scores(model, asked, rows).argmax(axis=1) == self.y[rows]))

    def random(self, _model: str) -> Array:
        return np.random.default_rng(self.seed).permutation(self.pool)

    def maxherding(self, _model: str) -> Array:
        from skactiveml.pool import MaxHerding

        if self._herded is None:
            unknown, count = np.full(len(self.pool), np.nan), min(CHECKPOINTS[-1], len(self.pool))
            query = MaxHerding(random_state=self.seed).query
            self._herded = query(self.X[self.pool], unknown, batch_size=int(count))
        return self._herded

    def margin(self, model: str) -> Iterator[int]:
        clusters = KMeans(FIRST_MEDOIDS, random_state=self.seed).fit_transform(self.X[self.pool])
        asked = list(dict.fromkeys(clusters.argmin(axis=0)))
        while len(asked) < min(CHECKPOINTS[-1], len(self.pool)):
            free = np.delete(self.pool, asked)
            ranked = np.sort(self.scores(model, np.array(asked), free))
            count = 2 if model == "graph" and len(asked) >= SINGLE_GRAPH_STEPS else 1
            asked += list(free[np.argsort(ranked[:, -1] - ranked[:, -2], kind="stable")[:count]])
        return iter(asked)

    def scores(self, model: str, asked: Array, rows: Array) -> Array:
        """Shape (rows, classes)."""
        seen, codes = np.unique(self.y[asked], return_inverse=True)
        result = np.full((len(rows), self.y.max() + 1), -1e9)
        if len(seen) == 1:
            result[:, seen] = 1
        elif model == "graph":
            result[:, seen] = self._graph().fit(asked, codes)[rows]
        elif model == "svm":
            found = (
                MODELS[model](self.seed).fit(self.X[asked], codes).decision_function(self.X[rows])
            )
            result[:, seen] = np.c_[-found, found] if len(seen) == 2 else found
        else:
            fitted = MODELS[model](self.seed).fit(self.X[asked], codes)
            result[:, seen] = fitted.predict_proba(self.X[rows])
        return result

    def _graph(self) -> Any:
        """Laplace learning, on a graph that includes the test rows."""
        import graphlearning

        if self._laplace is None:
            distances, near = (
                NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(self.X).kneighbors(self.X)
            )
            weights = graphlearning.weightmatrix.knn(
                None, NEIGHBOURS, knn_data=(near, distances + 1e-9)
            )
            self._laplace = graphlearning.ssl.laplace(weights)
        return self._laplace
