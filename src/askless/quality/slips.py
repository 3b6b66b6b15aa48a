"""Which of the expert's answers are most likely to be slips."""

from typing import Any

import numpy as np

from askless.arrays import Floats
from askless.errors import check_count
from askless.execution import one_thread
from askless.learners.calibration import softmax
from askless.learners.committee.members import Members, Mix
from askless.project import OpenProject

USUAL_SLIP_RATE = 0.1
SHARPNESS = 5.0
ROUNDS = 8


def doubtful(project: OpenProject, count: int) -> list[dict[str, Any]]:
    check_count("the number of answers", count, 0)
    state, ids, committee = project.state, project.items.ids, project.loop.committee
    answers, names = state.encoded()
    if answers.class_count < 2:
        return []
    with one_thread():
        mix = committee.mix(answers)
        chance = chance_of_slip(committee.members, mix)
    rows = answers.rows[committee.positions(len(chance))].tolist()
    others = np.where(np.eye(len(names))[mix.codes], -np.inf, mix.left_out).argmax(axis=1)
    return [
        {
            "id": ids[rows[at]],
            "label": state.label_of(state.taught[rows[at]]),
            "chance": float(chance[at]),
            "likelier": state.label_of(names[others[at]]),
        }
        for at in np.argsort(-chance, kind="stable")[:count]
        if state.answers.get(rows[at]) == state.taught[rows[at]]  # Or it has been corrected since.
    ]


def chance_of_slip(members: Members, mix: Mix) -> Floats:
    """For each answer, the chance that its class is another, judging by all the other answers.

    One slip makes its right neighbours look wrong, and hides a second slip. So each round judges
    by the others as the last round believed them to be.
    """
    count, classes = mix.left_out.shape
    factors, given = members.factors[:, :count, :count], np.eye(classes, dtype="f4")[mix.codes]
    precisions = np.einsum("eij,eij->ej", factors, factors)[:, :, None]
    likelihood = np.where(given, 1 - USUAL_SLIP_RATE, USUAL_SLIP_RATE / (classes - 1)).astype("f4")
    believed = given
    for _ in range(ROUNDS):
        left_out = believed - factors.transpose(0, 2, 1) @ (factors @ believed) / precisions
        belief = softmax(SHARPNESS * np.tensordot(mix.weights, left_out, 1) + np.log(likelihood))
        believed = (believed + belief) / 2
    return 1 - belief[np.arange(count), mix.codes]
