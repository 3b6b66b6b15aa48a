"""A screen's plates and wells."""

from askless.screen.columns import column_for, column_of_wells, columns_for
from askless.screen.wells import PLATE_SHAPES, Well, plate_shape

__all__ = ["PLATE_SHAPES", "Well", "column_for", "column_of_wells", "columns_for", "plate_shape"]
