"""Where output may go, and writing it so that nobody sees half of it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from askless.cache import replacing
from askless.errors import AsklessError, StorageError, listing
from askless.project import OpenProject, folder

TABLE_ENDINGS = (".csv", ".csv.gz", ".tsv", ".parquet", ".jsonl", ".xlsx")
PICTURE_ENDINGS = (".png", ".svg", ".pdf")


def check_output(
    project: OpenProject, file: Path, endings: tuple[str, ...] = TABLE_ENDINGS
) -> None:
    inputs = [each for dataset in project.items.datasets for each in dataset.inputs]
    check_target(file, inputs, project.place, endings)


def check_target(
    file: Path, inputs: Iterable[Path], place: Path | None, endings: tuple[str, ...] = TABLE_ENDINGS
) -> None:
    """Refuse an output of the wrong kind, or one that would take the place of the data."""
    if not file.name.lower().endswith(endings):
        raise AsklessError(f"End the name {file.name} with one of {listing(endings)}.")
    check_folder_of(file)
    if file.exists() and any(each.exists() and file.samefile(each) for each in inputs):
        raise AsklessError(f"{file} is the input data; choose another name for the output.")
    own = (folder.CACHE, folder.ITEMS)
    if place and any(file.resolve().is_relative_to(place / name) for name in own):
        raise AsklessError(f"{file} is among the project's own files; choose another folder.")


def check_folder_of(target: Path) -> None:
    if not target.resolve().parent.is_dir():
        raise AsklessError(f"{target} can't be written, as its folder is not there; make it first.")


@contextmanager
def writing(file: Path) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `file` once it is whole and on disk."""
    try:
        with replacing(file.resolve()) as draft, draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        reason = error.strerror or error
        raise StorageError(f"{file} can't be written ({reason}); choose another place.") from error
