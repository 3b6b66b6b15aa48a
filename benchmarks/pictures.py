"""How many answers askless needs beside its peers, on folders of cell images."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import gmean
from sklearn.impute import SimpleImputer

from askless import Project
from askless.arrays import Array
from askless.compat.format_1.appearance import Appearance
from askless.features.images import Batch, some_of, white_of
from askless.readers import open_source
from askless.simulate import LabelledData
from benchmarks.answers import saving
from benchmarks.common import drive, fresh_file, parser, report, run_all
from benchmarks.peers import CHECKPOINTS, Run

SETS, NETWORK = ("mitocheck", "pbc", "jurkat", "herlev"), "facebook/dinov2-small"
PEERS = {
    "dinov2": ("margin+logistic", "margin+svm", "maxherding+logistic"),
    "measures": ("margin+logistic", "margin+forest", "random+forest"),
}


def labels_of(folder: Path) -> dict[str, str]:
    """In the order of the files' names, which is that of the items."""
    rows = pl.read_csv(folder / "labels.csv").select("file", "label").rows()
    return dict(sorted((Path(file).name, label) for file, label in rows))


def features_of(folder: Path, kind: str) -> Array:
    """Simple measures of brightness, shape and texture; or the network's first token."""
    source = open_source(folder / "images")
    measures = Appearance([], white_of(some_of(source), 3))
    if kind == "measures":
        return SimpleImputer().fit_transform(measures.encode(source))
    from askless.features.network.running import load_runner
    from askless.features.pretrained import ModelFiles

    runner, found = load_runner(ModelFiles.as_they_are(NETWORK, "images")), []
    for start in range(0, len(source), runner.at_once):
        batch = Batch.of(source.take(slice(start, start + runner.at_once)))
        pixels = 255 * measures.squares(batch, runner.side)[0].clip(0, 1)
        found.append(runner.start(pixels.astype("u1"))())
    return np.vstack(found).astype("f4")


def peers_curves(job: tuple[Path, int, Path]) -> dict[str, list[float]]:
    """They never change, so they and their features are kept for the next run."""
    folder, seeds, out = job
    if not (kept := out / f"{folder.name}-{seeds}.json").exists():
        y, curves = np.unique(list(labels_of(folder).values()), return_inverse=True)[1], {}
        for kind, peers in PEERS.items():
            if not (file := out / f"{folder.name}-{kind}.npy").exists():
                np.save(file, features_of(folder, kind))
            X = np.load(file)
            runs = [Run(LabelledData(X, y, X[:0], y[:0]), seed) for seed in range(seeds)]
            for peer in peers:
                curves[f"{kind}+{peer}"] = np.mean([r.curve(peer) for r in runs], 0).tolist()
        kept.write_text(json.dumps(curves))
    return json.loads(kept.read_text())


def own_curve(folder: Path, seed: int, network: str | None) -> list[float]:
    """The accuracy on the pictures that were not asked about."""
    truth, curve = labels_of(folder), []
    (project := Project(folder / "images", seed=seed, network=network)).prepare()
    for count in np.diff(CHECKPOINTS, prepend=0):
        drive(project, truth, count)
        is_right = project.predict() == list(truth.values())
        curve.append(float(is_right[~np.isin(list(truth), list(project.labels))].mean()))
    return curve


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--network", help="as for askless; none does without")
    args = options.parse_args()
    folders, seeds = [args.data / "images" / name for name in SETS], 1 if args.quick else 2
    (kept := args.out / "picture-peers").mkdir(parents=True, exist_ok=True)
    found = run_all(peers_curves, [(each, 2, kept) for each in folders], "Peers", args.workers)
    names, figures = [], []
    for folder, peers in zip(folders, found, strict=True):
        own = np.mean([own_curve(folder, seed, args.network) for seed in range(seeds)], axis=0)
        best = max(peers, key=lambda peer: np.mean(peers[peer]))
        names.append([folder.name, best])
        figures.append([100 * np.mean(peers[best]), 100 * own.mean(), saving(own, peers[best])])
    figures.append([*np.mean(figures, axis=0)[:2], gmean(figures)[2]])
    rows = [
        [*name, *(f"{value:.1f}" for value in own)]
        for name, own in zip([*names, ["All", ""]], figures, strict=True)
    ]
    header = ["Set", "Best peer", "Its accuracy", "askless", "Times fewer answers"]
    report(fresh_file(args.out, "pictures.md"), "Cell images", header, rows)


if __name__ == "__main__":
    main()
