"""The ways in which the default learner's members judge two rows alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from askless.arrays import Floats, Indices
from askless.execution import spans
from askless.learners import tuning
from askless.pool.distances import lift_left, lift_right, squared_norms, unit

BIAS = np.float32(tuning.BIAS)
NUMBERS_IN_CACHE = 1 << 17
MOST_SCORED_EXACTLY = 1000
LOG_OF_HALF = np.float32(np.log(0.5))
# Below this lie numbers that float32 holds only with less precision, and very slowly.
LEAST_EXPONENT = -60

Likeness = Callable[[Floats], Floats]


@dataclass
class Kernel(ABC):
    noise: float
    """How far an answer may stray from what is smooth by this kernel, as a variance."""
    view: str
    """The costliest view that it reads, which need not be worked out if it has no weight."""

    @abstractmethod
    def against(self, fixed: Floats) -> Likeness:
        """A function from rows of views to their likeness to `fixed`: (len(rows), len(fixed))."""

    def scorer(self, fixed: Floats, duals: Floats) -> Likeness:
        """A function from rows of views to their likeness to `fixed`, times `duals`."""
        likeness = self.against(fixed)
        return lambda rows: likeness(rows) @ duals


@dataclass
class Linear(Kernel):
    part: slice
    scale: float = 1.0

    def against(self, fixed: Floats) -> Likeness:
        columns = fixed[:, self.part] * np.float32(self.scale)
        return lambda rows: rows[:, self.part] @ columns.T + BIAS

    def scorer(self, fixed: Floats, duals: Floats) -> Likeness:
        weights = fixed[:, self.part].T @ duals * np.float32(self.scale)
        offsets = BIAS * duals.sum(axis=0)
        return lambda rows: rows[:, self.part] @ weights + offsets


@dataclass
class Blend(Kernel):
    """Half a graph and half a Gaussian, which tells apart the rows that the graph lumps."""

    graph: slice
    metric: slice
    sharpness: float = 0.5

    def against(self, fixed: Floats) -> Likeness:
        graph = fixed[:, self.graph] * np.float32(0.5)
        gaussian = self._half_gaussian(fixed)

        def likeness(rows: Floats) -> Floats:
            result = gaussian(rows)
            result += rows[:, self.graph] @ graph.T
            result += BIAS
            return result

        return likeness

    def scorer(self, fixed: Floats, duals: Floats) -> Likeness:
        line = Linear(self.noise, self.view, self.graph, 0.5).scorer(fixed, duals)
        gaussian = self._half_gaussian(fixed)
        return lambda rows: gaussian(rows) @ duals + line(rows)

    def _half_gaussian(self, fixed: Floats) -> Likeness:
        metric = lift_right(fixed[:, self.metric]) * -self.sharpness
        metric[:, -1] += LOG_OF_HALF

        def likeness(rows: Floats) -> Floats:
            result = lift_left(rows[:, self.metric]) @ metric.T
            return np.exp(result.clip(LEAST_EXPONENT, LOG_OF_HALF, out=result), out=result)

        return likeness


@dataclass
class OneFamily(Kernel):
    """A Gaussian and a line, on the axes of one family."""

    part: slice

    def against(self, fixed: Floats) -> Likeness:
        scale = np.float32(tuning.FAMILY_SHARPNESS**0.5)
        others = fixed[:, self.part] * scale
        lengths = squared_norms(others)

        def likeness(rows: Floats) -> Floats:
            values = rows[:, self.part] * scale
            products = values @ others.T
            result = 2 * products - lengths - squared_norms(values)[:, None]
            np.exp(result.clip(LEAST_EXPONENT, 0, out=result), out=result)
            return result + np.float32(tuning.FAMILY_LINE) * products + BIAS

        return likeness


@dataclass
class Laplace(Kernel):
    """Falls with a weighted city-block distance, as the chance of sharing a tree's leaf does."""

    columns: Indices
    weights: Floats

    def against(self, fixed: Floats) -> Likeness:
        others = (fixed[:, self.columns] * self.weights).T.copy()
        totals = others.sum(axis=0)
        step = max(NUMBERS_IN_CACHE // max(others.size, 1), 1)

        def likeness(rows: Floats) -> Floats:
            values = rows[:, self.columns] * self.weights
            result = np.empty((len(values), len(totals)), "f4")
            # |a - b| = a + b - 2 min(a, b), which takes one pass fewer.
            twos = np.full(len(others), 2, "f4")
            for start in range(0, len(values), step):
                block = slice(start, start + step)
                own = values[block, :, None]
                result[block] = twos @ np.minimum(own, others)
            result -= totals
            result -= values.sum(axis=1, keepdims=True)
            np.exp(result.clip(LEAST_EXPONENT, 0, out=result), out=result)
            result += BIAS
            return result

        return likeness

    def scorer(self, fixed: Floats, duals: Floats) -> Likeness:
        """Against many answers, distances are in 16-bit whole numbers, which halves the time."""
        if len(fixed) <= MOST_SCORED_EXACTLY:
            return super().scorer(fixed, duals)
        others = fixed[:, self.columns] * self.weights
        low, high = others.min(axis=0), others.max(axis=0)
        grain = np.float32(max(float((high - low).sum()), 1e-6) / (2**16 - len(low)))
        whole = np.rint((others - low) / grain).astype("u2").T.copy()
        totals, offsets = whole.sum(axis=0, dtype="u2"), BIAS * duals.sum(axis=0)

        def score(rows: Floats) -> Floats:
            values = rows[:, self.columns] * self.weights
            inside = values.clip(low, high)
            own = np.rint((inside - low) / grain).astype("u2")
            apart = np.empty((len(own), len(totals)), "u2")
            for some in spans(len(own), 2 * NUMBERS_IN_CACHE // whole.size):
                np.minimum(own[some, :, None], whole).sum(axis=1, dtype="u2", out=apart[some])
            apart *= 2**16 - 2  # Sums wrap around, so this is -2.
            apart += totals
            apart += own.sum(axis=1, dtype="u2", keepdims=True)
            likeness = apart * -grain
            beyond = np.exp(-np.abs(values - inside).sum(axis=1, keepdims=True))
            return np.exp(likeness, out=likeness) @ duals * beyond + offsets

        return score


@dataclass
class WithinGroups(Kernel):
    """Another kernel, between rows that are in the same group."""

    inner: Kernel
    group: slice
    """Where a row's share in each group lies."""
    shared: float = 0.0
    """The part of it that holds between any two rows."""
    context: slice | None = None
    """More coordinates, in which the rows of a group are compared by a line."""

    def against(self, fixed: Floats) -> Likeness:
        inner, groups = self.inner.against(fixed), unit(fixed[:, self.group]).T
        context, shared = self.context, np.float32(self.shared)

        def likeness(rows: Floats) -> Floats:
            plain, same = inner(rows), unit(rows[:, self.group]) @ groups
            if context is None:
                return np.multiply(plain, same, out=plain)
            own = (1 - shared) * plain + rows[:, context] @ fixed[:, context].T
            return shared * plain + same * own

        return likeness
