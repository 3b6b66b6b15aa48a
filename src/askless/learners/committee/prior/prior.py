"""Scores from guesses and names, and how far the answers bear each kind out."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from askless.arrays import Array, Arrays, Floats, Indices
from askless.families import side_by_side
from askless.learners import tuning
from askless.learners.calibration import softmax
from askless.learners.committee.kernels import ByGuess, Kernel
from askless.learners.committee.members import Members
from askless.learners.committee.prior.consensus import Consensus
from askless.learners.committee.prior.names import NameScores
from askless.learners.committee.views import Views
from askless.learners.guesses import Guesses, Names


class Term(NamedTuple):
    """A score for each class. Its weight has a normal prior."""

    source: str
    usual: float
    spread: float


class Weighing(NamedTuple):
    weights: Floats
    """Of each term."""
    useful: list[str]
    """The sources that are more likely than not to tell something."""


class Prior:
    """The members learn what is left of the answers once the weighted terms are taken away. So a
    class needs no answer to be predicted, and an answer that differs mends its surroundings."""

    def __init__(
        self, views: Views, guesses: Guesses | None, names: Names | None, several: bool
    ) -> None:
        self._views, self._guesses = views, guesses
        self._consensus = Consensus(views, guesses) if guesses else None
        self._names = NameScores(views, names, several) if names else None
        self.classes = list(
            dict.fromkeys(
                [*(guesses.classes if guesses else ()), *(names.wordings if names else ())]
            )
        )
        self._terms: list[Term] = []
        if guesses:
            tuned = tuning.GUESS_TERMS_OF_SEVERAL if several else tuning.GUESS_TERMS
            self._terms += [Term("guesses", usual, spread) for usual, spread in tuned.values()]
        if names:
            trust = tuning.LESSER_TRUST_IN_NAMES if guesses or several else 1
            self._terms += [
                Term("names", trust * usual, spread) for usual, spread in tuning.NAME_TERMS.values()
            ]
        widths = [len(self.classes)] * len(self._terms) + [len(self.classes) + 2] * bool(guesses)
        self._parts = side_by_side(widths, max(part.stop for part in views.parts.values()))

    @property
    def has_unrelated_guesses(self) -> bool:
        """Whether they have nothing to do with the features."""
        return bool(self._consensus and not self._consensus.has_skill)

    def beside(
        self,
        points: Floats,
        features: Callable[[], Floats],
        rows: Indices | None = None,
        guesses: Guesses | None = None,
    ) -> Floats:
        """The points, and then their terms. They are the pool's `rows`, or else have `guesses`."""
        shape, columns = (len(points), len(self.classes)), []
        is_guessed: Array = np.zeros((len(points), 1), bool)
        context = []
        if self._guesses and self._consensus:
            guesses = guesses if rows is None else self._guesses.take(rows)
            guesses = guesses if self._guesses.folds is None else None
            own = guesses.flags(self.classes) if guesses else np.zeros(shape, "f4")
            sureness = guesses.sureness[:, None] if guesses else np.zeros((len(points), 1), "f4")
            others, is_guessed = self._consensus(points, rows), own.sum(axis=1)[:, None] > 0
            unusual, others = (
                self._spread(each, self._guesses.classes)
                for each in (self._consensus.standardised(others), others)
            )
            columns += [np.where(is_guessed, own, others), own * sureness, others]
            context = [
                np.full_like(sureness, tuning.MOVE_ALIKE),
                tuning.MOVE_BY_SURENESS * sureness,
                tuning.MOVE_BY_CONSENSUS * unusual,
            ]
        if self._names:
            scores = self._names(features(), points)
            columns += [self._spread(each, self._names.classes) * ~is_guessed for each in scores]
        return np.hstack([points, *columns, *context], dtype="f4")

    def scores(self, points: Floats, weights: Floats) -> Floats:
        """Shape (rows, classes)."""
        pairs = zip(weights, self._parts, strict=False)
        return sum((weight * points[:, part] for weight, part in pairs), np.zeros(1, "f4"))

    def kernels(self, own: list[Kernel]) -> list[Kernel]:
        """By these, items are alike only if their guesses are, so an answer mends those that are
        wrong in the same way and leaves the rest."""
        if not self._guesses:
            return []
        broad = next(kernel for kernel in own if kernel.view.endswith("columns"))
        return [
            ByGuess(tuning.SAME_GUESS_NOISE, own[0].view, own[0], self._parts[0]),
            ByGuess(
                tuning.SAME_GUESS_BROAD_NOISE,
                broad.view,
                broad,
                self._parts[0],
                tuning.SHARED_ACROSS_GUESSES,
                self._parts[-1],
            ),
        ]

    def weigh(
        self, members: Members, targets: Floats, columns: Indices, shares: Floats
    ) -> Weighing:
        """By how well each term foretells what the members miss of each answer left out. `columns`
        says where the prior's classes are among the `targets`', and `shares` how much of each
        answer counts."""
        count, terms = len(targets), self._terms
        factors = members.factors[:, :count, :count]
        precisions = factors.transpose(0, 2, 1) @ factors
        missed = (precisions / np.einsum("eii->ei", precisions)[:, :, None]).mean(axis=0)
        missed *= np.sqrt(shares)[:, None]
        inputs = np.stack(
            [(missed @ members.points[:, p]).ravel() for p in self._parts[: len(terms)]]
        )
        gram = (inputs @ inputs.T).astype(float) / tuning.PRIOR_NOISE
        pull = inputs @ (missed @ targets[:, columns]).ravel() / tuning.PRIOR_NOISE
        sources = list(dict.fromkeys(term.source for term in terms))
        cases = np.array(list(product((True, False), repeat=len(sources))))
        useless, found, evidence = np.full(len(sources), tuning.CHANCE_OF_USELESS), [], []
        if self.has_unrelated_guesses:
            useless[0] = tuning.CHANCE_IF_UNRELATED
        for case in cases:
            counts = np.array([case[sources.index(term.source)] for term in terms])
            usual = np.where(counts, [term.usual for term in terms], 0)
            firmness = (
                np.where(counts, [term.spread for term in terms], tuning.SPREAD_IF_USELESS) ** -2.0
            )
            precision, total = gram + np.diag(firmness), pull + firmness * usual
            found.append(np.linalg.solve(precision, total))
            fit = found[-1] @ total - firmness @ usual**2
            room = np.log(firmness).sum() - np.linalg.slogdet(precision)[1]
            chance = np.where(case, 1 - useless, useless)
            evidence.append((fit + room) / 2 + np.log(chance).sum())
        chances = softmax(np.array([evidence]))[0]
        useful = [each for each, odds in zip(sources, chances @ cases, strict=True) if odds > 0.5]
        return Weighing((chances @ np.array(found)).astype("f4"), useful)

    def are_regular(self, points: Floats, codes: Indices) -> bool:
        """Whether these answers go with their guesses in any way, as they do if those are in other
        words. Each answer is foretold from the earlier ones with its guess, and from them all."""
        guesses = points[:, self._parts[0]].argmax(axis=1)
        gain, share = 0.0, 1 / (codes.max(initial=0) + 1)
        for at, (guess, code) in enumerate(zip(guesses, codes, strict=True)):
            is_alike, is_same = guesses[:at] == guess, codes[:at] == code
            overall = (is_same.sum() + 2 * share) / (at + 2)
            gain += np.log(((is_alike & is_same).sum() / overall + 2) / (is_alike.sum() + 2))
        return gain > tuning.LOG_ODDS_OF_REGULAR

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        saved = self._views.pool.recall(self._names.key) if self._names else {}
        if self._consensus:
            saved[self._consensus.key] = self._consensus.saved(self._views.rows(answered), answered)
        return saved

    def _spread(self, scores: Floats, classes: list[str]) -> Floats:
        """With a column for each of the prior's classes."""
        if classes == self.classes:
            return scores
        result = np.zeros((len(scores), len(self.classes)), "f4")
        result[:, [self.classes.index(name) for name in classes]] = scores
        return result
