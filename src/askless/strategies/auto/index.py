"""Real rows from anywhere in the pool, fetched by where they lie and never by a scan."""

import math

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.learners import Answers
from askless.learners.committee.views import PlainSpace
from askless.pool.clusters import Clusters, cluster_count
from askless.pool.distances import nearest, squared_distances, squared_norms

SMALL_POOL = 4000
CROWD_SHARE = 0.02
QUERIES = 32
ROWS_COMPARED_PER_QUERY = 256
LATEST_ANSWERS = 1000


class PoolIndex:
    def __init__(self, plain: PlainSpace) -> None:
        self.space = plain.for_the_index()
        self.clusters = None
        base = self.space.fitted_to
        if len(base) > SMALL_POOL:
            self.clusters = Clusters(self.space, cluster_count(len(base)), roughly_from=base)

    def around(self, point: Floats, free: Mask, at_least: int) -> Indices:
        return (
            self.clusters.around(point, free, at_least) if self.clusters else np.flatnonzero(free)
        )

    def crowd_at(self, point: Floats) -> Floats:
        """The middle of the part of the pool that is nearest to `point`."""
        points = (
            self.clusters.centres.coordinates if self.clusters else self.space.rows(slice(None))
        )
        order = squared_norms(points - point).argsort(kind="stable")
        return points[order[: max(round(CROWD_SHARE * len(points)), 1)]].mean(axis=0)

    def along_boundaries(self, answers: Answers, count: int, rng: np.random.Generator) -> Indices:
        """Up to `count` rows near queries synthesised midway between opposite pairs."""
        if not self.clusters or answers.class_count < 2:
            return np.empty(0, int)
        points = self.space.rows(answers.rows[-LATEST_ANSWERS:])
        codes = answers.codes[-LATEST_ANSWERS:]
        # Each class is as likely as any other to give an end, so a rare one gets its boundary.
        ends = np.argsort(rng.exponential(np.bincount(codes)[codes]))[:QUERIES]
        squared = squared_distances(points[ends], points)
        squared[codes[ends, None] == codes] = np.inf
        queries = (points[ends] + points[squared.argmin(axis=1)]) / 2
        groups = []
        for cluster in nearest(queries, self.clusters.centres.coordinates):
            inside = self.clusters.rows_of(cluster)
            step = math.ceil(len(inside) / ROWS_COMPARED_PER_QUERY)
            groups.append(inside[rng.integers(step) :: step])
        stops = np.cumsum([len(rows) for rows in groups])
        coordinates = np.split(self.space.rows(np.concatenate(groups)), stops[:-1])
        found = []
        for rows, own, query in zip(groups, coordinates, queries, strict=True):
            nearest_first = squared_norms(own - query).argsort()
            found.append(rows[nearest_first[: count // QUERIES]])
        return np.concatenate(found)
