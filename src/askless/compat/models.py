"""What is needed for the transforms and saved models of earlier formats to predict as they did."""

from dataclasses import asdict
from typing import Any

from askless.arrays import Arrays
from askless.compat.format_1.appearance import Appearance
from askless.compat.format_1.images import settings_of
from askless.compat.format_1.network import Network
from askless.compat.format_2 import Format2Committee
from askless.features import Transform
from askless.features.transform import SavedTransform
from askless.learners import Committee
from askless.learners.committee.views import Views

# What a saved model means if it is too old to have these facts.
ADDED_SINCE_FORMAT_1: dict[str, Any] = {
    "multi_label": False,
    "names": None,
    "guesses": None,
    "guess_reader": None,
    "picked": [],
    "images": None,
}


def stored_transform(saved: SavedTransform, arrays: Arrays) -> Transform:
    """A project's or a model's transform, which may have encoders that are no longer fitted."""
    return Transform.from_parts(saved, arrays, older_encoders=[Appearance, Network])


def upgraded_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """A saved model's facts, with every key that today's format has."""
    facts = ADDED_SINCE_FORMAT_1 | facts
    if facts["version"] == 1:
        facts["images"] = asdict(settings_of(facts["transform"]["all_columns"]))
    return facts


def committee_for(version: int, views: Views) -> Committee:
    """The committee with which a model of this format predicts."""
    return Committee(views) if version > 2 else Format2Committee(views)
