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
SINKHORN_STEPS = 8


class NameScores:
    """A name lies a little apart from its class's texts. So each class is moved towards the texts
    that it wins, and towards their neighbours, in a few rounds of self-training."""

    def __init__(self, views: Views, names: Names, several: bool) -> None:
        self.classes = list(names.wordings)
        self._part = names.part
        self._graph = views.parts["graph"]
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
    texts = views.pool.matrix[rows][:, names.part]
    graph = views.rows(rows)[:, views.parts["graph"]]
    middle = texts.mean(axis=0)
    blocks = names.embed(list(names.wordings.values()))
    # One of several labels often rests on a single word, so there shared words count in full.
    weights = np.full(len(middle), 1 if several else tuning.SHARED_WORDS, "f4")
    weights[-blocks[-1].shape[1] :] = 1
    texts = unit((texts - middle) * weights)
    named = np.hstack(blocks) * weights
    named = unit(named - tuning.SHARED_BY_NAMES * named.mean(axis=0)).T

    directions = tuning.NAME_SHARPNESS * named
    votes = np.zeros((graph.shape[1], named.shape[1]), "f4")
    if several:
        # Labels that go together, and are mostly rare, are no clusters for self-training to find.
        shares = softmax(texts @ directions)
        directions = _moved(named, texts, shares, tuning.FROM_TEXTS / 2)
        softening = 2 * tuning.NAME_SOFTENING
    else:
        smoother = np.linalg.solve(graph.T @ graph + np.eye(graph.shape[1], dtype="f4"), graph.T)
        for _ in range(tuning.NAME_ROUNDS):
            shares = _balanced(texts @ directions + graph @ votes)
            directions = _moved(named, texts, shares, tuning.FROM_TEXTS)
            votes = tuning.NAME_GRAPH_VOTE * smoother @ shares
        softening = tuning.NAME_SOFTENING
    best = softmax(softening * (texts @ directions + graph @ votes)).max(axis=1).mean()
    return {
        "middle": middle,
        "weights": weights,
        "names": named,
        "directions": (softening * directions).astype("f4"),
        "votes": (softening * votes).astype("f4"),
        "scale": np.array(tuning.USUAL_BEST_SHARE / best, "f4"),
    }


def _moved(named: Floats, texts: Floats, shares: Floats, part: float) -> Floats:
    """Each class's direction, with this `part` of it from the texts that it has a share in."""
    return tuning.NAME_SHARPNESS * ((1 - part) * named + part * unit(shares.T @ texts).T)


def _balanced(logits: Floats) -> Floats:
    """Shares after Sinkhorn's steps for unbalanced transport."""
    offsets = np.zeros(logits.shape[1], "f4")
    for _ in range(SINKHORN_STEPS):
        sizes = softmax(logits + offsets).mean(axis=0) * len(offsets)
        offsets = tuning.NAME_BALANCE * (offsets - np.log(sizes + 1e-6))
    return softmax(logits + offsets)
