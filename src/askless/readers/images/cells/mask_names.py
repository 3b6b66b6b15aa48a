"""Giving each field its own mask, by their names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from askless.readers.images.cells.mask_stacks import MaskPages
from askless.readers.images.fields import Field
from askless.readers.images.names.name import stem_of
from askless.sources.account import Account

MASK_WORDS = re.compile(
    r"[_ .-]?(cp[_ -])?(masks?|labels?|seg|objects|simple segmentation|object identities)$",
    re.IGNORECASE,
)
MASK_FOLDER = re.compile(r"(cp_)?masks?|labels?|seg(mentations?)?", re.IGNORECASE)
IMAGE_FOLDER = re.compile(r"images?|imgs?|raw", re.IGNORECASE)
# Words that say what a file is, and not which field it is of. A mask with any other word that its
# image lacks may be of another sample, and is not paired.
KIND_OF_FILE = re.compile(
    r"masks?|label(s|l?ed)?|lbl|seg(mented|mentations?)?|objects?|instances?|annotations?|cells?"
    r"|nuclei|nucleus|man|manual|track|gt|truth|pred(ictions?)?|cp|cellpose|stardist|ilastik|ome"
)
# A well such as E34, or else a run of letters or of digits.
WORD = re.compile(r"(?<![A-Za-z])[A-Z]\d\d?(?!\d)|[^\W\d_]+|\d+")


class Called(NamedTuple):
    folders: frozenset[str]
    """Its folders, without those that only say that they hold images or masks."""
    name: str

    @classmethod
    def of(cls, stem: str) -> Called:
        *folders, name = stem.split("/")
        telling = (
            f for f in folders if not (MASK_FOLDER.fullmatch(f) or IMAGE_FOLDER.fullmatch(f))
        )
        return cls(frozenset(telling), name)

    @property
    def words(self) -> list[str]:
        """In lower case, and numbers without the zeros in front."""
        found = WORD.findall(" ".join([*sorted(self.folders), self.name]))
        return [str(int(word)) if word.isdecimal() else word.casefold() for word in found]


def assign_masks(
    fields: Sequence[Field], masks: dict[Path, str], account: Account
) -> list[MaskPages | None]:
    """Each field's mask. That of a time point may be a part of the mask of its whole film."""
    names = [_names_of(field) for field in fields]
    films = [_names_of_film(field) for field in fields]
    own, of_films = _by_name(names, masks), _by_name(films, masks)
    if not any(own) and not any(of_films):
        own, of_films = _by_words(names, masks), _by_words(films, masks)
        for field, file, of_film in zip(fields, own, of_films, strict=True):
            if example := file or of_film:
                reading = f"{example.name} is the mask of {field.id}, and so on"
                account.assume(reading, "as their names fit in no other way", "--masks")
                break
    found: list[MaskPages | None] = []
    for field, file, of_film in zip(fields, own, of_films, strict=True):
        if file:
            found.append(MaskPages(file))
        else:
            found.append(MaskPages.of_frame(of_film, field) if of_film else None)
    return found


def _by_name(called: list[tuple[Called, ...]], masks: dict[Path, str]) -> list[Path | None]:
    """A mask is named after its field or one of the field's files. Among namesakes, their folders
    must say which is whose."""
    by_name: dict[str, list[tuple[frozenset[str], Path]]] = defaultdict(list)
    for file, path in masks.items():
        folders, name = Called.of(stem_of(path))
        # An image's own name may end in such a word.
        for each in dict.fromkeys([MASK_WORDS.sub("", name), name]):
            by_name[each].append((folders, file))
    owners: dict[str, set[tuple[Called, ...]]] = defaultdict(set)
    for names in called:
        for _, name in names:
            owners[name].add(names)

    def mask_of(names: tuple[Called, ...]) -> Path | None:
        for folders, name in names:
            namesakes = by_name.get(name, [])
            found = [file for own, file in namesakes if own == folders]
            if not found and len(owners[name]) == 1:
                found = [file for own, file in namesakes if own <= folders or folders <= own]
                found = found if len(found) == 1 else []
            if found:
                return found[0]
        return None

    return list(map(mask_of, called))


def _by_words(called: list[tuple[Called, ...]], masks: dict[Path, str]) -> list[Path | None]:
    """Pair names such as t007 and man_seg007, by the words that tell the fields apart. A field has
    a mask only if the two are alone in having those words."""
    words = {names[0]: names[0].words for names in called if names}
    if not words:
        return [None] * len(called)
    shared = set.intersection(*map(set, words.values()))

    def key_of(own: list[str]) -> tuple[str, ...]:
        return tuple(word for word in own if word not in shared)

    telling = {word for own in words.values() for word in own} - shared
    by_key: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for file, path in masks.items():
        every = Called.of(stem_of(path)).words
        own = [word for word in every if word in telling or not KIND_OF_FILE.fullmatch(word)]
        if own or len(words) == 1:
            by_key[key_of(own)].append(file)
    fields_with = Counter(map(key_of, words.values()))

    def mask_of(name: Called) -> Path | None:
        key = key_of(words[name])
        return by_key[key][0] if fields_with[key] == len(by_key[key]) == 1 else None

    return [mask_of(names[0]) if names else None for names in called]


def _names_of(field: Field) -> tuple[Called, ...]:
    """What the field's own mask may be called. A field that is one of a file's scenes or times goes
    only by its id, such as scan_s2 for scan.czi:s2."""
    if marks := _marks_of(field):
        return (_with_marks(field, marks),)
    return tuple(Called.of(text) for text in (field.id, *map(stem_of, field.paths)))


def _names_of_film(field: Field) -> tuple[Called, ...]:
    """What the mask of all the time points may be called, if the field is one of them."""
    if field.layers[0][0].time is None:
        return ()
    others = _marks_of(field)[:-1]
    of_files = () if others else tuple(Called.of(stem_of(path)) for path in field.paths)
    return (_with_marks(field, others), *of_files)


def _marks_of(field: Field) -> list[str]:
    """What the field's id adds to its file's name, such as s2 and t3."""
    added = field.id.count(":") - field.layers[0][0].path.count(":")
    return field.id.split(":")[-added:] if field.scene and added > 0 else []


def _with_marks(field: Field, marks: list[str]) -> Called:
    head = field.id.rsplit(":", len(_marks_of(field)))[0]
    stem = stem_of(head) if head == field.layers[0][0].path else head
    return Called.of("_".join([stem, *marks]))
