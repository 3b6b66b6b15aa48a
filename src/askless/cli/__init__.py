"""The command line. Results go to standard output; progress and notices to standard error.

Each command imports what it needs when it runs, so that `--help` is quick.
"""

import gc
import io
import os
import sys
import warnings

import typer

from askless.callers import speak_as_the_command_line
from askless.cli import labelling, plugins, results, screens, segmenting, simulating, starting
from askless.errors import AsklessError, AsklessWarning, UnrecordedWarning

app = typer.Typer(
    help="Ask an expert the few questions that matter, and label the rest.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for title, module in {
    "Starting": starting,
    "Labelling": labelling,
    "Results": results,
    "Cells": segmenting,
    "Screens": screens,
    "Research": simulating,
    "Extending": plugins,
}.items():
    for command in module.COMMANDS:
        app.command(rich_help_panel=title)(command)


def main() -> None:
    gc.set_threshold(50_000)  # Collecting as often as usual adds a fifth to the time of imports.
    # As `require_torch` does; but a pretrained network may import PyTorch before any teaching.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    speak_as_the_command_line()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would redirect in a legacy code page.
    warnings.simplefilter("ignore", AsklessWarning)  # Commands print the whole account instead.
    warnings.simplefilter("once", UnrecordedWarning)
    warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
    try:
        app(prog_name="askless")
    except AsklessError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"{error.filename or 'A file'} can't be used ({error.strerror or error}); check it."
        )
    except MemoryError:
        sys.exit("There is not enough memory for this; free some, or give less data at once.")
    finally:
        gc.freeze()  # A last collection would add a fifth of a second to every command.
