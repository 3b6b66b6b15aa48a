"""Gaussian-process regressions on one-hot answers, one for each kernel, and their best mix."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.execution import map_jobs, spans, stack_chunks
from askless.learners import tuning
from askless.learners.committee.kernels import Kernel, Likeness

LARGEST_BLOCK = 128
ROWS_IN_A_BAND = 256
ROWS_IN_CACHE = 512
NUMBERS_IN_CACHE = 1 << 18
ANSWERS_WORTH_THREADS = 500


class Members:
    """Holds the inverse Cholesky factor of each kernel on the answers. New answers add rows to it
    and change none, so to go back to fewer answers is only to read fewer rows."""

    def __init__(self, kernels: Sequence[Kernel], capacity: int, width: int) -> None:
        self.kernels = kernels
        self.points = np.empty((capacity, width), "f4")
        self.codes = np.empty(capacity, int)
        self.factors = np.zeros((len(kernels), capacity, capacity), "f4")

    def write(self, start: int, points: Floats, codes: Indices) -> None:
        """Make these the answers from position `start` on."""
        stop = start + len(points)
        self.points[start:stop], self.codes[start:stop] = points, codes

        def grow(member: int) -> None:
            kernel = self.kernels[member]
            for low in range(start, stop, LARGEST_BLOCK):
                high = min(low + LARGEST_BLOCK, stop)
                likeness = kernel.against(self.points[low:high])(self.points[:high])
                _extend(self.factors[member], likeness, kernel.noise)

        map_jobs(grow, range(len(self.kernels)), at_once=stop > ANSWERS_WORTH_THREADS)

    def mix(
        self,
        count: int,
        table: Floats | None = None,
        prior: Likeness | None = None,
        shares: Callable[[Floats, Floats, Indices], Floats] | None = None,
    ) -> Mix:
        """What the first `count` answers teach. `table` has the targets of each code, if those are
        not one class each. `prior` gives the scores that points have before any answer. `shares`
        says how much of each answer counts, from those scores, the targets and the codes."""
        codes, factors = self.codes[:count], self.factors[:, :count, :count]
        if table is None:
            table = np.eye(codes.max() + 1, dtype="f4")
        targets = table[codes]
        unexplained = aimed_at = targets
        if prior:
            foreseen = np.broadcast_to(prior(self.points[:count]), targets.shape)
            unexplained = targets - foreseen
            if shares:
                unexplained *= shares(foreseen, targets, codes)[:, None]
                aimed_at = foreseen + unexplained
        is_large = count > ANSWERS_WORTH_THREADS
        duals = np.array(map_jobs(lambda own: _solve(own, unexplained), list(factors), is_large))
        left_out = aimed_at - duals / np.einsum("eij,eij->ej", factors, factors)[:, :, None]
        weights = weigh(left_out.reshape(len(factors), targets.size), targets.ravel())
        return Mix(
            kernels=self.kernels,
            points=self.points[:count],
            weights=weights,
            duals=duals * weights[:, None, None],
            targets=targets,
            left_out=np.tensordot(weights, left_out, 1),
            prior=prior,
        )

    def scores_without(self, mix: Mix, folds: Sequence[Indices], points: Floats) -> list[Floats]:
        """What a mix of these members would score if it lacked each fold of its answers in turn."""
        count = len(mix.points)

        def duals_of(member: int) -> Floats:
            factor, duals = self.factors[member, :count, :count], mix.duals[member]
            found = []
            for fold in folds:
                columns = factor.take(fold, axis=1)
                change = columns @ np.linalg.solve(columns.T @ columns, duals[fold])
                found.append(duals - factor.T @ change)
            return np.hstack(found)

        duals = np.array(map_jobs(duals_of, range(len(self.kernels))))
        together = KernelSum(mix.kernels, mix.points, mix.weights, duals)
        scores = stack_chunks(lambda some: together(points[some]), len(points), count)
        offset = mix.offset(points)
        return [own + offset for own in np.split(scores, len(folds), axis=1)]


@dataclass
class KernelSum:
    """A function of rows: their likeness to some points, by each member, times its duals."""

    kernels: Sequence[Kernel]
    points: Floats
    weights: Floats
    duals: Floats
    """Shape (members, points, outputs), with the weights multiplied in."""

    def __call__(self, points: Floats) -> Floats:
        """Shape (rows, outputs)."""
        result = np.zeros((len(points), self.duals.shape[2]), "f4")
        step = min(NUMBERS_IN_CACHE // (len(self.points) + 1), ROWS_IN_CACHE)
        for rows in spans(len(points), max(step, self.duals.shape[2] // 4)):
            for scorer in self._scorers:
                result[rows] += scorer(points[rows])
        return result

    def likeness(self, rows: Floats, others: Floats) -> Floats:
        """The weighted sum of all the members' kernels, of shape (rows, others)."""
        result = np.zeros((len(rows), len(others)), "f4")
        for kernel, weight in zip(self.kernels, self.weights, strict=True):
            if weight:
                result += weight * kernel.against(others)(rows)
        return result

    def with_points(self, points: Floats, duals: Floats) -> KernelSum:
        """Another function by the same `likeness`. Its `duals` have shape (points, outputs)."""
        weighted = duals.astype("f4") * self.weights[:, None, None]
        return KernelSum(self.kernels, points, self.weights, weighted)

    def __getstate__(self) -> dict[str, object]:
        # The scorers are closures, which can't be pickled and are quick to make again.
        return {name: value for name, value in vars(self).items() if name != "_scorers"}

    @cached_property
    def _scorers(self) -> list[Likeness]:
        members = zip(self.kernels, self.duals, self.weights, strict=True)
        return [kernel.scorer(self.points, dual) for kernel, dual, weight in members if weight]


@dataclass
class Mix(KernelSum):
    """Its points are the fair answers', and its outputs are the classes."""

    targets: Floats
    """For each answer, 1 under each of its classes: shape (answers, classes)."""
    left_out: Floats
    """Each answer's scores from all the others: shape (answers, classes)."""
    prior: Likeness | None = None
    shift: Likeness | None = None
    """What the picked answers add to the scores."""

    def scores(self, points: Floats) -> Floats:
        """Shape (rows, classes): near 1 for a row's class and near 0 for the others."""
        return self(points) + self.offset(points)

    def offset(self, points: Floats) -> Floats:
        """The part of the scores that is not the members'."""
        parts = (each(points) for each in (self.prior, self.shift) if each)
        return sum(parts, np.zeros((1, 1), "f4"))


def lead(scores: Floats, own: Mask) -> Floats:
    """By how much each row's scores for its `own` classes pass its best other score."""
    # No score is as high as 2 or as low as -1, so those stand for the classes that do not count.
    return np.where(own, scores, 2).min(axis=1) - np.where(own, -1, scores).max(axis=1)


def _bands(factor: Floats) -> list[Floats]:
    """The factor's rows, a few at a time, without most of the zeros to their right."""
    return [
        factor[rows, : rows.stop + LARGEST_BLOCK] for rows in spans(len(factor), ROWS_IN_A_BAND)
    ]


def _solve(factor: Floats, targets: Floats) -> Floats:
    """The inverse of the kernel, times `targets`."""
    result = np.zeros_like(targets)
    for band in _bands(factor):
        result[: band.shape[1]] += band.T @ (band @ targets[: band.shape[1]])
    return result


def _whitening(unexplained: Floats, noise: float) -> Floats:
    """A matrix that whitens a block of new answers. Any will do, and Cholesky's is quickest."""
    if len(unexplained) == 1:
        return (np.maximum(unexplained, 0) + noise) ** -0.5
    with suppress(np.linalg.LinAlgError):
        return np.linalg.inv(np.linalg.cholesky(unexplained + noise * np.eye(len(unexplained))))
    variances, axes = np.linalg.eigh(unexplained)  # This lets rounding below zero be clipped.
    return (axes / np.sqrt(np.maximum(variances, 0) + noise)).T


def _extend(factor: Floats, likeness: Floats, noise: float) -> None:
    """Add rows for new answers; `likeness` has a column for each, and a row for old and new."""
    new = likeness.shape[1]
    old = len(likeness) - new
    unexplained, explained = likeness[old:].astype(float), np.zeros((new, old), "f4")
    for band in _bands(factor[:old, :old]):
        whitened = band @ likeness[: band.shape[1]]
        unexplained -= whitened.T @ whitened
        explained[:, : band.shape[1]] += whitened.T @ band
    corner = _whitening(unexplained, noise)
    factor[old : old + new, old : old + new] = corner
    factor[old : old + new, old + new :] = 0
    factor[old : old + new, :old] = -corner.astype("f4") @ explained


def weigh(predictions: Floats, targets: Floats) -> Floats:
    """The weights, none negative, under which the members best predict the answers left out."""
    count = len(predictions)
    gram = predictions @ predictions.T + tuning.EQUAL_WEIGHTS_PRIOR * np.eye(count)
    pull = predictions @ targets + tuning.EQUAL_WEIGHTS_PRIOR / count
    weights, kept = np.zeros(count, "f4"), np.arange(count)
    while len(kept) > 1:
        solved = np.linalg.solve(gram[kept][:, kept], pull[kept])
        if solved.min() <= 0:
            kept = np.delete(kept, solved.argmin())
        else:
            weights[kept] = solved / solved.sum()
            return weights
    weights[kept] = 1
    return weights
