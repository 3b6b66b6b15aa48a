"""Items as a float32 matrix, by a transform that is fitted once and saved."""

from askless.features.numeric import NumericTransform

__all__ = ["NumericTransform"]
