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
    teach: Annotated[
        bool, Option("--teach", help="Open the page, to mend outlines and have them learnt.")
    ] = False,
    port: opt.Port = None,
    browser: opt.Browser = True,
    **options: Any,
) -> None:
    """Write a mask of the cells in each field, which --masks and other tools can read."""
    from askless.teaching.mask_files import segment_to_files

    if teach:
        _teach(data, opt.given(options), output, port, browser)
        return
    if not output:
        raise AsklessError("Name a folder for the masks with -o, or teach outlines with --teach.")
    notices = segment_to_files(opt.one_or_many(data), opt.given(options), output, "with --teach")
    notice("\n".join([*notices, f"Wrote {output}."]))


def _teach(
    data: list[Path], options: dict[str, Any], masks: Path | None, port: int | None, browser: bool
) -> None:
    from askless.teaching.without_project import DataToTeach
    from askless.web import listen, serve_teaching

    taught = DataToTeach(data, options, opt.default_folder(data[0]), masks)
    with listen(port, place=taught.place) as listener:
        found = taught.teacher.fields.account.sentences()
        notice("\n".join([*found, f"Your outlines are kept in {taught.place}."]))
        serve_teaching(taught, listener, browser)


COMMANDS = [segment]
