"""The keys and the colours that classes have on the page."""

import re
from functools import cache

import numpy as np

from askless.arrays import Floats
from askless.errors import AsklessError

DIGITS = "1234567890"
# The first 19 are in the order that 0.2.0 gave them out in.
LETTERS = "qwertyiopadjklzxcvbfghmnsu"
# These stand out from the blue and the green of stains.
FIRST_COLOURS = ("#e08900", "#dd6fc8", "#00b5cc", "#d8352f", "#8263e8", "#4fae3d")
MOST_COLOURS = 80
# So that a colour shows on both a white and a dark page, and is not taken for the grey of no class.
LIGHTNESS, LEAST_CHROMA = (0.48, 0.88), 0.06
# Ottosson's Oklab, in which equal distances look about equally different.
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def check_key(key: object) -> str:
    """The key in lower case, as Shift makes no difference to it. The empty text means no key."""
    if key is None or key == "":
        return ""
    text = str(key).lower()
    if len(text) != 1 or not (text.isalpha() or text in DIGITS):
        raise AsklessError(f"A class's key must be one digit or one letter, and not {key!r}.")
    return text


def check_colour(colour: object) -> str:
    if not isinstance(colour, str) or not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise AsklessError(f"Give a colour in the form #e08900, and not {colour!r}.")
    return colour.lower()


def colour_at(place: int) -> str:
    is_among_the_first = place < len(FIRST_COLOURS)
    return FIRST_COLOURS[place] if is_among_the_first else _palette()[place % MOST_COLOURS]


def oklab(colours: list[str]) -> Floats:
    shares = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    return np.cbrt(shares**2.2 @ np.transpose(TO_CONES)) @ np.transpose(TO_OKLAB)


@cache
def _palette() -> list[str]:
    """Each further colour is as far as it can be from all before it, as in Glasbey's method."""
    levels = [f"{level:02x}" for level in range(17, 239, 17)]
    grid = [f"#{red}{green}{blue}" for red in levels for green in levels for blue in levels]
    points, palette = oklab(grid), list(FIRST_COLOURS)
    distances = np.linalg.norm(points[:, None] - oklab(palette), axis=2).min(axis=1)
    distances[(points[:, 0] < LIGHTNESS[0]) | (points[:, 0] > LIGHTNESS[1])] = 0
    distances[np.hypot(points[:, 1], points[:, 2]) < LEAST_CHROMA] = 0
    while len(palette) < MOST_COLOURS:
        farthest = int(distances.argmax())
        palette.append(grid[farthest])
        distances = np.minimum(distances, np.linalg.norm(points - points[farthest], axis=1))
    return palette
