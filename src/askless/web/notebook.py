"""A project in Jupyter."""

import sys
from html import escape

from askless.results import Progress

MOST_CLASSES_SHOWN = 30


def show_in_notebook(url: str, height: int) -> None:
    """Show the page below the cell. Outside a kernel, this does nothing."""
    if "ipykernel" in sys.modules:
        display = sys.modules["IPython.display"]
        display.display(display.IFrame(url, "100%", height))


def summary_html(state: Progress) -> str:
    most = max(state["counts"].values(), default=0) or 1
    rows = "".join(
        f"<tr><td style='text-align:left'>{escape(name)}</td><td>{count:,}</td>"
        "<td style='width:12em'>"
        f"<div style='width:{count / most:.0%};height:.7em;background:#4f6bed'></div></td></tr>"
        for name, count in list(state["counts"].items())[:MOST_CLASSES_SHOWN]
    )
    return (
        f"<p><b>askless project</b>: {state['answered']:,} of {state['items']:,} items answered, in"
        f" {len(state['classes'])} classes. <code>.label()</code> shows the page.</p>"
        f"<table>{rows}</table>"
    )
