"""Active learning that asks an expert the few questions that matter, with no wait."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from askless.errors import AsklessError

if TYPE_CHECKING:
    from askless.project import Project

__all__ = ["AsklessError", "Project"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `askless --help` loads nothing heavy.
    if name == "Project":
        return import_module("askless.project").Project
    if name in ("strategies", "learners"):
        return import_module(f"askless.{name}")
    raise AttributeError(f"module 'askless' has no attribute {name!r}")
