"""Who may talk to the server: only this machine's names, and only with the token."""

import re
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port passes, so that SSH tunnels work. A foreign name means DNS rebinding.
LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
LARGEST_REQUEST = 262_144
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",  # The token is in the page's address.
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token travels in the query. A cookie would also be sent to this host's other ports."""

    def __init__(self, app: ASGIApp, token: str, host: str, proxy_url: str | None = None) -> None:
        proxy = urlsplit(proxy_url or "")
        self._proxy, self._prefix = proxy.hostname, proxy.path.rstrip("/")
        self._app, self._hosts = app, LOOPBACK
        if not LOOPBACK.fullmatch(host):  # An address can't be rebound, as a foreign name can.
            own = "|".join(map(re.escape, {host, socket.gethostname(), socket.getfqdn()}))
            self._hosts = re.compile(
                rf"(localhost|[\d.]+|\[[\da-f:]+\]|{own})(:\d+)?", re.IGNORECASE
            )
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if self._prefix and scope["path"].startswith(f"{self._prefix}/"):  # Some proxies leave it.
            scope = {**scope, "root_path": self._prefix}
        respond = self._refusal(scope) or self._app
        await respond(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._hosts.fullmatch(host) and re.sub(r":\d+$", "", host.lower()) != self._proxy:
            advice = "Behind a proxy, give askless the page's address there with --proxy-url."
            return PlainTextResponse(f"Reach askless by the address that it printed. {advice}", 403)
        token = QueryParams(scope["query_string"]).get("token", "")
        if not secrets.compare_digest(token.encode(), self._token):
            return PlainTextResponse("Open the whole address that askless printed.", 401)
        if (
            "transfer-encoding" in headers
            or int(headers.get("content-length", 0)) > LARGEST_REQUEST
        ):
            return PlainTextResponse(
                f"Send a stated length of {LARGEST_REQUEST} bytes at most.", 413
            )
        return None
