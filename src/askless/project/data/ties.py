"""How a project finds a file again, and knows that it is unchanged."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from askless.cache import stamp_of
from askless.errors import DataChanged


@dataclass(frozen=True)
class Tie:
    path: str
    """The path from the project's folder."""
    first_path: str | None = None
    """The whole path as it first was, which finds the data when the project alone has moved."""
    stamp: list[int] | None = None
    sha256: str | None = None

    @classmethod
    def to_path(cls, path: Path, folder: Path) -> Self:
        # Not resolved: the name of a link says what kind of file it is, and its target's may not.
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        relative = os.path.relpath(path, folder) if path.drive == folder.drive else path
        return cls(Path(relative).as_posix(), None if path.is_relative_to(folder) else str(path))

    @classmethod
    def to_content(cls, file: Path, folder: Path) -> Self:
        return replace(cls.to_path(file, folder), stamp=stamp_of(file), sha256=digest(file))

    def locate(self, folder: Path, holding: str = "") -> Path:
        """Where it is now, or else where it should be. A folder must be `holding` that path."""
        places = [Path(os.path.normpath(folder / self.path))]
        if self.first_path:
            places.append(Path(self.first_path))
        return next((place for place in places if (place / holding).exists()), places[0])

    def follow(self, folder: Path) -> Path:
        """The file, once it is known to be as it was."""
        file = self.locate(folder)
        if not file.is_file():
            raise DataChanged(
                f"The project's data is missing; put it back at {file}, or name where it is now to"
                " `askless update`."
            )
        if stamp_of(file) != self.stamp and digest(file) != self.sha256:
            raise DataChanged(
                f"{file} has changed since the project was made; carry the answers over to it with"
                " `askless update`, or put the original back."
            )
        return file


def digest(file: Path) -> str:
    return _digest(file.resolve(), tuple(stamp_of(file)), file.stat().st_ctime_ns)


@lru_cache(maxsize=4096)
def _digest(file: Path, *_when: object) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
