"""Settling whether the cells that the field's border cuts are asked about and counted."""

import polars as pl

from askless.errors import counted
from askless.readers.images.cells.further import TOUCHES_BORDER
from askless.readers.request import Request

# In small fields, leaving out more than this would leave few cells, and mainly the smallest.
LARGEST_SHARE_LEFT_OUT = 0.5


def leaves_out_border_cells(cells: pl.DataFrame, request: Request) -> bool:
    """As the user says, as in the project, or else unless they are most of the cells."""
    asked, earlier = request.options.border_cells, request.context.earlier
    count = int(cells[TOUCHES_BORDER].sum())
    if count == len(cells):
        leaves_out, why = False, "as there are no others"
    elif asked is not None:
        leaves_out, why = not asked, "as asked"
    elif earlier:
        leaves_out, why = earlier.leaves_out_border_cells, "as in the project"
    elif count > LARGEST_SHARE_LEFT_OUT * len(cells):
        leaves_out, why = False, "as they are most of the cells"
    else:
        leaves_out, why = True, "as only a part of each may be seen"
    if count:
        fate = "left out of" if leaves_out else "kept in"
        verb = "is" if count == 1 else "are"
        reading = f"{counted(count, 'cell')} at a field's border {verb} {fate} questions and counts"
        request.account.assume(
            reading, why, "--border-cells" if leaves_out else "--no-border-cells"
        )
    return leaves_out
