"""The members of `Project` that write files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from askless.api.base import Base, PathLike, predicts, reads
from askless.api.options import ReadingOptions
from askless.callers import each_for_the_caller
from askless.export.answers import export_answers
from askless.export.files import check_output
from askless.export.model_file import save_model
from askless.export.new_data import FittedModel
from askless.export.overlays import write_overlays
from askless.export.pool import export_pool
from askless.export.predictions import Columns
from askless.labels import Label


class Writing(Base):
    @predicts
    def overlay(
        self,
        folder: PathLike,
        *,
        wells: Sequence[str] = (),
        masks: bool = False,
        geojson: bool = False,
    ) -> list[str]:
        """Draw each field as a PNG, with its cells outlined in their classes' colours.

        :param folder: The folder to write to.
        :param wells: The wells to draw. By default, all are drawn.
        :param masks: Whether to add masks of the classes, for Fiji and napari.
        :param geojson: Whether to add the outlines as GeoJSON, for QuPath.
        :returns: Any notices, as sentences.

        >>> screen = Project("plate", labels={"B02_s1#1": "resting"})
        >>> notices = screen.overlay("overlays", wells=["B02"], masks=True)
        """
        return each_for_the_caller(write_overlays(self._open, Path(folder), wells, masks, geojson))

    @predicts
    def export(
        self,
        /,
        file: PathLike,
        data: Any = None,
        *,
        columns: bool = False,
        probabilities: bool = False,
        who: bool = False,
        overruled: bool = False,
        notes: bool = False,
        **reading: Unpack[ReadingOptions],
    ) -> list[str]:
        """Write every item's label to a table; see docs/reference.md for its columns.

        :param file: The file to write. Its ending, such as `.csv` or `.xlsx`, sets the format.
        :param data: New items to label, in place of the project's own.
        :param columns: Whether to add the data's own columns.
        :param probabilities: Whether to add the probability of each class.
        :param who: Whether to add who gave each answer.
        :param overruled: Whether to write only the items whose label differs from their guess.
        :param notes: Whether to add the notes on the items.
        :returns: Any notices about the data, as sentences.

        >>> notices = project.export("labels.csv")
        >>> pl.read_csv("labels.csv").columns
        ['id', 'label', 'confidence', 'source', 'predicted']
        """
        wanted = Columns(columns, probabilities, who, notes)
        if data is None:
            return each_for_the_caller(export_pool(self._open, Path(file), wanted, overruled))
        check_output(self._open, Path(file))
        return each_for_the_caller(
            FittedModel.of(self._open).export(Path(file), data, wanted, reading)
        )

    @predicts
    def export_model(self, file: PathLike) -> None:
        """Save the model, so that `Model` can label new data without the project.

        :param file: The `.npz` file to write.

        >>> project.export_model("model.npz")
        """
        save_model(self._open, Path(file))

    @reads
    def export_answers(self, target: PathLike, to: str) -> None:
        """Write the answers alone, with no predictions.

        :param target: The file or folder to write.
        :param to: "table", or another tool's format from docs/ecosystem.md.

        >>> project.export_answers("answers.csv", "table")
        """
        export_answers(self._open, Path(target), to)

    def report(self, file: PathLike, by: str | None = None, label: Label | None = None) -> None:
        """Write a report as one HTML file.

        :param file: The file to write.
        :param by: A column to count the classes by.
        :param label: The class that makes a well a hit.

        >>> project.report("report.html")
        """
        from askless.report import write_report  # Matplotlib is slow to import.

        write_report(self._shared, Path(file), by, label)
