"""The page, its steps and its downloads."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from starlette.background import BackgroundTask

from askless.export.pool import export_pool
from askless.export.predictions import Columns
from askless.project import OpenProject
from askless.project.steps.undoing import to_undo
from askless.project.summary import reading
from askless.sharing import SharedProject
from askless.web.changes import Changes
from askless.web.guard import LOOPBACK, Guard
from askless.web.jobs import job_routes
from askless.web.outlines import outline_routes
from askless.web.pages import new_app, page_from
from askless.web.queries import queries
from askless.web.reservations import Reservations
from askless.web.steps import Step, about_outlines, take


def make_app(
    shared: SharedProject,
    token: str,
    host: str = "localhost",
    overlap: float = 0,
    proxy_url: str | None = None,
    explains_reading: bool = True,
) -> Guard:
    app, changes = new_app(), Changes(shared)
    app.include_router(queries(shared))
    app.include_router(outline_routes(changes.teacher))
    app.include_router(job_routes(changes.carry_out))
    reservations, is_shared = Reservations(), overlap > 0 or not LOOPBACK.fullmatch(host)

    @app.get("/")
    def page() -> HTMLResponse:
        first = shared.read(_first_view) if explains_reading else "Label"
        return page_from("index.html", token, first=first, shared=json.dumps(is_shared))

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


def _first_view(project: OpenProject) -> str:
    """Until somebody answers, the page opens on whatever may have gone wrong in reading."""
    outlines = about_outlines(project)
    if outlines and outlines["are_poor"] and not project.state.all_answers:
        return "Outlines"
    found = reading(project)
    needs_a_look = found["alerts"] or found["guesses"] or found["losses"]
    return "Data" if needs_a_look and to_undo(project, None) is None else "Label"
