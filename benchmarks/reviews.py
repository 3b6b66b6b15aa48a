"""Whether advice to stop leaves a systematic review's few relevant abstracts unfound."""

from pathlib import Path

import numpy as np
import polars as pl

from askless import Project
from benchmarks.common import drive, fresh_file, parser, report, run_all

RELEVANT, ENOUGH, BETWEEN_LOOKS, MOST_ANSWERS = "included", 0.8, 25, 600


def looks(job: tuple[Path, int]) -> list[tuple[bool, float, bool]]:
    """Each time: whether to stop, the share that is found, and whether advice names the class."""
    file, seed = job
    texts = pl.read_csv(file)
    y, found = texts["label"].to_numpy(), []
    project = Project(texts.drop("label"), seed=seed, text_model="none")
    while len(project.labels) < min(MOST_ANSWERS, len(y) - BETWEEN_LOOKS):
        drive(project, y, BETWEEN_LOOKS, batch=5)
        advice, recall = project.advice(), np.mean(project.predict()[y == RELEVANT] == RELEVANT)
        found.append((advice.stop, recall, f"label {RELEVANT}, and" in advice.reason))
    return found


def main() -> None:
    args = parser(__doc__).parse_args()
    files, seeds = sorted(args.data.glob("reviews/*.csv.gz")), range(1 if args.quick else 3)
    results = run_all(looks, [(f, seed) for f in files for seed in seeds], "Asking", args.workers)
    rows = []
    for at, file in enumerate(files):
        own = [look for run in results[at * len(seeds) : (at + 1) * len(seeds)] for look in run]
        stops = [(recall, is_named) for stop, recall, is_named in own if stop]
        short = [is_named for recall, is_named in stops if recall < ENOUGH]
        least = f"{min(recall for recall, _ in stops):.0%}" if stops else ""
        rows.append([file.name.split(".")[0], len(own), len(stops), least, len(short), sum(short)])
    header = ["Review", "Looks", "Stops", "Least found at one", "Under 80%", "Of those, named"]
    report(fresh_file(args.out, "reviews.md"), "Advice on stopping", header, rows)


if __name__ == "__main__":
    main()
