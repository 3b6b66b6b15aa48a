"""The default strategy. docs/auto.md explains it."""

from askless.strategies.auto.strategy import Auto

__all__ = ["Auto"]
