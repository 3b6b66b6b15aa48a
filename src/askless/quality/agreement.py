"""How often people give one item the same class."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations

from askless.project import OpenProject
from askless.results import Agreement, Conflict, PairOfPeople


def agreement(project: OpenProject) -> Agreement:
    state, ids = project.state, project.items.ids
    conflicts: list[Conflict] = [
        {"id": ids[row], "answers": state.conflict_over(row)} for row in state.conflicts
    ]
    return {"pairs": pairs_of_people(state.opinions.values()), "conflicts": conflicts}


def pairs_of_people(opinions: Iterable[Mapping[str, str]]) -> list[PairOfPeople]:
    """For each two people: their shared items, the share they agree on, and Cohen's kappa.

    Each of `opinions` maps the people who answered one item to their answers.
    """
    shared: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for said in opinions:
        for one, other in combinations(sorted(said), 2):
            shared.setdefault((one, other), []).append((said[one], said[other]))
    result: list[PairOfPeople] = []
    for people, pairs in shared.items():
        first, second = (Counter(side) for side in zip(*pairs, strict=True))
        observed = sum(a == b for a, b in pairs) / len(pairs)
        by_chance = sum(first[name] * second[name] for name in first) / len(pairs) ** 2
        kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
        result.append({"people": people, "items": len(pairs), "agree": observed, "kappa": kappa})
    return result
