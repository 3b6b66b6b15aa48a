"""The labelling page and its server."""

from askless.web.app import make_app
from askless.web.server import listen, serve, serve_in_background, serve_teaching

__all__ = ["listen", "make_app", "serve", "serve_in_background", "serve_teaching"]
