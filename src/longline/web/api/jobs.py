"""The API's routes for jobs, their logs, and reports on crawls."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from longline.crawl.alerts import SiteFailure, failing_sites
from longline.reports.crawl_report import Report
from longline.reports.status import Explanation
from longline.service import diagnostics
from longline.service.job_logs import latest_lines
from longline.service.job_queue import JobQueue
from longline.store.jobs import Job, JobKind
from longline.store.page_rows import FailureGroup
from longline.web.access import Admin

router = APIRouter(tags=["Jobs"])

Number = Annotated[int, Path(ge=1, lt=2**31)]


class Order(BaseModel):
    """A job to start."""

    kind: Literal["crawl", "sync", "reindex"] = "crawl"
    refresh: bool = Field(False, description="Fetch every page again, due or not.")
    mass_removal: bool = Field(False, description="Take missing pages or rows out of search, however many.")


@router.get("/topics/{name}/jobs")
def list_jobs(visitor: Admin, name: str) -> list[Job]:
    """List the topic's jobs, the newest first."""
    visitor.topic(name)
    return JobQueue(visitor.engine).of_topic(name)


@router.post("/topics/{name}/jobs", status_code=202)
def start(visitor: Admin, name: str, order: Order) -> Job:
    """Start a job. To schedule one, set `schedule` in the topic's settings."""
    return JobQueue(visitor.engine).start(
        name, order.kind, refresh=order.refresh, mass_removal=order.mass_removal
    )


@router.get("/topics/{name}/jobs/{number}")
def job(visitor: Admin, name: str, number: Number) -> Job:
    """Get a job, with its progress or its result."""
    return JobQueue(visitor.engine).get(name, number)


@router.post("/topics/{name}/jobs/{number}/{action}")
def steer(visitor: Admin, name: str, number: Number, action: Literal["pause", "resume", "cancel"]) -> Job:
    """Pause, resume or cancel a job."""
    return JobQueue(visitor.engine).apply_action(name, number, action)


@router.get("/topics/{name}/log")
def log(
    visitor: Admin,
    name: str,
    kind: JobKind = "crawl",
    q: Annotated[str, Query(description="Only the lines that hold this text.")] = "",
    limit: Annotated[int, Query(ge=1, le=10_000)] = 200,
) -> list[str]:
    """List the newest lines that the topic's jobs of one kind have logged, oldest first."""
    visitor.topic(name)
    return latest_lines(visitor.engine.home, name, kind, limit, q)


@router.get("/topics/{name}/report")
def report(visitor: Admin, name: str, run: int | None = None) -> Report:
    """Get the harvest over time, yield per host and outcomes of one run, or else of the latest."""
    return visitor.engine.report(name, run)


@router.get("/topics/{name}/failures")
def failures(visitor: Admin, name: str) -> list[FailureGroup]:
    """List the pages that failed, grouped by cause."""
    return diagnostics.failures(visitor.engine, name)


@router.get("/topics/{name}/alerts")
def alerts(visitor: Admin, name: str) -> list[SiteFailure]:
    """List the sites that keep failing."""
    return failing_sites(visitor.engine.runtime.topic(name))


@router.get("/topics/{name}/why")
def why(visitor: Admin, name: str, url: str) -> Explanation:
    """Tell what became of a URL, and the reason."""
    return visitor.engine.why(name, url)
