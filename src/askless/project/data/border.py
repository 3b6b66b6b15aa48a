"""The cells at a field's border that are left out of questions and counts.

They are items all the same: they get labels, can be answered, and are covered by audits and aims.
"""

import numpy as np

from askless.arrays import Mask
from askless.errors import counted
from askless.sources import Source
from askless.sources.images import UNCOUNTED


def uncounted_in(source: Source) -> Mask:
    if UNCOUNTED not in source.reserved:
        return np.zeros(len(source), bool)
    return source.column(UNCOUNTED).to_numpy()


def notes_on_uncounted(count: int) -> list[str]:
    if not count:
        return []
    return [f"Left out {counted(count, 'cell')} at a field's border (--border-cells)."]
