"""A screen's result: on a real plate, on its brighter copy, in simulation, and at full size."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
import tifffile
from scipy.special import expit, logit

from askless import Model, Project
from askless.screen import Well
from askless.screen.hits import score_screen
from askless.screen.tallies import WellCounts
from benchmarks.common import fresh_file, parser, report
from benchmarks.speed.timing import command

Rows = Iterator[list[Any]]

RUNS, EC50 = 200, 9.0
NOISES = {
    "logit-normal": lambda rng, share: expit(logit(share) + rng.normal(0, 0.35, len(share))),
    "beta": lambda rng, share: rng.beta(60 * share, 60 * (1 - share)),
    "additive": lambda rng, share: (share + rng.normal(0, 0.025, len(share))).clip(0, 1),
    "no": lambda rng, share: share,
}


def real(screen: Path, scratch: Path) -> Rows:
    layout = pl.read_csv(file := screen.with_name("translocation-map.csv"))
    project = Project(screen, scratch / "p", plate_map=file, guesses="control", network="none")
    found = project.hits("positive")
    yield ["Z' from the control wells alone", f"{found['plates'][0]['z_prime']:.3f}"]
    for curve in found["curves"]:
        yield [
            f"EC50 of {curve['compound']}",
            "{ec50:.1f} ({low:.1f} to {high:.1f})".format(**curve),
        ]
    yield ["Its hits", found["plates"][0]["hits"]]
    yield from corrected(project, scratch)
    project.export_model(scratch / "model.npz")
    yield from brighter(screen, scratch, layout, {w["well"]: w["share"] for w in found["wells"]})
    roles, rng = layout["control"].to_numpy().copy(), np.random.default_rng(0)
    is_control = layout["control"].is_not_null().to_numpy()
    roles[is_control] = rng.permutation(roles[is_control])
    layout.with_columns(control=pl.Series(roles.tolist())).write_csv(scratch / "shuffled.csv")
    project.update(plate_map=scratch / "shuffled.csv")
    yield ["Z' with the roles shuffled", f"{project.hits('positive')['plates'][0]['z_prime']:.1f}"]


def corrected(project: Project, scratch: Path) -> Rows:
    """The expert is simulated: positive is where GFP is brighter in the nucleus than around it."""
    project.export(scratch / "cells.csv", columns=True)
    cells = pl.read_csv(scratch / "cells.csv", infer_schema_length=None)
    is_positive, plates = pl.col("Channel1_nucleus_to_cytoplasm") > 0.5, []
    for name, is_own in (("positive", is_positive), ("negative", ~is_positive)):
        for seed in range(3):
            missed = cells.filter(is_own, pl.col("label") != name)["id"].shuffle(seed)[:12]
            for item in missed:
                project.tell(item, name)
                plates += project.hits("positive")["plates"]
            for _ in missed:
                project.undo()
    z_primes, hits = ([plate[key] for plate in plates] for key in ("z_prime", "hits"))
    yield [
        "Z' and hits after 1 to 12 corrections of one class",
        f"{min(z_primes):.3f} to {max(z_primes):.3f}; {min(hits)} to {max(hits)}",
    ]


def brighter(screen: Path, scratch: Path, layout: pl.DataFrame, shares: dict[str, float]) -> Rows:
    """Two in three of the other wells get a positive control's field."""
    positives, origin = layout.filter(control="positive")["well"].to_list(), {}
    for at, (well, control) in enumerate(layout.select("well", "control").rows()):
        origin[well] = well if control or at % 3 == 0 else positives[at % len(positives)]
    (folder := scratch / "next").mkdir()
    for channel in (1, 2):
        files = {"".join(f.stem.split("-")[2:]): f for f in screen.glob(f"Channel{channel}-*")}
        for well, other in origin.items():
            pixels = (1.5 * tifffile.imread(files[other]) + 10).round().clip(0, 255).astype("u1")
            tifffile.imwrite(folder / files[well].name, pixels)
    found = Model.load(scratch / "model.npz").hits(
        folder, "positive", plate_map=screen.with_name("translocation-map.csv")
    )
    gaps = [100 * abs(well["share"] - shares[origin[well["well"]]]) for well in found["wells"]]
    yield [
        "The brighter plate's shares: points off, on average and at most",
        f"{np.mean(gaps):.1f}, {max(gaps):.1f}",
    ]
    yield ["Its Z'", f"{found['plates'][0]['z_prime']:.3f}"]


def simulated_plate(
    rng: np.random.Generator, noise: str, hits: int, negatives: int, replicates: int
) -> dict:
    """96 wells: the controls, a series of 8 doses, and lone compounds of which some are hits."""
    base, doses = rng.choice([0.03, 0.1, 0.25]), np.repeat(2.0 ** np.arange(8), replicates)
    top, lone = rng.uniform(0.6, 0.95), 96 - negatives - 8 - len(doses)
    series = base + (top - base) / (1 + (EC50 / doses) ** rng.uniform(1, 3))
    shares = np.r_[
        [base] * negatives, [0.92] * 8, series, [base + 0.35] * hits, [base] * (lone - hits)
    ]
    cells = rng.integers(80, 400, 96)
    counts = rng.binomial(cells, NOISES[noise](rng, shares))
    wells = pl.DataFrame(
        {
            "plate": "p",
            "well": [str(Well(at // 12 + 1, at % 12 + 1)) for at in rng.permutation(96).tolist()],
            "control": ["negative"] * negatives + ["positive"] * 8 + [None] * (88 - negatives),
            "compound": [None] * (negatives + 8)
            + ["drug"] * len(doses)
            + [f"hit {n}" for n in range(hits)]
            + [f"inert {n}" for n in range(lone - hits)],
            "dose": pl.Series(
                [None] * (negatives + 8) + list(map(str, doses)) + [None] * lone, dtype=pl.String
            ),
            "cells": cells,
        }
    )
    return score_screen(
        WellCounts(wells, np.c_[cells - counts, counts]), ["no", "yes"], "yes", 0.05
    )


def simulated(screen: Path, scratch: Path) -> Rows:
    for noise in NOISES:
        rng, rates, found, held, alarms = np.random.default_rng(0), {}, [], [], []
        for hits, negatives, replicates in ((0, 16, 0), (0, 6, 0), (8, 16, 2), (8, 8, 3)):
            for _ in range(RUNS):
                result = simulated_plate(rng, noise, hits, negatives, replicates)
                called = [w["compound"].split()[0] for w in result["wells"] if w["hit"]]
                rates.setdefault((hits, negatives), []).append(
                    called.count("inert") / max(len(called), 1)
                )
                found += [called.count("hit") / hits] if hits else []
                held += [c["ec50"] and c["low"] <= EC50 <= c["high"] for c in result["curves"]]
                alarms.append(any("drifts" in f for w in result["wells"] for f in w["flags"]))
        given = [each for each in held if each is not None]
        figures = (
            max(map(np.mean, rates.values())),
            np.mean(found),
            len(given) / len(held),
            np.mean(given),
            np.mean(alarms),
        )
        yield [
            f"With {noise} noise: false discoveries at worst; hits found; curves fitted;"
            " intervals that held; false drifts (%)",
            "; ".join(f"{100 * each:.1f}" for each in figures),
        ]


def large(screen: Path, scratch: Path) -> Rows:
    """20 plates of 384 wells, with 2 million cells and 16 measurements."""
    rng, count = np.random.default_rng(0), 20 * 384
    columns = np.arange(count) % 24 + 1
    layout = pl.DataFrame(
        {
            "plate": [f"P{at // 384}" for at in range(count)],
            "well": [str(Well(at // 24 % 16 + 1, at % 24 + 1)) for at in range(count)],
            "control": [
                {1: "negative", 2: "negative", 23: "positive", 24: "positive"}.get(c)
                for c in columns
            ],
            "compound": [f"c{at // 24}" for at in range(count)],
            "dose": 2.0 ** ((columns - 3) // 2),
        }
    )
    shares = np.select(
        [columns < 3, columns > 22], [0.03, 0.95], layout["dose"] / (layout["dose"] + 20)
    )
    well = np.sort(rng.integers(count, size=2_000_000))
    values = rng.standard_normal((len(well), 16), "f4")
    values[:, :4] += 2 * (rng.random(len(well)) < shares[well])[:, None]
    pl.DataFrame(values).hstack(layout[well, :2]).write_parquet(scratch / "cells.parquet")
    layout.write_csv(scratch / "map.csv")
    command(
        "init",
        scratch / "cells.parquet",
        "--plate-map",
        scratch / "map.csv",
        "--guesses",
        "control",
    )
    for name in ("export", "hits"):
        yield [
            f"`{name}` of 2 million cells",
            command(name, scratch / "cells.parquet", "-o", scratch / "out.csv"),
        ]


def main() -> None:
    parts = {part.__name__: part for part in (real, simulated, large)}
    options = parser(__doc__)
    options.add_argument("parts", nargs="*", default=list(parts))
    args, rows = options.parse_args(), []
    for name in args.parts:
        with TemporaryDirectory() as scratch:
            rows += parts[name](args.data / "screens" / "translocation", Path(scratch))
    report(fresh_file(args.out, "hits.md"), "hits", ["What", "Measured"], rows)


if __name__ == "__main__":
    main()
