"""The default learner: a few kernel members, mixed by how well each predicts answers left out."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask
from askless.execution import one_thread, stack_chunks
from askless.learners.answers import Answers, Follower
from askless.learners.base import Learner
from askless.learners.calibration import Calibration, LabelCalibration, evened
from askless.learners.committee.kernels import Blend, Kernel, Laplace, Linear, OneFamily
from askless.learners.committee.members import Members, Mix, lead
from askless.learners.committee.novelty import Familiarity
from askless.learners.committee.prior import Prior
from askless.learners.committee.relevance import column_relevance, separation
from askless.learners.committee.scaling import family_parts
from askless.learners.committee.schedule import epoch, stride
from askless.learners.committee.views import PARTS, STROKES, Views
from askless.learners.guesses import Guesses

FEW_COLUMNS, MOST_RELEVANT_COLUMNS, MOST_COLUMNS_TRIED = 6, 32, 100
ANSWERS_FOR_RELEVANCE = 8
ANSWERS_FOR_A_CHOICE, FEWEST_REPEATS_TO_WEIGH_BY, NEXT_TO_NO_WEIGHT = 300, 3, 0.25
EXPLAINING_SHARPNESS = 10
MOST_KEPT = 3000
MOST_SCREENED = 16_000
LAPLACE_LENGTH = 1.8
# Columns that the trees find no use for still share this much of the weight.
SPARE_RELEVANCE = 0.15


class Committee(Learner, Follower):
    """The first kernel is the one whose covariance the default strategy reads."""

    members: Members
    blocks: list[slice]
    """Where each group of answers that was taken in at once lies among the members' points."""
    prior: Prior | None = None
    useful: list[str]
    """The prior's sources that the answers at the start of this epoch bear out."""

    def __init__(self, views: Views) -> None:
        self.views = views

    def start_from(self, prior: Prior | None) -> None:
        self.prior, self._followed = prior, None

    def classes_for(self, answers: Answers) -> list[str]:
        return list(dict.fromkeys([*answers.classes, *(self.prior.classes if self.prior else ())]))

    def points(self, rows: Indices) -> Floats:
        """Rows of the pool as the members see them."""
        points, matrix = self.views.rows(rows), self.views.pool.matrix
        return self.prior.beside(points, lambda: matrix[rows], rows) if self.prior else points

    def checkpoint(self, answers: Answers) -> int:
        return epoch(len(answers)).start

    def restart(self, answers: Answers) -> None:
        kept = self._kept = self._worth_keeping(answers)
        self._epoch_start = len(answers)
        self.members = self._train(answers, kept, room=len(epoch(len(answers))))
        self.blocks = [slice(0, len(kept))]
        self.taken, self._stride = len(answers), stride(len(answers))

    def absorb(self, answers: Answers) -> None:
        if len(answers) - self.taken == self._stride:
            self.blocks.append(self._write_rest(answers))
            self.taken = len(answers)

    def mix(self, answers: Answers) -> Mix:
        """From all the answers, including those that still wait for their block to fill."""
        self.follow(answers)
        return self._mix_of(self.members, self._write_rest(answers).stop, answers)

    def mix_of_blocks(self, answers: Answers) -> Mix:
        """From those that it has taken in, which it has followed already."""
        return self._mix_of(self.members, self.blocks[-1].stop, answers.first(self.taken))

    def fit(self, answers: Answers) -> None:
        with one_thread():
            mix = self._mix = self.mix(answers)
        self._is_one_label, self.calibration = answers.sets is None, self._calibrate(mix, answers)

    def trials(
        self, answers: Answers, folds: Sequence[Mask], rows: Indices
    ) -> Callable[[], list[Floats]]:
        """For some rows, the probabilities without each fold of the answers. The members and their
        weights stay as they are, which is far quicker than fitting again. The function that this
        gives may be called while more answers come in."""
        with one_thread():
            self.follow(answers)
            members, mix = self.members, self._mix_of(self.members, self.blocks[-1].stop, answers)
        kept = self.positions(len(mix.points))
        calibration, points = self._calibrate(mix, answers), self.points(rows)
        own = [np.flatnonzero(fold[kept]) for fold in folds]
        return lambda: [calibration(each) for each in members.scores_without(mix, own, points)]

    def _calibrate(self, mix: Mix, answers: Answers) -> Calibration | LabelCalibration:
        if answers.sets is not None:
            return LabelCalibration.fit(mix.left_out, mix.targets)
        foreseen = self._prior_columns(answers) if self.useful else None
        return Calibration.fit(mix.left_out, self.members.codes[: len(mix.targets)], foreseen)

    def predict_proba(self, features: Floats) -> Floats:
        return self._predict(features)

    def predict_pool(self, features: Floats, rows: Indices) -> Floats:
        return self._predict(features, rows)

    def predict_new(self, features: Floats, guesses: Guesses | None = None) -> Floats:
        return self._predict(features, None, guesses, self._familiarity)

    @cached_property
    def _familiarity(self) -> Familiarity:
        return Familiarity(self.views)

    def _predict(
        self,
        features: Floats,
        rows: Indices | None = None,
        guesses: Guesses | None = None,
        familiarity: Familiarity | None = None,
    ) -> Floats:
        mix, prior = self._mix, self.prior
        wanted = {k.view for k, weight in zip(mix.kernels, mix.weights, strict=True) if weight}

        def shares(some: slice) -> Floats:
            apart = np.empty(some.stop - some.start, "f4") if familiarity else None
            points = self.views(features[some], None if prior else wanted, apart)
            if prior:
                known = None if rows is None else rows[some], guesses and guesses.take(some)
                points = prior.beside(points, lambda: features[some], *known)
            found = self.calibration(mix.scores(points))
            if not familiarity or apart is None:
                return found
            return evened(found, familiarity(apart), None if self._is_one_label else 0)

        return self.views.in_chunks(shares, len(features))

    def explain(self, features: Floats) -> Floats:
        """Every answer has some say. Those most like the row, as the mix sees it, have most."""
        point, mix = self.views(features[None]), self._mix
        point = self.prior.beside(point, lambda: features[None]) if self.prior else point
        likeness = sum(
            weight * kernel.against(mix.points)(point)[0].astype(float)
            for kernel, weight in zip(mix.kernels, mix.weights, strict=True)
        )
        say = np.exp(EXPLAINING_SHARPNESS * (likeness - np.max(likeness)))
        return np.bincount(self.positions(len(say)), say / say.sum()).astype(float)

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        return self.views.saved() | (self.prior.saved(answered) if self.prior else {})

    def positions(self, count: int) -> Indices:
        """Where among the answers the members' first `count` points come from."""
        later = self._epoch_start + np.arange(count - len(self._kept))
        return np.r_[self._kept, later]

    def _write_rest(self, answers: Answers) -> slice:
        rest, start = slice(self.taken, None), self.blocks[-1].stop
        if count := len(answers) - self.taken:
            self.members.write(start, self.points(answers.rows[rest]), answers.codes[rest])
        return slice(start, start + count)

    def _train(self, answers: Answers, kept: Indices, room: int = 0) -> Members:
        points, codes = self.points(answers.rows[kept]), answers.codes[kept]
        kernels, self.useful = self._kernels(points, codes), []
        if self.prior:
            kernels = self._weigh_prior(self.prior, kernels, points, codes, answers)
        members = Members(kernels, len(kept) + room, points.shape[1])
        members.write(0, points, codes)
        return members

    def _weigh_prior(
        self, prior: Prior, own: list[Kernel], points: Floats, codes: Indices, answers: Answers
    ) -> list[Kernel]:
        """Settle its weights for this epoch, and give the kernels to use. Those of the guesses lead
        while the guesses are of use, if only by being wrong in a regular way."""
        some, guessed = (
            slice(None, None, len(codes) // ANSWERS_FOR_A_CHOICE + 1),
            prior.kernels(own),
        )
        rivals = Members(own, len(codes[some]), points.shape[1])
        rivals.write(0, points[some], codes[some])
        targets, columns = self._targets(answers)[codes[some]], self._prior_columns(answers)
        self._prior_weights, self.useful = prior.weigh(rivals, targets, columns)
        if guessed and ("guesses" in self.useful or prior.are_regular(points[some], codes[some])):
            return guessed + own
        return own

    def _mix_of(self, members: Members, count: int, answers: Answers) -> Mix:
        if not (prior := self.prior):
            return members.mix(count, answers.targets)
        table, columns = self._targets(answers), self._prior_columns(answers)
        weights = self._prior_weights

        def scores(points: Floats) -> Floats:
            result = np.zeros((len(points), table.shape[1]), "f4")
            result[:, columns] = prior.scores(points, weights)
            return result

        return members.mix(count, table, scores)

    def _targets(self, answers: Answers) -> Floats:
        own = answers.targets
        return np.pad(own, [(0, 0), (0, len(self.classes_for(answers)) - own.shape[1])])

    def _prior_columns(self, answers: Answers) -> Indices:
        assert self.prior
        column = {name: at for at, name in enumerate(self.classes_for(answers))}
        return np.array([column[name] for name in self.prior.classes])

    def _kernels(self, points: Floats, codes: Indices) -> list[Kernel]:
        parts, one_unit = self.views.parts, self.views.plain.scaling.one_unit
        columns = points[:, parts["columns"]]
        width = columns.shape[1]

        def usual(prefix: str) -> list[Kernel]:
            linear, whitened, graph, blend = (prefix + name for name in PARTS)
            return [
                Blend(0.1, blend, parts[blend], parts[whitened], sharpness=1.2),
                Linear(0.2, graph, parts[graph]),
                Linear(1.5, linear, parts[linear], 1 if one_unit else 1.4 / width),
            ]

        kernels = usual("")
        if f"{STROKES}graph" in parts:
            return _with_a_guess(kernels, usual(STROKES), points, codes)
        if one_unit:  # Beside a prior, what is left to learn is finer than the graph.
            return kernels + [OneFamily(0.1, "columns", parts["columns"])] * bool(self.prior)
        tried = np.arange(width)
        if families := self.views.pool.families:
            columns = columns[:, : self.views.pool.width]
            own_axes = family_parts(families, parts["columns"].start + columns.shape[1])
            kernels[-1:] = [OneFamily(0.1, "columns", part) for part in own_axes]
            # Trees try only a few columns at each split, which among hundreds are seldom the best.
            tried = np.argsort(-separation(columns, codes), kind="stable")[:MOST_COLUMNS_TRIED]
        relevance: Floats = np.ones(len(tried))
        if len(codes) >= ANSWERS_FOR_RELEVANCE:
            rng = self.views.pool.rng("relevance", len(codes))
            relevance = column_relevance(columns[:, tried], codes, rng) ** 2
        relevance = relevance / relevance.sum() + SPARE_RELEVANCE / len(tried)
        best = np.argsort(-relevance, kind="stable")[:MOST_RELEVANT_COLUMNS]
        weights = (relevance[best] / relevance[best].sum() / LAPLACE_LENGTH).astype("f4")
        chosen = parts["columns"].start + tried[best]
        kernels.append(Laplace(0.02, "columns", chosen, weights))
        if families:  # One measure may carry the class, as a total stain does the cell cycle.
            few = weights[:FEW_COLUMNS] ** 2
            kernels.append(Laplace(0.05, "columns", chosen[:FEW_COLUMNS], few / few.sum() / 1.2))
        return kernels

    def _worth_keeping(self, answers: Answers) -> Indices:
        """All the answers; or of very many, some of each class and those nearest a boundary."""
        if len(answers) <= MOST_KEPT:
            return np.arange(len(answers))
        if self.prior:
            return self._screen(answers)
        digest = hashlib.sha256(np.r_[answers.rows, answers.codes].data)
        digest.update(answers.targets.tobytes() if answers.sets is not None else b"")
        key = f"kept {digest.hexdigest()}"
        return self.views.pool.remember(key, lambda: {"kept": self._screen(answers)})["kept"]

    def _screen(self, answers: Answers) -> Indices:
        order = self.views.pool.rng("kept").permutation(len(answers))
        by_class = np.argsort(answers.codes[order], kind="stable")
        codes = answers.codes[order[by_class]]
        place_in_class = np.arange(len(codes)) - np.searchsorted(codes, codes)
        # Classes take turns in proportion to the root of their size: the rare ones stay whole.
        turn = place_in_class / np.sqrt(np.bincount(codes))[codes]
        order = order[by_class[np.argsort(turn, kind="stable")]]
        first, rest = np.split(order, [MOST_KEPT // 2])
        rest = rest[:MOST_SCREENED]
        mix = self._mix_of(self._train(answers, first), len(first), answers)
        is_own = self._targets(answers) > 0

        def leads(chunk: slice) -> Floats:
            scores = mix.scores(self.points(answers.rows[rest[chunk]]))
            return lead(scores, is_own[answers.codes[rest[chunk]]])

        nearest = np.argsort(np.abs(stack_chunks(leads, len(rest), 256)), kind="stable")
        return np.r_[first, rest[nearest[: MOST_KEPT // 2]]]


def _with_a_guess(
    own: list[Kernel], guessed: list[Kernel], points: Floats, codes: Indices
) -> list[Kernel]:
    """The kernels of a guessed view lead, and choose the questions, unless the answers favour the
    rows' own values. Those sit out an epoch in which they would have next to no weight, or in which
    too few answers share a class to weigh anything by."""
    count = min(len(codes), ANSWERS_FOR_A_CHOICE)
    if count - len(np.unique(codes[:count])) < FEWEST_REPEATS_TO_WEIGH_BY:
        return guessed
    rivals = Members(own + guessed, count, points.shape[1])
    rivals.write(0, points[:count], codes[:count])
    share = rivals.mix(count).weights[: len(own)].sum()
    return own + guessed if share > 0.5 else guessed + own * bool(share > NEXT_TO_NO_WEIGHT)
