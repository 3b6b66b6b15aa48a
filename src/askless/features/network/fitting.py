"""How much of a network to run, and what to make of its vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from askless.arrays import Floats, Indices
from askless.errors import AsklessError, NetworkWarning, warn
from askless.execution import Progress, one_thread
from askless.features.images import Batch, some_of
from askless.features.morphology import Morphology
from askless.features.network import running
from askless.features.network.choice import NetworkChoice
from askless.features.network.distilling import Distilled
from askless.features.network.joined import Joined
from askless.features.network.kept import KeptVectors
from askless.features.network.vectors import NetworkVectors
from askless.features.pretrained import ModelFiles
from askless.features.transform import Transform
from askless.rows import Rows
from askless.sources import Source

# The patches that the default network may look at. Two cores take under three minutes over these.
BUDGETS = {"cpu": 360_000, "cuda": 10**15}
BUDGET_OF_OTHER_GPUS = 4_000_000
ALL_PATCHES = 256
FEWEST_PATCHES = 64
# So many images are run a second time, turned, to learn how turning changes a vector.
IMAGES_TURNED = 200
IMAGES_FOR_AXES = 1500
AXES = 80
# With fewer, an axis fits the pool's own images alone, and new ones look strange on it.
ROWS_FOR_AN_AXIS = 4


class Plan(NamedTuple):
    patches: int | None
    images: int
    """How many the network runs on. If they are not all, a stand-in is distilled from them."""


def plan(count: int, passes: int, device: str, earlier: Joined | None = None) -> Plan:
    """What the default network can afford for `count` images.

    The vectors that an `earlier` network of the project has made cost nothing again.
    """
    budget = BUDGETS.get(device, BUDGET_OF_OTHER_GPUS)
    turned_too = min(count, IMAGES_TURNED)
    patches = int(np.clip(budget // (passes * (count + turned_too)), FEWEST_PATCHES, ALL_PATCHES))
    if earlier and not earlier.distilled:
        own = earlier.vectors.patches
        if (count - earlier.images) * passes * (own or ALL_PATCHES) <= budget:
            return Plan(own, count)
    affordable = budget // (passes * patches)
    images = min(count, max(affordable - IMAGES_TURNED, affordable // 2))
    return Plan(patches if patches < ALL_PATCHES else None, images)


def can_be_had(choice: NetworkChoice) -> bool:
    """Whether the network loads. If not, that is an error if it was named, and else a warning."""
    try:
        running.load_runner(_files(choice))
    except AsklessError as error:
        if not choice.is_default:
            raise
        warn(
            [f"Going without {choice.name}, which --network none does for good. {error}"],
            NetworkWarning,
        )
        return False
    return True


def _files(choice: NetworkChoice) -> ModelFiles:
    if not choice.version:
        return ModelFiles.as_they_are(choice.name, "images")
    files = ModelFiles(choice.name, choice.version, "images")
    files.check()
    return files


def fit_network(
    choice: NetworkChoice,
    transform: Transform,
    sources: Sequence[Source],
    cheap: Rows,
    kept: KeptVectors,
    progress: Progress,
    earlier: Joined | None = None,
) -> Joined:
    """Run the network, and fit what turns its vectors into features.

    `cheap` has the `transform`'s features for all the sources. This sets the total of `progress`.
    """
    files = _files(choice)
    runner = running.load_runner(files)
    vectors = _vectors_for(files, runner.side, transform, sources[0], earlier)
    chosen = Plan(None, len(cheap))
    if choice.is_default:
        chosen = plan(len(cheap), vectors.passes, runner.device, earlier)
    vectors = replace(vectors, patches=chosen.patches)
    is_distilled = chosen.images < len(cheap)
    progress.total = (chosen.images + min(chosen.images, IMAGES_TURNED)) * vectors.passes

    def run(rows: Indices, turn: bool = False) -> Floats:
        parts = _taken(sources, rows)
        return np.vstack([vectors.encode(part, kept, progress, turn) for part in parts])

    # A row's place in this order does not depend on how many rows there are, so most of the sample
    # stays the same when the pool grows.
    order = np.argsort(np.random.default_rng(0).random(len(cheap)))
    rows = np.sort(order[: chosen.images if is_distilled else IMAGES_FOR_AXES])
    some = np.sort(order[: min(len(rows), IMAGES_TURNED)])
    found = run(rows)
    changes = np.nan_to_num(run(some, turn=True) - found[np.searchsorted(rows, some)])
    is_readable = ~np.isnan(found[:, 0, 0])
    found, rows = found[is_readable], rows[is_readable]
    with one_thread():
        axes = [_steady_axes(found[:, at], changes[:, at]) for at in range(vectors.passes)]
    joined = Joined(vectors, found.mean(axis=0), np.stack(axes), chosen.images, kept=kept)
    if is_distilled:
        joined.distilled = Distilled.fit(cheap[rows], joined.projected(found))
    elif transform.normaliser:
        joined.normaliser = transform.normaliser.like(
            sources[0], lambda part: joined.encode(part, progress)
        )
    return joined


def join_at_once(
    choice: NetworkChoice, transform: Transform, sources: Sequence[Source], cheap: list[Floats]
) -> list[Floats]:
    """Join the network to the `transform` of data that no project keeps, if it can be had.

    `cheap` has each source's features so far, and the result has the network's beside them.
    """
    if not can_be_had(choice):
        return cheap
    progress = Progress(f"Running {choice.name}")
    joined = fit_network(choice, transform, sources, np.vstack(cheap), KeptVectors(), progress)
    transform.network = joined
    return [
        joined.adapted_to(source)(source, features, progress)
        for source, features in zip(sources, cheap, strict=True)
    ]


def _vectors_for(
    files: ModelFiles, largest: int, transform: Transform, source: Source, earlier: Joined | None
) -> NetworkVectors:
    """How the images are prepared for the network, with a side of at most `largest`.

    An `earlier` network's settings hold if they still suit, so that what it kept is of use.
    """
    own = next(encoder for encoder in transform.encoders if isinstance(encoder, Morphology))
    sides = filter(None, Batch.of(some_of(source)).each(lambda pixels: max(pixels.shape[:2])))
    side = int(np.clip(2 * np.ceil(np.quantile(list(sides), 0.75) / 2), 16, largest))
    if earlier and earlier.vectors.white.shape == own.white.shape:
        was = earlier.vectors
        is_alike = was.is_colour == own.is_colour and np.allclose(was.white, own.white, rtol=0.3)
        if is_alike and 1 / 1.5 < side / was.side < 1.5 and was.model == files.name:
            return was
    return NetworkVectors(own.columns, own.white, files.name, files.version, own.is_colour, side)


def _taken(sources: Sequence[Source], rows: Indices) -> Iterator[Source]:
    """The part of each source that has some of these rising rows, counted through them all."""
    for source in sources:
        own = rows[(rows >= 0) & (rows < len(source))]
        if len(own):
            yield source.take(own)
        rows = rows - len(source)


def _steady_axes(vectors: Floats, changes: Floats) -> Floats:
    """Principal axes, once the directions in which turning an image moves it have been shrunk.

    This gains as much as averaging over eight turns and flips, which costs eight times as much.
    """
    variances, directions = np.linalg.eigh((changes.T @ changes).astype(float))
    shrinking = directions / np.sqrt(variances.clip(0) / (variances.mean() + 1e-30) + 1)
    steady = (vectors - vectors.mean(axis=0)) @ shrinking
    axes = np.linalg.eigh(steady.T @ steady)[1][:, ::-1]
    return (shrinking @ axes[:, : min(AXES, max(len(vectors) // ROWS_FOR_AN_AXIS, 1))]).astype("f4")
