"""From the pool and the answers to the next rows to ask. One strategy a file."""

from askless.strategies.auto import Auto
from askless.strategies.base import Strategy, Turn
from askless.strategies.papers.kernel_synthesis import KernelSynthesis
from askless.strategies.papers.llr import LLR
from askless.strategies.papers.lvq import ActiveLVQ
from askless.strategies.papers.margin_svm import MarginSVM
from askless.strategies.papers.pbac import PBAC
from askless.strategies.papers.representative_svm import RepresentativeSVM
from askless.strategies.papers.synthesis import Synthesis
from askless.strategies.papers.uncertainty import Uncertainty
from askless.strategies.random import Random
from askless.strategies.registry import DEFAULT, STRATEGIES, by_name, names
from askless.strategies.scanning import Scanning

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
    "names",
]
