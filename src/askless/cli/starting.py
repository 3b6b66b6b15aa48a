"""Commands that make a project, grow it, and serve its page."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from askless.cli import options as opt
from askless.cli.words import notice, notice_the_aim, update_text, what_was_read
from askless.errors import check_number, counted

if TYPE_CHECKING:
    from askless.api import Project

FIELDS_ON_A_SHEET = 6


def demo(port: opt.Port = None, browser: opt.Browser = True) -> None:
    """Try the labelling page on a small screen of drawn cells. Nothing is kept."""
    from askless.api import Project, shared_by
    from askless.examples import DEMO_CLASSES, write_demo
    from askless.web import listen, serve

    with listen(port) as listener, tempfile.TemporaryDirectory() as scratch:
        plate, layout = write_demo(Path(scratch))
        options: dict[str, Any] = {"classes": DEMO_CLASSES, "plate_map": layout, "network": "none"}
        with Project(plate, Path(scratch, "demo.askless"), nuclei="DAPI", **options) as project:
            serve(shared_by(project), listener, browser, explains_reading=False)


def examples(folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Write a small table, plate and set of texts to follow the walk-throughs with."""
    from askless.examples import write_examples

    write_examples(folder)
    notice(f"Wrote the examples to {folder}.")


@opt.taking(opt.MAKING, opt.READING, opt.FEATURES)
def inspect(
    data: opt.Data,
    as_json: opt.Json = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="An HTML sheet of a few fields, with outlines.")
    ] = None,
    **options: Any,
) -> None:
    """Show how the data would be read, and make no project."""
    from askless.explore import inspecting
    from askless.export.files import check_target

    options = opt.given(options)
    for name in opt.MAKING.keys() - {"id_column", "label_column", "multi_label", *opt.GUESSES}:
        options.pop(name, None)  # These say nothing about reading.
    if output:
        check_target(output, data, None, (".html", ".htm"))
    found = inspecting.inspect(opt.one_or_many(data), FIELDS_ON_A_SHEET if output else 0, **options)
    if as_json:
        print(json.dumps({"items": found.items, **found.reading}))
    else:
        print(what_was_read(found.reading, found.items))
    if output:
        from askless.report import write_sheet

        write_sheet(found, output)
        notice(f"Wrote {output}.")


@opt.taking(opt.MAKING, opt.READING, opt.FEATURES)
def init(data: opt.Data, scheduler: opt.Scheduler = None, **options: Any) -> None:
    """Make a project, or finish making one that was interrupted. None is ever overwritten."""
    with _make(data, opt.given(options), scheduler, hurry=False) as project:
        if not project.progress()["prepared"]:
            notice("Questions come from a sample until `askless prepare` or `label` does the rest.")
        if project.progress()["network_to_come"] is not None:
            notice("The network joins when `askless prepare`, `label` or `predict` runs.")


@opt.taking(opt.MAKING, opt.READING, opt.FEATURES)
def label(
    data: Annotated[list[Path], Argument(metavar="DATA_OR_DIR", help="Data, or a project.")],
    port: opt.Port = None,
    browser: opt.Browser = True,
    host: Annotated[str, Option(help="An address that others can reach.")] = "127.0.0.1",
    overlap: Annotated[float, Option(help="The share of items that two people answer.")] = 0.0,
    aim: Annotated[str | None, Option(metavar="SHARE", help="An accuracy to promise.")] = None,
    proxy_url: Annotated[
        str | None, Option(metavar="URL", help="The page's address behind a proxy.")
    ] = None,
    scheduler: opt.Scheduler = None,
    **options: Any,
) -> None:
    """Make or resume a project, and serve the labelling page."""
    from askless.api import Project, shared_by
    from askless.project import is_project
    from askless.web import listen, serve
    from askless.web.proxies import check_proxy_url

    check_number("the overlap", overlap, 0, 1)
    check_proxy_url(proxy_url)
    if aim and (share := opt.aim_in(aim)) is not None:
        check_number("the aim, a share such as 0.95,", share, 0, 1, above=True)
    options, is_folder = opt.given(options), is_project(data[0])
    folder = data[0] if is_folder else options.get("project") or opt.default_folder(data[0])
    with listen(port, host, folder) as listener:
        if not is_project(folder):
            project = _make(data, options, scheduler, hurry=True)
        else:
            project = Project.open(folder, scheduler=scheduler)
            if not is_folder:
                _check_made_from(project, data)
            if "guesses" in options and not project.progress()["guessed"]:
                project.update(**{name: options.pop(name, None) for name in opt.GUESSES})
            if options.keys() - {"project"}:
                notice(f"Resuming {folder} with the options that it was made with.")
            _notice_what_was_read(project)
        with project:
            if aim:
                project.aim(share, wait=False)
            serve(shared_by(project), listener, browser, host, overlap, proxy_url)


def _check_made_from(project: Project, data: list[Path]) -> None:
    from askless.api import shared_by
    from askless.project.updates.adding import check_made_from

    shared_by(project).read(check_made_from, data)


def _notice_what_was_read(project: Project) -> None:
    progress = project.progress()
    notice(what_was_read(project.reading, progress["items"], progress["answered"]))


def _make(data: list[Path], options: dict[str, Any], scheduler: str | None, hurry: bool) -> Project:
    from askless.api import Project
    from askless.labels import typed_label
    from askless.project import is_project, is_unfinished

    folder = options.pop("project", None) or opt.default_folder(data[0])
    if is_project(folder) and is_unfinished(folder):
        notice(f"Resuming {folder} with the options that it was started with.")
        project = Project.open(folder, scheduler=scheduler)
        _check_made_from(project, data)
        project.ask()
    else:
        strategy = opt.choose_strategy(options.pop("strategy", None), options.pop("settings", None))
        named = options.pop("classes", "")
        is_a_file = os.path.isfile(named)  # noqa: PTH113 - Path raises on a list too long for a name
        classes = Path(named) if is_a_file else map(typed_label, opt.names_in([named]))
        options |= {"strategy": strategy, "classes": classes, "scheduler": scheduler}
        project = Project(opt.one_or_many(data), folder, hurry=hurry, **options)
    _notice_what_was_read(project)
    notice(f"Made the project {folder}.")
    return project


@opt.taking(opt.READING, opt.OWN_FEATURES, opt.GUESSES)
def add(
    folder: opt.Folder,
    data: opt.Data,
    label_column: opt.LabelColumn = None,
    who: opt.Who = None,
    scheduler: opt.Scheduler = None,
    **options: Any,
) -> None:
    """Take in more items. Every answer is kept, and only the new items' features are made."""
    with opt.open_project(folder, scheduler) as project:
        added = project.add(
            opt.one_or_many(data), label_column=label_column, who=who, **opt.given(options)
        )
        total = project.progress()["items"]
        notice(
            "\n".join(
                [f"Added {counted(added['added'], 'item')}; {total:,} in all.", *added["notes"]]
            )
        )
        if added["asked_first"]:
            notice(f"{added['unfamiliar']:.0%} look unlike the old ones; some are asked next.")
        project.prepare()
        notice_the_aim(project)


@opt.taking(opt.READING, opt.OWN_FEATURES, opt.GUESSES)
def update(
    folder: opt.Folder,
    data: Annotated[list[Path] | None, Argument(metavar="[DATA]", help="Where it is now.")] = None,
    who: opt.Who = None,
    scheduler: opt.Scheduler = None,
    **options: Any,
) -> None:
    """Carry a project over to its edited data, or give it a new plate map or guesses.

    Prints the answers whose items can't be found, as CSV.
    """
    import polars as pl

    from askless.export.tables import write_csv
    from askless.labels import name_of

    with opt.open_project(folder, scheduler) as project:
        found = project.update(
            opt.one_or_many(data) if data else None, who=who, **opt.given(options)
        )
        notice(update_text(found))
        if lost := found["unmatched"]:
            rows = [{"id": str(each["id"]), "label": name_of(each["label"])} for each in lost]
            sys.stdout.write(write_csv(pl.DataFrame(rows)))
        project.prepare()
        notice_the_aim(project)


def prepare(folder: opt.Folder, scheduler: opt.Scheduler = None) -> None:
    """Make every item's features and the index now. Labelling can go on meanwhile."""
    with opt.open_project(folder, scheduler) as project:
        project.prepare()
        notice(f"All {counted(project.progress()['items'], 'item')} are prepared.")


COMMANDS = [demo, examples, inspect, label, init, add, update, prepare]
