"""What has been worked out from one pool of items. Any of it can be made again."""

from dataclasses import dataclass, field
from typing import Any

from askless.arrays import Array
from askless.execution import Progress
from askless.project.data.items import Items
from askless.project.learning.loop import Loop, Sample


@dataclass
class Joining:
    """How far a network has come in joining a pool. `project/network.py` moves it on."""

    progress: Progress | None = None
    """The network's progress, once it runs."""
    ready: Prepared | None = None
    """The same items with the network's features, once those have been made."""
    joined: Prepared | None = None
    """The items that are `ready`, from the moment that they are used."""
    fit: int | None = None
    """The number under which the store has that network."""
    is_unavailable: bool = False
    """Whether the default network could not be had, so that the project goes without."""


@dataclass
class Prepared:
    items: Items
    loop: Loop | None = None
    gaps: Array | None = None
    """How many values of each feature were filled in. They are counted as the loop starts."""
    sample: Sample | None = None
    results: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    """What `OpenProject.remember` keeps."""
    network: Joining = field(default_factory=Joining)
