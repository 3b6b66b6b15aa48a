"""Scores from how near each text lies to each class's name or description."""

import hashlib
import json

import numpy as np

from askless.arrays import Arrays, Floats
from askless.learners import tuning
from askless.learners.calibration import softmax
from askless.learners.committee.views import Views
from askless.learners.names import Names
from askless.pool.distances import unit

MOST_TEXTS = 6000


class NameScores:
    """A name lies a little apart from its class's texts. So each class is moved towards the texts
    that it wins, and towards their neighbours, in a few rounds of self-training."""

    def __init__(self, views: Views, names: Names, several: bool) -> None:
        self.classes, self._part, self._graph = (
            list(names.wordings),
            names.part,
            views.parts["graph"],
        )
        wordings = json.dumps(list(names.wordings.values())).encode()
        self.key = f"names {hashlib.sha256(wordings).hexdigest()[:16]}"
        self._fitted = views.pool.remember(self.key, lambda: _fit(views, names, several))

    def __call__(self, features: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Each class's share, and its plain similarity: both of shape (rows, classes)."""
        fitted = self._fitted
        texts = unit((features[:, self._part] - fitted["middle"]) * fitted["weights"])
        logits = texts @ fitted["directions"] + points[:, self._graph] @ fitted["votes"]
        similarity = texts @ fitted["names"]
        return softmax(logits) * fitted["scale"], similarity - similarity.mean(1, keepdims=True)


def _fit(views: Views, names: Names, several: bool) -> Arrays:
    assert names.embed
    rows = np.sort(views.nodes[:MOST_TEXTS])
    texts, graph = views.pool.matrix[rows][:, names.part], views.rows(rows)[:, views.parts["graph"]]
    middle, blocks = texts.mean(axis=0), names.embed(list(names.wordings.values()))
    weights = np.full(len(middle), 1 if several else tuning.SHARED_WORDS, "f4")
    weights[-blocks[-1].shape[1] :] = 1
    named = np.hstack(blocks) * weights
    texts, named = (
        unit((texts - middle) * weights),
        unit(named - tuning.SHARED_BY_NAMES * named.mean(axis=0)).T,
    )
    smoother = np.linalg.solve(graph.T @ graph + np.eye(graph.shape[1], dtype="f4"), graph.T)
    directions, votes = (
        tuning.NAME_SHARPNESS * named,
        np.zeros((graph.shape[1], named.shape[1]), "f4"),
    )
    # Labels that go together, and are mostly rare, are no clusters for self-training to find.
    for _ in range(1 if several else tuning.NAME_ROUNDS):
        shares = _balanced(
            texts @ directions + graph @ votes, 0 if several else tuning.NAME_BALANCE
        )
        moved = tuning.FROM_TEXTS / (1 + several)
        directions = tuning.NAME_SHARPNESS * (
            (1 - moved) * named + moved * unit(shares.T @ texts).T
        )
        votes = tuning.NAME_GRAPH_VOTE * smoother @ shares * (not several)
    softening = tuning.NAME_SOFTENING * (1 + several)
    best = softmax(softening * (texts @ directions + graph @ votes)).max(axis=1).mean()
    return {
        "middle": middle,
        "weights": weights,
        "names": named,
        "directions": (softening * directions).astype("f4"),
        "votes": (softening * votes).astype("f4"),
        "scale": np.array(tuning.USUAL_BEST_SHARE / best, "f4"),
    }


def _balanced(logits: Floats, strength: float) -> Floats:
    """Shares after Sinkhorn's steps for unbalanced transport."""
    offsets = np.zeros(logits.shape[1], "f4")
    for _ in range(8 if strength else 0):
        sizes = softmax(logits + offsets).mean(axis=0) * len(offsets)
        offsets = strength * (offsets - np.log(sizes + 1e-6))
    return softmax(logits + offsets)
