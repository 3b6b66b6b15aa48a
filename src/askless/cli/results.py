"""Commands that say how things stand, and write results."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from askless.cli import options as opt
from askless.cli.words import accuracy_text, agreement_text, notice, status_text

Columns = Annotated[bool, Option("--columns", help="Add the data's own columns.")]
Probabilities = Annotated[bool, Option("--probabilities", help="Add each class's probability.")]


def status(folder: opt.Folder, as_json: opt.Json = False) -> None:
    """Show counts, classes, advice on stopping and audited accuracy."""
    with opt.open_project(folder) as project:
        print(json.dumps(project.status()) if as_json else status_text(project.status()))


def accuracy(folder: opt.Folder, as_json: opt.Json = False) -> None:
    """Show what the audit measured: accuracy, precision, recall and the confusion matrix."""
    with opt.open_project(folder) as project:
        found = project.accuracy()
        print(json.dumps(asdict(found)) if as_json else accuracy_text(found))


def agreement(folder: opt.Folder, as_json: opt.Json = False) -> None:
    """Show how well people agree on the items that two of them answered, and their conflicts."""
    with opt.open_project(folder) as project:
        found = project.agreement()
        print(json.dumps(found) if as_json else agreement_text(found))


def explain(folder: opt.Folder, item: Annotated[str, Argument(metavar="ID")]) -> None:
    """Print the answers behind an item's prediction."""
    from askless.labels import name_of

    with opt.open_project(folder) as project:
        for answer in project.explain(item):
            label = name_of(answer["label"])
            print(f"{answer['weight']:>6.1%}  item {answer['id']}, answered {label}")


def counts(
    folder: opt.Folder,
    by: Annotated[list[str] | None, Option(metavar="COLS", help="Such as plate,well.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A table to write.")] = None,
    plot: Annotated[Path | None, Option(help="A plate heat map: .png, .svg or .pdf.")] = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Count each class by well, plate or any column, with intervals and enrichment scores."""
    from askless.export.files import PICTURE_ENDINGS
    from askless.export.tables import write_csv, write_table

    with opt.open_project(folder, scheduler) as project:
        if output:
            opt.check_output(project, output)
        table = project.counts(opt.names_in(by or []))
        if plot:
            from askless.report import write_heat_map

            opt.check_output(project, plot, *PICTURE_ENDINGS)
            write_heat_map(table, plot)
        if output:
            write_table([table], len(table), output)
        else:
            sys.stdout.write(write_csv(table))
        notice(table["note"][0] or "Shares allow for the errors that the audit found.")


def export(
    folder: opt.Folder,
    output: opt.Output,
    columns: Columns = False,
    probabilities: Probabilities = False,
    who: Annotated[bool, Option("--who", help="Add who answered.")] = False,
    overruled: Annotated[
        bool, Option("--overruled", help="Only overruled guesses, surest first.")
    ] = False,
    notes: Annotated[bool, Option("--notes", help="Add the notes on the items.")] = False,
    scheduler: opt.Scheduler = None,
) -> None:
    """Write every item's id, label, confidence and source."""
    with opt.open_project(folder, scheduler) as project:
        notices = project.export(
            output,
            columns=columns,
            probabilities=probabilities,
            who=who,
            overruled=overruled,
            notes=notes,
        )
    notice("\n".join([*notices, f"Wrote {output}."]))


@opt.taking(opt.READING)
def predict(
    folder: Annotated[Path, Argument(metavar="DIR_OR_MODEL", help="A project, or a .npz model.")],
    data: opt.Data,
    output: opt.Output,
    columns: Columns = False,
    probabilities: Probabilities = False,
    scheduler: opt.Scheduler = None,
    **options: Any,
) -> None:
    """Write the same columns as `export`, for new data."""
    from askless.api import Model

    options = opt.given(options) | {"columns": columns, "probabilities": probabilities}
    if opt.is_model(folder):
        model = Model.load(folder)
        model.scheduler = scheduler
        notes = model.export(output, opt.one_or_many(data), **options)
    else:
        with opt.open_project(folder, scheduler) as project:
            notes = project.export(output, opt.one_or_many(data), **options)
    notice("\n".join([*notes, f"Wrote {output}."]))


def report(
    folder: opt.Folder,
    output: Annotated[Path, Option("--output", "-o")] = Path("report.html"),
    by: Annotated[str | None, Option(metavar="COLS", help="Count classes by these.")] = None,
    label: opt.HitClass = None,
) -> None:
    """Write one self-contained HTML file with the method, curves, audit and prototypes."""
    with opt.open_project(folder) as project:
        project.report(output, by, label)
    notice(f"Wrote {output}.")


def export_model(
    folder: opt.Folder, output: Annotated[Path, Option("--output", "-o")] = Path("model.npz")
) -> None:
    """Save a model with which `predict` labels new data, without the project."""
    with opt.open_project(folder) as project:
        project.export_model(output)
    notice(f"Wrote {output}.")


def export_answers(
    folder: opt.Folder,
    to: Annotated[str, Option(metavar="FORMAT", help="table, or a tool such as label-studio.")],
    output: Annotated[Path, Option("--output", "-o", help="A file, or a new folder.")],
) -> None:
    """Write the expert's answers alone, whatever has happened to the data."""
    with opt.open_project(folder) as project:
        project.export_answers(output, to)
        changes = project.reading["changes"]
    notice("\n".join([f"Wrote {output}, with the ids as they were last read.", *changes]))


COMMANDS = [
    status,
    accuracy,
    agreement,
    explain,
    counts,
    export,
    predict,
    report,
    export_model,
    export_answers,
]
