"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from askless.cli import options as opt
from askless.cli.report import counted, notice, status_text, what_was_read
from askless.cli.simulating import simulate

app = typer.Typer(
    help="Ask an expert the few questions that matter, and label the rest.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


@app.command()
def demo(port: opt.Port = None, browser: opt.Browser = True) -> None:
    """Try the labelling page on 1,797 handwritten digits. Nothing is kept."""
    from sklearn.datasets import load_digits

    from askless.project import Project
    from askless.web import listen, serve

    ink_on_paper = 16 - load_digits().images
    with listen(port) as listener, tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "digits.askless")
        with Project(ink_on_paper, path, classes=[*range(1, 10), 0]) as project:
            serve(project, listener, browser)


@app.command()
def init(
    data: opt.Data,
    project: opt.NewFolder = None,
    id_column: opt.IdColumn = None,
    label_column: opt.LabelColumn = None,
    classes: opt.Classes = None,
    strategy: opt.StrategyName = None,
    settings: opt.Settings = None,
    seed: opt.Seed = None,
) -> None:
    """Make a project. An existing one is never overwritten."""
    from askless.project import Project, typed_label

    folder = project or opt.default_folder(data)
    with Project(
        data,
        folder,
        strategy=opt.choose_strategy(strategy, settings),
        classes=[typed_label(name) for name in (classes or "").split(",") if name.strip()],
        seed=seed or 0,
        id_column=id_column,
        label_column=label_column,
    ) as made:
        notice(what_was_read(made.progress() | made.reading))
        made.ask()  # Fills the caches, so that later commands start at once.
    notice(f"Made the project {folder}.")


@app.command()
def label(
    data: Annotated[Path, Argument(metavar="DATA_OR_DIR", help="Data, or a project's folder.")],
    project: opt.NewFolder = None,
    id_column: opt.IdColumn = None,
    label_column: opt.LabelColumn = None,
    classes: opt.Classes = None,
    strategy: opt.StrategyName = None,
    settings: opt.Settings = None,
    seed: opt.Seed = None,
    port: opt.Port = None,
    browser: opt.Browser = True,
) -> None:
    """Make or resume a project, and serve the labelling page."""
    from askless.project import Project, is_project
    from askless.web import listen, serve

    folder = data if data.is_dir() else project or opt.default_folder(data)
    making = (id_column, label_column, classes, strategy, settings, seed)
    with listen(port) as listener:
        if not data.is_dir() and not is_project(folder):
            init(data, folder, *making)
        elif any(making):
            notice(f"Resuming {folder} with the options that it was made with.")
        with Project.open(folder) as opened:
            if not data.is_dir():
                opened.check_made_from(data)
            serve(opened, listener, browser)


@app.command()
def ask(
    folder: opt.Folder,
    n: opt.Count = 20,
    like: Annotated[str | None, Option(metavar="CLASS", help="Find more of this class.")] = None,
    skipped: Annotated[bool, Option("--skipped", help="List the skipped items instead.")] = False,
) -> None:
    """Print the next questions as CSV, with a blank label to fill in."""
    from askless.project import write_csv

    with opt.open_project(folder) as project:
        items = project.skipped[: max(n, 0)] if skipped else project.ask(n, like=like)
        sys.stdout.write(write_csv(project.sheet(items)))


@app.command()
def tell(
    folder: opt.Folder,
    file: Annotated[Path, Argument(metavar="FILE", help="A table with columns id and label.")],
) -> None:
    """Take in answers. A blank label, or one whose source is the model, is no answer."""
    with opt.open_project(folder) as project:
        saved = project.tell_all(file)
        notice(f"Saved {counted(saved, 'new answer')}; {project.progress()['answered']:,} in all.")


@app.command()
def undo(folder: opt.Folder) -> None:
    """Withdraw the latest step: an answer, a skip, a renaming or a whole `tell`."""
    with opt.open_project(folder) as project:
        project.undo()
        notice(f"Undone; {counted(project.progress()['answered'], 'answer')} in all.")


@app.command()
def rename(folder: opt.Folder, old: str, new: str) -> None:
    """Rename a class. Onto an existing class, this merges the two."""
    from askless.project import typed_label

    with opt.open_project(folder) as project:
        project.rename(old, typed_label(new, project.classes))


@app.command()
def status(folder: opt.Folder, as_json: opt.Json = False) -> None:
    """Show counts, classes and advice on stopping."""
    with opt.open_project(folder) as project:
        print(json.dumps(project.status()) if as_json else status_text(project.status()))


@app.command()
def outliers(folder: opt.Folder, n: opt.Count = 20) -> None:
    """Print the items with fewest others near them, as `ask` prints questions."""
    from askless.project import write_csv

    with opt.open_project(folder) as project:
        sys.stdout.write(write_csv(project.sheet(project.outliers(n))))


@app.command()
def explain(folder: opt.Folder, item: Annotated[str, Argument(metavar="ID")]) -> None:
    """Print the answers behind an item's prediction."""
    with opt.open_project(folder) as project:
        for answer in project.explain(item):
            print("{weight:>6.1%}  item {id}, answered {label}".format(**answer))


@app.command()
def export(folder: opt.Folder, output: opt.Output) -> None:
    """Write every item's id, label, confidence and source."""
    with opt.open_project(folder) as project:
        project.export(output)
    notice(f"Wrote {output}.")


@app.command()
def predict(folder: opt.Folder, data: opt.Data, output: opt.Output) -> None:
    """Write the same columns as `export`, for new data."""
    with opt.open_project(folder) as project:
        project.export(output, data)
    notice(f"Wrote {output}.")


app.command()(simulate)
