import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright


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
def browser():
    with sync_playwright() as playwright:
        installed = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=installed, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a server's page, and fails the test if a script on it throws."""
    context, errors = browser.new_context(), []
    context.on("weberror", lambda error: errors.append(error.error))

    def visit(server, name=None):
        page = context.new_page()
        page.goto(server.url)
        if name:
            page.evaluate("localStorage.clear()")
            page.reload()
            page.wait_for_selector("#item > *, #naming[open]")
            if not page.is_visible("#naming"):
                page.click("#who")
            page.get_by_label("Your name").last.fill(name)
            page.keyboard.press("Enter")
        page.wait_for_selector("#item > *")
        return page

    yield visit
    context.close()
    assert errors == []
