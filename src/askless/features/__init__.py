"""Items as a float32 matrix, by a transform that is fitted once and saved."""

from askless.features.choosing import Choices
from askless.features.fitting import choose_columns, fit_transform
from askless.features.transform import Transform

__all__ = ["Choices", "Transform", "choose_columns", "fit_transform"]
