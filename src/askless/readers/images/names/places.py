"""Each field's plate, well, site and time. No two fields are ever given the same four."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from askless.errors import AsklessError, listing
from askless.readers.images.fields import Field
from askless.readers.images.metadata import plate_columns_beside
from askless.readers.images.names import plate_names
from askless.readers.images.names.microscopes import Naming
from askless.readers.images.names.name import GUID, STRUCK, Span, natural, stem_of, strike, tidy
from askless.readers.request import Request
from askless.screen import PLATE_SHAPES, Well
from askless.sources.account import Reason

WELL = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=[Ww]ell)|(?<=WELL))"
    r"([rR]\d\d?[cC]\d\d?|(?:A[A-F]|[A-Z])[ -]{0,3}\d{1,3}(?:\.[a-d][1-4])?|[a-p]\d\d)(?!\d)"
)
SITE = re.compile(r"(?<![A-Za-z])(?i:site|field|fld|fov|position|pos|xy|s|f)[ _-]?(\d+)")
TIME = re.compile(
    r"(?<![A-Za-z0-9])(?:(?i:timepoint|time|tp|t)[ _-]?(\d+)(?![\d:])"
    r"|(?:(?i:day)[ _-]?|d)(\d+)(?=[^/]*$)|(\d+d\d+h\d+m|\d+(?:h|hr|min))(?![A-Za-z])(?=[^/]*$))"
)
CROP = re.compile(r"\d")
# Alone before a number, these more often mean a field, a plate, a channel or a day than a row.
LIKELIER_TO_MEAN_ELSE = {"F": 3, "P": 2, "C": 1, "D": 1}
LAST_USUAL_ROW = 16
LAST_USUAL_COLUMN = 24
MOST_PARTS_LIKE_A_WELL = 6


@dataclass(slots=True)
class _Rest:
    """What a field's name says besides its well, site and time."""

    folders: tuple[str, ...]
    prefix: str
    suffix: str
    is_prefix_the_plate: bool


def names_wells(texts: Sequence[str]) -> bool:
    return any(_well_spans(texts))


def place_fields(
    fields: list[Field], naming: Naming | None, request: Request, may_be_crops: bool
) -> dict[str, list[str]]:
    """Fill in the places, and take out of `fields` any that is a copy. Gives the other names that
    each plate goes by. Images that `may_be_crops` of a field can share its place."""
    texts = [_without_guids(field.name.text) for field in fields]
    stated = _stated_wells(fields, request)
    spans = [field.name.span for field in fields]
    if not any(stated):
        stated = _wells_in_files(fields)
        spans = [None] * len(fields)
        if 2 * sum(map(bool, stated)) <= len(fields):
            spans = _well_spans(texts)
            stated = [
                str(well) if well else None for well in map(_well_at, texts, spans, strict=True)
            ]
    remains = []
    for field, text, well, span in zip(fields, texts, stated, spans, strict=True):
        field.well = well
        remains.append(_read_site_and_time(field, text, span, naming))
    for part in ("site", "time"):
        if 2 * sum(getattr(field, part) is not None for field in fields) <= len(fields):
            for field in fields:
                setattr(field, part, None)
    if not any(stated):
        return {}
    placed = [
        (field, _rest_of(field, text, span, naming))
        for field, text, span in zip(fields, remains, spans, strict=True)
        if field.well
    ]
    if unplaced := [field.id for field in fields if not field.well]:
        request.account.notes.append(f"{len(unplaced):,} name no well: {listing(unplaced)}.")
    if not request.options.pattern:
        _without_folders_of_treatments(placed)
    plates = _plates(placed)
    copies = _set_apart(placed, plates, may_be_crops, request)
    names, aliases = plate_names.name_plates(
        plates, [rest.prefix for _, rest in placed], request.root
    )
    for (field, _), plate in zip(placed, plates, strict=True):
        field.plate = names[plate]
    fields[:] = [field for field in fields if id(field) not in copies]
    _keep_from_earlier_plates(fields, aliases, request)
    if not (naming and naming.is_own):
        _say_where_from(fields, naming, any(spans), request)
    return aliases


def _say_where_from(
    fields: list[Field], naming: Naming | None, is_in_names: bool, request: Request
) -> None:
    if not is_in_names:
        origin = "the files' metadata"
    elif naming:
        origin = f"{naming.maker} names"
    else:
        origin = "the files' names"
    first = next(field for field in fields if field.well)
    where = f'well {first.well} on the plate "{first.plate}"'
    if first.site:
        where = f"site {first.site} of {where}"
    reading = f"plates and wells come from {origin}"
    request.account.assume(reading, f"so {first.id} is {where}", "--pattern")


def _well_at(text: str, span: Span | None) -> Well | None:
    return Well.parse(text[slice(*span)]) if span else None


def _without_guids(text: str) -> str:
    return strike(text, [match.span() for match in GUID.finditer(text)]) if "-" in text else text


def _stated_wells(fields: list[Field], request: Request) -> list[str | None]:
    """Each field's well, as a microscope's pattern or the user's gives it."""

    def as_written(groups: dict[str, str]) -> str:
        return groups.get("index") or groups.get("well") or ""

    written = (as_written(field.name.groups) for field in fields)
    numbers = [int(text) for text in written if text.isdecimal()]
    columns = _plate_columns(max(numbers), fields[0].name.path, request) if numbers else 0

    def well_of(groups: dict[str, str]) -> str | None:
        text = as_written(groups)
        if text.isdecimal():
            row, column = divmod(int(text) - 1, columns)
            return str(Well(row + 1, column + 1))
        if {"row", "column"} <= groups.keys():
            return str(Well.at(groups["row"], groups["column"]) or groups["row"] + groups["column"])
        return str(Well.parse(text) or text) or None

    return [well_of(field.name.groups) if field.name.groups else None for field in fields]


def _plate_columns(last: int, path: str, request: Request) -> int:
    """How many wells make a row, where names number the wells."""
    earlier = request.context.earlier
    if size := request.options.wells or (earlier and earlier.wells):
        if last > size:
            raise AsklessError(f"The names number wells up to {last}; give --wells that many.")
        return PLATE_SHAPES[size][1]
    if columns := plate_columns_beside(request, Path(path)):
        return columns
    size = next((size for size in (96, 384, 1536) if size >= last), None)
    if size is None:
        raise AsklessError(
            f"The names number wells up to {last}, which no plate has; see --pattern."
        )
    request.account.assume(
        f"the wells are numbered along the rows of a {size}-well plate",
        f"the smallest that has a well {last}",
        "--wells",
    )
    return PLATE_SHAPES[size][1]


def _wells_in_files(fields: list[Field]) -> list[str | None]:
    """Each field's well, from a plate's metadata or from the names of a file's positions."""
    if any(field.scene and field.scene.well for field in fields):
        return [field.scene.well if field.scene else None for field in fields]
    if not any(field.scene for field in fields):
        return [None] * len(fields)
    names = [field.scene.name if field.scene and field.site else "" for field in fields]
    wells = list(map(_well_at, names, _well_spans(names), strict=True))
    is_position = {well.row_name for well in wells if well} <= {"P", "F"}
    return [str(well) if well and not is_position else None for well in wells]


def _well_spans(texts: Sequence[str]) -> list[Span | None]:
    """Where each text names its well. Of several parts that could, it is the same one in each: the
    one that most looks like a plate when they are all seen together."""
    found = [list(WELL.finditer(text))[::-1] for text in texts]

    def merit(slot: int) -> tuple[float, ...] | None:
        """How well the texts' `slot`th matches from the end make a plate; None if they don't."""
        matches = [each[slot] for each in found if len(each) > slot]
        written = Counter(match[1] for match in matches)
        wells = {text: well for text in written if (well := Well.parse(text))}
        valid = sum(written[text] for text in wells)
        if 2 * valid <= len(texts) or valid < 0.9 * len(matches):
            return None
        rows = {well.row for well in wells.values()}
        sample = next(iter(wells))
        is_spelt_out = re.match(r"[rR]\d+[cC]", sample)
        if len(rows) == 1 and not is_spelt_out:
            is_folder = "/" in matches[0].string[matches[0].end() :]
            if sample.islower() or min(rows) > LAST_USUAL_ROW or (sample[0] == "P" and is_folder):
                return None
            if max(well.column for well in wells.values()) > LAST_USUAL_COLUMN:
                return None
        doubt = LIKELIER_TO_MEAN_ELSE.get(sample[0], 0) if len(rows) == 1 else 0
        return len(rows), -doubt, len(wells), -slot

    merits = {slot: score for slot in range(MOST_PARTS_LIKE_A_WELL) if (score := merit(slot))}
    if not merits:
        return [None] * len(texts)
    best = max(merits, key=merits.__getitem__)
    return [
        each[best].span() if len(each) > best and Well.parse(each[best][1]) else None
        for each in found
    ]


def _read_site_and_time(field: Field, text: str, span: Span | None, naming: Naming | None) -> str:
    """Fill in the field's site and time, and give the text without them. A site or time that the
    field has already is a number within its file, and is joined on."""
    if span:
        text = strike(text, [span])
    is_own_pattern = naming and naming.is_own
    for part, pattern in (("site", SITE), ("time", TIME)):
        value = field.name.groups.get(part)
        matches = [] if is_own_pattern else list(pattern.finditer(text))
        if matches:
            last = matches[-1]
            if part == "site":  # Text before a microscope's own pattern names the plate.
                is_prefix = field.name.span and span and last.end() <= span[0]
                counts = value is None and not is_prefix
            else:  # A folder of time points counts even beside a time in the name.
                counts = value is None or "/" in text[last.end() :]
            if counts:
                number = next(filter(None, last.groups()))
                value = _joined(number, value)
                text = strike(text, [last.span()])
        if value or getattr(field, part):
            setattr(field, part, _joined(value, getattr(field, part)))
    return text


def _rest_of(field: Field, text: str, span: Span | None, naming: Naming | None) -> _Rest:
    groups = field.name.groups
    start = span[0] if span else len(text)
    folder, _, prefix = text[:start].rpartition("/")
    folders = [part for part in tidy(folder + STRUCK).split("/") if part]
    folders += filter(None, [groups.get("plate"), field.scene and field.scene.plate])
    prefix = re.sub(r"(?i)[_ -]*well$", "", tidy(prefix + STRUCK))
    if "plate" in groups:
        prefix = ""
        folders = [part for part in folders if part != groups["plate"]]
        folders.append(groups["plate"])
    counts = bool(naming and naming.is_prefix_the_plate and field.name.span)
    return _Rest(tuple(folders), prefix, tidy(text[start:] + STRUCK), counts or span is None)


def _joined(*parts: str | None) -> str | None:
    return ".".join(str(int(p)) if p.isdecimal() else p for p in filter(None, parts)) or None


def _without_folders_of_treatments(placed: list[tuple[Field, _Rest]]) -> None:
    """Folders such as DMSO and taxol, which share no well, are parts of one plate."""
    wells = {(plate_names.without_containers(rest.folders), field.well) for field, rest in placed}
    folders = {own for own, _ in wells}
    are_words = all(
        len(own) == 1 and re.fullmatch(r"(?i)(?!.*plate)\D{2,}", own[0]) for own in folders
    )
    if len(folders) > 1 and are_words and len(wells) == len({well for _, well in wells}):
        for _, rest in placed:
            rest.folders = ()


def _plates(placed: list[tuple[Field, _Rest]]) -> list[tuple[str, ...]]:
    """For each field, what sets its plate apart: its folders, and its prefix where that counts."""
    by_folder: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, (_, rest) in enumerate(placed):
        by_folder[plate_names.without_containers(rest.folders)].append(at)
    plates: list[tuple[str, ...]] = [()] * len(placed)
    for folders, members in by_folder.items():
        own = [placed[at] for at in members]
        prefixes = _recurring([rest.prefix for _, rest in own], [field.well for field, _ in own])
        counts = (
            all(rest.is_prefix_the_plate for _, rest in own)
            or len({field.place for field, _ in own}) < len(own)
            or all(map(plate_names.PLATE.search, prefixes))
        )
        if all(map(plate_names.PLATE.search, (rest.prefix for _, rest in own))):
            named = [plate_names.plate_word(rest.prefix) for _, rest in own]
            prefixes = [max(pair, key=len) for pair in zip(prefixes, named, strict=True)]
            counts = True
        for at, prefix in zip(members, prefixes, strict=True):
            plates[at] = (*folders, prefix) if counts and len(set(prefixes)) > 1 else folders
    return plates


def _recurring(prefixes: list[str], wells: list[str | None]) -> list[str]:
    """As much of each prefix as recurs over wells, so without any running number."""
    pairs = set(zip(prefixes, wells, strict=True))
    parts = {prefix: re.split(r"(?=[_ -])", prefix) for prefix, _ in pairs}
    least = min(1.5, len(set(wells)))
    for length in range(max(map(len, parts.values())), 0, -1):
        starts = {prefix: "".join(each[:length]) for prefix, each in parts.items()}
        if len({(starts[prefix], well) for prefix, well in pairs}) >= least * len(
            set(starts.values())
        ):
            return [starts[prefix] for prefix in prefixes]
    return [""] * len(prefixes)


def _set_apart(
    placed: list[tuple[Field, _Rest]],
    plates: list[tuple[str, ...]],
    may_be_crops: bool,
    request: Request,
) -> set[int]:
    """Tell apart the fields that still share a place. Gives the identities of mere copies."""

    def sharing() -> list[list[int]]:
        members: dict[object, list[int]] = defaultdict(list)
        for at, (field, _) in enumerate(placed):
            if id(field) not in copies:
                members[plates[at], field.place].append(at)
        return list(members.values())

    copies: set[int] = set()
    for members in sharing():
        stems: dict[str, Field] = {}
        for field in sorted((placed[at][0] for at in members), key=lambda f: ".tif" not in f.id):
            is_a_file = len(members) > 1 and field.id == field.name.path
            if is_a_file and stems.setdefault(stem_of(field.id), field) is not field:
                request.account.leave_out(field.paths, Reason.COPY)
                copies.add(id(field))
    groups = sharing()
    if all(len(members) == 1 for members in groups):
        return copies
    if all(field.site is None for field, _ in placed):
        for members in groups:
            ordered = sorted(members, key=lambda at: natural(placed[at][0].id))
            for number, at in enumerate(ordered, 1):
                placed[at][0].site = str(number)
        request.account.assume(
            "the images of a well are numbered as its sites", "in name order", "--pattern"
        )
        return copies
    shared = [placed[at] for members in groups if len(members) > 1 for at in members]
    if may_be_crops and all(CROP.search(f"{rest.prefix} {rest.suffix}") for _, rest in shared):
        return copies
    # What is left of the names must mark whole runs of the plate, as _before and _after do.
    rests = [
        rest.suffix if rest.prefix in plate else f"{rest.prefix} {rest.suffix}".strip()
        for (_, rest), plate in zip(placed, plates, strict=True)
    ]
    runs = set(zip(rests, (field.well for field, _ in placed), strict=True))
    wells = Counter(rest for rest, _ in runs)
    least = min(2, len({well for _, well in runs}))
    if min(wells.values()) >= least:
        plates[:] = [
            (*plate, rest) if rest else plate for plate, rest in zip(plates, rests, strict=True)
        ]
    if clash := next((members for members in sharing() if len(members) > 1), None):
        one, other = (placed[at][0] for at in clash[:2])
        raise AsklessError(
            f"{one.paths[0]} and {other.paths[0]} both read as well {one.well}, site {one.site} of"
            " one plate; move one away, or say what sets them apart with --pattern."
        )
    return copies


def _keep_from_earlier_plates(
    fields: list[Field], aliases: dict[str, list[str]], request: Request
) -> None:
    """A plate that would lie over one that the project has is another plate of the same name."""
    taken = request.context.taken_places
    earlier = {place[0] for place in taken}
    for plate in sorted({f.plate or "" for f in fields if (f.plate, f.well, f.site) in taken}):
        above = [part for part in request.root.resolve().parts[:0:-1] if part != plate]
        options = ["/".join([*above[:depth][::-1], plate]) for depth in range(1, len(above) + 1)]
        options.append(f"{plate} ({len(earlier) + 1})")
        name = next(option for option in options if option not in earlier)
        aliases[name] = [alias for alias in aliases.pop(plate) if alias != plate] + above[:1]
        request.account.assume(
            f"this plate is called {name}",
            f"as the project has those wells of {plate}",
            "--pattern",
        )
        for field in fields:
            field.plate = name if field.plate == plate else field.plate
