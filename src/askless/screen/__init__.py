"""A screen's plates, wells and controls, and its hits."""

from askless.screen.columns import column_for, column_of_wells, columns_for
from askless.screen.design import Control, Design, controls_in
from askless.screen.wells import PLATE_SHAPES, Well, plate_shape

__all__ = [
    "PLATE_SHAPES",
    "Control",
    "Design",
    "Well",
    "column_for",
    "column_of_wells",
    "columns_for",
    "controls_in",
    "plate_shape",
]
