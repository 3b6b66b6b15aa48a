"""`askless.Project`: the project, with the doors that Python users reach through it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from askless import integrations, project
from askless.errors import check_choice
from askless.project import Model

__all__ = ["Model", "Project"]


class Project(project.Project):
    __doc__ = project.Project.__doc__
    _stop_serving: Callable[[], None] | None = None

    def label(self, *, port: int = 0, overlap: float = 0.0, height: int = 720) -> str:
        """Serve the labelling page until the project is closed, and give its address.

        In a notebook the page appears below the cell. Answers given there are in `labels` at once.
        """
        from askless.web import serve_in_background

        if self._stop_serving:
            self._stop_serving()
        url, self._stop_serving = serve_in_background(self, port, overlap)
        integrations.show_in_notebook(url, height)
        return url

    def report(self, file: str | os.PathLike[str], by: str | None = None) -> None:
        """Write one self-contained HTML file. `by` names a column to count classes by."""
        from askless.report import write_report

        write_report(self, Path(file), by)

    def export_answers(self, target: str | os.PathLike[str], to: str) -> None:
        """Write the expert's answers for another tool: label-studio, analyst, or folders."""
        check_choice("format", to, integrations.WRITERS)
        integrations.WRITERS[to](self, Path(target))

    def tell_all(self, answers: Any, **options: Any) -> int:
        """Take in a mapping from id to label, a table with the columns `id` and `label`, an Analyst
        training set, or Label Studio's JSON. All are saved, as one step for `undo`, or none is."""
        if integrations.is_label_studio(answers):
            answers = integrations.read_label_studio(Path(answers), self.classes)
        return super().tell_all(answers, **options)

    def close(self) -> None:
        if self._stop_serving:
            self._stop_serving()
        super().close()

    def __repr__(self) -> str:
        state = self.progress()
        return (
            f"<askless.Project: {state['answered']:,} of {state['items']:,} items answered,"
            f" {len(state['classes'])} classes>"
        )

    def _repr_html_(self) -> str:
        return integrations.summary_html(self)
