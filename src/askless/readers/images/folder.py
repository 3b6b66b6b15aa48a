"""A folder of images as items: each file, each field, or each cell of each field."""

from collections import Counter
from contextlib import suppress

from askless.arrays import thinned
from askless.errors import AsklessError, MissingExtra
from askless.readers.images.cells.items import as_cells
from askless.readers.images.cells.masks import find_masks
from askless.readers.images.cells.pixel_size import given_pixel_size
from askless.readers.images.cells.segmenter import settle_segmentation
from askless.readers.images.channels import (
    Channels,
    find_channels,
    like_earlier,
    with_every_channel,
)
from askless.readers.images.evidence import Evidence
from askless.readers.images.fields import Field
from askless.readers.images.formats import ACQUISITION_ENDINGS, IMAGE_ENDINGS, Scene
from askless.readers.images.formats.files import MOST_CHANNELS, scenes_of
from askless.readers.images.items import as_whole_images, no_image
from askless.readers.images.loading import FileImages, has_equal_colours
from askless.readers.images.names import companions
from askless.readers.images.names.grouping import group
from askless.readers.images.names.name import natural, read_names
from askless.readers.images.names.places import names_wells, place_fields
from askless.readers.images.names.stains import NUCLEAR_STAIN
from askless.readers.images.scenes import kind_of_stack, with_scenes
from askless.readers.request import Request
from askless.sources import Source
from askless.sources.account import IMAGES_KEY, Reason
from askless.sources.images import Stack
from askless.sources.settings import ImageSettings

SMALLEST_FIELD = 300
# So many fields are opened to find the usual size and channels; fewer, if each is several files.
FIELDS_PROBED = 9
FIELDS_OF_FILES_PROBED = 3
MOST_FIELDS_TRIED = 1000
NAMES_SEARCHED_FOR_WELLS = 500


def claim(request: Request) -> list[str]:
    # A Zarr store is a folder, and its name may have no ending.
    unended = (path for path in request.paths if "." not in path[-6:])
    stores = (path for path in unended if (request.root / path).is_dir())
    return sorted({*request.ending_with(IMAGE_ENDINGS), *stores})


def is_sure(paths: list[str]) -> bool:
    return any(path.lower().endswith(ACQUISITION_ENDINGS) for path in paths)


def read(request: Request, paths: list[str]) -> Source:
    options, account, earlier = request.options, request.account, request.context.earlier
    paths = companions.without_thumbnails(paths, request)
    paths = companions.without_cellpose_output(paths, request)
    paths, masks = find_masks(paths, request)
    if not paths:
        raise AsklessError(f"{request.root} holds masks and no images; name the images' folder.")
    pattern = options.pattern or _earlier_pattern(paths, earlier)
    names, naming = read_names(paths, pattern)
    if pattern:
        account.leave_out((name.path for name in names if not name.span), Reason.UNMATCHED)
        names = [name for name in names if name.span]
    given = options.channels or (earlier.channels_given if earlier else [])
    grouping = group(names, naming, Evidence(request.root), given, account)
    stack: Stack = "depth"
    if options.stack or not grouping.channels:
        stack = kind_of_stack(request, paths, list(masks))
    fields, parts = with_scenes(grouping.fields, stack, request)
    for field in fields:
        field.id = field.id or request.root.resolve().name
    images = request.context.rules.images(
        request.root, ["file"], stack=stack, is_file_a_stain=bool(grouping.channels)
    )
    usual = _usual_scene(fields, images, stack, request)
    images.is_grey = _are_grey(fields, images, usual, given, request)
    were_colours = images.is_grey and usual.channels == 3
    if were_colours:
        account.assume("the images have one channel", "as their three are equal", "--channels")
        usual = usual._replace(channels=1, is_colour=False)
    channels = find_channels(fields, grouping.channels, usual.channels, usual.is_colour, request)
    channels.were_colours = were_colours
    is_segmented = _are_segmented(fields, usual, channels, bool(masks), request)
    channels = like_earlier(channels, fields, request, must=is_segmented)
    may_be_crops = not is_segmented and not _is_large(usual)
    aliases = place_fields(fields, naming, request, may_be_crops)
    images.names = channels.names if channels.are_named else []
    if grouping.channels:
        named = channels.names if channels.are_files else grouping.channels
        images.files = [f"{name} file" for name in named]
    has_plain_stacks = any(field.scene and field.scene.is_plain_stack for field in fields)
    settings = ImageSettings(
        channels=images.names,
        cells=is_segmented,
        has_masks=bool(masks),
        pattern=pattern,
        stack=stack if has_plain_stacks else None,
        wells=options.wells,
        channels_given=given,
        is_grey=images.is_grey,
        pixel_size=given_pixel_size(request),
        rules=request.context.rules.number,
    )
    if request.context.wants_fields:
        if channels.are_files:
            fields = with_every_channel(fields, channels, request)
        source, fields = as_whole_images(fields, images, request)
        source.segmentation = settle_segmentation(fields, images, channels, settings, request)
    elif is_segmented:
        fields.sort(key=lambda field: [*map(natural, field.place), natural(field.id)])
        source, fields = as_cells(fields, images, channels, masks, settings, request)
    else:
        source, fields = as_whole_images(fields, images, request)
        if options.is_about_measuring:
            account.notes.append("Whole images have no use for --pixel-size or --border-cells.")
    for field in fields:
        for path in field.paths:
            request.use([path, *parts.get(path, ())])
    account.counts = _counts(fields, usual, is_screen=is_segmented or channels.are_files)
    source.settings = settings
    source.plate_aliases = aliases
    return source


def _earlier_pattern(paths: list[str], earlier: ImageSettings | None) -> str | None:
    """The project's own pattern, unless the new files are named otherwise."""
    if earlier and earlier.pattern:
        with suppress(AsklessError):
            read_names(paths[:1000], earlier.pattern)
            return earlier.pattern
    return None


def _usual_scene(fields: list[Field], images: FileImages, stack: Stack, request: Request) -> Scene:
    """The size and channels that most of a few fields have."""
    found = []
    trouble = None
    for field in [*thinned(fields, FIELDS_PROBED), *fields[:MOST_FIELDS_TRIED]]:
        try:
            scene = field.scene or scenes_of(request.root / field.name.path, stack)[0]
            if len(field.layers) > 1 or not request.context.rules.trusts_described_channels:
                count = images.read(field.layers).shape[2]
                scene = scene._replace(
                    channels=count,
                    is_colour=scene.is_colour and len(field.layers) == 1 and count == 3,
                )
            found.append(scene._replace(channels=min(scene.channels, MOST_CHANNELS)))
        except MissingExtra:
            raise
        except AsklessError as error:
            trouble = trouble or str(error)
        if len(found) >= (FIELDS_OF_FILES_PROBED if len(field.layers) > 1 else FIELDS_PROBED):
            break
    if not found:
        raise no_image(request, trouble)
    channels = Counter(scene.channels for scene in found).most_common(1)[0][0]
    alike = sorted((s for s in found if s.channels == channels), key=lambda s: s.height * s.width)
    return alike[len(alike) // 2]


def _are_grey(
    fields: list[Field], images: FileImages, usual: Scene, given: list[str], request: Request
) -> bool:
    """Whether the fields have one channel, though some may have been saved with three equal ones.
    Three channels that have names, from the files or `given` by the user, stay three."""
    if not request.context.rules.merges_equal_channels or len(given) > 1:
        return False
    if usual.channels not in (1, 3) or len(fields[0].layers) > 1:
        return False
    if request.context.earlier:
        return request.context.earlier.is_grey
    if usual.channels == 3 and any(usual.channel_names) and not usual.is_colour:
        return False
    for field in thinned(fields, FIELDS_PROBED):
        with suppress(AsklessError):
            pixels = images.read(field.layers)
            if pixels.shape[2] > 1 and not has_equal_colours(pixels):
                return False
    return True


def _is_large(scene: Scene) -> bool:
    return min(scene.height, scene.width) >= SMALLEST_FIELD


def _are_segmented(
    fields: list[Field], usual: Scene, channels: Channels, has_masks: bool, request: Request
) -> bool:
    """Large images in several stains are fields of many cells, if a microscope named them."""
    options, earlier = request.options, request.context.earlier
    if request.context.wants_fields or options.segmenter is not None:
        return True
    if options.cells is not None or options.masks or options.nuclei or options.diameter:
        return options.cells is not False
    if earlier and earlier.has_masks and not has_masks:
        raise AsklessError("The project's cells came from masks; give these theirs with --masks.")
    if earlier:
        return earlier.cells
    if has_masks or request.context.segmenter:
        return True
    has_stains = usual.channels > 1 and not usual.is_colour
    texts = [field.name.text for field in fields[:NAMES_SEARCHED_FOR_WELLS]]
    has_wells = any(field.scene and field.scene.well for field in fields) or names_wells(texts)
    is_screen = has_wells or any(map(NUCLEAR_STAIN.search, channels.names))
    is_named_like_a_field = channels.are_files or channels.are_named or is_screen
    size = f"{usual.width:,} x {usual.height:,} pixels"
    if _is_large(usual) and has_stains and is_named_like_a_field:
        reading = "fields are segmented into cells"
        request.account.assume(reading, f"as they are {size}", "--no-cells")
        return True
    if has_stains or is_screen:
        if _is_large(usual):
            why = "as none is named like a field in several stains"
        else:
            why = f"as they are only about {size}"
        request.account.assume("the images are left whole", why, "--cells")
    return False


def _counts(fields: list[Field], usual: Scene, is_screen: bool) -> dict[str, int]:
    wells = {(field.plate, field.well) for field in fields if field.well}
    counts = {"plate": len({plate for plate, _ in wells}), "well": len(wells)} if wells else {}
    is_one_a_place = len({field.place for field in fields}) == len(fields)
    are_fields = is_one_a_place if wells else is_screen
    counts["field" if are_fields else IMAGES_KEY] = len(fields)
    if (times := len({field.time for field in fields} - {None})) > 1:
        counts["time point"] = times
    if not usual.is_colour:
        counts["channel"] = usual.channels
    return counts
