"""Servers and browsers, and ways to drive the page."""

import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from askless import Project


class Server:
    """`askless label` or `askless demo` in a process of its own."""

    def __init__(self, *args, port=0):
        command = [sys.executable, "-m", "askless", *map(str, args), "--no-browser"]
        command += [] if port is None else ["--port", str(port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        self.port = urlsplit(self.url).port

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=20)


@pytest.fixture
def serve():
    servers = []

    def serve(*args, **options):
        servers.append(Server(*args, **options))
        return servers[-1]

    yield serve
    for server in servers:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    installed = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=installed, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a server's page, and fails the test if a script on it throws. A project is served from
    this process, which is quicker."""
    context, errors, served = browser.new_context(), [], {}
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: errors.append(error.error))

    def visit(server, name=None, **options):
        if isinstance(server, Project) and server not in served:
            served[server] = Project.open(server.path)
            served[server].url = served[server].label(**options) + "#Label"
        # The last person's name is forgotten first, so that no item is fetched under it and kept.
        for earlier in context.pages if name else ():
            earlier.evaluate("localStorage.clear()")
        page = context.new_page()
        page.goto(served.get(server, server).url)
        if name:
            page.wait_for_selector("#item > *, #naming[open]")
            if not page.is_visible("#naming"):
                page.click("#who")
            page.get_by_label("Your name").last.fill(name)
            page.keyboard.press("Enter")
        page.wait_for_selector("#item > *")
        return page

    yield visit
    context.close()
    for project in served.values():
        project.close()
    assert errors == []


def settle(page):
    page.wait_for_selector("body:not(.waiting):not(.saving):not(:has(.awaiting))")


def ready(page):
    """Until there is something to look at, whether or not the steps so far are saved."""
    page.wait_for_selector("body:not(.waiting):not(:has(.awaiting))")


def seen(page):
    """Until what is on screen has been there for long enough to be clicked or confirmed."""
    settle(page)
    page.wait_for_selector("body:not(.waiting):not(.unseen)")
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_selector("body:not(.unseen)")


def on_screen(page):
    settle(page)
    item = page.get_attribute("#item-title", "data-id")
    return int(item) if item.isdecimal() else item


def press(page, *keys):
    """Presses keys, and returns the item that they applied to."""
    item = on_screen(page)
    for key in keys:
        page.keyboard.press(key)
    settle(page)
    return item


def go(page, view):
    settle(page)
    page.keyboard.press(f"Alt+{view[0].lower()}")
    expect(page.locator("[aria-current]")).to_have_text(view)
    settle(page)


def tiles(page):
    ids = page.locator("#view .tile").evaluate_all("all => all.map((tile) => tile.dataset.id)")
    return [int(item) if item.isdecimal() else item for item in ids]


def table_in_sight(page):
    """For each item in Find's table, the text under each heading."""
    rows = page.evaluate("""[...document.querySelectorAll("tr.tile")].map((row) => {
        const headings = row.closest("table").rows[0].cells;
        const cells = [...row.cells].map((td, at) => [headings[at].textContent, td.textContent]);
        return [Number(row.dataset.id), Object.fromEntries(cells)];
    })""")
    return dict(rows)
