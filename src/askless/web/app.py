"""The page's routes. Ids and labels travel as text, which JavaScript can't round."""

import json
import secrets
from pathlib import Path
from string import Template
from typing import Any, Literal

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from askless.errors import AsklessError
from askless.project import Project, typed_label
from askless.web.desk import Desk
from askless.web.guard import Guard

STATIC = Path(__file__).parent / "static"


class Step(BaseModel):
    """Something that a page did. Sent again with the same `key`, it is stored once."""

    page: str
    do: Literal["look", "answer", "skip", "unskip", "class", "undo", "leave"]
    key: str | None = None
    item: str | None = None
    label: str = ""
    of: str | None = None


def make_app(project: Project, token: str) -> Guard:
    app = FastAPI(openapi_url=None)
    app.mount("/static", StaticFiles(directory=STATIC))
    desk = Desk(project)

    @app.exception_handler(AsklessError)
    def explain(_: Request, error: AsklessError) -> JSONResponse:
        return JSONResponse({"error": str(error)}, 400)

    @app.get("/")
    def page() -> HTMLResponse:
        return _page(token)

    @app.post("/api/step")
    def take(step: Step) -> JSONResponse:
        if step.do == "leave":
            desk.release(step.page)
            return JSONResponse({})
        item = desk.next_for(step.page, _apply(project, step))
        progress = project.progress()
        return JSONResponse(
            {
                **progress,
                "classes": list(progress["counts"].items()),
                "name": project.path.stem if project.path else "",
                "item": None if item is None else {**project.show(item), "id": str(item)},
                "othersWorking": desk.others_are_working(step.page),
            }
        )

    return Guard(app, token)


def _apply(project: Project, step: Step) -> Any:
    """Returns the item that the page should show, if that is not the next question."""
    match step.do:
        case "answer":
            project.tell(step.item, typed_label(step.label, project.classes), key=step.key)
        case "skip":
            project.skip(step.item, key=step.key)
        case "unskip":
            project.unskip(key=step.key)
        case "class":
            project.add_class(typed_label(step.label, project.classes), key=step.key)
            return step.item
        case "undo":
            item = project.undo(of=step.of, key=step.key)
            return step.item if item is None else item
    return None


def _page(token: str) -> HTMLResponse:
    # The import map gives each module's address the token.
    modules = {
        f"/static/{file.name}": f"/static/{file.name}?token={token}" for file in STATIC.glob("*.js")
    }
    nonce = secrets.token_urlsafe()
    html = Template((STATIC / "index.html").read_text("utf-8")).substitute(
        token=token, nonce=nonce, modules=json.dumps({"imports": modules})
    )
    policy = (
        f"default-src 'self'; script-src 'self' 'nonce-{nonce}'; img-src 'self' data:;"
        " base-uri 'none'; frame-ancestors 'none'"
    )
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})
