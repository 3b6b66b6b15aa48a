"""The account of how a project's data was read, as a plain dict and in words."""

from collections.abc import Sequence
from typing import Any

from askless.errors import counted, listing
from askless.project.batch import Batch
from askless.sources.account import Account
from askless.sources.unused import Unused


def reading_of(batches: Sequence[Batch], columns: dict[str, Any]) -> dict[str, Any]:
    """`columns` is the account of which of them are features."""
    whole, first = Account(), batches[0]
    for batch in batches:
        whole.include(batch.account)
    images = first.record.get("images") or {}
    return {
        "features": [name for names in columns["kinds"].values() for name in names],
        "filled": {},
        "notes": [sentence for batch in batches for sentence in batch.account.sentences()],
        "columns": first.record["columns"],
        **{key: columns.get(key, []) for key in ("kinds", "left_out", "models", "normalised_by")},
        "found": {f"{noun.replace(' ', '_')}s": n for noun, n in first.account.counts.items()},
        "channels": images.get("channels", []),
        "nuclei": images.get("nuclei"),
        "guesses": [
            {"reading": guess.reading, "reason": guess.reason, "option": guess.option}
            for guess in whole.guesses
        ],
        "losses": whole.losses(),
        "files_read": whole.files_read,
        "files_left_out": [
            {"path": file.path, "reason": file.reason.value, "detail": file.detail}
            for file in whole.left_out
        ],
    }


def undecoded_note(count: int) -> str:
    return f"{count:,} pictures can't be decoded, and count as average ones."


def in_words(reading: dict[str, Any]) -> list[str]:
    """The notes, and then what is learnt from."""
    lines = list(reading["notes"])
    for kind, names in reading["kinds"].items():
        which = f" in {counted(len(names), 'column')}: {listing(names)}"
        lines.append(f"Learning from {kind}{'' if kind == 'pictures' else which}.")
    if reading["models"]:
        lines.append(f"Embeddings come from {listing(reading['models'])}.")
    reasons: dict[str, list[str]] = {}
    for name, why in reading["left_out"].items():
        reasons.setdefault(why, []).append(name)
    reasons.pop(Unused.ABOUT_THE_IMAGE, None)  # askless made these columns itself.
    lines += [f"Left out ({why}): {listing(names, 8)}." for why, names in reasons.items()]
    if filled := reading["filled"]:
        gaps = (f"{count:,} in {name}" for name, count in filled.items())
        lines.append(f"Filled cells that hold no finite number with the median: {listing(gaps)}.")
    return lines
