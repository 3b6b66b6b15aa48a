"""Sorting the answers into fair and picked ones, a group at a time.

The result depends on the answers and their entries alone, so a reopened project has the same. A
fair answer that is taken for picked teaches a little less, and the opposite mistake can do great
harm, so a group is picked unless it shows itself to be fair.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from askless.arrays import Indices, Mask
from askless.labels import Chosen, Task
from askless.learners import Answers, Committee
from askless.learners.committee.picked import evenly
from askless.project.history.encoding import Choices
from askless.project.learning.fairness import evidence
from askless.project.learning.fairness.earlier_model import EarlierModel

# A step with so many answers is judged by itself. Smaller ones are judged together, up to a group.
STEP_BY_ITSELF = 12
GROUP = 24
# Groups are compared with one model until the fair answers have grown by this share.
GROWTH = 0.15
MOST_IN_THE_MODEL = 1000
MOST_COMPARED = 200
# The chance beforehand that labels tell nothing: from answers, from a prior, and from a prior
# that has nothing to do with the features.
USELESS_ANSWERS = 0.002
USELESS_PRIOR = 0.02
USELESS_IF_UNRELATED = 0.9
# Against answers being a sample, where the expert is known to have had the labels in sight, or
# picked the group before. Mends of what earlier mends did can look like one to the fair answers.
LOG_ODDS_IF_PICKED = 4.0
# A model is no judge of the classes' proportions in a group with this many times its own answers.
OUTNUMBERED = 4
FEWEST_OF_A_NEW_CLASS = 3
# A group is in other words than the model if more than this share of it has classes that are new.
SHARE_IN_OTHER_WORDS = 0.9
FEWEST_IN_OTHER_WORDS = 10
# Lopsided groups become fair once they are in proportion together, and have so many answers.
FEWEST_TOGETHER = 100


class Verdict(Enum):
    FAIR = auto()
    LOPSIDED = auto()
    """It is no search for mistakes, but it leaves classes out."""
    PICKED = auto()


@dataclass
class Progress:
    """How far the sorting has come."""

    is_fair: Mask
    """Which answers are fair, up to the end of the latest group."""
    lopsided: Indices
    """The positions of the lopsided answers, which wait for the other classes' answers."""
    model: EarlierModel | None = None
    fair_in_model: int = 0
    is_picking: bool = False
    """Whether the latest group was picked."""


class Sorter:
    """Sorts the answers for one committee, for as long as that keeps its prior."""

    def __init__(self, committee: Committee, task: Task) -> None:
        self._committee, self._task = committee, task
        self._seen: tuple[Answers, Choices] | None = None
        self._done: list[tuple[Indices, Progress]] = []
        """The groups of the answers that were `_seen` last, each with the progress after it."""

    def sorted(self, answers: Answers, choices: Choices) -> Answers:
        # Only a prior is misled by a run of one class that askless offered.
        offered = [] if self._committee.prior else [Chosen.SOUGHT]
        is_fair = choices.are(Chosen.ASKED, Chosen.RANDOM, *offered)
        if is_fair.all():
            return answers
        groups = list(_groups(choices, np.flatnonzero(~is_fair)))
        self._done = self._still_valid(answers, choices, groups)
        self._seen = answers, choices
        progress = self._done[-1][1] if self._done else Progress(is_fair[:0], np.empty(0, int))
        for group in groups[len(self._done) :]:
            known = np.r_[progress.is_fair, is_fair[len(progress.is_fair) : group[-1] + 1]]
            progress = self._after(answers, choices, group, replace(progress, is_fair=known))
            self._done.append((group, progress))
        is_fair[: len(progress.is_fair)] = progress.is_fair
        return answers if is_fair.all() else replace(answers, is_picked=~is_fair)

    def _still_valid(
        self, answers: Answers, choices: Choices, groups: list[Indices]
    ) -> list[tuple[Indices, Progress]]:
        """The groups that need not be judged again. New answers can join only the last group."""
        if not self._seen or not self._done:
            return []
        earlier, own = self._seen
        is_same = (
            answers.extends(earlier)
            and answers.classes[: len(earlier.classes)] == earlier.classes
            and all(map(np.array_equal, own, choices.take(slice(len(earlier))), strict=True))
        )
        if not is_same:
            return []
        last = len(self._done) - 1
        has_grown = not np.array_equal(self._done[last][0], groups[last])
        return self._done[:last] if has_grown else self._done

    def _after(
        self, answers: Answers, choices: Choices, group: Indices, progress: Progress
    ) -> Progress:
        """Judge one more group, and bring `progress` up to date."""
        is_fair, before = progress.is_fair, np.flatnonzero(progress.is_fair[: group[0]])
        if not progress.model or len(before) > (1 + GROWTH) * progress.fair_in_model:
            earlier = answers.at(evenly(before, MOST_IN_THE_MODEL))
            progress.model = EarlierModel(self._committee, self._task, earlier)
            progress.fair_in_model = len(before)
        model = progress.model
        if len(model.names) < 2:  # There were no labels to pick by.
            is_fair[group] = True
            progress.model = None
            return progress
        is_open = ~choices.take(group).are(Chosen.MEND)
        is_new = np.zeros(len(group), bool)
        if not self._committee.prior:
            is_new = model.lacks(answers.at(group))
        some = evenly(group[is_open & ~is_new], MOST_COMPARED)
        own = choices.take(some)
        share_picked = (
            1.0 if progress.is_picking else own.are(Chosen.PICKED).sum() / max(len(some), 1)
        )
        verdict = self._verdict(
            model,
            answers.at(some),
            own,
            fair_before=len(before),
            size=len(group),
            share_picked=share_picked,
        )
        progress.is_picking = verdict is Verdict.PICKED
        if verdict is Verdict.FAIR:
            is_fair[group[is_open]] = True
        elif verdict is Verdict.LOPSIDED:
            # Without a prior, all that the model can know of a class are its answers.
            usual = max(len(before) // len(model.names), FEWEST_OF_A_NEW_CLASS)
            is_fair[_firsts(answers, group[is_open & is_new], usual)] = True
            waiting = progress.lopsided = np.r_[progress.lopsided, group[is_open]]
            if len(waiting) >= FEWEST_TOGETHER and _is_whole(model, answers.at(waiting)):
                is_fair[waiting] = True
                progress.lopsided = np.empty(0, int)
        if is_fair[group[is_new]].any():
            progress.model = None
        return progress

    def _verdict(
        self,
        model: EarlierModel,
        group: Answers,
        choices: Choices,
        fair_before: int,
        size: int,
        share_picked: float,
    ) -> Verdict:
        """Judge a group of this `size` by some of it. So large a share is thought to be picked."""
        prior = self._committee.prior
        if not len(group) or choices.are(Chosen.SOUGHT).all():
            return Verdict.LOPSIDED
        if not _is_in_other_words(model, group):
            useless = USELESS_ANSWERS
            if prior and fair_before < GROUP:
                useless = USELESS_IF_UNRELATED if prior.is_unrelated_to_features else USELESS_PRIOR
            is_outnumbered = not prior and size > OUTNUMBERED * fair_before
            may_be_questions = is_outnumbered or bool(choices.are(Chosen.UNRECORDED).all())
            odds = evidence.odds_of_fair(model.compare(group), useless, may_be_questions)
            if odds < LOG_ODDS_IF_PICKED * share_picked:
                return Verdict.PICKED
            if may_be_questions and group.class_count > 1:
                return Verdict.FAIR
        return Verdict.FAIR if _is_whole(model, group) else Verdict.LOPSIDED


def _is_in_other_words(model: EarlierModel, group: Answers) -> bool:
    return bool(model.lacks(group).mean() > SHARE_IN_OTHER_WORDS)


def _is_whole(model: EarlierModel, group: Answers) -> bool:
    """Whether it leaves out no large part of the pool."""
    if not _is_in_other_words(model, group):
        return evidence.is_in_proportion(*model.counts_and_shares(group))
    is_enough = group.class_count > 1 and len(group) >= FEWEST_IN_OTHER_WORDS
    return is_enough and model.off_centre(group.rows) < evidence.FARTHEST_SAMPLE


def _groups(choices: Choices, positions: Indices) -> Iterator[Indices]:
    """Divide the answers at these positions into the groups that are judged together."""
    own = choices.take(positions)
    is_sought = own.are(Chosen.SOUGHT)
    changes = np.flatnonzero((np.diff(own.steps) != 0) | np.diff(is_sought)) + 1
    first, is_closed = 0, False
    for start, stop in pairwise([0, *changes.tolist(), len(positions)]):
        is_by_itself = stop - start >= STEP_BY_ITSELF
        questions_between = positions[start] - positions[first] - (start - first)
        has_moved_on = questions_between > STEP_BY_ITSELF + GROWTH * positions[first]
        is_apart = is_closed or is_by_itself or has_moved_on or is_sought[start] != is_sought[first]
        if start and is_apart:
            yield positions[first:start]
            first = start
        is_closed = is_by_itself or stop - first >= GROUP
    yield positions[first:]


def _firsts(answers: Answers, positions: Indices, count: int) -> Indices:
    """Of these positions, the first `count` of each code."""
    codes = answers.codes[positions]
    return np.concatenate(
        [positions[:0], *(positions[codes == c][:count] for c in np.unique(codes))]
    )
