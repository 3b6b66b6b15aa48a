"""The scores that guesses and classes' names give before any answer.

This is the only code of the learner that reads guesses. The committee sees only a `Prior`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from askless.arrays import Arrays, Floats, Indices
from askless.families import side_by_side
from askless.learners import tuning
from askless.learners.base import PriorInput
from askless.learners.committee.kernels import Kernel, WithinGroups
from askless.learners.committee.members import Members
from askless.learners.committee.prior.consensus import Consensus, Voters, most_voters
from askless.learners.committee.prior.names import NameScores
from askless.learners.committee.prior.weighing import (
    Term,
    Weighing,
    missed_when_left_out,
    weigh_terms,
)
from askless.learners.committee.views import Views
from askless.learners.guesses import FOLDS, NO_GUESS, Guesses
from askless.learners.names import Names

GUESSES = "guesses"
NAMES = "names"


class Prior:
    """The members learn what is left of the answers once the weighted terms are taken away. So a
    class needs no answer to be predicted, and an answer that differs mends its surroundings.

    A point carries its terms after its views. With guesses, it ends with a context, in which the
    items with one guess are compared.
    """

    def __init__(
        self, views: Views, guesses: Guesses | None, names: Names | None, several: bool
    ) -> None:
        """`several` says whether an item can have several labels."""
        self._views = views
        self._guesses = guesses
        self._consensus: Consensus | None = None
        self._names: NameScores | None = None
        self._terms: list[Term] = []
        classes = []
        if guesses:
            voters = partial(_voters, views, guesses)
            self._consensus = Consensus(views, guesses.key, guesses.folds, voters)
            tuned = tuning.GUESS_TERMS_OF_SEVERAL if several else tuning.GUESS_TERMS
            self._terms += [Term(GUESSES, usual, spread) for usual, spread in tuned.values()]
            classes += guesses.classes
        if names:
            self._names = NameScores(views, names, several)
            trust = tuning.LESSER_TRUST_IN_NAMES if guesses or several else 1
            self._terms += [
                Term(NAMES, trust * usual, spread) for usual, spread in tuning.NAME_TERMS.values()
            ]
            classes += list(names.wordings)
        self.classes = list(dict.fromkeys(classes))
        after_views = max(part.stop for part in views.parts.values())
        self._parts = side_by_side([len(self.classes)] * len(self._terms), after_views)
        self._context = slice(self._parts[-1].stop, None)

    @property
    def is_unrelated_to_features(self) -> bool:
        """Whether it rests on guesses that have nothing to do with the features."""
        return self._consensus is not None and not self._consensus.has_skill

    def beside(
        self,
        points: Floats,
        features: Callable[[], Floats],
        rows: Indices | None = None,
        known: PriorInput | None = None,
    ) -> Floats:
        """The points, and then their terms. They are the pool's `rows`, or else new rows, of which
        the guesses may be `known`."""
        terms, context = [], []
        is_guessed = np.zeros((len(points), 1), bool)
        if self._guesses and self._consensus:
            own, sureness = self._own_guesses(len(points), rows, known)
            is_guessed = own.sum(axis=1)[:, None] > 0
            found = self._consensus(points, rows)
            consensus = self._widened(found, self._guesses.classes)
            unusual = self._widened(self._consensus.standardised(found), self._guesses.classes)
            terms += [np.where(is_guessed, own, consensus), own * sureness, consensus]
            context += [
                np.full_like(sureness, tuning.MOVE_ALIKE),
                tuning.MOVE_BY_SURENESS * sureness,
                tuning.MOVE_BY_CONSENSUS * unusual,
            ]
        if self._names:  # Names speak only for the items that have no guess.
            for scores in self._names(features(), points):
                terms.append(self._widened(scores, self._names.classes) * ~is_guessed)
        return np.hstack([points, *terms, *context], dtype="f4")

    def scores(self, weights: Floats, columns: Indices, width: int, points: Floats) -> Floats:
        """The weighted sum of the points' terms, of shape (rows, `width`). `columns` says where the
        prior's classes go."""
        result = np.zeros((len(points), width), "f4")
        for weight, part in zip(weights, self._parts, strict=True):
            result[:, columns] += weight * points[:, part]
        return result

    def weigh(
        self, members: Members, targets: Floats, columns: Indices, shares: Floats
    ) -> Weighing:
        """Weigh each term by how well it foretells what the members miss of each answer left out.

        `columns` says where the prior's classes are among the `targets`', and `shares` how much of
        each answer counts.
        """
        missed = missed_when_left_out(members, len(targets))
        missed *= np.sqrt(shares)[:, None]
        inputs = np.stack([(missed @ members.points[:, part]).ravel() for part in self._parts])
        useless = dict.fromkeys((GUESSES, NAMES), tuning.CHANCE_OF_USELESS)
        if self.is_unrelated_to_features:
            useless[GUESSES] = tuning.CHANCE_IF_UNRELATED
        return weigh_terms(self._terms, inputs, (missed @ targets[:, columns]).ravel(), useless)

    def kernels(
        self, own: list[Kernel], useful: list[str], points: Floats, codes: Indices
    ) -> list[Kernel]:
        """The kernels that it adds to the committee's `own`, given these answers.

        By them, items are alike only if their guesses are, so an answer mends those that are wrong
        in the same way and leaves the rest. They are used while the guesses are `useful`, or at
        least wrong in a regular way.
        """
        if not self._guesses:
            return []
        guess = self._parts[0]
        if GUESSES not in useful and not _go_together(points[:, guess].argmax(axis=1), codes):
            return []
        broad = next(kernel for kernel in own if kernel.view.endswith("columns"))
        return [
            WithinGroups(tuning.SAME_GUESS_NOISE, own[0].view, own[0], guess),
            WithinGroups(
                tuning.SAME_GUESS_BROAD_NOISE,
                broad.view,
                broad,
                guess,
                shared=tuning.SHARED_ACROSS_GUESSES,
                context=self._context,
            ),
        ]

    def saved(self, answered: Indices) -> dict[str, Arrays]:
        saved = self._views.pool.recall(self._names.key) if self._names else {}
        if self._consensus:
            saved[self._consensus.key] = self._consensus.saved(self._views.rows(answered), answered)
        return saved

    def _own_guesses(
        self, count: int, rows: Indices | None, known: PriorInput | None
    ) -> tuple[Floats, Floats]:
        """For `count` rows, a flag under each class that was guessed, and a column of sureness."""
        assert self._guesses
        guesses = known if rows is None else self._guesses.take(rows)
        # A guess about a whole well says little of one item, so only the consensus speaks there.
        if not isinstance(guesses, Guesses) or self._guesses.folds is not None:
            return np.zeros((count, len(self.classes)), "f4"), np.zeros((count, 1), "f4")
        return guesses.flags(self.classes), guesses.sureness[:, None]

    def _widened(self, scores: Floats, classes: list[str]) -> Floats:
        """Scores for some `classes`, with a column for each of the prior's."""
        if classes == self.classes:
            return scores
        result = np.zeros((len(scores), len(self.classes)), "f4")
        result[:, [self.classes.index(name) for name in classes]] = scores
        return result


def _voters(views: Views, guesses: Guesses) -> Voters:
    """A random sample of the rows that have a guess."""
    order = views.pool.shuffled()
    rows = order[guesses.codes[order] != NO_GUESS][: most_voters(len(guesses.classes))]
    return Voters(rows, guesses.take(rows).flags(guesses.classes), FOLDS)


def _go_together(guessed: Indices, codes: Indices) -> bool:
    """Whether answers go with their guesses in any way, as they do if those are in other words.

    Each answer is foretold from the earlier ones with its guess, and from them all. Both start from
    two imagined answers.
    """
    gain, even_share = 0.0, 1 / (codes.max(initial=0) + 1)
    for at, (guess, code) in enumerate(zip(guessed, codes, strict=True)):
        is_alike, is_same = guessed[:at] == guess, codes[:at] == code
        overall = (is_same.sum() + 2 * even_share) / (at + 2)
        gain += np.log(((is_alike & is_same).sum() / overall + 2) / (is_alike.sum() + 2))
    return gain > tuning.LOG_ODDS_OF_REGULAR
