"""The account of how a project's data was read, as a plain dict and in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from askless.errors import DataChanged, counted, listing
from askless.features import ColumnRoles
from askless.project.data.dataset import Dataset
from askless.project.guesses.giving import guess_notes
from askless.project.open_project import OpenProject
from askless.project.updates.adding import files_beside
from askless.sources.account import Account
from askless.sources.settings import ImageSettings
from askless.sources.unused import Unused

# Any other column that is not learnt from can be named in --use.
OVERRULED_BY: dict[str, str] = {
    Unused.IDS: " (--id)",
    Unused.ANSWERS: " (--label)",
    Unused.GUESSES: " (--guesses)",
    Unused.GROUPS: " (--normalise-by)",
    Unused.IGNORED: " (--ignore)",
    Unused.LIKE_ANSWERS: "; --label takes one as answers, and --use learns from it",
}


def reading(project: OpenProject) -> dict[str, Any]:
    items = project.items
    found, roles = reading_of(items.datasets, items.fit.roles), items.fit.roles
    try:
        items.check()
        gaps = project.gaps if project.state.pool.is_whole else np.zeros(1)
    except DataChanged as error:
        gaps, found["changes"] = np.zeros(1), [str(error)]
    if "pictures" in roles.kinds and (count := items.transform.undecoded(gaps)):
        found["notes"].append(undecoded_note(count))
    found["notes"] += _on_the_network(project) + guess_notes(project) + _on_the_names(project)
    counts = zip(roles.kinds.get("numbers", []), gaps.tolist(), strict=False)
    found["filled"] = {name: count for name, count in counts if count}
    found["changes"] += files_beside(project)
    found["notes"] += found["changes"]
    return found


def reading_of(datasets: Sequence[Dataset], roles: ColumnRoles) -> dict[str, Any]:
    whole, first = Account(), datasets[0]
    for dataset in datasets:
        whole.include(dataset.account)
    images = first.record.images or ImageSettings()
    return {
        "features": roles.features,
        "kinds": roles.kinds,
        "left_out": {name: why.value for name, why in roles.left_out.items()},
        "filled": {},
        "models": roles.models,
        "normalised_by": roles.normalised_by,
        "controls": roles.controls,
        "notes": [sentence for each in datasets for sentence in each.account.sentences()]
        + roles.notes,
        "changes": [],
        "columns": first.record.columns,
        "found": {f"{noun.replace(' ', '_')}s": n for noun, n in first.account.counts.items()},
        "channels": images.channels,
        "nuclei": images.nuclei,
        "diameter": images.diameter,
        "has_masks": images.has_masks,
        "guesses": [
            {"reading": each.reading, "reason": each.reason, "option": each.option}
            for each in whole.assumptions
        ],
        "losses": whole.losses(),
        "rows_left_out": dict(whole.rows_left_out),
        "files_read": whole.files_read,
        "files_left_out": [
            {"path": file.path, "reason": file.reason.value, "detail": file.detail}
            for file in whole.left_out
        ],
    }


def _on_the_network(project: OpenProject) -> list[str]:
    items = project.items
    if not (choice := items.fit.roles.network) or not choice.is_default:
        return []
    if not (network := items.transform.network):
        return [f"The network {choice.name} is to join, as the images extra is there (--network)."]
    in_full = f"to save time; --network {choice.name} runs it in full"
    if network.distilled:
        return [
            f"The network ran on {network.images:,} pictures, and is imitated on all, {in_full}."
        ]
    patches = network.vectors.patches
    return [f"The network looked at {patches} patches of each picture, {in_full}."] * bool(patches)


def _on_the_names(project: OpenProject) -> list[str]:
    if not (names := project.names):
        return []
    what = "names and descriptions" if project.state.descriptions else "names"
    return [
        f"Texts are compared with the {what} of {len(names.wordings):,} classes (--no-use-names)."
    ]


def undecoded_note(count: int) -> str:
    return f"{count:,} pictures can't be decoded, and count as average ones."


def in_words(reading: dict[str, Any]) -> list[str]:
    """The notes, and then what is learnt from."""
    lines = list(reading["notes"])
    for kind, names in reading["kinds"].items():
        which = f" in {counted(len(names), 'column')}: {listing(names)}"
        lines.append(f"Learning from {kind}{'' if kind == 'pictures' else f'{which} (--ignore)'}.")
    if reading["models"]:
        lines.append(f"Embeddings come from {listing(reading['models'])}.")
    reasons: dict[str, list[str]] = {}
    for name, why in reading["left_out"].items():
        reasons.setdefault(why, []).append(name)
    reasons.pop(Unused.ABOUT_THE_IMAGE, None)  # askless made these columns itself.
    for why, names in reasons.items():
        lines.append(
            f"Not learnt from ({why}): {listing(names, 8)}{OVERRULED_BY.get(why, ' (--use)')}."
        )
    if filled := reading["filled"]:
        gaps = (f"{count:,} in {name}" for name, count in filled.items())
        lines.append(f"Filled cells that hold no finite number with the median: {listing(gaps)}.")
    return lines
