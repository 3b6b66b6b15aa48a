"""Cebron and Berthold's algorithm 1."""

from collections import defaultdict
from math import dist, exp, log2


def potentials(X, r_a):
    P = [
        sum(
            exp(-4 * dist(x, z) ** 2 / r_a**2)
            for j, z in enumerate(X)
            if j != i and dist(x, z) <= r_a
        )
        for i, x in enumerate(X)
    ]
    return [p / max(P) for p in P]


def class_shares(x, prototypes, k):
    votes = defaultdict(float)
    for point, label in sorted(prototypes, key=lambda prototype: dist(x, prototype[0]))[:k]:
        votes[label] += 1 / dist(x, point) ** 2
    return {label: vote / sum(votes.values()) for label, vote in votes.items()}


def uncertainty(x, prototypes, k):
    seen = len({label for _, label in prototypes})
    if seen < 2:
        return 0
    return -sum(share * log2(share) for share in class_shares(x, prototypes, k).values()) / log2(
        seen
    )


def questions(X, y, count, r_a, epsilon, k, ratio=1.25):
    X, r_b = X.tolist(), ratio * r_a
    P, prototypes, asked = potentials(X, r_a), [], []
    for _ in range(count):
        unlabelled = [i for i in range(len(X)) if i not in asked]
        q = max(
            unlabelled,
            key=lambda i: (1 - epsilon) * P[i] + epsilon * uncertainty(X[i], prototypes, k),
        )
        asked.append(q)
        prototypes.append((X[q], y[q]))
        P = [
            max(0, p - P[q] * exp(-4 * dist(x, X[q]) ** 2 / r_b**2)) if dist(x, X[q]) <= r_b else p
            for p, x in zip(P, X, strict=True)
        ]
    return asked
