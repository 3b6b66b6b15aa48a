"""The positions and time points within files, each as a field of its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from askless.arrays import thinned
from askless.errors import AsklessError, MissingExtra
from askless.readers.images.cells.mask_stacks import is_a_film, pages_of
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
MOST_OPENED = 20_000
MOST_SMALL_ONES_OPENED = 500
SMALL_FILE = 1 << 17
SAMPLE = 200
STACKS_SAMPLED = 40
STACKS_COMPARED = 5
# So few pages may well be channels that look alike.
FEWEST_PLANES = 5


def kind_of_stack(request: Request, paths: Sequence[str], masks: Sequence[Path]) -> Stack:
    """What the pages are, in files that have several and do not say."""
    earlier = request.context.earlier
    if given := request.options.stack or (earlier and earlier.stack):
        return given
    tiffs = [path for path in paths if path.lower().endswith(TiffFile.endings)]
    pages = {}
    slices = set()
    for path in thinned(tiffs, STACKS_SAMPLED):
        with suppress(AsklessError):
            scene = scenes_of(request.root / path)[0]
            if scene.is_plain_stack and not scene.are_slices:
                pages[path] = scene.planes
            elif scene.is_plain_stack:
                slices.add(scene.planes)
    if by_masks := _by_the_masks(masks, {*pages.values(), *slices}, request):
        return by_masks
    if not pages:
        return "depth"
    counts = set(pages.values())
    some = thinned(list(pages), STACKS_COMPARED)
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
            stack = "channels"
            reason = f"as each file has {max(counts)} that are few or unlike"
        what = "channels" if stack == "channels" else "depth planes, to be projected"
        request.account.assume(f"the pages of a TIFF are {what}", reason, "--stack")
    return stack


def _by_the_masks(masks: Sequence[Path], counts: set[int], request: Request) -> Stack | None:
    """Masks with as many pages as their images, one of these `counts`, show what the pages are."""
    if not counts or not request.context.rules.reads_stacks_of_masks:
        return None
    votes = []
    for file in thinned(masks, STACKS_COMPARED):
        with suppress(AsklessError):
            planes = scenes_of(file)[0].planes
            if planes in counts and planes >= FEWEST_PLANES:
                votes.append(is_a_film(pages_of(file)))
    if not votes:
        return None
    if 2 * sum(votes) > len(votes):
        reason = "as their masks show no objects that swell and shrink from page to page"
        request.account.assume("the pages of a TIFF are time points", reason, "--stack")
        return "time"
    reading = "the pages of a TIFF are depth planes, to be projected"
    request.account.assume(reading, "as their masks hold solid objects", "--stack")
    return "depth"


def with_scenes(
    fields: list[Field], stack: Stack, request: Request
) -> tuple[list[Field], dict[str, list[str]]]:
    """A field for each scene and time point of each file. Also gives, for the first file of each
    image that is spread over several, the other files."""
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
    found: list[Field] = []
    for field in fields:
        if field.name.path not in taken:
            found += _split(field, scenes[id(field)]) if id(field) in scenes else [field]
    described = [scene for each in scenes.values() for scene in each]
    is_said = any(each.option == "--stack" for each in request.account.assumptions)
    if deep := [s for s in described if s.planes > 1 and not (s.is_plain_stack and is_said)]:
        option = " (--stack)" if any(scene.is_plain_stack for scene in deep) else ""
        most = max(scene.planes for scene in deep)
        request.account.notes.append(
            f"Up to {most} depth planes become their brightest projection{option}."
        )
    return found, parts


def _within(root: Path, files: set[Path]) -> list[str]:
    inside = (file for file in files if file.is_relative_to(root.resolve()))
    return [file.relative_to(root.resolve()).as_posix() for file in inside]


def _worth_opening(fields: list[Field], stack: Stack, root: Path) -> list[Field]:
    if (count := sum(len(field.layers) for field in fields)) <= MOST_SMALL_ONES_OPENED:
        return fields
    largest = 0
    for path in thinned([field.name.path for field in fields], SAMPLE):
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
    """The fields in one file. Where it has several, their `site` and `time` number them."""
    seen: Counter[tuple[str | None, str | None]] = Counter()
    plates = {scene.plate for scene in scenes}
    for at, scene in enumerate(scenes):
        seen[scene.plate, scene.well] += 1
        site = str(seen[scene.plate, scene.well]) if len(scenes) > 1 else None
        for time in range(scene.times):
            moment = str(time + 1) if scene.times > 1 else None
            marks = [scene.plate] if len(plates) > 1 else []
            if site:
                marks += [scene.well, f"s{site}"]
            if moment:
                marks.append(f"t{moment}")
            layers = tuple(
                tuple(part._replace(scene=at, time=time if moment else None) for part in layer)
                for layer in field.layers
            )
            name = ":".join([field.id, *(mark for mark in marks if mark)])
            yield replace(field, id=name, layers=layers, scene=scene, site=site, time=moment)
