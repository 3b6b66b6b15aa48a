"""The command that finds cells with no project."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from askless.cli import options as opt
from askless.cli.words import notice
from askless.errors import AsklessError


@opt.taking(opt.SEGMENTING)
def segment(
    data: opt.Data,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="A new folder for the masks.")
    ] = None,
    **options: Any,
) -> None:
    """Write a mask of the cells in each field, which --masks and other tools can read."""
    from askless.teaching.mask_files import segment_to_files

    if not output:
        raise AsklessError("Name a folder for the masks with -o, or teach outlines with --teach.")
    notices = segment_to_files(opt.one_or_many(data), opt.given(options), output)
    notice("\n".join([*notices, f"Wrote {output}."]))


COMMANDS = [segment]
