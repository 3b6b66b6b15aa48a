"""The docs' examples run, and the docs name everything."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import httpx
import pytest
from helpers import run

from askless.cli import app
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
        names = [name for name, _ in reply["classes"]] + ["one", "two"]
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
