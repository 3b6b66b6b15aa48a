"""How wrong the guesses were, and where the model overrules them."""

from typing import Any, NamedTuple

import numpy as np

from askless.arrays import Array, Floats, Indices, Mask
from askless.errors import AsklessError, check_count
from askless.labels import Answer, differ
from askless.learners.guesses import Guesses
from askless.project import OpenProject
from askless.project.predicting import pool_parts, predicted_labels
from askless.quality.accuracy import (
    MOST_OPEN,
    Audited,
    GuessAccuracy,
    Mistake,
    by_class,
    precision_and_recall,
    rates,
)
from askless.results import OverruledGuess

MOST_MISTAKES = 10


class Guessed(NamedTuple):
    decisions: Array
    """The guesses as the task's decisions. They mean nothing for a row that has no guess."""
    has_one: Mask

    def are_overruled_by(self, decisions: Array) -> Mask:
        return self.has_one & differ(decisions, self.decisions)


def guessed(project: OpenProject, rows: Indices | slice) -> Guessed:
    guesses, task = guesses_of(project), project.task
    flags = guesses.take(rows).flags(task.columns(project.state.classes))
    return Guessed(task.decide(flags), flags.sum(axis=1) > 0)


def guessed_labels(project: OpenProject, rows: Indices) -> list[Answer | None]:
    """Each row's guess, if it has one of its own. That of a whole well would give the well away."""
    record = project.state.guesses
    if not record or record.are_by_well:
        return [None] * len(rows)
    own = guessed(project, rows)
    labels = project.task.answers(own.decisions, list(project.state.classes.values()))
    return list(np.where(own.has_one, labels, None).tolist())


def is_guessed_as(project: OpenProject, name: str) -> Mask:
    """Whether each row of the pool has this class in its guess."""
    return guesses_of(project).flags([name])[:, 0] > 0


def guesses_of(project: OpenProject) -> Guesses:
    if not (guesses := project.guesses):
        raise AsklessError("The project has no guesses; give some with --guesses.")
    return guesses


def measure_guesses(project: OpenProject, found: Audited) -> GuessAccuracy | None:
    """The guesses' accuracy, if an audit measures it. The answers from before the audit count for
    themselves, and the audit for all the rest."""
    state, guesses = project.state, project.guesses
    if not guesses or state.audits[-1].items != len(project.items):
        return None
    before = np.array(list(state.answers)[: max(len(state.answers) - found.later, 0)], int)
    rows = np.r_[before, found.rows]
    true = np.concatenate([state.decisions_for(map(state.answers.__getitem__, before)), found.true])
    own = guessed(project, rows)
    weights = np.r_[np.ones(len(before)), found.weights]
    is_drawn = own.has_one & (np.arange(len(rows)) >= len(before))

    def among(some: Mask) -> Audited:
        return Audited(
            rows=rows[some],
            true=true[some],
            decided=own.decisions[some],
            weights=weights[some],
            doubts=np.zeros_like(weights[some]),
            mean_doubt=0,
        )

    if not among(is_drawn).is_answered.any():
        return None
    total = int(np.count_nonzero(guesses.codes >= 0))
    known = among(own.has_one & ~is_drawn)
    rest = total - len(known.rows)
    weights[is_drawn] *= rest / weights[is_drawn].sum()
    sample, both = among(is_drawn), among(own.has_one)
    wrong, least_wrong, most_wrong, gap = rates(sample, sample.weights, 0)

    def accuracy_if(error_rate: float) -> float:
        return float(1 - (known.differs.sum() + error_rate * rest) / total)

    classes = list(state.classes.values())
    precision, recall, _ = by_class(both, len(classes))
    confusion = by_class(sample, len(classes))[2]
    return GuessAccuracy(
        estimate=accuracy_if(wrong),
        interval=(accuracy_if(most_wrong), accuracy_if(least_wrong)),
        is_range=gap > MOST_OPEN,
        precision=precision,
        recall=recall,
        confusion=confusion,
        mistakes=_mistakes(both, classes),
    )


def _mistakes(found: Audited, classes: list[Any]) -> list[Mistake]:
    if found.true.ndim > 1:
        return []
    wrong = found.differs & found.is_answered
    sizes = np.zeros((len(classes), len(classes)))
    np.add.at(sizes, (found.true[wrong], found.decided[wrong]), found.weights[wrong])
    commonest = np.argsort(-sizes, axis=None, kind="stable")[:MOST_MISTAKES]
    pairs = (divmod(int(at), len(classes)) for at in commonest if sizes.flat[at])
    mistakes = []
    for true, guess in pairs:
        _, share = precision_and_recall(found.of_class(true, given=guess))
        if share:
            mistakes.append(
                Mistake(
                    estimate=share.estimate,
                    interval=share.interval,
                    true=classes[true],
                    guess=classes[guess],
                    is_range=share.is_range,
                )
            )
    return mistakes


def overruled_rows(project: OpenProject) -> tuple[Indices, Floats]:
    """The rows whose label differs from their guess, surest first, and each one's confidence.
    Items that wait in an audit are left out, as it is blind."""
    if not project.guesses:
        raise AsklessError("The project has no guesses to overrule; give some with --guesses.")
    task = project.task

    def build() -> tuple[Indices, Floats]:
        rows, sure = [], []
        for span, shares in pool_parts(project, np.asarray):
            own, decided = guessed(project, span), task.decide(shares)
            at = np.flatnonzero(own.are_overruled_by(decided))
            rows.append(span.start + at)
            sure.append(task.chance(decided[at], shares[at]))
        found, confidence = np.concatenate(rows), np.concatenate(sure)
        order = np.argsort(-confidence, kind="stable")
        order = order[~np.isin(found[order], project.state.to_audit)]
        return found[order], confidence[order]

    return project.remember("overruled", project.log.position, build)


def overruled(project: OpenProject, count: int | None) -> list[OverruledGuess]:
    if count is not None:
        check_count("the number of items", count, 0)
    state, task, classes = project.state, project.task, list(project.state.classes.values())
    rows, confidence = overruled_rows(project)
    rows, confidence = rows[:count], confidence[:count]
    if not len(rows):
        return []
    was = task.answers(guessed(project, rows).decisions, classes).tolist()
    now = predicted_labels(project, rows)
    return [
        {
            "id": project.items.ids[row],
            "label": state.label_of(name) if (name := state.answer_of(row)) else label,
            "guess": guess,
            "confidence": sure,
            "source": "expert" if name else "model",
        }
        for row, label, guess, sure in zip(
            rows.tolist(), now, was, confidence.tolist(), strict=True
        )
    ]
