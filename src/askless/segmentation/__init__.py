"""From a field's pixels to a mask of its cells. Nothing here knows of files or projects.

A way to segment is any `SegmentFunction`. `watershed.py` has the one that needs no network.
"""

from askless.segmentation.masks import Masks, SegmentFunction
from askless.segmentation.watershed import Watershed

__all__ = ["Masks", "SegmentFunction", "Watershed"]
