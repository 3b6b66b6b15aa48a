"""Images as their brightness, texture and shape, which need no download.

Each measure works on a whole stack of squares at once, mostly by products of matrices, and none
depends on which way is up.
"""

from askless.features.morphology.encoder import Morphology

__all__ = ["Morphology"]
