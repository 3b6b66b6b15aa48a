"""From the pool and the answers to the next rows to ask. One strategy a file."""

from askless.strategies.auto import Auto
from askless.strategies.base import Strategy, Turn
from askless.strategies.kernel_synthesis import KernelSynthesis
from askless.strategies.llr import LLR
from askless.strategies.lvq import ActiveLVQ
from askless.strategies.margin_svm import MarginSVM
from askless.strategies.names import DEFAULT, STRATEGIES, by_name
from askless.strategies.pbac import PBAC
from askless.strategies.random import Random
from askless.strategies.representative_svm import RepresentativeSVM
from askless.strategies.scanning import Scanning
from askless.strategies.synthesis import Synthesis
from askless.strategies.uncertainty import Uncertainty

__all__ = [
    "DEFAULT",
    "LLR",
    "PBAC",
    "STRATEGIES",
    "ActiveLVQ",
    "Auto",
    "KernelSynthesis",
    "MarginSVM",
    "Random",
    "RepresentativeSVM",
    "Scanning",
    "Strategy",
    "Synthesis",
    "Turn",
    "Uncertainty",
    "by_name",
]
