"""Which network a project is to use. Choosing it loads nothing."""

import os
from dataclasses import dataclass
from importlib.util import find_spec

from askless.errors import AsklessError, require
from askless.features.base import Choices
from askless.features.pretrained import ModelFiles
from askless.sources import Source

DEFAULT_NETWORK, NONE = "facebook/dinov2-small", "none"


@dataclass
class NetworkChoice:
    name: str
    """Its name on the hub, or the path of its folder."""
    version: str | None = None
    is_default: bool = False
    """The default network keeps to a budget, and a project goes without it if it can't be had."""


def is_named(choices: Choices) -> bool:
    return bool(choices.network) and str(choices.network).lower() != NONE


def is_installed() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def choose_network(choices: Choices, source: Source, has_images: bool) -> NetworkChoice | None:
    """`has_images` says whether images are among what is learnt from the `source`."""
    if not is_named(choices):
        is_declined = bool(choices.network) or os.environ.get("ASKLESS_NETWORK", "").lower() == NONE
        is_wanted = has_images and not is_declined and is_installed()
        return NetworkChoice(DEFAULT_NETWORK, is_default=True) if is_wanted else None
    if not has_images:
        raise AsklessError(f"{source.name} has no images for a network; leave --network out.")
    if not is_installed():
        require("images", "torch", "A network")
        require("images", "transformers", "A network")
    files = ModelFiles.as_they_are(str(choices.network), "images")
    if not files.find("config.json"):
        raise unloadable(files.name, "it has no config.json")
    return NetworkChoice(files.name, files.version)


def unloadable(name: str, why: str) -> AsklessError:
    return AsklessError(
        f"The network {name} can't be loaded ({why}); check your connection, and give the hub name"
        f" or folder of a transformers vision model, such as {DEFAULT_NETWORK}."
    )
