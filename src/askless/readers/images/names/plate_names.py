"""What to call each plate, from the folders and the prefix that set it apart."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

PLATE = re.compile(r"(?<![a-z])plate[ _-]?[a-z0-9]+", re.IGNORECASE)
# Folders that a microscope's software, or a person, puts between a plate and its files.
CONTAINER = re.compile(r"(raw[ _-]?)?(images?|imgs?|tiff?s?|data)|raw|projection", re.IGNORECASE)
MICROSCOPES_FOLDER = re.compile(r"Images?|Projection|TimePoint_\d+")
# Harmony adds this to a plate's barcode, and MetaXpress adds a folder for the date and the run.
MEASUREMENT = re.compile(r"__\d{4}-\d\d-\d\dT.*")
DATE = re.compile(r"\d{4}-\d\d-\d\d")

Plate = tuple[str, ...]


def without_containers(folders: Sequence[str]) -> Plate:
    """The folders, without any innermost ones that every plate could have."""
    kept = list(folders)
    while kept and CONTAINER.fullmatch(kept[-1]):
        kept.pop()
    return tuple(kept)


def plate_word(text: str) -> str:
    """The text as far as it says "plate" and its number."""
    match = PLATE.search(text)
    return text[: match.end()] if match else ""


def name_plates(
    plates: Sequence[Plate], prefixes: Sequence[str], root: Path
) -> tuple[dict[Plate, str], dict[str, list[str]]]:
    """The shortest names that tell the plates apart, and all else that each could be called."""
    path = root.resolve().parts[1:] or ("plate",)
    above = path[:-1] if len(path) > 1 and MICROSCOPES_FOLDER.fullmatch(path[-1]) else path
    own: dict[Plate, set[str]] = {plate: set() for plate in plates}
    for plate, prefix in zip(plates, prefixes, strict=True):
        own[plate].add(prefix)
    prefix_of = {plate: each.pop() if len(each) == 1 else "" for plate, each in own.items()}

    def shortest(plate: Plate) -> str:
        worded = [part for part in (*plate, prefix_of[plate]) if PLATE.search(part)]
        if worded and not MEASUREMENT.search(worded[-1]):
            is_a_folder = worded[-1] in plate
            return worded[-1] if is_a_folder else PLATE.findall(worded[-1])[0]
        parts = plate or above
        is_run = len(parts) > 2 and DATE.fullmatch(parts[-2]) and parts[-1].isdecimal()
        return MEASUREMENT.sub("", parts[-3 if is_run else -1])

    def last(count: int) -> Callable[[Plate], str]:
        return lambda plate: "/".join((above[-1], *plate)[-count:])

    for way in (shortest, *map(last, range(1, max(map(len, own)) + 2))):
        names = {plate: way(plate) for plate in own}
        if len(set(names.values())) == len(names):
            break
    aliases = {}
    for plate, name in names.items():
        parts = [*path[-4:], *plate, prefix_of[plate]]
        words = [match.group() for part in parts for match in PLATE.finditer(part)]
        parts += [*(MEASUREMENT.sub("", part) for part in parts), *words]
        aliases[name] = [part for part in dict.fromkeys(parts) if part]
    return names, aliases
