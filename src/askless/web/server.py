"""Listening, and telling the user where."""

import errno
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import uvicorn

from askless.errors import AsklessError, check_number
from askless.web.app import make_app
from askless.web.guard import LOOPBACK
from askless.web.proxies import check_proxy_url, proxy_url_for

if TYPE_CHECKING:
    from askless.api import Project

HOST = "127.0.0.1"
USUAL_PORT, PORT_FILE = 8765, "port"
TOKEN_BYTES = 24
SECONDS_TO_STOP = 5


def listen(port: int | None, host: str = HOST, place: Path | None = None) -> socket.socket:
    """Listen on `port`. Or else on the one that the project at `place` had last, so that a page
    that is still open can save; or the usual one; or any that is free."""
    if port is None:
        with suppress(OSError, ValueError):
            if place:
                return listen(int((place / PORT_FILE).read_text("utf-8")), host)
        with suppress(AsklessError):
            return listen(USUAL_PORT, host)
        return listen(0, host)
    check_number("the port", port, 0, 65535)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            raise AsklessError(f"Port {port} is not free; choose another --port.") from error
        raise AsklessError(
            f"{host} is no address of this machine; choose another --host."
        ) from error
    # Connections inherit this. Without it, each reply's body waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    project: Project,
    listener: socket.socket,
    browser: bool,
    host: str = HOST,
    overlap: float = 0,
    proxy_url: str | None = None,
    explains_reading: bool = True,
) -> None:
    """Serve the page until interrupted."""
    url, server = _start(project, listener, host, overlap, proxy_url, explains_reading)
    print(url, flush=True)
    print("Open that address to label. Press Ctrl+C here to stop.", file=sys.stderr, flush=True)
    if not LOOPBACK.fullmatch(host):
        print("Anyone with the address can label, and it is not encrypted.", file=sys.stderr)
    if browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run([listener])


def serve_in_background(
    project: Project, port: int, overlap: float, proxy_url: str | None
) -> tuple[str, Callable[[], None]]:
    """The page's address, and a function that stops serving it."""
    check_number("the overlap", overlap, 0, 1)
    check_proxy_url(proxy_url)
    url, server = _start(project, listener := listen(port), HOST, overlap, proxy_url)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()

    def stop() -> None:
        server.should_exit = True
        thread.join(SECONDS_TO_STOP)

    return url, stop


def _start(
    project: Project,
    listener: socket.socket,
    host: str,
    overlap: float,
    proxy_url: str | None,
    explains_reading: bool = True,
) -> tuple[str, uvicorn.Server]:
    for item in project.ask():  # Do the slow first work now, so that the page never waits for it.
        project.show(item)
    progress = project.progress()
    if not progress["prepared"] or progress["network_to_come"] is not None:
        threading.Thread(target=_prepare, args=[project], daemon=True).start()
    token = _token(project)
    name = (
        socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    )
    proxy_url = proxy_url_for(port := listener.getsockname()[1], proxy_url)
    if project.path:
        with suppress(OSError):
            (project.path / PORT_FILE).write_text(str(port), "utf-8")
    app = make_app(project, token, host, overlap, proxy_url, explains_reading)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=3)
    return f"{proxy_url or f'http://{name}:{port}/'}?token={token}", uvicorn.Server(config)


def _prepare(project: Project) -> None:
    try:
        project.prepare()
    except AsklessError as error:
        print(f"Not every item could be prepared: {error}", file=sys.stderr)
    except RuntimeError:  # No thread can start while Python exits. What is done has been kept.
        pass


def _token(project: Project) -> str:
    """Kept with the project, so that an open page can still save after the server restarts.

    It is tied to the folder's path, so a copy of the project gets a token of its own.
    """
    token = secrets.token_hex(TOKEN_BYTES)
    if project.path:
        file = project.path / "token"
        with suppress(OSError, ValueError):
            saved, _, place = file.read_text("utf-8").partition(" ")
            if place == str(project.path) and len(saved) == len(token):
                return saved
        with suppress(OSError):
            file.unlink(missing_ok=True)
            file.touch(0o600)
            file.write_text(f"{token} {project.path}", "utf-8")
    return token
