"""How many keys it takes to give the right one of banking77's classes, in a real browser."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from playwright.sync_api import Page, sync_playwright

from askless import Project
from benchmarks.common import drive, fresh_file, parser, report
from benchmarks.speed.timing import serving

ANSWERS, QUESTIONS = 100, 200
# The expert sees this far down the list, and otherwise types another letter of the name.
LINES_LOOKED_AT = 4
LINES_BELOW_THE_HIGHLIGHT = """(name) => {
  const rows = [...document.querySelectorAll(".class")];
  const highlighted = rows.findIndex((row) => row.matches(".highlighted"));
  return rows.findIndex((row) => row.dataset.name === name) - highlighted;
}"""


def keys_for(page: Page, name: str) -> int:
    """Counts the slash that opens the box and the Enter, but stores nothing."""
    page.keyboard.press("/")
    for typed in range(len(name) + 1):
        if 0 <= (arrows := page.evaluate(LINES_BELOW_THE_HIGHLIGHT, name)) < LINES_LOOKED_AT:
            page.keyboard.press("Escape")
            return 1 + typed + arrows + 1
        page.keyboard.type(name[typed])
    raise AssertionError(f"{name} was never offered")


def keys_by_question(folder: Path, y: np.ndarray, count: int) -> list[int]:
    """Each question is skipped, so that the model stays as it was."""
    found = []
    with sync_playwright() as playwright, serving(folder) as url:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url + "#Label")
        for _ in range(count):
            page.wait_for_selector("body:not(.waiting):not(.saving)")
            found.append(keys_for(page, y[int(page.get_attribute("#item-title", "data-id"))]))
            page.keyboard.press("Alt+x")
    return found


def main() -> None:
    args = parser(__doc__).parse_args()
    texts = pl.read_csv(args.data / "texts/banking77_train.csv.gz")
    y, rows = texts["label"].to_numpy(), []
    for name, options in {"with the text extra": {}, "without it": {"text_model": "none"}}.items():
        with TemporaryDirectory() as scratch:
            with Project(
                texts.drop("label"), scratch, classes=sorted(set(y)), **options
            ) as project:
                drive(project, y, ANSWERS)
            keys = keys_by_question(Path(scratch), y, 20 if args.quick else QUESTIONS)
        rows.append([name, f"{np.mean(keys):.2f}", f"{np.median(keys):.0f}", max(keys)])
    title = f"Keys for the right class after {ANSWERS} answers"
    report(fresh_file(args.out, "keys.md"), title, ["banking77", "Mean", "Median", "Most"], rows)


if __name__ == "__main__":
    main()
