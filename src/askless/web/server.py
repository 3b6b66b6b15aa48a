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

import uvicorn

from askless.errors import AsklessError, check_number
from askless.project import OpenProject, folder
from askless.project.asking import ask
from askless.sharing import SharedProject
from askless.teaching.without_project import DataToTeach
from askless.web.app import make_app
from askless.web.cards import card
from askless.web.guard import LOOPBACK, Guard
from askless.web.proxies import check_proxy_url, proxy_url_for
from askless.web.teaching_app import make_teaching_app

HOST = "127.0.0.1"
USUAL_PORT = 8765
TOKEN_BYTES = 24
SECONDS_TO_STOP = 5


def listen(port: int | None, host: str = HOST, place: Path | None = None) -> socket.socket:
    """Listen on `port`. Or else on the one that the project at `place` had last, so that a page
    that is still open can save; or the usual one; or any that is free."""
    if port is None:
        with suppress(OSError, ValueError):
            if place:
                return listen(int((place / folder.PORT).read_text("utf-8")), host)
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
    shared: SharedProject,
    listener: socket.socket,
    browser: bool,
    host: str = HOST,
    overlap: float = 0,
    proxy_url: str | None = None,
    explains_reading: bool = True,
) -> None:
    """Serve the page until interrupted."""
    url, server = _start(shared, listener, host, overlap, proxy_url, explains_reading)
    print(url, flush=True)
    print("Open that address to label. Press Ctrl+C here to stop.", file=sys.stderr, flush=True)
    if not LOOPBACK.fullmatch(host):
        print("Anyone with the address can label, and it is not encrypted.", file=sys.stderr)
    _run(server, listener, url, browser)


def serve_teaching(data: DataToTeach, listener: socket.socket, browser: bool) -> None:
    """Serve the Outlines view alone, until interrupted."""
    place = data.place.resolve()
    place.mkdir(exist_ok=True)
    folder.keep_out_of_git(place)

    def app(token: str, proxy_url: str | None) -> Guard:
        return make_teaching_app(data, token, HOST, proxy_url)

    url, server = _server_for(app, listener, HOST, place, None)
    print(url, flush=True)
    print("Open that address to teach. Press Ctrl+C here to stop.", file=sys.stderr, flush=True)
    _run(server, listener, url, browser)


def _run(server: uvicorn.Server, listener: socket.socket, url: str, browser: bool) -> None:
    if browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run([listener])


def serve_in_background(
    shared: SharedProject, port: int, overlap: float, proxy_url: str | None
) -> tuple[str, Callable[[], None]]:
    """The page's address, and a function that stops serving it."""
    check_number("the overlap", overlap, 0, 1)
    check_proxy_url(proxy_url)
    listener = listen(port)
    url, server = _start(shared, listener, HOST, overlap, proxy_url)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()

    def stop() -> None:
        server.should_exit = True
        thread.join(SECONDS_TO_STOP)

    return url, stop


def _start(
    shared: SharedProject,
    listener: socket.socket,
    host: str,
    overlap: float,
    proxy_url: str | None,
    explains_reading: bool = True,
) -> tuple[str, uvicorn.Server]:
    shared.read(_warm_up)
    shared.prepare_in_background()

    def app(token: str, proxy_url: str | None) -> Guard:
        return make_app(shared, token, host, overlap, proxy_url, explains_reading)

    return _server_for(app, listener, host, shared.unlocked.place, proxy_url)


def _server_for(
    make: Callable[[str, str | None], Guard],
    listener: socket.socket,
    host: str,
    place: Path | None,
    proxy_url: str | None,
) -> tuple[str, uvicorn.Server]:
    """The page's address, and its server. `make` is given the token and the proxy's address."""
    port = listener.getsockname()[1]
    token, proxy_url = _token(place), proxy_url_for(port, proxy_url)
    if place:
        with suppress(OSError):
            (place / folder.PORT).write_text(str(port), "utf-8")
    app = make(token, proxy_url)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=3)
    address = proxy_url or f"http://{_name_in_an_address(host)}:{port}/"
    return f"{address}?token={token}", uvicorn.Server(config)


def _warm_up(project: OpenProject) -> None:
    """Do the slow first work now, so that the page never waits for it."""
    for item in ask(project, 1, None, ()):
        card(project, item)


def _name_in_an_address(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def _token(place: Path | None) -> str:
    """Kept with the project, so that an open page can still save after the server restarts.

    It is tied to the folder's path, so a copy of the project gets a token of its own.
    """
    token = secrets.token_hex(TOKEN_BYTES)
    if place:
        file = place / folder.TOKEN
        with suppress(OSError, ValueError):
            saved, _, saved_place = file.read_text("utf-8").partition(" ")
            if saved_place == str(place) and len(saved) == len(token):
                return saved
        with suppress(OSError):
            file.unlink(missing_ok=True)
            file.touch(0o600)
            file.write_text(f"{token} {place}", "utf-8")
    return token
