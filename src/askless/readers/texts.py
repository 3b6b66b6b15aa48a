"""A folder with a file for each text."""

from pathlib import PurePosixPath

import polars as pl
from charset_normalizer import from_path

from askless.execution import run_tasks
from askless.readers.folders import with_folders
from askless.readers.request import Request
from askless.sources import Ids, Source, TableSource
from askless.sources.account import Reason
from askless.sources.unused import Unused

TEXT_ENDINGS = (".txt", ".md", ".rst", ".eml")
LARGEST_TEXT_FILE = 1 << 24
ABOUT_THE_DATA = ("README", "LICENSE", "LICENCE")


def claim(request: Request) -> list[str]:
    paths = request.ending_with(TEXT_ENDINGS)
    return [path for path in paths if PurePosixPath(path).stem.upper() not in ABOUT_THE_DATA]


def read(request: Request, paths: list[str]) -> Source:
    def text_of(path: str) -> str | None:
        if (request.root / path).stat().st_size > LARGEST_TEXT_FILE:
            return None
        found = from_path(request.root / path).best()
        return None if found is None else str(found).removeprefix("\ufeff").replace("\r\n", "\n")

    texts = pl.Series(list(run_tasks(text_of, paths, "Reading")), dtype=pl.String)
    items = pl.DataFrame({"id": paths, "text": texts})
    unreadable, items = items.filter(texts.is_null())["id"], items.drop_nulls()
    request.account.leave_out(unreadable, Reason.UNREADABLE, "It is not text, or is over 16 MB.")
    request.use(items["id"])
    source = TableSource(with_folders(items, items["id"]), request.root.name)
    source.index = Ids(len(items), items["id"])
    source.reserved = {"id": Unused.IDS, "folder": Unused.PATH}
    return source
