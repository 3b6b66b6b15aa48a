"""The labelling page and its server."""

from askless.web.app import make_app
from askless.web.server import listen, serve

__all__ = ["listen", "make_app", "serve"]
