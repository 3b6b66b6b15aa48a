"""The same work through each way in."""

import shutil
import warnings
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from playwright.sync_api import sync_playwright
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from askless import Project
from askless.arrays import Array
from benchmarks.common import drive
from benchmarks.speed import making
from benchmarks.speed.timing import command, said, seconds, serving

Table = list[list[Any]]


def sizes(scale: float) -> list[int]:
    return [round(scale * rows) for rows in (10_000, 100_000, 1_000_000)]


def by_size(scale: float, columns: list[dict[str, Any]]) -> Table:
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return [["Rows x 64 columns", *(f"{rows:,}" for rows in sizes(scale))], *rows]


def waits(project: Project, y: Array, count: int) -> list[float]:
    """From an answer to the next question."""
    return [seconds(drive, project, y, 1) for _ in range(count)]


def peer_wait(X: Array, y: Array, asked: list[int]) -> float:
    """scikit-activeml's margin sampling with logistic regression."""
    known = np.full(len(X), np.nan)
    known[asked] = y[asked]
    model = SklearnClassifier(LogisticRegression(max_iter=200), classes=np.unique(y))
    query = UncertaintySampling(method="margin_sampling").query
    with warnings.catch_warnings(action="ignore"):
        return float(np.median([seconds(query, X, known, clf=model) for _ in range(3)]))


def python(scratch: Path, scale: float) -> Table:
    def measure(rows: int) -> dict[str, str]:
        (X, y), place, made = making.blobs(rows), scratch / str(rows), []
        found = {"start, to the first question": seconds(lambda: made.append(Project(X, place)))}
        each = waits(project := made[0], y, 200)
        asked = list(project.labels)
        found |= {
            "tell and ask: median": float(np.median(each[100:])),
            "tell and ask: slowest": max(each),
            "scikit-activeml's query": peer_wait(X, y, asked),
            "ask(20)": seconds(project.ask, 20),
            "undo and ask": seconds(lambda: (project.undo(), project.ask())),
            "reopen and ask": seconds(lambda: Project.open(place).ask()),
            "status": seconds(project.status),
            "predict": seconds(project.predict),
            "an RBF SVM's predict": seconds(SVC(C=10).fit(X[asked], y[asked]).predict, X),
            "export": seconds(project.export, scratch / "out.csv"),
        }
        return {name: said(value) for name, value in found.items()}

    return by_size(scale, [measure(rows) for rows in sizes(scale)])


def commands(scratch: Path, scale: float) -> Table:
    def measure(rows: int) -> dict[str, Any]:
        data, place, told = scratch / f"data-{rows}", scratch / str(rows), scratch / "told.csv"
        y = making.parquet_folder(data, rows)[0]
        found: dict[str, Any] = {
            "--help": command("--help"),
            "init": command("init", data, "--project", place),
        }
        with Project.open(place) as project:
            drive(project, y, min(2000, rows // 4), batch=50)
        found["ask -n 20, after 2,000 answers"] = asked = command("ask", place)
        items = [line.partition(",")[0] for line in asked.output.splitlines()[1:]]
        told.write_text("id,label\n" + "".join(f"{item},{y[int(item)]}\n" for item in items))
        found |= {"tell": command("tell", place, told), "undo": command("undo", place)}
        found["status"] = command("status", place)
        found["export"] = command("export", place, "-o", scratch / "out.csv")
        found["predict"] = command("predict", place, data, "-o", scratch / "out.parquet")
        return found

    return by_size(scale, [measure(rows) for rows in sizes(scale)])


def http(scratch: Path, scale: float) -> Table:
    def measure(rows: int) -> dict[str, str]:
        X, y = making.blobs(rows)
        Project(X, scratch / str(rows)).close()
        with (
            serving(scratch / str(rows)) as url,
            httpx.Client(trust_env=False, timeout=600) as client,
        ):

            def step(**fields: Any) -> None:
                reply = client.post(
                    url.replace("/?", "/api/step?"), json={"page": "p", "wants": 1, **fields}
                )
                queue[:] = [card["id"] for card in reply.raise_for_status().json()["reserved"]]

            def read(path: str) -> float:
                return seconds(
                    lambda: client.get(url.replace("/?", f"/api/{path}")).raise_for_status()
                )

            def browse(**wanted: Any) -> float:
                address = url.replace("/?", f"/api/browse?listing={'-'.join(wanted)}&count=60&")
                return seconds(lambda: client.post(address, json=wanted).raise_for_status())

            queue: list[str] = []
            step(do="look")
            each = [
                seconds(step, do="answer", item=queue[0], label=str(y[int(queue[0])]), key=f"k{at}")
                for at in range(200)
            ]
            found = {
                "answer and next item: median": float(np.median(each)),
                "undo": seconds(step, do="undo", of="k199"),
            }
            found |= {"grid": seconds(step, do="look", mode="grid", among="0", wants=24)}
            found |= {"more like this": browse(order="likeness", of="0")}
            found |= {"a filter": browse(label="0", most=0.9), "advice": read("advice?")}
            found |= {"map, the first time": read("map?"), "export": read("export?ending=csv&")}
        return {name: said(value) for name, value in found.items()}

    return by_size(scale, [measure(rows) for rows in sizes(scale)])


# A task queued from an animation frame runs once that frame is painted.
PRESS = """async () => {
  const title = document.getElementById("item-title"), before = title.textContent;
  const start = performance.now();
  const key = "123"[start * 10 % 3 | 0];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  do await new Promise(requestAnimationFrame); while ([before, ""].includes(title.textContent));
  await new Promise((done) => setTimeout(done));
  return performance.now() - start;
}"""
MILLISECONDS_BETWEEN_KEYS = 100


def page(scratch: Path, scale: float) -> Table:
    rows, count = sizes(scale)[-1], max(round(5000 * scale), 400)
    pools = {
        f"{count:,} images": making.cell_images(scratch / "images", count),
        f"{rows:,} rows": making.blobs(rows)[0],
    }
    table: Table = [["Key press to next item painted", "Median", "99th percentile"]]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for at, (name, data) in enumerate(pools.items()):
            Project(data, scratch / str(at), classes=list("abc")).close()
            with serving(scratch / str(at)) as url:
                tab, each = browser.new_page(), []
                tab.goto(url)
                for _ in range(300):
                    tab.wait_for_selector("body:not(.waiting)")
                    tab.wait_for_timeout(MILLISECONDS_BETWEEN_KEYS)
                    each.append(tab.evaluate(PRESS) / 1e3)
                tab.close()
            table.append([name, *map(said, np.quantile(each, [0.5, 0.99]))])
    return table


FIRST_SCREENFUL = """async (address) => {
  const before = document.querySelector("#view .tile"), start = performance.now();
  location.hash = address;
  const isThere = () => ![null, before].includes(document.querySelector("#view.find .tile"));
  do await new Promise(requestAnimationFrame); while (!isThere());
  await Promise.all([...document.querySelectorAll("#view img")].map((image) => image.decode()));
  await new Promise((done) => setTimeout(done));
  return performance.now() - start;
}"""
FILTERS = {
    "every item": "table=",
    "a word": "words=77",
    "a class": "label=1",
    "confidence under 80%": "confidence=0,0.8",
    "the expert's answers": "by=expert",
    "least confident first": "order=confidence",
    "a class, as a table": "label=2&table=1",
}


def browser(scratch: Path, scale: float) -> Table:
    """From choosing a filter under Find to its first screenful, after 200 answers."""
    rows, count = sizes(scale)[-1], sizes(scale)[-2]
    pools = {
        f"{rows:,} rows": making.blobs(rows)[0],
        f"{count:,} images": making.cell_images(scratch / "images", count),
    }
    columns = []
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for at, data in enumerate(pools.values()):
            with Project(data, scratch / str(at)) as project:
                project.prepare()
                project.tell_all({item: at % 3 for at, item in enumerate(project.ask(200))})
            with serving(scratch / str(at)) as url:
                (tab := chromium.new_page()).goto(url + "#Label")
                each = []
                for settings in FILTERS.values():
                    tab.wait_for_selector("body:not(.waiting)")
                    tab.wait_for_timeout(500)
                    each.append(said(tab.evaluate(FIRST_SCREENFUL, f"Find?{settings}") / 1e3))
                tab.close()
            columns.append(each)
    return [["First screenful of", *pools], *map(list, zip(FILTERS, *columns, strict=True))]
