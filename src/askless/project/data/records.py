"""The settings that a project's store holds."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

from askless.families import Family
from askless.features import ColumnRoles
from askless.features.transform import SavedTransform
from askless.project.data.ties import Tie
from askless.sources.account import SavedAccount
from askless.sources.own_types import OwnTypes
from askless.sources.settings import ImageSettings
from askless.sources.unused import Unused


class SavedMethods(TypedDict):
    strategy: str
    """Its name, or else the name of its class."""
    settings: dict[str, Any] | None
    """None for a strategy that is the user's own object."""
    learner: str | None
    """The name of the class of the user's own learner, if there is one."""


@dataclass
class ProjectRecord:
    seed: int
    identity: str
    """Keeps a cache that was copied from another project from being used."""
    methods: SavedMethods
    multi_label: bool = False
    use_names: bool = False
    """Whether classes' names and descriptions count, where the items are texts."""
    numbers_ascend: bool = False
    """See `ClassList`. A project keeps the order of classes that it was made with."""


@dataclass
class Fit:
    """The way from data to features that `init` or `update` settled on."""

    transform: SavedTransform
    width: int
    one_unit: bool | None
    is_slow: bool
    roles: ColumnRoles
    label_column: str | None
    has_own_features: bool
    shown: list[str]
    """The columns that the user chose for the expert to see, if any."""
    searched: list[str]
    identity: str = ""
    """Sets its features apart from earlier fits' in the cache."""
    families: list[Family] = field(default_factory=list)
    """Where the answers weigh several."""


@dataclass
class SavedImages:
    settings: dict[str, Any]
    root: Tie
    probe: str
    """A path that the root holds."""


@dataclass
class SavedSource:
    files: list[Tie]
    is_copy: bool
    """Whether the files are the project's own, as no file held the data as a table."""
    reserved: dict[str, Unused]
    inputs: list[Tie] = field(default_factory=list)
    pictures: SavedImages | None = None
    """Its images. The field has the name that stored projects use."""
    added: Tie | None = None
    """More columns beside the files' own."""


@dataclass
class DatasetRecord:
    name: str
    rows: int
    columns: list[str]
    account: SavedAccount
    made_from: list[Tie] = field(default_factory=list)
    """The paths that the user named."""
    options: dict[str, Any] = field(default_factory=dict)
    """How it was read, but for the options that are paths."""
    paths: dict[str, Tie] = field(default_factory=dict)
    """Those options, and `features`."""
    images: ImageSettings | None = None
    plate_aliases: dict[str, list[str]] = field(default_factory=dict)
    analysts_keys: dict[str, str] = field(default_factory=dict)
    identity: str = ""
    """Names its features in the cache."""
    id_column: str | None = None
    ids: Tie | None = None
    """The ids of the whole pool, up to and with this dataset."""
    shown: SavedSource | None = None
    learnt: SavedSource | None = None
    types: OwnTypes | None = None
    """Those of a table that came from Python."""
    segmenter: Tie | None = None
    """The project's copy of the taught segmenter that found its cells."""
