"""The page, its steps and its downloads."""

import json
import secrets
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.background import BackgroundTask

from askless.errors import AsklessError
from askless.web.guard import LOOPBACK, Guard
from askless.web.queries import queries
from askless.web.reservations import Reservations
from askless.web.steps import Step, take

if TYPE_CHECKING:
    from askless.api import Project

STATIC = Path(__file__).parent / "static"


def make_app(
    project: Project,
    token: str,
    host: str = "localhost",
    overlap: float = 0,
    proxy_url: str | None = None,
    explains_reading: bool = True,
) -> Guard:
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.include_router(queries(project))
    reservations, is_shared = Reservations(), overlap > 0 or not LOOPBACK.fullmatch(host)

    @app.exception_handler(AsklessError)
    def explain(_: Request, error: AsklessError) -> JSONResponse:
        # The page drops a step that was refused, and keeps one that may yet be saved.
        return JSONResponse({"error": str(error)}, 503 if error.__cause__ else 400)

    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"error": "The request was not understood; reload the page."}, 422)

    @app.get("/")
    def page() -> HTMLResponse:
        return _page(
            token, is_shared, "Data" if explains_reading and _needs_a_look(project) else "Label"
        )

    @app.post("/api/step")
    def step(step: Step) -> JSONResponse:
        return JSONResponse(take(step, project, reservations, overlap))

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
            from askless.report import write_report

            write_report(project, file)
        else:
            project.export(file, columns=columns, probabilities=probabilities, who=who, notes=notes)
        return FileResponse(file, filename=file.name, background=BackgroundTask(scratch.cleanup))

    return Guard(app, token, host, proxy_url)


def _needs_a_look(project: Project) -> bool:
    """Whether something was guessed or lost in reading, and nobody has answered here yet."""
    reading = project.reading
    return bool(reading["guesses"] or reading["losses"]) and project.to_undo() is None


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
