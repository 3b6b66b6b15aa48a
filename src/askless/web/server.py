"""Listening on loopback, and telling the user where."""

import os
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from askless.errors import AsklessError, check_number
from askless.project import Project
from askless.web.app import make_app

HOST = "127.0.0.1"
USUAL_PORT = 8765
TOKEN_BYTES = 24


def listen(port: int | None) -> socket.socket:
    """Listen on `port`; or on the usual one if it is free, and else on any."""
    if port is None:
        with suppress(AsklessError):
            return listen(USUAL_PORT)
        return listen(0)
    check_number("the port", port, 0, 65535)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise AsklessError(f"Port {port} is not free ({reason}); choose another --port.") from error
    # Connections inherit this. Without it, each reply's body waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(project: Project, listener: socket.socket, browser: bool) -> None:
    """Serve the page until interrupted."""
    for item in project.ask():  # Do the slow first work now, so that the page never waits for it.
        project.show(item)
    token = _token(project)
    url = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"
    print(url, flush=True)
    print("Open that address to label. Press Ctrl+C here to stop.", file=sys.stderr, flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    config = uvicorn.Config(make_app(project, token), log_level="warning", lifespan="off")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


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
