"""The page's address behind a proxy, as JupyterHub and code-server have."""

import os
from urllib.parse import urlsplit

from askless.errors import AsklessError


def check_proxy_url(given: str | None) -> None:
    if given and not (urlsplit(given).scheme in ("http", "https") and urlsplit(given).hostname):
        raise AsklessError(
            "Give --proxy-url as a whole address, such as https://hub.lab/proxy/{port}/."
        )


def proxy_url_for(port: int, given: str | None) -> str | None:
    """The page's address behind the proxy, as it was `given`, or else as code-server or JupyterHub
    says in the environment."""
    own = os.environ.get("VSCODE_PROXY_URI")
    if not own and (hub := os.environ.get("JUPYTERHUB_PUBLIC_URL")):
        own = f"{hub.rstrip('/')}/proxy/{{port}}"
    pattern = (given or own or "").replace("{{port}}", "{port}").replace("{port}", str(port))
    return f"{pattern.rstrip('/')}/" if urlsplit(pattern).hostname else None
