"""Which of the expert's answers are most likely to be slips."""

from typing import Any

import numpy as np

from askless.arrays import Floats, Mask
from askless.errors import check_count
from askless.execution import one_thread
from askless.labels import NO_LABEL, Answer, name_of
from askless.learners.calibration import LabelCalibration, softmax
from askless.learners.committee.members import Members, Mix
from askless.project import OpenProject

USUAL_SLIP_RATE = 0.1
SHARPNESS = 5.0
ROUNDS = 8


def doubtful(project: OpenProject, count: int) -> list[dict[str, Any]]:
    check_count("the number of answers", count, 0)
    state, ids, committee = project.state, project.items.ids, project.loop.committee
    answers = state.encoded()
    if answers.class_count < 2:
        return []
    with one_thread():
        mix, names = committee.mix(answers), committee.classes_for(answers)
        if answers.sets is None:
            chance = chance_of_slip(committee.members, mix)
            likelier = np.eye(len(names))[np.where(mix.targets, -np.inf, mix.left_out).argmax(1)]
        else:
            chance, likelier = chance_of_wrong_label(mix, np.array(names) != NO_LABEL)
    rows = answers.rows[committee.positions(len(chance))].tolist()
    chance[np.isin(rows, list(state.confirmed))] = 0

    def answer(flags: Floats) -> Answer:
        return state.label_of(name_of([names[at] for at in np.flatnonzero(flags)]))

    return [
        {
            "id": ids[rows[at]],
            "label": state.label_of(state.taught[rows[at]]),
            "chance": float(chance[at]),
            "likelier": answer(likelier[at]),
        }
        for at in np.argsort(-chance, kind="stable")[:count]
        if rows[at] not in state.confirmed
        if state.answers.get(rows[at]) == state.taught[rows[at]]  # Or it has been corrected since.
    ]


def chance_of_wrong_label(mix: Mix, is_label: Mask) -> tuple[Floats, Floats]:
    """With several labels an item: for each answer, the chance of its likeliest slip, a label too
    many or too few; and the answer without that slip."""
    chances = LabelCalibration.fit(mix.left_out, mix.targets)(mix.left_out)
    against = np.where(mix.targets, (1 - chances) / len(is_label), chances) * USUAL_SLIP_RATE
    slips = is_label * against / (against + np.where(mix.targets, chances, 1 - chances))
    return slips.max(axis=1), is_label * abs(mix.targets - np.eye(len(is_label))[slips.argmax(1)])


def chance_of_slip(members: Members, mix: Mix) -> Floats:
    """For each answer, the chance that its class is another, judging by all the other answers.

    One slip makes its right neighbours look wrong, and hides a second slip. So each round judges
    by the others as the last round believed them to be.
    """
    count, classes = mix.left_out.shape
    factors, given = members.factors[:, :count, :count], mix.targets
    precisions = np.einsum("eij,eij->ej", factors, factors)[:, :, None]
    likelihood = np.where(given, 1 - USUAL_SLIP_RATE, USUAL_SLIP_RATE / (classes - 1)).astype("f4")
    believed, prior = given, mix.prior(mix.points) if mix.prior else 0
    for _ in range(ROUNDS):
        left_out = (
            believed - factors.transpose(0, 2, 1) @ (factors @ (believed - prior)) / precisions
        )
        belief = softmax(SHARPNESS * np.tensordot(mix.weights, left_out, 1) + np.log(likelihood))
        believed = (believed + belief) / 2
    return 1 - (belief * given).sum(axis=1)
