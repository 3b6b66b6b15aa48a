"""Finding cells with a small network, and teaching it other outlines.

`outline` goes from pixels to masks: `planes` and `viewing` prepare the image, `model` runs the
network, and `flows` turns its maps into objects. `agreement` judges the result, and `patches`
chooses what an expert should correct. Only `teaching` and `unet` need PyTorch, so they are not
imported here.
"""

from askless.segmentation.network.agreement import quality
from askless.segmentation.network.model import Model, default_model
from askless.segmentation.network.outlining import Outlines, outline
from askless.segmentation.network.patches import Correction, Suggestion, f1_on, next_patch

__all__ = [
    "Correction",
    "Model",
    "Outlines",
    "Suggestion",
    "default_model",
    "f1_on",
    "next_patch",
    "outline",
    "quality",
]
