"""From the pool and the answers to the next rows to ask. One strategy a file."""

from askless.strategies.base import Strategy, Turn
from askless.strategies.names import DEFAULT, STRATEGIES, by_name
from askless.strategies.pbac import PBAC
from askless.strategies.random import Random
from askless.strategies.synthesis import Synthesis

__all__ = ["DEFAULT", "PBAC", "STRATEGIES", "Random", "Strategy", "Synthesis", "Turn", "by_name"]
