"""The command line. Results go to standard output; progress and notices to standard error."""

import io
import sys

from askless.cli.commands import app
from askless.errors import AsklessError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would redirect in a legacy code page.
    try:
        app(prog_name="askless")
    except AsklessError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'A file'} can't be used ({error.strerror}); check it.")
