"""How far the result can be trusted."""

from askless.quality.accuracy import Accuracy, Estimate, draw_audit, estimate_accuracy
from askless.quality.agreement import agreement
from askless.quality.counts import class_shares, enrichment
from askless.quality.slips import chance_of_slip
from askless.quality.stopping import Advice, advise, potential_left, restlessness

__all__ = [
    "Accuracy",
    "Advice",
    "Estimate",
    "advise",
    "agreement",
    "chance_of_slip",
    "class_shares",
    "draw_audit",
    "enrichment",
    "estimate_accuracy",
    "potential_left",
    "restlessness",
]
