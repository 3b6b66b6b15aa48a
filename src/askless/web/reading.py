"""How the data was read, in the sections of the Data view."""

import re
from dataclasses import asdict, replace

from askless.project import OpenProject
from askless.project.summary import learnt_in_words, reading, unused_in_words
from askless.results import Reading
from askless.sources.account import Account, Assumption
from askless.web.cards import Json
from askless.web.settings import CONTROLS, control_for

MOST_FILES_LISTED = 2000
# The first flag in an assumption's option, and any value that it suggests.
FLAG = re.compile(r"--(?:no-)?([a-z-]+)(?: (.+))?")


def sections(project: OpenProject) -> Json:
    found, datasets = reading(project), project.items.datasets
    accounts = [dataset.account for dataset in datasets]
    said = {sentence for account in accounts for sentence in account.sentences()}
    said.update(found["changes"])
    counts = [line for each in accounts for line in Account(each.counts).sentences()]
    left_out = (Account(left_out=a.left_out, rows_left_out=a.rows_left_out) for a in accounts)
    return {
        "alerts": found["alerts"] + found["changes"],
        "found": counts + [note for each in accounts for note in each.notes + each.on_plate_map],
        "assumptions": _assumptions(project, found),
        "learnt": learnt_in_words(found) + [note for note in found["notes"] if note not in said],
        "unused": [line for each in left_out for line in each.sentences()] + unused_in_words(found),
        "files": found["files_left_out"][:MOST_FILES_LISTED],
    }


def _assumptions(project: OpenProject, found: Reading) -> list[Json]:
    """A row for each option: what was assumed or chosen, and a control or else some advice."""
    first = project.items.datasets[0]
    words: dict[str, list[str]] = {}
    suggested: dict[str, str] = {}
    if first.record.images:
        words["cells"] = []
        if first.record.images.cells:
            words["segmenter"] = [_on_the_segmenter(found)]
    for guess in found["guesses"]:
        assumption = Assumption(**guess)
        flag = FLAG.match(assumption.option)
        option = flag[1].replace("-", "_") if flag else assumption.option
        words.setdefault(option, []).append(_sentence(f"{assumption.reading}, {assumption.reason}"))
        if flag and flag[2]:
            suggested[option] = flag[2]
    if first.record.images and not words["cells"]:
        each = "cell in the images" if first.record.images.cells else "whole image"
        words["cells"] = [f"Each {each} is an item."]
    if first.record.images and first.record.images.cells:
        words.setdefault("pixel_size", ["The files give no scale, so sizes are in pixels."])
    for option in CONTROLS:
        if option in first.record.options:
            words.setdefault(option, [f"{CONTROLS[option].title}, as you chose."])

    rows = []
    for option, sentences in words.items():
        row: Json = {"option": option, "words": " ".join(sentences), "control": None, "advice": ""}
        if option in CONTROLS and first.made_from:
            control = control_for(option, first, found)
            row["control"] = asdict(
                replace(control, example=suggested.get(option, control.example))
            )
        else:
            row["advice"] = _advice(option)
        rows.append(row)
    return rows


def _on_the_segmenter(found: Reading) -> str:
    if found["has_masks"]:
        return "No segmenter is used, as the cells come from masks."
    if (quality := found["outline_quality"]) is None:
        return "The segmenter finds the cells' outlines."
    return f"The segmenter puts the quality of its outlines at {quality:.2f}, where 1 is perfect."


def _advice(option: str) -> str:
    if option == "masks":
        return "For other masks, run askless update with --masks. Or choose a segmenter."
    if " " in option:  # It is advice already.
        return _sentence(f"in a new project, {option}")
    return f"To change this, start a new project with --{option.replace('_', '-')}."


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
