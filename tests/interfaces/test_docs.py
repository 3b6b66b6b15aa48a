"""The docs' examples run, and the docs name everything."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import get_args

import httpx
import pytest
from helpers import run

from askless.cli import app
from askless.explore import filters
from askless.strategies import STRATEGIES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)


def label_on_the_page(server):
    address = server.url.replace("/?", "/api/step?")
    step = {"do": "look"}
    for turn in range(20):
        reply = httpx.post(
            address, json={"page": "p", "wants": 1, **step}, trust_env=False, timeout=60
        ).json()
        names = [each["name"] for each in reply["classes"]] + ["one", "two"]
        step = {"do": "answer", "item": reply["reserved"][0]["id"], "label": names[turn % 2]}
    server.stop()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.stem
)
def test_examples_run_as_written(page, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        for line in code.splitlines() if language == "sh" else ():
            if line.startswith("cd "):
                monkeypatch.chdir(line[3:])
            elif line.startswith("askless label"):
                label_on_the_page(serve(*shlex.split(line)[1:]))
            elif line.startswith("askless") and not re.search("[|>]", line):
                run(*shlex.split(line)[1:])
            else:
                assert subprocess.run(line, shell=True).returncode == 0, line
        if language == "python":
            assert subprocess.run([sys.executable, "-c", code]).returncode == 0, code


def test_every_command_strategy_and_setting_is_documented():
    commands = {command.callback.__name__.replace("_", "-") for command in app.registered_commands}
    reference, strategies = (
        (ROOT / "docs" / f"{n}.md").read_text("utf-8") for n in ("reference", "strategies")
    )
    assert set(re.findall(r"^\| `askless ([a-z-]+)", reference, re.MULTILINE)) == commands
    names = {*STRATEGIES, *(field.name for kind in STRATEGIES.values() for field in fields(kind))}
    assert names <= set(re.findall(r"`([\w-]+)`", strategies))


def test_every_filter_is_documented():
    names = {field.name for field in fields(filters.Filter)}
    for choices in (filters.Test, filters.By, filters.Disagreement, filters.Order):
        names |= set(get_args(choices))
    text = (ROOT / "docs" / "page.md").read_text("utf-8")
    assert names <= set(re.findall(r"`([a-z][a-z_ ]*)[`=]", text))


def test_the_architecture_lists_the_layers_that_are_enforced():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("\n## ")[1]
    rows = re.findall(r"^\| (`.*?`) \|", text, re.MULTILINE)
    assert [row.replace("`", "").replace(",", " |") for row in rows] == layers


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
