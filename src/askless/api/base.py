"""What the members of `Project` have in common."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Concatenate

from askless.callers import each_for_the_caller, for_the_caller
from askless.project import OpenProject
from askless.sharing import SharedProject

PathLike = str | os.PathLike[str]


class Base:
    _shared: SharedProject

    @property
    def _open(self) -> OpenProject:
        """A method that uses this needs one of the three decorators below."""
        return self._shared.unlocked


def shared_by(project: Base) -> SharedProject:
    """The layer below a `Project`, for the command line, which needs more than Python offers."""
    return project._shared


type Method[Owner, **P, T] = Callable[Concatenate[Owner, P], T]


def reads[Owner: Base, **P, T](method: Method[Owner, P, T]) -> Method[Owner, P, T]:
    """Run a method through `SharedProject.read`."""

    @wraps(method)
    def run(self: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._shared.read(lambda _: method(self, *args, **kwargs))

    return run


def changes[Owner: Base, **P, T](method: Method[Owner, P, T]) -> Method[Owner, P, T]:
    """Run a method through `SharedProject.change`."""

    @wraps(method)
    def run(self: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._shared.change(lambda _: method(self, *args, **kwargs))

    return run


def predicts[Owner: Base, **P, T](method: Method[Owner, P, T]) -> Method[Owner, P, T]:
    """Run a method through `SharedProject.predict`."""

    @wraps(method)
    def run(self: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._shared.predict(lambda _: method(self, *args, **kwargs))

    return run


def with_callers_spelling[T](result: T) -> T:
    """Respell the sentences in a dict that a method gives; see `askless.callers`."""
    assert isinstance(result, dict)
    for key in result.keys() & {"alerts", "notes", "losses", "changes"}:
        result[key] = each_for_the_caller(result[key])
    if isinstance(result.get("advice"), str):
        result["advice"] = for_the_caller(result["advice"])
    return result
