"""How well cells are outlined, untaught and taught, and how quickly. See docs/benchmarks.md."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from askless import Segmenter
from askless.arrays import Array
from askless.segmentation.network.masks import best_overlaps, renumbered
from benchmarks.common import fresh_file, parser, report
from benchmarks.speed.timing import command

CELLS_OUTLINED = (30, 100)
# A patch is taken only if it leaves the expert's work within this multiple of what was planned.
LEEWAY = 1.2


def true_mask(folder: Path, image: str) -> Array:
    with Image.open(folder / "masks" / Path(image).with_suffix(".png").name) as file:
        return renumbered(np.asarray(file))


def f1(folder: Path, found: dict[str, Array]) -> float:
    """A cell is found if its outline and the true one share over half of their joint area."""
    matched = objects = 0
    for image, mask in found.items():
        truth = true_mask(folder, image)
        matched += int((best_overlaps(truth, mask) > 0.5).sum())
        objects += int(truth.max() + renumbered(mask).max())
    return 2 * matched / objects


def teach(folder: Path, is_quick: bool) -> list[str]:
    """One set's row. Every other field is taught on, and the rest are judged."""
    files = sorted((folder / "images").iterdir())
    segmenter, unseen = Segmenter(files[::2]), files[1::2]
    figures = [segmenter.quality(), f1(folder, segmenter.predict(unseen))]
    outlined, waits, finishes = 0, [], []
    patch = segmenter.ask()
    for planned in CELLS_OUTLINED[:1] if is_quick else CELLS_OUTLINED:
        while patch and outlined < planned:
            right = true_mask(folder, patch.image)[patch.box]
            work = max(int(renumbered(right).max()), 1)
            if outlined + work > LEEWAY * planned:
                break
            start = time.perf_counter()
            segmenter.tell(patch, right)
            patch = segmenter.ask()
            waits.append(time.perf_counter() - start)
            outlined += work
        start = time.perf_counter()
        segmenter.predict(unseen[:1])
        finishes.append(time.perf_counter() - start)
        figures.append(f1(folder, segmenter.predict(unseen)))
    times = [f"{max(waits, default=0):.1f} s", f"{max(finishes):.0f} s"]
    return [folder.name, *(f"{each:.2f}" for each in figures), *times]


def speed(screen: Path) -> list[str]:
    """The whole command is timed, with its start and the writing of the masks."""
    with TemporaryDirectory() as scratch:
        run = command("segment", screen, "-o", Path(scratch, "masks"))
        pixels = 0
        for file in Path(scratch, "masks").rglob("*.tif"):
            with Image.open(file) as mask:
                pixels += mask.width * mask.height
    return [f"{pixels / run.seconds / 1e6:.1f}", str(run)]


def main() -> None:
    args = parser(__doc__).parse_args()
    file = fresh_file(args.out, "outlines.md")
    sets = sorted(each for each in (args.data / "fields").iterdir() if each.is_dir())
    taught = [f"{count} cells" for count in (CELLS_OUTLINED[:1] if args.quick else CELLS_OUTLINED)]
    header = ["Set", "Its own estimate", "Untaught", *taught, "Longest wait", "Finishing"]
    report(file, "F1 of the outlines", header, [teach(each, args.quick) for each in sets])
    header = ["Million pixels a second", "`askless segment`"]
    report(file, "A real screen", header, [speed(args.data / "screens" / "translocation")])


if __name__ == "__main__":
    main()
