"""The sheet that `askless inspect` writes: the account, and a few fields with their outlines."""

from pathlib import Path

from askless.explore.inspecting import Inspection
from askless.export.files import writing
from askless.project.summary import in_words
from askless.report.templates import template


def write_sheet(found: Inspection, file: Path) -> None:
    html = template("sheet.html").render(found=found, lines=in_words(found.reading))
    with writing(file) as stream:
        stream.write(html.encode())
