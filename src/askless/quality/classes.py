"""How much of each class the labels lack, by the model's own expectation and by any audit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats, Indices
from askless.errors import counted, listing
from askless.project import OpenProject
from askless.project.history.state import State
from askless.project.learning.loop import Loop
from askless.project.predicting import Judged
from askless.quality.accuracy import Accuracy
from askless.quality.audits import known_accuracy

ROWS_LOOKED_AT = 6000
# A class is small below this part of an even share.
SMALL = 0.25
# The model has seen few members of a small class, and misses about this many times what it expects.
MORE_THAN_EXPECTED = 3
# Too much of a class is missing if the model expects more than the first share to be, which leaves
# a margin for its errors, or if an audit finds more than the second.
MOST_EXPECTED, MOST_AUDITED = 0.15, 0.2
MOST_NAMED = 3


class ClassSizes(NamedTuple):
    """Numbers of items, with a place for each class."""

    names: list[str]
    answered: Indices
    labelled: Floats
    """The items that the expert or the model has labelled with the class."""
    found: Floats
    """The labelled items that are expected to be right."""
    missing: Floats
    """The class's members that are expected to have other labels."""
    items: int
    doubt: float
    """The share of the model's own labels that it expects to be wrong."""

    @property
    def is_small(self) -> list[bool]:
        return list(self.labelled < SMALL * self.items / max(len(self.names), 2))


class Glance(NamedTuple):
    """What the model makes of a random sample of a loop's pool."""

    rows: Indices
    judged: Judged


def glancing(loop: Loop, seen: State) -> Callable[[], Glance]:
    """A function that takes a glance, and needs no lock. `seen` is the state within the loop's
    pool."""
    rows, decide = loop.sample(ROWS_LOOKED_AT), seen.task.decide
    features, by_committee = loop.pool.matrix[rows], loop.predictor(seen, by_committee=True)
    own = None if loop.learner is loop.committee else loop.predictor(seen)(features, rows, None)

    def glance() -> Glance:
        chances = by_committee(features, rows, None)
        return Glance(rows, Judged(decide(chances if own is None else own), chances))

    return glance


def class_sizes(state: State, seen: State) -> Callable[[Glance], ClassSizes]:
    """A function that estimates the classes' sizes from a glance, and needs no lock."""
    task, names, items = state.task, list(state.classes), sum(state.pool.sizes)
    answered = task.flags(state.decisions_for(state.all_answers.values()), len(names)).sum(axis=0)
    closed, unanswered = list(seen.all_answers), items - len(state.all_answers)

    def sizes(glance: Glance) -> ClassSizes:
        decided, shares = (each[~np.isin(glance.rows, closed)] for each in glance.judged)
        given, chances = task.flags(decided, len(names)), shares[:, : len(names)]
        labelled, found, missing = (
            each.sum(axis=0) * unanswered / max(len(decided), 1)
            for each in (given, chances * given, chances * ~given)
        )
        doubt = float(np.sum(1 - task.chance(decided, shares)) / max(len(decided), 1))
        return ClassSizes(
            names, answered, answered + labelled, answered + found, missing, items, doubt
        )

    return sizes


def audit_of_classes(project: OpenProject) -> Accuracy | None:
    """The audited accuracy, if it has figures for the classes as they are exported."""
    found = None if project.sample else known_accuracy(project)
    return found if found and found.exported else None


def shortfalls(sizes: ClassSizes, audit: Accuracy | None, is_released: bool) -> list[str]:
    """A sentence for each of the classes of which most is missing, if that is too much."""
    found = {}
    for at, name in enumerate(sizes.names):
        if short := _shortfall(sizes, at, audit, is_released):
            found[name] = short
    worst = sorted(found, key=lambda name: -found[name][0])
    sentences = [found[name][1] for name in worst[:MOST_NAMED]]
    if others := worst[MOST_NAMED:]:
        sentences.append(f"The same goes for {listing(others)}.")
    return sentences


def _shortfall(
    sizes: ClassSizes, at: int, audit: Accuracy | None, is_released: bool
) -> tuple[float, str] | None:
    """The share of the class that is missing, and a sentence."""
    name, labelled = sizes.names[at], round(sizes.labelled[at])
    audited = list(map(str, audit.classes)) if audit else []
    if audit and audit.exported and name in audited:
        exported, own = audit.exported, audited.index(name)
        recall, fewest = exported.recall[own], round(exported.fewest[own])
        if is_released:  # The model has changed since, but the size of the class has not.
            if labelled < (1 - MOST_AUDITED) * fewest:
                said = f"An audit showed that {name} has at least {fewest:,} items"
                return 1 - labelled / fewest, f"{said}, and only {labelled:,} have that label."
        elif recall and recall.estimate < 1 - MOST_AUDITED:
            missing = counted(max(round(exported.missing[own]), 1), "item")
            return 1 - recall.estimate, f"By the audit, the labels miss about {missing} of {name}."
        elif recall and recall.interval[0] >= 1 - MOST_AUDITED:
            return None
    missing = sizes.missing[at] * (MORE_THAN_EXPECTED if sizes.is_small[at] else 1)
    share = missing / max(missing + sizes.found[at], 1)
    if missing < 1 or share <= MOST_EXPECTED:
        return None
    return share, f"{_counts(sizes, at)}."


def caveats(sizes: ClassSizes) -> list[str]:
    """What a stop leaves unknown: a model can't expect members that are like none it has seen."""
    order = np.argsort(sizes.labelled, kind="stable").tolist()
    absent = [sizes.names[at] for at in order if not sizes.labelled[at]]
    small = [at for at in order if sizes.labelled[at] and sizes.is_small[at]]
    sentences = []
    if absent:
        sentences.append(f"No item has been found of {listing(absent)}.")
    if small and sizes.answered.sum() < sizes.items:
        sentence = f"{_counts(sizes, small[0])}; only an audit can rule out more."
        if others := [sizes.names[at] for at in small[1:]]:
            sentence += f" The same goes for {listing(others)}."
        sentences.append(sentence)
    return sentences


def _counts(sizes: ClassSizes, at: int) -> str:
    labelled, missing = round(sizes.labelled[at]), sizes.missing[at]
    expected, most = round(missing), max(round(MORE_THAN_EXPECTED * missing), 1)
    more = (
        f"{expected:,} to {most:,}"
        if sizes.is_small[at] and most > expected
        else f"about {expected:,}"
    )
    verb = "has" if labelled == 1 else "have"
    return (
        f"{counted(labelled, 'item')} {verb} the label {sizes.names[at]}, and {more} more of that"
        " class may be missing"
    )
