"""Dose-response curves: a four-parameter logistic, and the EC50 with its 95% interval."""

from dataclasses import dataclass

import numpy as np

from askless.arrays import Floats

FEWEST_DOSES, SPARE_WELLS = 4, 2
HILL_SLOPES = np.geomspace(0.3, 8, 30)
GRID, MARGIN = 160, np.log(30)
CHANCE_OF_A_FLAT_FIT = 0.005
WIDEST_INTERVAL = 100
# A well's variance goes as this power of its share times the rest, to which a little is added.
STEADIEST, SCATTER_POWER = 0.03, 1.7


@dataclass
class Curve:
    """Shares rise, or fall, from `bottom` at no dose to `top`. A fit that the doses don't support
    has only a `note`."""

    ec50: float | None = None
    low: float | None = None
    high: float | None = None
    hill: float | None = None
    bottom: float | None = None
    top: float | None = None
    note: str | None = None


def response(log_doses: Floats, log_ec50: Floats | float, hill: Floats | float) -> Floats:
    """From 0 to 1."""
    return 1 / (1 + np.exp((hill * (log_ec50 - log_doses)).clip(-50, 50)))


def fit_curve(doses: Floats, shares: Floats, untreated: Floats) -> Curve:
    """From a dose above 0 and a share for each well. The `untreated` wells' shares help to fix the
    bottom, and count as one more dose."""
    from scipy.special import fdtrc, stdtrit

    levels, level_of = np.unique(np.log(doses), return_inverse=True)
    if len(levels) < FEWEST_DOSES:
        return Curve(note=f"A curve needs at least {FEWEST_DOSES} doses.")
    x, y = levels[level_of], shares
    if len(untreated):
        count = min(len(untreated), max(round(len(y) / len(levels)), 1))
        x, y = np.r_[x, np.full(count, levels[0] - 200)], np.r_[y, np.full(count, untreated.mean())]
    # The copies of the untreated wells' mean say nothing of the noise.
    if (freedom := len(doses) + bool(len(untreated)) - 4) < SPARE_WELLS:
        return Curve(note="There are too few wells to judge a curve by.")
    wide = np.linspace(levels[0] - MARGIN, levels[-1] + MARGIN, GRID)
    weights: Floats = np.ones(len(y))
    for _ in range(2):
        fit = _Fits(x, y, weights, wide)
        weights = (fit.fitted * (1 - fit.fitted) + STEADIEST) ** -SCATTER_POWER
    fit = _Fits(x, y, weights, wide)
    variance = max(fit.least, 1e-9) / freedom
    flat = float(weights @ (y - np.average(y, weights=weights)) ** 2)
    if fdtrc(3, freedom, max(flat - fit.least, 0) / 3 / variance) > CHANCE_OF_A_FLAT_FIT:
        return Curve(note="The share does not change with the dose.")
    reach = stdtrit(freedom, 0.975) ** 2 * variance * fit.understatement()
    low, high = fit.within(reach)
    fit = _Fits(x, y, weights, np.linspace(low, high, GRID))
    low, high = fit.within(reach)
    if fit.log_ec50 > levels[-1] or high > levels[-1] + np.log(3):
        return Curve(note="The response has not levelled off; try higher doses.")
    if fit.log_ec50 < levels[0] or low < levels[0] - np.log(3):
        return Curve(note="The lowest dose already has much of the effect; try lower doses.")
    if high - low > np.log(WIDEST_INTERVAL):
        return Curve(note="The wells scatter too much to place the EC50.")
    ec50, low, high = np.exp([fit.log_ec50, low, high]).tolist()
    return Curve(ec50, low, high, fit.hill, fit.bottom, fit.top)


class _Fits:
    """Weighted least squares for every EC50 of a grid and every Hill slope. Given those two, the
    bottom and the top follow by a straight line, so there is no search that could stall."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, grid: Floats) -> None:
        self._x, self._y, self._weights, self._grid = x, y, weights, grid
        levels, level_of = np.unique(x, return_inverse=True)
        w, wy = np.bincount(level_of, weights), np.bincount(level_of, weights * y)
        up = response(levels, grid[:, None, None], HILL_SLOPES[:, None])
        down = 1 - up
        uu, ud, dd, uy, dy = (up * up) @ w, (up * down) @ w, (down * down) @ w, up @ wy, down @ wy
        top = ((dd * uy - ud * dy) / (uu * dd - ud * ud + 1e-12)).clip(0, 1)
        bottom = ((dy - ud * top) / (dd + 1e-12)).clip(0, 1)
        top = ((uy - ud * bottom) / (uu + 1e-12)).clip(0, 1)
        explained = 2 * (top * uy + bottom * dy - top * bottom * ud) - top**2 * uu - bottom**2 * dd
        squares = weights @ y**2 - explained
        best = np.unravel_index(squares.argmin(), squares.shape)
        self._profile, self.least = squares.min(axis=1), float(squares[best])
        self.log_ec50, self.hill = float(grid[best[0]]), float(HILL_SLOPES[best[1]])
        self.bottom, self.top = float(bottom[best]), float(top[best])
        self._up = response(x, self.log_ec50, self.hill)
        self.fitted = self.bottom + (self.top - self.bottom) * self._up

    def within(self, reach: float) -> tuple[float, float]:
        """The profile likelihood's interval, widened to the next points of the grid."""
        inside, step = self._grid[self._profile <= self.least + reach], np.diff(self._grid)[0]
        return float(inside[0] - step), float(inside[-1] + step)

    def understatement(self) -> float:
        """By how much a sandwich estimate of the EC50's variance passes the weights' own, which it
        does where wells scatter more in the middle of the curve than they allow for."""
        up, roots = self._up, np.sqrt(self._weights)
        slopes = np.c_[up * (1 - up), up * (1 - up) * (self._x - self.log_ec50), up, 1 - up]
        slopes *= roots[:, None]
        influence = np.linalg.pinv(slopes, rcond=1e-6)
        leverage = np.einsum("ij,ji->i", slopes, influence).clip(0, 0.8)
        squares = (roots * (self._y - self.fitted)) ** 2 / (1 - leverage)
        near = influence[0] ** 2 @ squares / (influence[0] @ influence[0] + 1e-30)
        return max(float(near / (squares.mean() + 1e-30)), 1)
