"""The positions and time points within files, each as a field of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from askless.errors import AsklessError, MissingExtra
from askless.readers.images.evidence import Evidence
from askless.readers.images.fields import Field
from askless.readers.images.formats import ACQUISITION_ENDINGS, Scene
from askless.readers.images.formats.files import MOST_CHANNELS, parts_of, scenes_of
from askless.readers.images.formats.tiff import TiffFile
from askless.readers.request import Request
from askless.sources.account import Reason
from askless.sources.images import BadImage, Stack

MAY_HOLD_MANY = (*TiffFile.endings, *ACQUISITION_ENDINGS, ".gif", ".apng")
# Of more files, a sample is opened, and then any that is larger than all of those.
MOST_OPENED, MOST_SMALL_ONES_OPENED, SMALL_FILE = 20_000, 500, 1 << 17
SAMPLE = 200
STACKS_COMPARED = 5
# So few pages may well be channels that look alike.
FEWEST_PLANES = 5


def guess_stack(request: Request, paths: Sequence[str]) -> Stack:
    """What the pages are, in files of many that do not say."""
    earlier = request.context.earlier
    if given := request.options.stack or (earlier and earlier.stack):
        return given
    tiffs = [path for path in paths if path.lower().endswith(TiffFile.endings)]
    pages = {}
    for path in spread(tiffs, SAMPLE // 5):
        with suppress(AsklessError):
            scene = scenes_of(request.root / path)[0]
            if scene.is_plain_stack and not scene.are_slices:
                pages[path] = scene.planes
    if not pages:
        return "depth"
    counts, some = set(pages.values()), spread(list(pages), STACKS_COMPARED)
    stack: Stack = "depth"
    with suppress(BadImage):
        if len(counts) > 1:
            reason = "as their number varies"
        elif max(counts) > MOST_CHANNELS:
            reason = "as they are so many"
        elif max(counts) >= FEWEST_PLANES and (
            2 * sum(map(Evidence(request.root).do_pages_change_slowly, some)) > len(some)
        ):
            reason = "as each is much like the next"
        else:
            stack, reason = "channels", f"as each file has {max(counts)} that are few or unlike"
        what = "channels" if stack == "channels" else "depth planes, to be projected"
        request.account.assume(f"the pages of a TIFF are {what}", reason, "--stack")
    return stack


def with_scenes(
    fields: list[Field], stack: Stack, request: Request
) -> tuple[list[Field], dict[str, list[str]]]:
    """Also gives, for each image that is spread over several files, the others."""
    candidates = [f for f in fields if f.name.path.lower().endswith(MAY_HOLD_MANY)]
    scenes: dict[int, list[Scene]] = {}
    parts: dict[str, list[str]] = {}
    taken: set[str] = set()
    for field in _worth_opening(candidates, stack, request.root):
        if (path := field.name.path) in taken:
            continue
        try:
            scenes[id(field)] = scenes_of(request.root / path, stack)
            if len(field.paths) == 1 and path.lower().endswith((".ome.tif", ".ome.tiff")):
                parts[path] = _within(request.root, parts_of(request.root / path))
                taken.update(parts[path])
        except AsklessError as error:
            if isinstance(error, MissingExtra):
                raise
            request.account.leave_out(field.paths, Reason.UNREADABLE, str(error))
            scenes[id(field)] = []
    found = [
        each
        for field in fields
        if field.name.path not in taken
        for each in (_split(field, scenes[id(field)]) if id(field) in scenes else [field])
    ]
    described = [scene for each in scenes.values() for scene in each]
    is_said = any(guess.option == "--stack" for guess in request.account.assumptions)
    if deep := [s for s in described if s.planes > 1 and not (s.is_plain_stack and is_said)]:
        option = " (--stack)" * any(scene.is_plain_stack for scene in deep)
        most = max(scene.planes for scene in deep)
        request.account.notes.append(
            f"Up to {most} depth planes become their brightest projection{option}."
        )
    return found, parts


def spread(values: Sequence[str], count: int) -> list[str]:
    return list(values[:: -(-len(values) // count) or 1])


def _within(root: Path, files: set[Path]) -> list[str]:
    inside = (file for file in files if file.is_relative_to(root.resolve()))
    return [file.relative_to(root.resolve()).as_posix() for file in inside]


def _worth_opening(fields: list[Field], stack: Stack, root: Path) -> list[Field]:
    if (count := sum(len(field.layers) for field in fields)) <= MOST_SMALL_ONES_OPENED:
        return fields
    largest = 0
    for path in spread([field.name.path for field in fields], SAMPLE):
        with suppress(AsklessError):
            scenes = scenes_of(root / path, stack)
            first = scenes[0]
            if (
                len(scenes) > 1
                or first.times * first.planes > 1
                or first.channel_names
                or first.well
            ):
                return fields
            largest = max(largest, (root / path).stat().st_size)
    if count <= MOST_OPENED and (largest > SMALL_FILE or not largest):
        return fields
    return [field for field in fields if (root / field.name.path).stat().st_size > 1.2 * largest]


def _split(field: Field, scenes: list[Scene]) -> Iterator[Field]:
    """Their `site` and `time` number them within the file, where it has several."""
    seen: Counter[tuple[str | None, str | None]] = Counter()
    plates = {scene.plate for scene in scenes}
    for at, scene in enumerate(scenes):
        seen[scene.plate, scene.well] += 1
        site = str(seen[scene.plate, scene.well]) if len(scenes) > 1 else None
        for time in range(scene.times):
            moment = str(time + 1) if scene.times > 1 else None
            marks = [len(plates) > 1 and scene.plate, site and scene.well, site and f"s{site}"]
            marks.append(moment and f"t{moment}")
            layers = tuple(
                tuple(part._replace(scene=at, time=time if moment else None) for part in layer)
                for layer in field.layers
            )
            name = ":".join([field.id, *(mark for mark in marks if mark)])
            yield replace(field, id=name, layers=layers, scene=scene, site=site, time=moment)
