"""How far the result can be trusted."""

from askless.quality.stopping import Advice, advise, potential_left

__all__ = ["Advice", "advise", "potential_left"]
