"""The API's routes for adding, removing, exporting and marking a topic's documents."""

from tempfile import TemporaryFile
from typing import Annotated, BinaryIO, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask
from starlette.datastructures import FormData, UploadFile

from longline.learning.teaching import NearMiss
from longline.presence.approval import AbsentPages, approve_drops, held_pages, hidden_pages
from longline.service import diagnostics
from longline.service.job_queue import JobQueue
from longline.service.uploads import Answer, Uploads
from longline.store.jobs import Job
from longline.web.access import Admin, PostedForm
from longline.web.api.jobs import Number

CHUNK_BYTES = 2**20

router = APIRouter(tags=["Documents"])

Limit = Annotated[int, Query(ge=1, le=1000)]

_SUFFIXES = {"warc": "warc.gz"}
_FILES = {
    "type": "object",
    "properties": {"files": {"type": "array", "items": {"type": "string", "format": "binary"}}},
}


class Removal(BaseModel):
    """Documents to remove, or with `undo` to let back in."""

    urls: list[str] = Field(min_length=1)
    undo: bool = False


class Marking(BaseModel):
    """A page that is marked as on or off topic."""

    url: str
    on_topic: bool | None = Field(description="null takes the mark away.")


def files_in(form: FormData) -> list[tuple[str, BinaryIO]]:
    """Return the name and stream of each file in a form's `files` field."""
    return [
        (each.filename, each.file)
        for each in form.getlist("files")
        if isinstance(each, UploadFile) and each.filename
    ]


@router.post(
    "/topics/{name}/uploads",
    status_code=202,
    openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _FILES}}}},
)
def upload(
    visitor: Admin, name: str, form: PostedForm, rows: bool = False, answer: Answer | None = None
) -> Job:
    """Upload the files and archives in `files`.

    If a name is taken and there is no `answer`, the job is left `asking`.
    """
    return Uploads(visitor.engine).receive(name, files_in(form), rows, answer)


@router.put("/topics/{name}/uploads/{number}")
def answer_upload(visitor: Admin, name: str, number: Number, answer: Answer) -> Job:
    """Say what is to become of the files whose names are taken."""
    return Uploads(visitor.engine).answer(JobQueue(visitor.engine).get(name, number), answer)


@router.get("/topics/{name}/removals")
def removals(visitor: Admin, name: str) -> list[str]:
    """List the addresses that were removed and are kept out."""
    return diagnostics.removed(visitor.engine, name)


@router.get("/topics/{name}/hidden")
def hidden(
    visitor: Admin, name: str, limit: Limit = 100, offset: Annotated[int, Query(ge=0)] = 0
) -> AbsentPages:
    """List the documents that have left search without being removed, and are still stored."""
    return hidden_pages(visitor.engine.open_topic(name), limit, offset)


@router.get("/topics/{name}/held")
def held(visitor: Admin, name: str, limit: Limit = 100) -> AbsentPages:
    """List the documents that are missing with much of their source, and stay in search until you decide."""
    return held_pages(visitor.engine.open_topic(name), limit)


@router.delete("/topics/{name}/held")
def drop_held(visitor: Admin, name: str) -> dict[str, int]:
    """Take the held documents out of search."""
    return {"count": approve_drops(visitor.engine.open_topic(name))}


@router.post("/topics/{name}/removals")
def remove(visitor: Admin, name: str, removal: Removal) -> dict[str, int]:
    """Take documents out and keep them out, or let them back in.

    An upload's removal is final, so an undo does not count it.
    """
    engine = visitor.engine
    return {"count": (engine.undo_removal if removal.undo else engine.remove)(name, removal.urls)}


@router.get("/topics/{name}/export", response_class=StreamingResponse)
def export(
    visitor: Admin, name: str, format: Literal["jsonl", "csv", "xml", "warc"] = "jsonl"
) -> StreamingResponse:
    """Download the kept documents."""
    visitor.topic(name)
    # It is written whole first, so that a failure gives an error status and not a truncated download.
    file = TemporaryFile(dir=visitor.engine.home.make_data_folder())  # noqa: SIM115 (the response closes it)
    visitor.engine.export(name, file, format)
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.{_SUFFIXES.get(format, format)}",
    }
    file.seek(0)
    chunks = iter(lambda: file.read(CHUNK_BYTES), b"")
    return StreamingResponse(chunks, 200, headers, "application/octet-stream", BackgroundTask(file.close))


@router.get("/topics/{name}/near-misses")
def near_misses(visitor: Admin, name: str, limit: Limit = 20) -> list[NearMiss]:
    """List the off-topic pages that came closest to being kept."""
    return visitor.engine.teach(name).near_misses(limit)


@router.get("/topics/{name}/marks")
def marks(visitor: Admin, name: str) -> list[Marking]:
    """List the pages that are marked on or off topic."""
    return [Marking(url=each.source, on_topic=each.on_topic) for each in visitor.engine.teach(name).marks()]


@router.post("/topics/{name}/marks", status_code=204)
def mark(visitor: Admin, name: str, marking: Marking) -> None:
    """Mark a page on or off topic. The topic learns from it."""
    teacher = visitor.engine.teach(name)
    if marking.on_topic is None:
        teacher.unmark([marking.url])
    else:
        teacher.mark([diagnostics.web_or_stored_url(visitor.engine, name, marking.url)], marking.on_topic)


@router.get("/topics/{name}/barren")
def barren(visitor: Admin, name: str) -> dict[str, int]:
    """List the places that are no longer visited, each with the number of off-topic pages that it gave."""
    return visitor.engine.teach(name).barren()


@router.delete("/topics/{name}/barren", status_code=204)
def clear_barren(visitor: Admin, name: str, entry: str) -> None:
    """Let the crawl visit a barren place again."""
    visitor.engine.teach(name).clear_barren([entry])


@router.get("/topics/{name}/queries")
def queries(visitor: Admin, name: str, limit: Limit = diagnostics.QUERIES) -> diagnostics.QueryReport:
    """List the popular queries, and those that found nothing."""
    return diagnostics.query_report(visitor.engine, name, limit)
