"""The account of how a project's data was read, as a plain dict and in words."""

from collections.abc import Sequence

import numpy as np

from askless.compat.reading import segmenter_name
from askless.errors import DataChanged, counted, listing
from askless.features import ColumnRoles
from askless.project.data.dataset import Dataset
from askless.project.guesses.giving import guess_notes
from askless.project.network import network_notes
from askless.project.open_project import OpenProject
from askless.readers.scanning import scan
from askless.readers.tables.files import table_endings
from askless.results import Reading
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


def reading(project: OpenProject) -> Reading:
    items = project.items
    found, roles = reading_of(items.datasets, items.fit.roles), items.fit.roles
    try:
        items.check()
        items.load_transform()
        gaps = project.gaps if project.state.pool.is_whole else np.zeros(1)
    except DataChanged as error:
        gaps, found["changes"] = np.zeros(1), [str(error)]
    if "pictures" in roles.kinds and (count := items.transform.undecoded(gaps)):
        found["notes"].append(undecoded_note(count))
    found["notes"] += network_notes(project)
    found["notes"] += guess_notes(project.state.guesses, len(items))
    found["notes"] += _on_the_names(project)
    counts = zip(roles.kinds.get("numbers", []), gaps.tolist(), strict=False)
    found["filled"] = {name: count for name, count in counts if count}
    found["changes"] += _files_beside(project)
    found["notes"] += found["changes"]
    return found


def reading_of(datasets: Sequence[Dataset], roles: ColumnRoles) -> Reading:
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
        "segmenter": segmenter_name(images),
        "outline_quality": images.quality,
        "alerts": whole.alerts,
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


def _on_the_names(project: OpenProject) -> list[str]:
    if not (names := project.names):
        return []
    what = "names and descriptions" if project.state.descriptions else "names"
    return [
        f"Texts are compared with the {what} of {len(names.wordings):,} classes (--no-use-names)."
    ]


def _files_beside(project: OpenProject) -> list[str]:
    """A note on tables that have appeared in the folder that the project was made from."""
    datasets = project.items.datasets
    folders = [origin for origin in datasets[0].made_from if origin.is_dir()]
    if not folders or not datasets[0].can_change:
        return []
    had = {file.resolve() for dataset in datasets for file in dataset.inputs}
    endings = table_endings()
    files = (each / path for each in folders for path in scan(each, [""], Account()))
    new = [f.name for f in files if f.name.endswith(endings) and f.resolve() not in had]
    if not new:
        return []
    return [f"New beside the data, and not in the project: {listing(new)}; see `askless add`."]


def undecoded_note(count: int) -> str:
    return f"{count:,} images can't be decoded, and count as average ones."


def in_words(reading: Reading) -> list[str]:
    """The notes, and then what is learnt from and what is not."""
    return reading["notes"] + learnt_in_words(reading) + unused_in_words(reading)


def learnt_in_words(reading: Reading) -> list[str]:
    lines = []
    for kind, names in reading["kinds"].items():
        if kind == "pictures":
            lines.append("Learning from images.")
        else:
            columns = f"{counted(len(names), 'column')}: {listing(names)}"
            lines.append(f"Learning from {kind} in {columns} (--ignore).")
    if reading["models"]:
        lines.append(f"Embeddings come from {listing(reading['models'])}.")
    if filled := reading["filled"]:
        gaps = (f"{count:,} in {name}" for name, count in filled.items())
        lines.append(f"Filled cells that hold no finite number with the median: {listing(gaps)}.")
    return lines


def unused_in_words(reading: Reading) -> list[str]:
    reasons: dict[str, list[str]] = {}
    for name, why in reading["left_out"].items():
        reasons.setdefault(why, []).append(name)
    reasons.pop(Unused.ABOUT_THE_IMAGE, None)  # askless made these columns itself.
    return [
        f"Not learnt from ({why}): {listing(names, 8)}{OVERRULED_BY.get(why, ' (--use)')}."
        for why, names in reasons.items()
    ]
