"""The report, filled in from a template that escapes everything it is given."""

from datetime import UTC, datetime
from pathlib import Path

from askless.errors import AsklessError
from askless.explore.display import show
from askless.explore.finding import prototypes
from askless.export.files import check_output, writing
from askless.labels import Label
from askless.project import OpenProject, progress
from askless.quality.accuracy import ON_WEIGHTS
from askless.quality.agreement import agreement
from askless.quality.audits import accuracy
from askless.quality.counts import counts
from askless.quality.curve import learning_curve
from askless.quality.screening import DEFAULT_FDR, hits
from askless.quality.status import status as status_of
from askless.report.figures import MOST_CLASSES, curves, heat_map
from askless.report.methods import methods
from askless.report.screen import screen_figure, typical_fields
from askless.report.templates import template
from askless.results import Hits, ShownItem, Status
from askless.screen import column_for, words
from askless.sharing import SharedProject

MOST_CLASSES_IN_A_MATRIX = 20
MOST_COUNT_ROWS = 400
POINTS_ON_THE_CURVE = 8
PROTOTYPES_OF_A_CLASS, PROTOTYPE_SIDE = 4, 128


def write_report(
    shared: SharedProject, file: Path, by: str | None = None, label: Label | None = None
) -> None:
    shared.predict(check_output, file, (".html", ".htm"))
    html = _html(shared, by, label)
    with writing(file) as stream:
        stream.write(html.encode())


def _html(shared: SharedProject, by: str | None, label: Label | None) -> str:
    """The report's HTML. This takes the lock for one part at a time, so that people can go on
    answering."""
    status, place = shared.read(status_of, advise=True), shared.unlocked.place
    if not status["can_predict"]:
        raise AsklessError("There are no answers to report on; answer a few items first.")
    named = [name.strip() for name in (by or "").split(",") if name.strip()]
    groups = named or _plate_and_well(status["columns"])
    by_group = shared.read(counts, groups) if groups else None
    has_heat_map = len(status["classes"]) <= MOST_CLASSES
    screen, why_not = _screen(shared, status, label)
    text, references = methods(status, screen)
    answers = list(shared.read(progress.labels).values())
    learning = shared.read(learning_curve, POINTS_ON_THE_CURVE)
    return template("report.html").render(
        name=place.stem if place else "askless",
        date=datetime.now(UTC).date(),
        status=status,
        methods=text,
        references=references,
        screen=screen,
        no_screen=why_not,
        screen_figure=screen_figure(screen) if screen else None,
        fields=typical_fields(shared, screen, status["classes"]) if screen else [],
        words=words,
        on_weights=ON_WEIGHTS,
        totals=shared.read(counts, []).rows(named=True),
        accuracy=shared.read(accuracy) if status["accuracy"] else None,
        most_classes_in_a_matrix=MOST_CLASSES_IN_A_MATRIX,
        pairs=shared.read(agreement)["pairs"],
        curves=curves(answers, status["counts"], learning),
        plates=heat_map(by_group) if by_group is not None and has_heat_map else None,
        counts=None if by_group is None else by_group.drop("note").head(MOST_COUNT_ROWS),
        prototypes=shared.read(_prototypes),
    )


def _plate_and_well(columns: list[str]) -> list[str]:
    """The names of those two columns, as far as they are there. Without wells, neither counts."""
    plate, well = column_for("plate", columns), column_for("well", columns)
    return [name for name in (plate, well) if name] if well else []


def _screen(
    shared: SharedProject, status: Status, label: Label | None
) -> tuple[Hits | None, str | None]:
    """The screen's result, or else why there is none though the items have wells."""
    if label is None and not status["has_wells"]:
        return None, None
    try:
        return shared.read(hits, label, None, DEFAULT_FDR), None
    except AsklessError as error:
        if label is not None:
            raise
        return None, str(error)


def _prototypes(project: OpenProject) -> dict[Label, list[ShownItem]]:
    return {
        label: [show(project, item, PROTOTYPE_SIDE, field=False, blind=False) for item in items]
        for label, items in prototypes(project, PROTOTYPES_OF_A_CLASS).items()
    }
