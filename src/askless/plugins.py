"""What other packages add to askless, through entry points. See docs/plugins.md.

A plug-in is found by a name that its own installed package declares. A project or a saved model
can therefore choose among the installed plug-ins, but can never name code to run.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from askless.errors import AsklessError, DataChanged, PluginWarning, warn

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


class BrokenPlugin(AsklessError):
    """A plug-in failed. The message names its package, and what went wrong."""


class MissingPlugin(DataChanged):
    """Without it, a project is as one whose data is gone: it has its answers, and no features."""


class Plugins[T]:
    """The installed plug-ins of one kind. None is imported until it is asked for."""

    def __init__(self, group: str, noun: str, is_valid: Callable[[Any], bool], wanted: str) -> None:
        """`wanted` says in words what `is_valid` checks."""
        self.group, self.noun = group, noun
        self._is_valid, self._wanted = is_valid, wanted
        self._load = cache(self._load_once)

    @property
    def names(self) -> list[str]:
        return sorted(self._entry_points)

    def package_of(self, name: str) -> str:
        point = self._entry_points[name]
        return point.dist.name if point.dist else point.module

    def load(self, name: str) -> T:
        loaded = self._load(name)
        if isinstance(loaded, BrokenPlugin):
            raise loaded
        return loaded

    def working(self) -> dict[str, T]:
        """Every one that loads. Each of the others gets a warning."""
        found = {}
        for name in self.names:
            try:
                found[name] = self.load(name)
            except BrokenPlugin as error:
                warn([str(error)], PluginWarning)
        return found

    def from_package_of(self, kind: type) -> dict[str, T]:
        """Those that work and may be this class, found without importing any other package."""
        package, found = kind.__module__.partition(".")[0], {}
        for name, point in self._entry_points.items():
            if point.module.partition(".")[0] == package:
                with suppress(BrokenPlugin):
                    found[name] = self.load(name)
        return found

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Around a plug-in's own code, whose failure becomes one sentence."""
        try:
            yield
        except AsklessError:
            raise
        except (Exception, SystemExit) as error:
            first_line = next(iter(str(error).splitlines()), "")[:200]
            raise self._broken(name, f"{type(error).__name__}: {first_line}") from error

    @cached_property
    def _entry_points(self) -> dict[str, EntryPoint]:
        from importlib.metadata import entry_points  # Most commands never need it.

        return {point.name: point for point in entry_points(group=self.group)}

    def _load_once(self, name: str) -> T | BrokenPlugin:
        try:
            with self.blaming(name):
                loaded = self._entry_points[name].load()
        except AsklessError as error:
            return error if isinstance(error, BrokenPlugin) else self._broken(name, str(error))
        return loaded if self._is_valid(loaded) else self._broken(name, f"it is no {self._wanted}")

    def _broken(self, name: str, why: str) -> BrokenPlugin:
        return BrokenPlugin(
            f"The {self.noun} {name}, a plug-in from {self.package_of(name)}, does not work"
            f" ({why}); if your data is sound, upgrade or uninstall that package."
        )
