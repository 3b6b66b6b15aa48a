"""Runs the loop on data whose labels are known, to see how many answers a job would need."""

from askless.simulate.curve import METRICS, Point, average, learning_curve, measure
from askless.simulate.labelled import LabelledData, read_labelled
from askless.simulate.plot import check_plot_file, draw_curves, plot_curves

__all__ = [
    "METRICS",
    "LabelledData",
    "Point",
    "average",
    "check_plot_file",
    "draw_curves",
    "learning_curve",
    "measure",
    "plot_curves",
    "read_labelled",
]
