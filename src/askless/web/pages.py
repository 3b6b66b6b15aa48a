"""What the labelling page and the teaching page have in common."""

import json
import secrets
from pathlib import Path
from string import Template

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from askless.errors import AsklessError, StorageError

STATIC = Path(__file__).parent / "static"


def new_app() -> FastAPI:
    """It serves the static files, and words its refusals for the page's scripts."""
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.exception_handler(AsklessError)
    def explain(_: Request, error: AsklessError) -> JSONResponse:
        # The page drops a step that was refused, and keeps one that may yet be saved.
        status = 503 if isinstance(error, StorageError) else 400
        return JSONResponse({"error": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"error": "The request was not understood; reload the page."}, 422)

    return app


def page_from(template: str, token: str, **values: str) -> HTMLResponse:
    # The import map gives each module's address the token. All are relative, for a proxy's sake.
    paths = (f"./static/{file.relative_to(STATIC).as_posix()}" for file in STATIC.rglob("*.js"))
    modules, nonce = {path: f"{path}?token={token}" for path in paths}, secrets.token_urlsafe()
    html = Template((STATIC / template).read_text("utf-8")).substitute(
        token=token, nonce=nonce, modules=json.dumps({"imports": modules}), **values
    )
    policy = (
        f"default-src 'self'; script-src 'self' 'nonce-{nonce}'; img-src data:; base-uri 'none'"
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})
