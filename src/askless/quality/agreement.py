"""How often people give one item the same class."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any


def agreement(views: Iterable[Mapping[str, str]]) -> list[dict[str, Any]]:
    """For each two people: their shared items, the share they agree on, and Cohen's kappa.

    Each of `views` maps the people who answered one item to their answers.
    """
    shared: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for view in views:
        for one, other in combinations(sorted(view), 2):
            shared.setdefault((one, other), []).append((view[one], view[other]))
    result = []
    for people, pairs in shared.items():
        first, second = (Counter(side) for side in zip(*pairs, strict=True))
        observed = sum(a == b for a, b in pairs) / len(pairs)
        by_chance = sum(first[name] * second[name] for name in first) / len(pairs) ** 2
        kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
        result.append({"people": people, "items": len(pairs), "agree": observed, "kappa": kappa})
    return result
