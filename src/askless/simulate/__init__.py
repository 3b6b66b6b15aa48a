"""Runs the loop on data whose labels are known, to see how many answers a job would need."""

from askless.simulate.curve import Point, learning_curve
from askless.simulate.plot import check_plot_file, plot_curves

__all__ = ["Point", "check_plot_file", "learning_curve", "plot_curves"]
