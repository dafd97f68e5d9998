"""The site's page of rows, and their download as CSV."""

from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from longline.search.results import MAX_DEPTH, SearchRequest
from longline.search.rows.download import IN_MEMORY_BYTES
from longline.web.rendering import render
from longline.web.search_scope import scope_of
from longline.web.visitor import AnyVisitor, Visitor
from longline.web.visits import Visits

PAGE_SIZE = 50
PIECE_BYTES = 2**16

router = APIRouter()


class RowParameters(BaseModel):
    """The query string of a page of rows."""

    q: str = ""
    f: list[str] = []  # filters chosen by a click
    sort: str | None = None
    page: int = Field(1, ge=1, le=MAX_DEPTH // PAGE_SIZE)
    format: Literal["html", "csv"] = "html"


@router.get("/topics/{name}/rows")
def rows(visitor: AnyVisitor, name: str, asked: Annotated[RowParameters, Query()]) -> Response:
    """Show the rows that match a query, with the superseded ones after the others."""
    scope = scope_of(name, visitor.topic(name))
    request = SearchRequest(
        asked.q, PAGE_SIZE, (asked.page - 1) * PAGE_SIZE, asked.sort, filters=tuple(asked.f)
    )
    if asked.format == "csv":
        return rows_as_csv(visitor, name, request)
    found = visitor.engine.search_service.rows(name, request, visitor)
    has_more = request.offset + PAGE_SIZE < min(found.total, MAX_DEPTH)
    page = render(
        visitor, "rows.html", scope=scope, asked=asked, found=found, has_more=has_more, page_size=PAGE_SIZE
    )
    return Visits(visitor, scope.path).prolong(page)


def rows_as_csv(visitor: Visitor, topic: str, request: SearchRequest) -> Response:
    """Send all matching rows. The file is made whole first, while a failure can still get an error status."""
    file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
    try:
        visitor.engine.search_service.export_rows(topic, request, file, visitor)
    except BaseException:
        file.close()
        raise
    headers = {
        "Content-Length": str(file.tell()),
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(topic, safe='')}-rows.csv",
    }
    return StreamingResponse(_pieces(file), headers=headers, media_type="text/csv; charset=utf-8")


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(PIECE_BYTES), b"")
