"""The Outlines view by itself, for images that need have no project."""

from fastapi.responses import HTMLResponse

from askless.background import Job
from askless.teaching.without_project import DataToTeach
from askless.web.guard import Guard
from askless.web.jobs import Order, Outcome, job_routes, learn
from askless.web.outlines import outline_routes
from askless.web.pages import new_app, page_from


def make_teaching_app(data: DataToTeach, token: str, host: str, proxy_url: str | None) -> Guard:
    def carry_out(order: Order, job: Job[Outcome]) -> Outcome:
        learn(data.teacher, job)
        if order.do != "apply":
            return Outcome()
        data.save_segmenter()
        lines = [f"Saved the segmenter as {data.file}."]
        if data.masks:
            job.begin("Writing a mask for every field")
            data.write_masks(data.masks)
            lines.append(f"Wrote the masks to {data.masks}.")
        lines.append("To use it for labelling, press Ctrl+C in the terminal and type:")
        return Outcome(lines, data.next_command)

    app = new_app()
    app.include_router(outline_routes(lambda: data.teacher))
    app.include_router(job_routes(carry_out))

    @app.get("/")
    def page() -> HTMLResponse:
        return page_from("teach.html", token)

    return Guard(app, token, host, proxy_url)
