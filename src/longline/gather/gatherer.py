"""Completing a fetched page: its parts are fetched, and what its scripts hold back is brought out."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from longline.extract import ocr
from longline.extract.parts import as_part
from longline.fetch.access import WebAccess
from longline.fetch.host import PoliteHost
from longline.fetch.results import Failure, FetchResult, Redirect, Unchanged
from longline.focus.scope import Scope
from longline.gather.browsing import SIGNED_IN, Browsing
from longline.gather.findings import Findings
from longline.gather.walks import Walks
from longline.list_urls import has_own_page
from longline.messages import Message
from longline.model import Outcome, Part, PartKind, Response
from longline.pipeline.processor import Provenance, Unfinished
from longline.runtime import Topic
from longline.store.page_rows import PageRow
from longline.urls import page_id, without_fragment

MAX_PARTS = 60  # of one page
MAX_PART_BYTES = 64 * 2**20  # of all its parts together
SHARED_BY = 3  # pages: a picture, or a frame with no table, that so many show is part of their template
MAX_COUNTED = 2000  # parts of one host whose pages are counted

Result = TypeVar("Result")

_NEEDS_OCR = Message(
    "gap-needs-ocr", "its text is in a picture, and reading that takes: pip install 'longline[all]'"
)
_TOO_MANY_PARTS = Message(
    "gap-too-many-parts",
    "it has more than {limit} parts; the rest are read only if they have addresses of their own",
    limit=MAX_PARTS,
)


class Gatherer:
    """One fetcher's means of getting what a plain request for a page does not."""

    def __init__(self, topic: Topic, web: WebAccess) -> None:
        self._topic = topic
        self._web = web
        self._scope = Scope(topic.settings)
        self._browsing = Browsing(topic, web, self._scope)
        self._walks = Walks(topic, web)
        self._showings: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by host and URL
        self._template_parts: dict[str, frozenset[str]] = {}  # by host

    async def fetch_by_recipe(
        self, host: PoliteHost, page: PageRow, findings: Findings
    ) -> FetchResult | None:
        """Fetch a list's data or article by the list's recipe. Return None if it must be fetched as any page is."""
        result = await self._walks.fetch(host, page, findings)
        is_gone = isinstance(result, Failure) and (
            result.decision.outcome is Outcome.NOT_FOUND or result.transient
        )
        if (
            isinstance(result, Failure)
            and not is_gone
            and has_own_page(page.url)
            and self._browsing.is_possible(page)
        ):
            return None
        return result

    async def complete(
        self,
        host: PoliteHost,
        page: PageRow,
        response: Response,
        provenance: Provenance,
        process: Callable[[Response, Provenance], Awaitable[Result | Unfinished]],
        findings: Findings,
    ) -> Result | Failure | Redirect | Unchanged:
        """Process a response, and again each time that it has been given something that it lacked."""
        skipped = self._template_parts.get(page.host, frozenset())
        provenance = provenance._replace(skipped_parts=skipped)
        while isinstance(result := await process(response, provenance), Unfinished):
            if result.parts:
                fuller: FetchResult = await self._with_parts(host, page, response, result.parts, findings)
            else:
                assert result.need
                fuller = await self._browsing.visit(host, page, response, result.need, findings)
                provenance = provenance._replace(may_explore=False)
            if not isinstance(fuller, Response):
                return fuller
            response = fuller
        findings.is_public = self._web.is_public({page.url, response.url, findings.list_address or page.url})
        return result

    async def _with_parts(
        self, host: PoliteHost, page: PageRow, response: Response, wanted: list[Part], findings: Findings
    ) -> Response | Failure:
        """Return the response with the parts that it wants. One that cannot be had is added with no body."""
        # Pictures wait for the last round, since each round reads all the parts again.
        for part in [each for each in wanted if each.kind is not PartKind.PICTURE] or wanted:
            fetched: FetchResult | None = None
            if gap := self._obstacle(page, response, part):
                findings.note(gap)
            elif not self._scope.exclusion(part.request.url):
                headers = (
                    {"Referer": without_fragment(page.url), **part.request.headers}
                    if host is host.host_for(part.request.url)
                    else {}
                )
                fetched = await host.fetch_for(
                    page.url, replace(part.request, headers=headers or part.request.headers), is_guess=True
                )
            if isinstance(fetched, Failure) and await self._is_needed(page, part):
                if fetched.transient and page.has_document:
                    # Half a page must not replace a whole one.
                    return replace(
                        fetched, decision=fetched.decision._replace(reason=_part_failed(part, fetched))
                    )
                if fetched.status != 404 or part.kind is not PartKind.SEQUEL:
                    findings.note(_part_failed(part, fetched), is_retried=fetched.transient)
            blank = Response(without_fragment(part.request.url), 204, (), b"", response.fetched_at)
            self._count_showing(page, part, kept := fetched if isinstance(fetched, Response) else blank)
            response = replace(response, parts=(*response.parts, as_part(kept, part)))
        return response

    def _obstacle(self, page: PageRow, response: Response, part: Part) -> Message | None:
        if (
            len(response.parts) >= MAX_PARTS
            or sum(len(each.body) for each in response.parts) > MAX_PART_BYTES
        ):
            return _TOO_MANY_PARTS
        if part.kind is PartKind.PICTURE and not ocr.is_available():
            return _NEEDS_OCR
        sends_form = part.kind is PartKind.RESULT or part.request.method != "GET"
        return SIGNED_IN if sends_form and not self._browsing.is_allowed(page) else None

    async def _is_needed(self, page: PageRow, part: Part) -> bool:
        """Return whether a page is less than whole without a part. A frame is followed as a link, unless it has been one."""

        def was_part() -> bool:
            with self._topic.store.read() as tx:
                return any(
                    each.id == page_id(self._topic.store.id, part.request.url)
                    for each in tx.pages.parts_of([page.id])
                )

        return part.kind is not PartKind.FRAME or await asyncio.to_thread(was_part)

    def _count_showing(self, page: PageRow, part: Part, fetched: Response) -> None:
        is_plain_frame = part.kind is PartKind.FRAME and b"<td" not in fetched.body.lower()
        showings, url = self._showings[page.host], part.request.url
        if (part.kind is PartKind.PICTURE or is_plain_frame) and (
            url in showings or len(showings) < MAX_COUNTED
        ):
            showings[url] += not page.attempts
            if showings[url] == SHARED_BY:
                self._template_parts[page.host] = self._template_parts.get(page.host, frozenset()) | {url}


def _part_failed(part: Part, failure: Failure) -> Message:
    return Message(
        "gap-part-failed",
        "a part of it, {url}, could not be fetched: {cause}",
        url=part.request.url,
        cause=failure.decision.reason,
    )
