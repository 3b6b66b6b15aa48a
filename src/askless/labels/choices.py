"""How an answered item came to be chosen, which decides what its answer is evidence of."""

from enum import StrEnum

from askless.errors import check_choice


class Chosen(StrEnum):
    ASKED = "asked"
    """askless asked about it."""
    RANDOM = "random"
    """It was drawn at random, as an audit's items are."""
    SOUGHT = "sought"
    """askless offered it as a likely member of one class, in the Grid or by `ask(like=)`."""
    PICKED = "picked"
    """The expert picked it, with the model's label in sight."""
    MEND = "mend"
    """The expert picked it because that label was wrong."""
    UNKNOWN = "unknown"
    """It was no question, and nothing more is known."""
    UNRECORDED = "unrecorded"
    """It is from a release that did not record this, and so may well have been a question."""


def check_chosen(chosen: str | None) -> Chosen | None:
    if chosen is not None:
        known = [each.value for each in Chosen if each not in (Chosen.UNKNOWN, Chosen.UNRECORDED)]
        check_choice("way of choosing items", chosen, known)
    return None if chosen is None else Chosen(chosen)
