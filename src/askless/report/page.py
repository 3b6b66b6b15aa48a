"""The report, filled in from a template that escapes everything it is given."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from askless.errors import AsklessError
from askless.export.files import writing
from askless.labels import Label
from askless.quality.accuracy import ON_WEIGHTS
from askless.report.figures import MOST_CLASSES, curves, heat_map
from askless.report.methods import methods
from askless.report.screen import screen_figure, typical_fields
from askless.report.templates import template
from askless.screen import column_for, words

if TYPE_CHECKING:
    from askless.api import Project

MOST_CLASSES_IN_A_MATRIX = 20
MOST_COUNT_ROWS = 400


def write_report(
    project: Project, file: Path, by: str | None = None, label: Label | None = None
) -> None:
    project.check_target(file, (".html", ".htm"))
    html = report_html(project, by, label)
    with writing(file) as stream:
        stream.write(html.encode())


def report_html(project: Project, by: str | None = None, label: Label | None = None) -> str:
    status = project.status()
    if not status["can_predict"]:
        raise AsklessError("There are no answers to report on; answer a few items first.")
    roles = [column_for("plate", status["columns"]), column_for("well", status["columns"])]
    groups = by.split(",") if by else [name for name in roles if name and roles[1]]
    counts = project.counts(groups) if groups else None
    plates = (
        heat_map(counts) if counts is not None and len(status["classes"]) <= MOST_CLASSES else None
    )
    screen, why_not = None, None
    if status["has_wells"] or label is not None:
        try:
            screen = project.hits(label)
        except AsklessError as error:
            if label is not None:
                raise
            why_not = str(error)
    text, references = methods(status, screen)
    return template("report.html").render(
        name=project.path.stem if project.path else "askless",
        date=datetime.now(UTC).date(),
        status=status,
        methods=text,
        references=references,
        screen=screen,
        no_screen=why_not,
        screen_figure=screen and screen_figure(screen),
        fields=typical_fields(project, screen) if screen else [],
        words=words,
        on_weights=ON_WEIGHTS,
        totals=project.counts([]).rows(named=True),
        accuracy=project.accuracy() if status["accuracy"] else None,
        with_matrix=not status["multi_label"]
        and len(status["classes"]) <= MOST_CLASSES_IN_A_MATRIX,
        pairs=project.agreement()["pairs"],
        curves=curves(project),
        plates=plates,
        counts=None if counts is None else counts.drop("note").head(MOST_COUNT_ROWS),
        prototypes={
            label: [project.show(item, longest=128) for item in items]
            for label, items in project.prototypes(4).items()
        },
    )
