"""The default learner: a few kernel members, mixed by how well each predicts answers left out."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from askless.arrays import Arrays, Floats, Indices, Mask
from askless.execution import one_thread, stack_chunks
from askless.learners import tuning
from askless.learners.answers import Answers, Follower
from askless.learners.base import Learner, PriorInput
from askless.learners.calibration import Calibration, LabelCalibration, evened
from askless.learners.committee import lineup, picked
from askless.learners.committee.confidence import CONFIDENCE, ROWS_DESCRIBED, ClassConfidence
from askless.learners.committee.kernels import Kernel
from askless.learners.committee.members import Members, Mix, lead
from askless.learners.committee.novelty import Familiarity
from askless.learners.committee.prior import Prior
from askless.learners.committee.schedule import epoch, stride
from askless.learners.committee.views import Views

EXPLAINING_SHARPNESS = 10
MOST_KEPT = 3000
MOST_SCREENED = 16_000


class Committee(Learner, Follower):
    """The members learn from the fair answers, and the picked ones then shift their scores.

    The first kernel is the one whose covariance the default strategy reads.
    """

    members: Members
    blocks: list[slice]
    """Where each group of answers that was taken in at once lies among the members' points."""
    taken: int
    """How many of the fair answers those groups hold."""
    prior: Prior | None = None
    useful: list[str]
    """The prior's sources that the answers at the start of this epoch bear out."""
    shift: picked.Shift | None = None
    """This and `confidence` are as of the latest `fit`."""
    confidence: ClassConfidence | None = None
    _shares_in_learning: Callable[[Floats, Floats, Indices], Floats] | None = None

    def __init__(self, views: Views, is_rough: bool = False) -> None:
        """If it `is_rough`, one sharpness serves all the classes, which is quicker to fit."""
        self.views = views
        self._is_rough = is_rough
        self._familiarities: dict[str, Familiarity] = {}

    def twin(self) -> Committee:
        twin = Committee(self.views, is_rough=True)
        twin.start_from(self.prior)
        return twin

    def start_from(self, prior: Prior | None) -> None:
        self.prior = prior
        self._followed = None  # All the answers are taken in afresh.

    def classes_for(self, answers: Answers) -> list[str]:
        return list(dict.fromkeys([*answers.classes, *(self.prior.classes if self.prior else ())]))

    def points(self, rows: Indices) -> Floats:
        """Rows of the pool as the members see them."""
        points, matrix = self.views.rows(rows), self.views.pool.matrix
        return self.prior.beside(points, lambda: matrix[rows], rows) if self.prior else points

    def follow(self, answers: Answers) -> None:
        super().follow(answers.fair)

    def checkpoint(self, answers: Answers) -> int:
        return epoch(len(answers)).start

    def restart(self, answers: Answers) -> None:
        kept = self._kept = self._worth_keeping(answers)
        self._epoch_start = len(answers)
        self.members = self._train(answers, kept, room=len(epoch(len(answers))))
        self.blocks = [slice(0, len(kept))]
        self.taken = len(answers)
        self._stride = stride(len(answers))

    def absorb(self, answers: Answers) -> None:
        if len(answers) - self.taken == self._stride:
            self.blocks.append(self._write_rest(answers))
            self.taken = len(answers)

    def fair_mix(self, answers: Answers) -> Mix:
        """The mix of all the fair answers, including those that wait for their block to fill."""
        self.follow(answers)
        return self._mix_of(self.members, self._write_rest(answers.fair).stop, answers)

    def mix(self, answers: Answers) -> Mix:
        """The mix for rows of the pool, shifted by the picked answers."""
        return self._shifted(self.fair_mix(answers), answers)

    def mix_of_blocks(self, answers: Answers) -> Mix:
        """The mix of the fair answers that have been taken in. Call `follow` first."""
        if answers.is_picked is None:
            answers = answers.first(self.taken)
        return self._mix_of(self.members, self.blocks[-1].stop, answers)

    def shift_of(self, fair_mix: Mix, answers: Answers) -> picked.Shift | None:
        """What the picked answers add to the `fair_mix`, if there are any."""
        return self._shift(fair_mix, answers, answers.rows)

    def shift_of_epoch(self, answers: Answers) -> Callable[[Floats], Floats] | None:
        """What the picked answers add to the scores as those were when this epoch began."""
        if not len(answers.picked):
            return None
        mix = self._mix_of(self.members, self.blocks[0].stop, answers)
        later = np.delete(np.arange(len(answers)), answers.picked)[self._epoch_start :]
        shift = self._shift(mix, answers, np.delete(answers.rows, later))
        return shift.in_pool if shift else None

    def fit(self, answers: Answers) -> None:
        with one_thread():
            mix = self.fair_mix(answers)
            self._answers = answers
            self.calibration = self._calibrate(mix, answers)
            self.shift = self.shift_of(mix, answers)
            self._mix = replace(mix, shift=self.shift.in_pool if self.shift else None)
            self._mix_for_new = replace(mix, shift=self.shift.for_new if self.shift else None)
            self.confidence = self._confidence_of(mix, answers)

    def _confidence_of(self, fair_mix: Mix, answers: Answers) -> ClassConfidence | None:
        """None means that the calibration alone gives the probabilities."""
        class_count = fair_mix.targets.shape[1]
        if self._is_rough or class_count < 2 or not isinstance(self.calibration, Calibration):
            return None
        confidence = ClassConfidence(fair_mix, self.calibration)
        if saved := self.views.pool.remembered.get(CONFIDENCE):  # A saved model has it.
            confidence.by_class = saved
        else:
            sample = self.points(self._rows_besides(answers.rows, ROWS_DESCRIBED))
            confidence.by_class = confidence.describe(self._mix, sample)
        return confidence

    def trials(
        self, answers: Answers, folds: Sequence[Mask], rows: Indices
    ) -> Callable[[], list[Floats]]:
        """For some rows, the probabilities without each fold of the fair answers. The members and
        their weights stay as they are, which is far quicker than fitting again. The function that
        this gives may be called while more answers come in."""
        with one_thread():
            self.follow(answers)
            members = self.members
            mix = self._shifted(self._mix_of(members, self.blocks[-1].stop, answers), answers)
        kept = self.positions(answers, len(mix.points))
        calibration, points = self._calibrate(mix, answers), self.points(rows)
        own = [np.flatnonzero(fold[kept]) for fold in folds]
        return lambda: [calibration(each) for each in members.scores_without(mix, own, points)]

    def _anchors(self, answers: Answers, answered: Indices) -> Indices:
        """The rows that stand for the labels that the picked answers left alone."""
        return self._rows_besides(answered, picked.anchor_count(len(answers.picked)))

    def _rows_besides(self, answered: Indices, count: int) -> Indices:
        """Up to `count` random rows that are not `answered`."""
        rows = self.views.pool.shuffled()[: count + len(answered)]
        return rows[~np.isin(rows, answered)][:count]

    def _shifted(self, mix: Mix, answers: Answers) -> Mix:
        shift = self.shift_of(mix, answers)
        return replace(mix, shift=shift.in_pool) if shift else mix

    def _shift(self, mix: Mix, answers: Answers, answered: Indices) -> picked.Shift | None:
        if not len(answers.picked):
            return None
        some = picked.evenly(answers.picked, picked.MOST_PICKED)
        targets = self._targets(answers)[answers.codes[some]]
        return picked.fit_shift(
            mix,
            self._calibrate(mix, answers),
            picked.Picked(some, self.points(answers.rows[some]), targets),
            self.points(self._anchors(answers, answered)),
            unanswered=(len(self.views.pool) - len(answered)) * len(some) / len(answers.picked),
        )

    def _calibrate(self, mix: Mix, answers: Answers) -> Calibration | LabelCalibration:
        if answers.sets is not None:
            return LabelCalibration.fit(mix.left_out, mix.targets)
        foreseen = self._prior_columns(answers) if self.useful else None
        return Calibration.fit(mix.left_out, self.members.codes[: len(mix.targets)], foreseen)

    def predict_proba(self, features: Floats) -> Floats:
        return self._predict(features)

    def predict_pool(self, features: Floats, rows: Indices) -> Floats:
        return self._predict(features, rows)

    def predict_new(self, features: Floats, known: PriorInput | None = None) -> Floats:
        return self._predict(features, known=known, familiarity=self._familiarity())

    def _familiarity(self) -> Familiarity:
        """It is judged by the graph of the member that leads."""
        graph = self._mix.kernels[0].view
        if graph not in self._familiarities:
            self._familiarities[graph] = Familiarity(self.views, graph)
        return self._familiarities[graph]

    def _predict(
        self,
        features: Floats,
        rows: Indices | None = None,
        known: PriorInput | None = None,
        familiarity: Familiarity | None = None,
    ) -> Floats:
        prior = self.prior
        mix = self._mix_for_new if rows is None else self._mix
        wanted = {k.view for k, weight in zip(mix.kernels, mix.weights, strict=True) if weight}
        if familiarity:
            wanted.add(familiarity.graph)

        def shares(some: slice) -> Floats:
            points, nearest = self.views.with_nearest(features[some], None if prior else wanted)
            if prior:
                own_rows = None if rows is None else rows[some]
                own_known = known.take(some) if known else None
                points = prior.beside(points, lambda: features[some], own_rows, own_known)
            if self.confidence:
                found = self.confidence(mix, points)
            else:
                found = self.calibration(mix.scores(points))
            if not familiarity:
                return found
            kept = familiarity(nearest[familiarity.graph])
            # With several labels an item, doubt moves each label towards not being given.
            return evened(found, kept, even=None if self._answers.sets is None else 0)

        return self.views.in_chunks(shares, len(features))

    def explain(self, features: Floats) -> Floats:
        """Every answer has some say. Those most like the row, as the mix sees it, have most."""
        point, mix = self.views(features[None]), self._mix
        if self.prior:
            point = self.prior.beside(point, lambda: features[None])
        points, positions = mix.points, self.positions(self._answers, len(mix.points))
        if self.shift:
            points = np.vstack([points, self.shift.picked.points])
            positions = np.r_[positions, self.shift.picked.positions]
        likeness = mix.likeness(point, points)[0].astype(float)
        say = np.exp(EXPLAINING_SHARPNESS * (likeness - np.max(likeness)))
        return np.bincount(positions, say / say.sum()).astype(float)

    def rows_to_save(self, answers: Answers) -> Indices:
        return np.r_[answers.rows, self._anchors(answers, answers.rows)]

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        saved = self.views.saved()
        if self.prior:
            saved |= self.prior.saved(answered)
        if self.confidence:
            saved[CONFIDENCE] = self.confidence.by_class
        return saved

    def positions(self, answers: Answers, count: int) -> Indices:
        """Where among the answers the members' first `count` points come from."""
        later = self._epoch_start + np.arange(count - len(self._kept))
        return np.delete(np.arange(len(answers)), answers.picked)[np.r_[self._kept, later]]

    def _write_rest(self, answers: Answers) -> slice:
        """Give the members the answers that are in no block yet, and say where those went."""
        rest = slice(self.taken, None)
        start, count = self.blocks[-1].stop, len(answers) - self.taken
        if count:
            self.members.write(start, self.points(answers.rows[rest]), answers.codes[rest])
        return slice(start, start + count)

    def _train(self, answers: Answers, kept: Indices, room: int = 0) -> Members:
        points, codes = self.points(answers.rows[kept]), answers.codes[kept]
        kernels = lineup.kernels_for(self.views, points, codes, self.prior is not None)
        self.useful = []
        if self.prior:
            kernels = self._weigh_prior(self.prior, kernels, points, codes, answers)
        members = Members(kernels, len(kept) + room, points.shape[1])
        members.write(0, points, codes)
        return members

    def _weigh_prior(
        self, prior: Prior, own: list[Kernel], points: Floats, codes: Indices, answers: Answers
    ) -> list[Kernel]:
        """Settle its weights for this epoch, and give the kernels to use: any that the prior
        brings, which lead, and then the committee's `own`."""
        some = slice(None, None, len(codes) // tuning.ANSWERS_FOR_A_CHOICE + 1)
        rivals = Members(own, len(codes[some]), points.shape[1])
        rivals.write(0, points[some], codes[some])
        targets, columns = self._targets(answers)[codes[some]], self._prior_columns(answers)
        shares = self._shares_in_weighing(codes[some])
        self._prior_weights, self.useful = prior.weigh(rivals, targets, columns, shares)
        return prior.kernels(own, self.useful, points[some], codes[some]) + own

    def _shares_in_weighing(self, codes: Indices) -> Floats:
        return np.ones(len(codes), "f4")

    def _mix_of(self, members: Members, count: int, answers: Answers) -> Mix:
        if not self.prior:
            return members.mix(count, answers.targets)
        table, columns = self._targets(answers), self._prior_columns(answers)
        scores = partial(self.prior.scores, self._prior_weights, columns, table.shape[1])
        return members.mix(count, table, scores, self._shares_in_learning)

    def _targets(self, answers: Answers) -> Floats:
        own = answers.targets
        return np.pad(own, [(0, 0), (0, len(self.classes_for(answers)) - own.shape[1])])

    def _prior_columns(self, answers: Answers) -> Indices:
        assert self.prior
        column = {name: at for at, name in enumerate(self.classes_for(answers))}
        return np.array([column[name] for name in self.prior.classes])

    def _worth_keeping(self, answers: Answers) -> Indices:
        """All the answers; or of very many, some of each class and those nearest a boundary."""
        if len(answers) <= MOST_KEPT:
            return np.arange(len(answers))
        if self.prior:
            return self._screen(answers)
        digest = hashlib.sha256(np.r_[answers.rows, answers.codes].data)
        if answers.sets is not None:
            digest.update(answers.targets.tobytes())
        key = f"kept {digest.hexdigest()}"
        return self.views.pool.remember(key, lambda: {"kept": self._screen(answers)})["kept"]

    def _screen(self, answers: Answers) -> Indices:
        """Half are drawn from every class. The others lie nearest to that half's boundaries."""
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
            codes = answers.codes[rest[chunk]]
            return lead(scores, is_own[codes])

        nearest = np.argsort(np.abs(stack_chunks(leads, len(rest), 256)), kind="stable")
        return np.r_[first, rest[nearest[: MOST_KEPT // 2]]]
