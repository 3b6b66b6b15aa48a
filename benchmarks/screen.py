"""How a real screen is read, and how long that takes. See docs/benchmarks.md."""

import io
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np
import polars as pl
import tifffile
from PIL import Image

from askless import AsklessError, Project
from askless.readers import open_source
from askless.screen import Well
from benchmarks.common import fresh_file, parser, report
from benchmarks.speed.timing import command, serving

Rows = Iterator[list[Any]]

STARDIST_COUNTS = {"A01": 350, "A06": 242, "A12": 225}
NAMERS = {
    "Opera": lambda w, c: f"r{w.row:02}c{w.column:02}f01p01-ch{c}sk1fk1fl1.tiff",
    "ImageXpress": lambda w, c: (
        f"x_{w}_s1_w{c}{w.column:02}A1B2C3-F1{c}1-4222-A333-0123456789AB.tif"
    ),
    "Yokogawa CV": lambda w, c: f"x_{w}_T0001F001L01A0{c}Z01C0{c}.tif",
    "CQ1": lambda w, c: f"W{w.column:04}F0001T0001Z001C{c}.tif",
    "IN Cell": lambda w, c: f"A - {w.column}(fld 1 wv {['TL - One', 'TL - Two'][c - 1]}).tif",
    "Cellomics": lambda w, c: f"x_050116_{w}f00d{c - 1}.TIF",
    "a folder for each channel": lambda w, c: f"channel{c}/{w}.tif",
}


def first_question(screen: Path, scratch: Path) -> Rows:
    options = "--plate-map", screen.with_name("translocation-map.csv")
    times, peaks = [], []
    for turn in range(3):
        start = time.perf_counter()
        with serving(screen, *options, "--project", scratch / str(turn), peaks=peaks) as url:
            step = {"page": "p", "do": "look", "wants": 1}
            httpx.post(url.replace("/?", "/api/step?"), json=step, trust_env=False, timeout=60)
            times.append(time.perf_counter() - start)
    yield ["`label`, to the first question", f"{np.median(times):.1f} s, {max(peaks):.2f} GiB"]


def cells(screen: Path, scratch: Path) -> Rows:
    own = open_source(screen).frame(["well", "x", "y", "area"])
    for well, count in STARDIST_COUNTS.items():
        yield [f"Cells in {well}; StarDist's count", f"{len(own.filter(well=well))}; {count}"]
    own, same = own.filter(pl.col("well").is_in(STARDIST_COUNTS)), 0
    for maker, namer in NAMERS.items():
        for well in map(Well.parse, STARDIST_COUNTS):
            for channel in (1, 2):
                pixels = tifffile.imread(
                    next(screen.glob(f"Channel{3 - channel}-{well.column:02}-*"))
                )
                (file := scratch / maker / namer(well, channel)).parent.mkdir(
                    exist_ok=True, parents=True
                )
                tifffile.imwrite(file, pixels.astype("u2") * 16)
        same += open_source(scratch / maker).frame(own.columns).equals(own)
    yield [
        "The same cells under other names, channels swapped, in 16 bits",
        f"{same} of {len(NAMERS)}",
    ]


def nuclear_channel(screen: Path, scratch: Path) -> Rows:
    """With one field to go by. In the positive wells, both channels are in the nuclei."""
    found = []
    for file in sorted(screen.glob("Channel1-*")):
        try:
            source = open_source([file, file.with_name(file.name.replace("l1", "l2"))])
            found.append(source.settings.nuclei)
        except AsklessError:
            found.append(None)
    counts = "; ".join(str(found.count(each)) for each in ("Channel2", None, "Channel1"))
    yield ["The nuclear channel from each well alone: right; asks; wrong", counts]


def controls(screen: Path, scratch: Path) -> Rows:
    """The expert is simulated: nuclear is where GFP is brighter in the nucleus than around it."""
    gaps = []
    for seed in range(3):
        project = Project(screen, plate_map=screen.with_name("translocation-map.csv"), seed=seed)
        for _ in range(40):
            ratio = project.cells(item := project.ask())["Channel1_nucleus_to_cytoplasm"][0]
            project.tell(item[0], "nuclear" if ratio > 0.5 else "cytoplasmic")
        shares = project.counts(["control", "well"]).filter(pl.col("class") == "nuclear")
        positive, negative = (
            shares.filter(control=kind)["share"] for kind in ("positive", "negative")
        )
        gaps.append(100 * (positive.min() - negative.max()))
    yield [
        "After 40 simulated answers, lowest positive less highest negative control",
        f"{min(gaps):.0f} points",
    ]


def names(screen: Path, scratch: Path) -> Rows:
    truth = pl.read_csv(screen.with_name("bbbc021-names.csv.gz"))
    tifffile.imwrite(content := io.BytesIO(), np.zeros((8, 8), "u2"))
    for folder, *files in truth.select("folder", "dapi", "tubulin", "actin").rows():
        (scratch / folder).mkdir(parents=True, exist_ok=True)
        for name in files:
            (scratch / folder / name).write_bytes(content.getvalue())
    start, found = time.perf_counter(), open_source(scratch).frame()
    took, site = time.perf_counter() - start, pl.col("dapi").str.extract(r"_s(\d)_w")
    truth = truth.with_columns(pl.format("{}/{}", "folder", "dapi").alias("w1 file"), site=site)
    right = truth.join(found, ["w1 file", "plate", "well", "site"], "semi").height
    yield [
        "BBBC021's fields with the right plate, well and site",
        f"{right:,} of {len(truth):,}, in {took:.0f} s",
    ]


def photographs(screen: Path, scratch: Path) -> Rows:
    (scratch / "photos").mkdir()
    for at in range(30):
        Image.new("RGB", (4000, 3000), (at * 8, 20, 30)).save(scratch / "photos" / f"{at}.jpg")
    yield ["`init` of thirty 12-megapixel photographs", command("init", scratch / "photos")]


def main() -> None:
    args, rows = parser(__doc__).parse_args(), []
    for part in (first_question, cells, nuclear_channel, controls, names, photographs):
        with TemporaryDirectory() as scratch:
            rows += part(args.data / "screens" / "translocation", Path(scratch))
    report(fresh_file(args.out, "screen.md"), "screen", ["A real screen", ""], rows)


if __name__ == "__main__":
    main()
