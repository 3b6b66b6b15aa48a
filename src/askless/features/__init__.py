"""Items as a float32 matrix, by a transform that is fitted once and saved."""

from askless.features.base import Choices, Encoder
from askless.features.choosing import ColumnRoles, choose_columns
from askless.features.fitting import fit_transform
from askless.features.transform import Transform

__all__ = ["Choices", "ColumnRoles", "Encoder", "Transform", "choose_columns", "fit_transform"]
