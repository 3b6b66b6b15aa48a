"""Which classes border each other, as far as the answers show."""

from collections import Counter

import numpy as np

from askless.arrays import Floats


class Borders:
    """Two classes border when an answer of one has its nearest differing answer in the other."""

    def __init__(self, width: int) -> None:
        self._points = np.empty((64, width), "f4")
        self._norms = np.empty(0, "f4")
        self._codes = np.empty(0, int)
        self._rivals = np.empty(0, int)
        self._to_rival = np.empty(0, "f4")
        self._support: Counter[tuple[int, int]] = Counter()
        self.current: list[tuple[int, int]] = []

    def centroid(self, code: int) -> Floats:
        return self._points[np.flatnonzero(self._codes == code)].mean(axis=0)

    def add(self, point: Floats, code: int) -> None:
        count, norm = len(self._codes), point @ point
        squared = self._norms - 2 * (self._points[:count] @ point) + norm
        squared[self._codes == code] = np.inf
        for at in np.flatnonzero(squared < self._to_rival):
            self._count(self._codes[at], self._rivals[at], -1)
            self._count(self._codes[at], code, 1)
            self._rivals[at], self._to_rival[at] = code, squared[at]
        to_rival = squared.min(initial=np.inf)
        rival = self._codes[squared.argmin()] if to_rival < np.inf else code
        self._count(code, rival, 1)

        if count == len(self._points):
            self._points = np.vstack([self._points, self._points])
        self._points[count] = point
        self._norms = np.append(self._norms, norm)
        self._codes = np.append(self._codes, code)
        self._rivals = np.append(self._rivals, rival)
        self._to_rival = np.append(self._to_rival, to_rival)
        self.current = [border for border, answers in self._support.items() if answers]

    def _count(self, one: int, other: int, change: int) -> None:
        if one != other:
            self._support[int(min(one, other)), int(max(one, other))] += change
