"""What the page asks to have done in the background, and what it is told of that."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from askless.background import Job, Jobs
from askless.errors import AsklessError
from askless.teaching import Teacher
from askless.web.cards import Json


class Order(BaseModel):
    """The page sends it again with the same `key` to hear how the job is going."""

    key: str = Field(max_length=64)
    do: Literal["learn", "apply", "set", "undo"]
    who: str | None = None
    option: str = ""
    value: str = Field("", max_length=2000)
    step: int | None = None
    """The number of the step to undo."""


@dataclass
class Outcome:
    lines: list[str] = field(default_factory=list)
    command: str | None = None
    """What the user is to type next."""
    step: int | None = None
    """The number of the step that changed the project, by which it can be undone."""
    has_changed_items: bool = False


def job_routes(work: Callable[[Order, Job[Outcome]], Outcome]) -> APIRouter:
    router, jobs = APIRouter(prefix="/api"), Jobs[Outcome]()

    @router.post("/job")
    def post_job(order: Order) -> Json:
        job = jobs.start(order.key, lambda job: work(order, job))
        outcome = asdict(job.result) if job.result else None
        return {"stage": job.stage, "share": job.share, "outcome": outcome, "error": job.error}

    return router


def learn(teacher: Teacher, job: Job[Outcome]) -> None:
    """Have the teacher learn in full. It keeps the result until a drawing changes."""
    if not teacher.drawings:
        raise AsklessError("No patch has been confirmed yet; mend one under Outlines first.")
    job.begin("Learning your outlines, which takes up to a minute")
    teacher.finished()
