"""Commands that give questions and take answers."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from askless.cli import options as opt
from askless.cli.words import notice, notice_advice, notice_the_aim
from askless.errors import counted

if TYPE_CHECKING:
    from askless.api import Project

Owner = Annotated[str | None, Option(metavar="NAME", help="Take only this person's steps.")]


def _print_sheet(project: Project, items: list[Any], **columns: list[Any]) -> None:
    import polars as pl

    from askless.export.tables import write_csv
    from askless.labels import name_of

    sheet = project.sheet(items)
    for at, (name, values) in enumerate(columns.items(), 1):
        sheet = sheet.rename({name: f"{name} (data)"}, strict=False)
        sheet = sheet.insert_column(at, pl.Series(name, list(map(name_of, values)), pl.String))
    sys.stdout.write(write_csv(sheet))


def ask(
    folder: opt.Folder,
    n: opt.Count = 20,
    like: Annotated[str | None, Option(metavar="CLASS", help="Find more of this class.")] = None,
    skipped: Annotated[bool, Option("--skipped", help="List the skipped items instead.")] = False,
) -> None:
    """Print the next questions as CSV, with a blank label to fill in."""
    with opt.open_project(folder) as project:
        _print_sheet(
            project, project.skipped[: max(n, 0)] if skipped else project.ask(n, like=like)
        )
        _notice_how_to_answer(project)


def _notice_how_to_answer(project: Project) -> None:
    if project.progress()["multi_label"]:
        notice("Join an item's labels with |, and write none where no label fits.")


@opt.taking(opt.TEXT_FILES)
def tell(
    folder: opt.Folder,
    file: Annotated[Path, Argument(metavar="FILE", help="A table with columns id and label.")],
    who: opt.Who = None,
    chosen: Annotated[
        str | None,
        Option(
            metavar="HOW", help="asked, random, sought, picked or mend.", show_default="inferred"
        ),
    ] = None,
    **options: Any,
) -> None:
    """Take in answers. A blank label, or a label of the model's that is unedited, is no answer."""
    with opt.open_project(folder) as project:
        told = project.tell_all(file, who=who, chosen=chosen, **options)
        notice("\n".join([*told.sentences(), _in_all(project)]))
        notice_the_aim(project)


def undo(folder: opt.Folder, who: Owner = None) -> None:
    """Withdraw the latest step, such as an answer, a whole `tell`, a renaming or an `add`."""
    with opt.open_project(folder) as project:
        notice(f"Withdrew {project.undo(who=who)}; `askless redo` puts it back. {_in_all(project)}")
        notice_the_aim(project)


def redo(folder: opt.Folder, who: Owner = None) -> None:
    """Put back what `undo` withdrew."""
    with opt.open_project(folder) as project:
        notice(f"Put back {project.redo(who=who)}. {_in_all(project)}")
        notice_the_aim(project)


def _in_all(project: Project) -> str:
    return f"The project has {counted(project.progress()['answered'], 'answer')} in all."


def rename(folder: opt.Folder, old: str, new: str, who: opt.Who = None) -> None:
    """Rename a class. Onto an existing class, this merges the two."""
    from askless.labels import typed_label

    with opt.open_project(folder) as project:
        before = project.classes
        project.rename(old, typed_label(new, [c for c in before if str(c) != old]), who=who)
        is_merged = len(project.classes) < len(before)
        notice(f"Merged {old} into {new}." if is_merged else f"Renamed {old} to {new}.")
        notice_the_aim(project)


def describe(
    folder: opt.Folder,
    name: Annotated[str, Argument(metavar="CLASS")],
    text: Annotated[str, Argument(help='What belongs in it; "" for nothing.')],
    who: opt.Who = None,
) -> None:
    """Describe a class. The page shows this, and texts are compared with it."""
    with opt.open_project(folder) as project:
        project.describe(name, text, who=who)
        notice(f"Saved the description of {name}.")
        notice_the_aim(project)


def audit(
    folder: opt.Folder,
    n: opt.Count = 100,
    release: Annotated[bool, Option("--release", help="Let the model learn from it.")] = False,
    who: opt.Who = None,
) -> None:
    """Print a random sample to answer with `tell`, which measures accuracy."""
    with opt.open_project(folder) as project:
        if release:
            project.release_audit(who=who)
            notice("The audit's answers are now learnt from.")
        else:
            _print_sheet(project, project.audit(n, who=who))
            _notice_how_to_answer(project)


def aim(
    folder: opt.Folder,
    share: Annotated[str, Argument(help="Such as 0.98 or 98%; or none.")],
    who: opt.Who = None,
) -> None:
    """Ask what it takes to promise that this share of all the labels is right."""
    with opt.open_project(folder) as project:
        notice_advice(project.aim(opt.aim_in(share), who=who))


def doubtful(folder: opt.Folder, n: opt.Count = 30) -> None:
    """Print the answers most likely to be slips, with a blank label for a correction."""
    with opt.open_project(folder) as project:
        found = project.doubtful(n)
        _print_sheet(
            project,
            [each["id"] for each in found],
            answered=[each["label"] for each in found],
            likelier=[each["likelier"] for each in found],
            chance=[round(each["chance"], 3) for each in found],
        )


def outliers(folder: opt.Folder, n: opt.Count = 20) -> None:
    """Print the items with fewest others near them, as `ask` prints questions."""
    with opt.open_project(folder) as project:
        _print_sheet(project, project.outliers(n))


COMMANDS = [ask, tell, undo, redo, rename, describe, aim, audit, doubtful, outliers]
