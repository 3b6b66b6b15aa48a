"""Learning vector quantisation, started from fuzzy clusters that the answers give classes to."""

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.learners.answers import Answers, Follower
from askless.learners.prototypes import NearestNeighbour
from askless.pool.clusters import kmeans, span_order
from askless.pool.cube import UnitCube
from askless.pool.distances import nearest, squared_distances, squared_norms

MOST_CLUSTERED = 8000
# The usual exponent of 2 draws every centre to the mean once there are many columns.
FUZZINESS = 1.05
FUZZY_ROUNDS = 30


class Quantiser(NearestNeighbour, Follower):
    """Predicts the class of the nearest prototype. Prototypes move as answers come."""

    def __init__(self, cube: UnitCube, clusters: int, rate: float) -> None:
        super().__init__(cube)
        self._rate = rate
        self._key = f"fuzzy-clusters {clusters}"
        built = cube.pool.remember(self._key, lambda: self._cluster(clusters))
        self._centres, self._parents = built["centres"], built["parents"]
        self.cluster_rows = built["rows"]
        """The row nearest to each centre: the clusters', and then their halves'."""

    def fit(self, answers: Answers) -> None:
        self.follow(answers)
        order = np.argsort(self._classes, kind="stable")
        self._points = np.array(self._prototypes)[order]
        self._codes = np.array(self._classes)[order]
        self._positions = np.array(self._founders)[order]

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        place = {row: at for at, row in enumerate(answered.tolist())}
        rows = np.array([place.get(row, -1) for row in self.cluster_rows.tolist()])
        own = {"centres": self._centres, "parents": self._parents, "rows": rows}
        return super().saved(answered) | {self._key: own}

    def restart(self, answers: Answers) -> None:
        self._prototypes: list[Floats] = []
        self._classes: list[int] = []
        self._founders: list[int] = []
        self._class_of_centre: dict[int, int] = {}

    def absorb(self, answers: Answers) -> None:
        row, code = answers.rows[-1], int(answers.codes[-1])
        point, centres = self._cube.rows(row), np.flatnonzero(self.cluster_rows == row)
        if len(centres):
            self._class_of_centre[int(centres[0])] = code
            # A half that agrees with its cluster adds nothing.
            if self._class_of_centre.get(self._parents[centres[0]]) != code:
                self._add(self._centres[centres[0]], code, len(answers) - 1)
        elif code not in self._classes:
            self._add(point, code, len(answers) - 1)
        else:
            at = squared_norms(np.array(self._prototypes) - point).argmin()
            step = self._rate if self._classes[at] == code else -self._rate
            self._prototypes[at] = self._prototypes[at] + step * (point - self._prototypes[at])

    def _add(self, point: Floats, code: int, position: int) -> None:
        self._prototypes.append(point)
        self._classes.append(code)
        self._founders.append(position)

    def _cluster(self, count: int) -> Arrays:
        rows, rng = self._cube.pool.sample(MOST_CLUSTERED), self._cube.pool.rng("fuzzy clusters")
        points = self._cube.rows(rows)
        clusters = fuzzy_c_means(points, count, rng)
        clusters = clusters[span_order(clusters)]
        owner = nearest(points, clusters)
        halves = {at: fuzzy_c_means(points[owner == at], 2, rng) for at in np.unique(owner)}
        centres = np.vstack([clusters, *halves.values()])
        parents = [-1] * len(clusters) + [at for at, pair in halves.items() for _ in pair]
        return {
            "centres": centres,
            "parents": np.array(parents),
            "rows": rows[nearest(centres, points)],
        }


def fuzzy_c_means(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    centres = kmeans(points, count, rng)
    for _ in range(FUZZY_ROUNDS):
        squared = squared_distances(points, centres).astype(float) + 1e-12
        membership = (squared.min(axis=1, keepdims=True) / squared) ** (1 / (FUZZINESS - 1))
        pull = (membership / membership.sum(axis=1, keepdims=True)) ** FUZZINESS
        centres = (pull.T @ points / pull.sum(axis=0)[:, None]).astype("f4")
    return centres
