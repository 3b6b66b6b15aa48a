"""Saves a small project in the current format, with every kind of entry. Run it once a format."""

import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl

from askless import Project
from askless.store import FORMAT_VERSION

if __name__ == "__main__":
    place, rng = Path(__file__).with_name(str(FORMAT_VERSION)), np.random.default_rng(0)
    side = np.arange(40) % 2
    truth, ids = [["left", "right"][each] for each in side], [f"c{at}" for at in range(40)]
    columns = {
        "id": ids,
        "x": 6 * side + rng.normal(size=40),
        "kind": [f"k{each}" for each in side],
    }
    frame = pl.DataFrame(columns | {"seen": [f"2024-01-{at % 28 + 1:02}" for at in range(40)]})
    with Project(frame[:30], place, id_column="id", labels={"c0": "lfet"}, classes=[7]) as project:
        project.add(frame[30:])
        project.tell_all(dict(zip(ids[1:8], truth[1:8], strict=True)), who="first")
        project.rename("lfet", "left")
        project.tell("c8", True)
        project.remove_class(True)
        project.second_opinion("c1", "left", who="second")
        project.skip("c9"), project.unskip(), project.skip("c10")
        project.tell("c11", "wrong"), project.undo()
        project.tell("c12", truth[12], who="first"), project.undo(), project.redo()
        project.update(frame.reverse())
        truth.reverse(), ids.reverse()
        for release in (True, False):
            for item in project.audit(4)[:3]:
                project.tell(item, truth[ids.index(item)])
            if release:
                project.release_audit()
        expected = {
            "answers": [[each["id"], each["label"], each["who"]] for each in project.history()],
            "conflicts": project.agreement()["conflicts"],
            "truth": truth,
            **{name: getattr(project, name) for name in ("classes", "skipped", "to_audit")},
        }
    shutil.rmtree(place / "cache")
    (place / "project.sqlite-journal").unlink()
    place.with_suffix(".json").write_text(json.dumps(expected) + "\n")
