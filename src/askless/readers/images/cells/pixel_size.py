"""The width of each field's pixels: as the user says, as in the project, or as its file says."""

from askless.errors import counted
from askless.readers.images.formats.files import locate, scenes_of
from askless.readers.request import Request
from askless.sources.images import Layer


def given_pixel_size(request: Request) -> float | None:
    """The size that the user gave, now or when the project was made."""
    earlier = request.context.earlier
    return request.options.pixel_size or (earlier.pixel_size if earlier else None)


def pixel_size_of(layers: tuple[Layer, ...], request: Request) -> float | None:
    """In micrometres, for the field that these layers make."""
    if given := given_pixel_size(request):
        return given
    part = layers[0][0]
    return scenes_of(locate(request.root, part.path))[part.scene].pixel_size


def note_pixel_sizes(sizes: list[float | None], request: Request) -> None:
    """Record the assumption, given each field's size."""
    known = [size for size in sizes if size]
    if not known:
        return
    if request.options.pixel_size:
        why = "as asked"
    elif given_pixel_size(request):
        why = "as in the project"
    elif len(known) < len(sizes):
        why = f"as the files say for {len(known):,} of {counted(len(sizes), 'field')}"
    else:
        why = "as the files say"
    least, most = f"{min(known):.4g}", f"{max(known):.4g}"
    width = least if least == most else f"{least} to {most}"
    request.account.assume(f"a pixel is {width} micrometres wide", why, "--pixel-size")
