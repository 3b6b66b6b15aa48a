"""Active learning that asks an expert the few questions that matter, with no wait."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from askless.errors import AsklessError, AsklessWarning

if TYPE_CHECKING:
    from askless.api import Model, Project, Segmenter

__all__ = ["AsklessError", "AsklessWarning", "Model", "Project", "Segmenter"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `askless --help` loads nothing heavy.
    if name in ("Model", "Project", "Segmenter"):
        return getattr(import_module("askless.api"), name)
    if name in ("strategies", "learners", "estimators", "results"):
        return import_module(f"askless.{name}")
    raise AttributeError(f"module 'askless' has no attribute {name!r}")
