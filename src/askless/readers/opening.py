"""From whatever the user hands over to a source, with the account of how it was read."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from askless.errors import AsklessError, counted, listing
from askless.readers import unsupported
from askless.readers.cellprofiler.exports import export_of_object_file
from askless.readers.explaining import explaining
from askless.readers.images.formats import IMAGE_ENDINGS
from askless.readers.in_memory import from_memory
from askless.readers.options import ReadOptions
from askless.readers.plate_maps import read_plate_map
from askless.readers.registry import READERS, Reader
from askless.readers.request import Context, Request
from askless.readers.scanning import is_zarr, scan
from askless.readers.tables.dialects import recognise
from askless.readers.tables.files import open_files, table_endings
from askless.readers.tables.plugins import plugin_for
from askless.readers.texts import TEXT_ENDINGS
from askless.screen.plate_maps import join_plate_map
from askless.sources import Source
from askless.sources.account import Account, Reason


def open_source(
    data: Any, options: ReadOptions | None = None, context: Context | None = None
) -> Source:
    if isinstance(data, Source):
        return data
    options = options or ReadOptions()
    context = context or Context()
    paths = paths_in(data)
    for place in filter(None, (*paths, options.images, options.masks, options.plate_map)):
        if not os.path.exists(place):  # noqa: PTH110 - Path.exists raises on a name too long
            raise AsklessError(f"There is no file {str(place)[:200]}; check the path.")
    source = _read(paths, options, context) if paths else from_memory(data)
    if not len(source) or not source.columns:
        raise AsklessError(f"{source.name} has no rows of data; give it at least one.")
    if source.settings is None and (idle := options.for_folders_of_images):
        raise AsklessError(f"{source.name} is not a folder of images; leave out {listing(idle)}.")
    if source.images is None and source.named and "id" not in source.reserved:
        source = recognise(source, options)
    if file := options.plate_map or context.remembered_map:
        return with_plate_map(source, file, bool(options.plate_map), options.encoding)
    return source


def with_plate_map(
    source: Source, file: Path, must_fit: bool, encoding: str | None = None
) -> Source:
    with explaining(file):
        source = join_plate_map(source, read_plate_map(file, encoding), file.name, must_fit)
    source.inputs = [*source.inputs, file]
    return source


def paths_in(data: Any) -> list[Path]:
    """The paths that `data` is, if any. Strings in a list are texts unless all name data files."""
    if isinstance(data, str | os.PathLike):
        return [Path(data)]
    if not isinstance(data, list | tuple):
        return []
    endings = (*table_endings(), *IMAGE_ENDINGS, *TEXT_ENDINGS)
    if all(
        isinstance(each, os.PathLike) or (isinstance(each, str) and each.lower().endswith(endings))
        for each in data
    ):
        return list(map(Path, data))
    return []


def _read(paths: list[Path], options: ReadOptions, context: Context) -> Source:
    with explaining(paths[0]):
        if len(paths) == 1 and (export := export_of_object_file(paths[0])):
            image_table, object_name = export
            paths = [image_table]
            options = replace(options, table=options.table or object_name)
        request = _request(paths, options, context)
        claims = [(reader, reader.claim(request)) for reader in READERS]
        sure = [(reader, claimed) for reader, claimed in claims if reader.is_sure(claimed)]
        reader, claimed = sure[0] if sure else max(claims, key=lambda each: len(each[1]))
        if len(paths) == 1 and paths[0].is_file() and not sure and reader.kind != "images":
            _refuse_unsupported(request.paths)
            source = open_files(paths, options, context.shelf)  # As CSV, whatever its ending.
            request.use(request.paths)
        else:
            _check_claim(request, claimed)
            source = reader.read(request, claimed)
            _say_which_kind(request, reader, claims)
    _close_account(request)
    request.account.include(source.account)
    source.account = request.account
    return source


def _request(paths: list[Path], options: ReadOptions, context: Context) -> Request:
    if len(paths) == 1 and paths[0].is_dir() and not is_zarr(paths[0]):
        root = paths[0]
        starts = [""]
    else:
        whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 - links stay links
        root = Path(os.path.commonpath([path.parent for path in whole]))
        starts = [path.relative_to(root).as_posix() for path in whole]
    account = Account()
    found = scan(root, starts, account)
    request = Request(root, found, options, context, account)
    if options.plate_map and len(found) > 1:
        own = Path(os.path.relpath(options.plate_map.resolve(), root.resolve())).as_posix()
        request.paths = [path for path in found if path != own]
        account.files_read += len(found) - len(request.paths)
    return request


def _refuse_unsupported(paths: list[str]) -> None:
    for path in paths:
        if (advice := unsupported.advice_for(path)) and not plugin_for(Path(path)):
            raise AsklessError(f"askless does not read {path}, which is in a format for {advice}.")


def _check_claim(request: Request, claimed: list[str]) -> None:
    """What can't be read is not passed over for a few files that came with it."""
    images = request.ending_with(tuple(unsupported.IMAGES))
    if len(images) > len(claimed) or not claimed:
        _refuse_unsupported(images or request.paths)
    if not claimed:
        raise AsklessError(
            f"{request.root} holds no tables, images or text files; name a folder with some."
        )


def _say_which_kind(
    request: Request, chosen: Reader, claims: list[tuple[Reader, list[str]]]
) -> None:
    placed = request.used | {file.path for file in request.account.left_out}
    for reader, claimed in claims:
        rivals = len(set(claimed) - placed)
        if reader is not chosen and 2 * rivals > len(request.used):
            request.account.assume(
                f"read as {chosen.kind}",
                f"though {counted(rivals, 'file')} could be read as {reader.kind}",
                "name the files themselves to choose",
            )


def _close_account(request: Request) -> None:
    """Every file is then either read, or left out once, under one reason."""
    account = request.account
    offered = set(request.paths)
    reasons = {file.path: file for file in reversed(account.left_out)}
    account.left_out = [file for path, file in sorted(reasons.items()) if path not in request.used]
    for path in sorted(offered - request.used - set(reasons)):
        advice = unsupported.advice_for(path)
        account.leave_out([path], Reason.UNSUPPORTED if advice else Reason.OTHER_KIND, advice or "")
    account.files_read += len(offered & request.used)
