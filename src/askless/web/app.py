"""The page, its steps and its downloads."""

import json
import secrets
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.background import BackgroundTask

from askless.errors import AsklessError, StorageError
from askless.export.pool import export_pool
from askless.export.predictions import Columns
from askless.project import OpenProject
from askless.project.steps.undoing import to_undo
from askless.project.summary import reading
from askless.sharing import SharedProject
from askless.web.guard import LOOPBACK, Guard
from askless.web.queries import queries
from askless.web.reservations import Reservations
from askless.web.steps import Step, take

STATIC = Path(__file__).parent / "static"


def make_app(
    shared: SharedProject,
    token: str,
    host: str = "localhost",
    overlap: float = 0,
    proxy_url: str | None = None,
    explains_reading: bool = True,
) -> Guard:
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.include_router(queries(shared))
    reservations, is_shared = Reservations(), overlap > 0 or not LOOPBACK.fullmatch(host)

    @app.exception_handler(AsklessError)
    def explain(_: Request, error: AsklessError) -> JSONResponse:
        # The page drops a step that was refused, and keeps one that may yet be saved.
        status = 503 if isinstance(error, StorageError) else 400
        return JSONResponse({"error": str(error)}, status)

    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"error": "The request was not understood; reload the page."}, 422)

    @app.get("/")
    def page() -> HTMLResponse:
        starts_on_data = explains_reading and shared.read(_needs_a_look)
        return _page(token, is_shared, "Data" if starts_on_data else "Label")

    @app.post("/api/step")
    def step(step: Step) -> JSONResponse:
        return JSONResponse(take(step, shared, reservations, overlap))

    @app.get("/api/export")
    def export(
        ending: Literal["csv", "xlsx", "parquet", "jsonl", "html"],
        columns: bool = False,
        probabilities: bool = False,
        who: bool = False,
        notes: bool = False,
    ) -> FileResponse:
        scratch = TemporaryDirectory()
        file = Path(scratch.name, f"{'report' if ending == 'html' else 'labels'}.{ending}")
        if ending == "html":
            from askless.report import write_report  # Matplotlib is slow to import.

            write_report(shared, file)
        else:
            shared.predict(export_pool, file, Columns(columns, probabilities, who, notes))
        return FileResponse(file, filename=file.name, background=BackgroundTask(scratch.cleanup))

    return Guard(app, token, host, proxy_url)


def _needs_a_look(project: OpenProject) -> bool:
    """Whether something was assumed or lost in reading, and nobody has answered here yet."""
    found = reading(project)
    return bool(found["guesses"] or found["losses"]) and to_undo(project, None) is None


def _page(token: str, is_shared: bool, first_view: str) -> HTMLResponse:
    # The import map gives each module's address the token. All are relative, for a proxy's sake.
    paths = (f"./static/{file.relative_to(STATIC).as_posix()}" for file in STATIC.rglob("*.js"))
    modules, nonce = {path: f"{path}?token={token}" for path in paths}, secrets.token_urlsafe()
    html = Template((STATIC / "index.html").read_text("utf-8")).substitute(
        token=token,
        nonce=nonce,
        first=first_view,
        modules=json.dumps({"imports": modules}),
        shared=json.dumps(is_shared),
    )
    policy = (
        f"default-src 'self'; script-src 'self' 'nonce-{nonce}'; img-src data:; base-uri 'none'"
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})
