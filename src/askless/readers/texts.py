"""A folder with a file for each text."""

from pathlib import PurePosixPath

import polars as pl

from askless.errors import AsklessError
from askless.execution import run_tasks
from askless.readers.decoding import encoding_of, say_encoding
from askless.readers.folders import with_folders
from askless.readers.request import Request
from askless.sources import Ids, Source, TableSource
from askless.sources.account import Account, Reason
from askless.sources.unused import Unused

TEXT_ENDINGS = (".txt", ".md", ".rst", ".eml")
LARGEST_TEXT_FILE = 1 << 24
ABOUT_THE_DATA = ("README", "LICENSE", "LICENCE")


def claim(request: Request) -> list[str]:
    paths = request.ending_with(TEXT_ENDINGS)
    return [path for path in paths if PurePosixPath(path).stem.upper() not in ABOUT_THE_DATA]


def read(request: Request, paths: list[str]) -> Source:
    def assumed_encoding(content: bytes, path: str) -> str:
        encoding = encoding_of(content, path)
        said = Account()
        say_encoding(encoding, said)
        # Many files make the same assumption, and it is said once.
        account = request.account
        account.assumptions = list(dict.fromkeys(account.assumptions + said.assumptions))
        return encoding

    def text_of(path: str) -> str | None:
        try:
            if (request.root / path).stat().st_size > LARGEST_TEXT_FILE:
                raise AsklessError(f"{path} is over 16 MB.")
            content = (request.root / path).read_bytes()
            text = content.decode(request.options.encoding or assumed_encoding(content, path))
        except (AsklessError, UnicodeDecodeError) as error:
            request.account.leave_out([path], Reason.UNREADABLE, str(error))
            return None
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    texts = pl.Series(list(run_tasks(text_of, paths, "Reading")), dtype=pl.String)
    if 2 * texts.null_count() > len(texts):
        raise AsklessError(request.account.left_out[-1].detail)
    items = pl.DataFrame({"id": paths, "text": texts}).drop_nulls()
    request.use(items["id"])
    source = TableSource(with_folders(items, items["id"]), request.root.name)
    source.index = Ids(len(items), items["id"])
    source.reserved = {"id": Unused.IDS, "folder": Unused.PATH}
    return source
