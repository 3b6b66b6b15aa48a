"""Which of a few doubtful rows would teach most about the other doubtful rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askless.arrays import Floats, Indices, Mask
from askless.learners.committee.kernels import Kernel

# The variance of an answer about the member's score, however much is explained.
ANSWER_NOISE = 0.1


@dataclass
class Shortlist:
    rows: Indices
    points: Floats
    kernel: Kernel
    worth: Floats
    """A factor on each row's gain."""
    variance: Floats
    covariance: Floats
    """Each row's covariance with each reference row, times the root of that one's weight."""
    explained: Floats
    """Shape (answers, rows). Its columns' products are the covariance that answers removed."""

    def picks(self, free: Mask, most: int) -> Iterator[int]:
        """Rows by the variance that they remove, until `most` of the list are not free.

        A row that is not free, being in this batch or with someone else, counts as answered: the
        variance that an answer removes does not depend on what the answer is.
        """
        covariance, explained = self.covariance, self.explained
        variance = self.variance + ANSWER_NOISE
        counted = np.zeros(len(self.rows), bool)
        while True:
            taken = ~free[self.rows]
            if taken.sum() >= most:
                return
            new = np.flatnonzero(taken & ~counted)
            if len(new):
                shared = self.kernel.against(self.points[new])(self.points).T
                shared = shared - explained[:, new].T @ explained
                variances, axes = np.linalg.eigh(shared[:, new])
                whiten = (axes / np.sqrt(variances.clip(0) + ANSWER_NOISE)).T
                steps = whiten @ shared
                covariance = covariance - steps.T @ (whiten @ covariance[new])
                variance = np.maximum(variance - (steps**2).sum(axis=0), ANSWER_NOISE)
                explained = np.vstack([explained, steps])
                counted = taken
            gain = np.einsum("ij,ij->i", covariance, covariance) / variance * self.worth
            yield int(self.rows[np.where(taken, -1, gain).argmax()])
