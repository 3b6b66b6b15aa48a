"""Which of the expert's answers are most likely to be slips."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.errors import check_count
from askless.execution import one_thread
from askless.labels import NO_LABEL, name_of
from askless.learners.calibration import LabelCalibration, softmax
from askless.learners.committee.members import Members, Mix
from askless.learners.committee.picked import Shift, evenly
from askless.project import OpenProject
from askless.results import DoubtfulAnswer

USUAL_SLIP_RATE = 0.1
SHARPNESS = 5.0
ROUNDS = 8
MOST_JUDGED_APART = 50_000


class Suspects(NamedTuple):
    """Some answers, each judged by the others."""

    rows: Indices
    chance: Floats
    """The chance that each is a slip."""
    likelier: Floats
    """A flag under each class that it would then have."""


def doubtful(project: OpenProject, count: int) -> list[DoubtfulAnswer]:
    check_count("the number of answers", count, 0)
    state, ids, committee = project.state, project.items.ids, project.loop.committee
    answers = project.loop.answers(state, for_committee=True)
    names = committee.classes_for(answers)
    if len(names) < 2 or not state.answers:
        return []
    with one_thread():
        mix = committee.fair_mix(answers)
        judge = _Judge(mix, names, answers.sets is not None)
        fair = answers.rows[committee.positions(answers, len(mix.points))]
        parts = [judge.fair(fair, committee.members)]
        if shift := committee.shift_of(mix, answers):
            parts.append(judge.picked(answers.rows[shift.picked.positions], shift))
        # While an aim holds the model still, it learns nothing from new answers.
        apart = {row: name for row, name in state.answers.items() if row not in state.taught}
        if apart:
            rows = evenly(np.array(list(apart)), MOST_JUDGED_APART)
            points = committee.points(rows)
            scores = mix.scores(points)
            scores = scores + shift.in_pool(points) if shift else scores
            given = [state.task.members(apart[row]) or [NO_LABEL] for row in rows.tolist()]
            parts.append(judge.apart(rows, scores, given))
    rows, chance, likelier = map(np.concatenate, zip(*parts, strict=True))

    def is_listed(row: int) -> bool:
        is_corrected_since = state.taught.get(row) not in (None, state.answer_of(row))
        return row not in state.confirmed and not is_corrected_since

    order = (at for at in np.argsort(-chance, kind="stable") if is_listed(int(rows[at])))
    return [
        {
            "id": ids[int(rows[at])],
            "label": state.label_of(state.answer_of(int(rows[at])) or ""),
            "chance": float(chance[at]),
            "likelier": state.label_of(name_of([names[c] for c in np.flatnonzero(likelier[at])])),
        }
        for at in islice(order, count)
    ]


class _Judge:
    def __init__(self, mix: Mix, names: list[str], is_multi_label: bool) -> None:
        self._mix, self._names = mix, names
        self._by_label = LabelCalibration.fit(mix.left_out, mix.targets) if is_multi_label else None

    def fair(self, rows: Indices, members: Members) -> Suspects:
        mix = self._mix
        found = self._by_scores(rows, mix.left_out, mix.targets)
        return found if self._by_label else found._replace(chance=chance_of_slip(members, mix))

    def picked(self, rows: Indices, shift: Shift) -> Suspects:
        """A mend differs from the model as a matter of course, so that says less against it."""
        found = self._by_scores(rows, shift.left_out, shift.picked.targets)
        against = found.chance * np.where(shift.is_mend, shift.doubt, 1)
        return found._replace(chance=against / (against + 1 - found.chance))

    def apart(self, rows: Indices, scores: Floats, given: list[list[str]]) -> Suspects:
        """The model has no opinion of a class that it lacks."""
        targets = np.array([np.isin(self._names, each) for each in given], "f4")
        is_known = targets.sum(axis=1) == list(map(len, given))
        return self._by_scores(rows[is_known], scores[is_known], targets[is_known])

    def _by_scores(self, rows: Indices, scores: Floats, targets: Floats) -> Suspects:
        if self._by_label:
            is_label = np.array(self._names) != NO_LABEL
            return Suspects(rows, *chance_of_wrong_label(self._by_label(scores), targets, is_label))
        likelier = np.eye(len(self._names))[np.where(targets, -np.inf, scores).argmax(axis=1)]
        return Suspects(rows, 1 - (_belief(scores, targets) * targets).sum(axis=1), likelier)


def chance_of_wrong_label(
    chances: Floats, targets: Floats, is_label: Mask
) -> tuple[Floats, Floats]:
    """With several labels an item: for each answer, the chance of its likeliest slip, a label too
    many or too few; and the answer without that slip."""
    against = np.where(targets, (1 - chances) / len(is_label), chances) * USUAL_SLIP_RATE
    slips = is_label * against / (against + np.where(targets, chances, 1 - chances))
    return slips.max(axis=1), is_label * abs(targets - np.eye(len(is_label))[slips.argmax(1)])


def _belief(scores: Floats, given: Floats) -> Floats:
    """The belief in each class, from the other answers' `scores` and the answer `given`."""
    slip = USUAL_SLIP_RATE / (given.shape[1] - 1)
    likelihood = np.where(given, 1 - USUAL_SLIP_RATE, slip).astype("f4")
    return softmax(SHARPNESS * scores + np.log(likelihood))


def chance_of_slip(members: Members, mix: Mix) -> Floats:
    """For each answer, the chance that its class is another, judging by all the other answers.

    One slip makes its right neighbours look wrong, and hides a second slip. So each round judges
    by the others as the last round believed them to be.
    """
    count = len(mix.points)
    factors, given = members.factors[:, :count, :count], mix.targets
    precisions = np.einsum("eij,eij->ej", factors, factors)[:, :, None]
    prior = mix.prior(mix.points) if mix.prior else 0
    believed = given
    for _ in range(ROUNDS):
        left_out = (
            believed - factors.transpose(0, 2, 1) @ (factors @ (believed - prior)) / precisions
        )
        belief = _belief(np.tensordot(mix.weights, left_out, 1), given)
        believed = (believed + belief) / 2
    return 1 - (belief * given).sum(axis=1)
