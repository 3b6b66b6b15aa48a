"""Results for people who were not there: one HTML file, and a plate heat map."""

from askless.report.figures import write_heat_map
from askless.report.page import write_report
from askless.report.sheet import write_sheet

__all__ = ["write_heat_map", "write_report", "write_sheet"]
