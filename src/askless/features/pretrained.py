"""A pretrained model's files, from a hub or a folder, held to the version that was first used."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from askless.errors import AsklessError, require

SECONDS_IN_A_DAY = 86_400
CHECKED_ENDINGS = (".onnx", ".onnx_data", ".safetensors", ".json")


@dataclass(frozen=True)
class ModelFiles:
    name: str
    """Its name on the hub, or the path of its folder."""
    version: str | None
    """The hub's revision, or the folder's checksum. Format 1 did not record one."""
    extra: str
    """The extra that brings what is needed to run it."""

    @classmethod
    def as_they_are(cls, name: str | Path, extra: str) -> Self:
        if Path(name).is_dir():  # It is named so that it is found from anywhere.
            return cls(str(Path(name).resolve()), _checksum(Path(name).resolve()), extra)
        latest = cls(str(name), None, extra)
        found = latest.find("tokenizer.json" if extra == "text" else "config.json")
        return cls(str(name), found.parent.name if found else None, extra)

    @property
    def revision(self) -> str | None:
        return None if Path(self.name).is_dir() else self.version

    def check(self) -> None:
        if self.version and not self.revision and _checksum(Path(self.name)) != self.version:
            raise AsklessError(
                f"The model in {self.name} has changed since it was first used; put back the one"
                " that was there, or make a new project."
            )

    def find(self, *paths: str) -> Path | None:
        """The first of these files that it has."""
        return next(filter(None, map(self._fetch, paths)), None)

    def settings(self, path: str) -> Any:
        """A JSON file's content, which is empty if there is none."""
        file = self.find(path)
        return json.loads(file.read_bytes()) if file else {}

    def _fetch(self, path: str) -> Path | None:
        if Path(self.name).is_dir():
            return Path(self.name, path) if Path(self.name, path).is_file() else None
        hub = require(self.extra, "huggingface_hub")
        # Sites with a slow mirror set this to years, and then opening a connection overflows.
        settings = require(self.extra, "huggingface_hub.constants")
        settings.HF_HUB_ETAG_TIMEOUT = min(settings.HF_HUB_ETAG_TIMEOUT, SECONDS_IN_A_DAY)
        try:
            # The cache also remembers the files that are not there, so no connection is needed.
            cached = hub.try_to_load_from_cache(self.name, path, revision=self.version)
            cached = cached or hub.hf_hub_download(self.name, path, revision=self.version)
        except hub.errors.EntryNotFoundError, hub.errors.HfHubHTTPError, ValueError:
            return None
        return Path(cached) if isinstance(cached, str) else None


def _checksum(folder: Path) -> str:
    files = sorted(file for file in folder.rglob("*") if file.name.endswith(CHECKED_ENDINGS))
    files = [f for f in files if not f.relative_to(folder).as_posix().startswith(".")]
    sums = [_file_checksum(file, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256("".join(sums).encode()).hexdigest()


@cache
def _file_checksum(file: Path, _modified: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def load_with_transformers(files: ModelFiles) -> Any:
    """A model for images or for texts, on a GPU if there is one."""
    torch, transformers = require("images", "torch"), require("images", "transformers")
    transformers.logging.set_verbosity_error()  # It would list the weights of an unused head.
    transformers.logging.disable_progress_bar()
    # Neither a model's own code nor pickled weights are ever run.
    network = transformers.AutoModel.from_pretrained(
        files.name, revision=files.revision or "main", trust_remote_code=False, use_safetensors=True
    )
    device = torch.accelerator.current_accelerator(check_available=True)
    return network.float().to(device or "cpu").eval()
