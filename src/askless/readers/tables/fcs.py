"""Flow and mass cytometry's FCS: a row for each event, and a column for each marker."""

import re
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from askless.arrays import Floats
from askless.errors import check_choice, require
from askless.execution import spans
from askless.readers.explaining import explaining
from askless.readers.options import ReadOptions
from askless.sources.table import VALUES_IN_A_PART, TableSource
from askless.sources.unused import Unused

ABOUT_THE_RUN = re.compile(
    r"time|event[ _]?(#|number|count)|(file|cell)[ _]?(number|id)", re.IGNORECASE
)


def read_fcs(file: Path, options: ReadOptions) -> Iterator[TableSource]:
    """With `table` "raw", the file's spillover matrix is not applied."""
    table = options.table
    flowio = require("microscopy", "flowio", file.name)
    check_choice("table", table or "raw", ("raw", "compensated"))
    errors = flowio.exceptions.FlowIOException, KeyError, IndexError, struct.error
    with (
        explaining(file, *errors),
        warnings.catch_warnings(action="ignore"),
        file.open("rb") as stream,
    ):
        data = flowio.FlowData(stream)
        events = data.as_array()
        detectors = list(data.pnn_labels)
        spill = data.text.get("spillover") or data.text.get("spill")
        is_compensated = False
        if spill and table != "raw":
            is_compensated = _compensate(events, detectors, spill)
    markers = [marker.strip() for marker in data.pns_labels]
    names = [
        marker if marker and [*markers, *detectors].count(marker) == 1 else detector
        for marker, detector in zip(markers, detectors, strict=True)
    ]
    for span in spans(max(len(events), 1), VALUES_IN_A_PART // len(names)):
        numbers = pl.DataFrame(events[span].astype("f4"), names, orient="row")
        part = TableSource(numbers, file.name)
        part.reserved = {n: Unused.ABOUT_THE_RUN for n in names if ABOUT_THE_RUN.fullmatch(n)}
        if is_compensated and table is None:
            part.account.assume("compensated", "by the spillover matrix in the file", "--table raw")
        yield part


def _compensate(events: Floats, detectors: list[str], spill: str) -> bool:
    """Undo the spillover in place, and say whether that changed anything. `spill` holds a count,
    that many detectors, and their matrix row by row."""
    count, *rest = (each.strip() for each in spill.split(","))
    named, values = rest[: int(count)], rest[int(count) :]
    if not set(named) <= set(detectors):
        return False
    matrix = np.array(values, float).reshape(len(named), len(named))
    columns = [detectors.index(name) for name in named]
    events[:, columns] = events[:, columns] @ np.linalg.inv(matrix)
    return not np.array_equal(matrix, np.eye(len(named)))
