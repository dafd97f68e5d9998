"""Redirects in a crawl. Each target goes through the frontier, as a link's does."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote

from longline.extract.html import is_html
from longline.extract.names import file_name
from longline.fetch.results import Redirect
from longline.focus.policy import FrontierPolicy
from longline.model import Decision, Outcome, PageKind, Response, ScoredLink
from longline.presence.sites import save_redirects
from longline.runtime import Topic
from longline.store.frontier import QUEUED
from longline.store.offers import Offer
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import page_id


class Redirects:
    """The redirects of one batch, gathered so that their targets are queued together."""

    def __init__(self, tx: Transaction, topic_id: int) -> None:
        self._tx = tx
        self._topic_id = topic_id
        self._scored_links: dict[PageRow, ScoredLink] = {}
        self._temporary: set[PageRow] = set()

    def add(self, page: PageRow, redirect: Redirect, refusal: Decision | None) -> None:
        key = page_id(self._topic_id, redirect.target)
        self._scored_links[page] = ScoredLink(
            key, redirect.target, page.anchor, page.score, refusal, page.listed_day, PageKind(page.kind)
        )
        if not redirect.is_permanent:
            self._temporary.add(page)

    def follow(self, policy: FrontierPolicy) -> None:
        """Store the redirects, and queue those of their targets that may be fetched."""
        if not self._scored_links:
            return
        tx, pairs = self._tx, self._scored_links.items()
        save_redirects(tx, {page.id: scored_link.id for page, scored_link in pairs if not page.has_document})
        tx.frontier.offer((_offer(page, scored_link) for page, scored_link in pairs), policy)
        targets = tx.pages.get([scored_link.id for _, scored_link in pairs])
        onward: dict[PageRow, dict[str, Any]] = {}
        for page, scored_link in pairs:
            target = targets[scored_link.id]
            # A target that redirected before is asked again: the chain may have set the cookie it wanted.
            is_open = target.outcome in (Outcome.QUEUED, Outcome.REDIRECTED, Outcome.EXCLUDED)
            if is_open and not (
                target.has_document or scored_link.refusal or policy.refusal(target.position)
            ):
                inherited = {
                    "found_at": min(page.found_at, target.found_at),
                    "lasting": self._lasting(page, target),
                    "parent": target.parent or page.parent,
                }
                onward[target] = {"redirects": page.redirects + 1, **inherited, **QUEUED._asdict()}
                # It takes the redirecting page's priority, since its URL may soon expire.
                if target.referrer == page.id:
                    onward[target]["priority"] = max(page.priority, target.priority)
        tx.frontier.requeue(onward)

    def _lasting(self, page: PageRow, target: PageRow) -> int | None:
        """Return the id of the page under whose URL the target is stored if it proves to be a download."""
        if target.referrer != page.id:
            return target.lasting
        return page.lasting or (page.id if page in self._temporary else None)


def _offer(page: PageRow, target: ScoredLink) -> Offer:
    """Offer a redirect's target. It is new if the page is, or if the page used to give something else."""
    is_new = page.is_new or page.has_document or page.redirect is not None
    return Offer(page.id, page.depth, page.tunnel, [target], is_new)


def is_download(response: Response) -> bool:
    """Return whether it is a file, and not a page or feed whose relative links depend on its URL."""
    if (response.header("content-disposition") or "").lower().startswith("attachment"):
        return True
    return not (is_html(response) or response.body[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"))


def with_lasting_url(download: Response, url: str) -> Response:
    """Return a download as if it came from `url`, which outlasts the temporary URL that served it.

    It keeps its file name, and loses the temporary URL's validators.
    """
    headers = [each for each in download.headers if each[0].lower() not in ("etag", "last-modified")]
    if not download.header("content-disposition") and "." in (name := file_name(download)):
        headers.append(("Content-Disposition", f"inline; filename*=UTF-8''{quote(name, safe='')}"))
    return replace(download, url=url, headers=tuple(headers))


def is_redirected_to(tx: Transaction, page: PageRow) -> bool:
    """Return whether the page's referrer still redirects to it."""
    first = tx.pages.get([page.referrer or 0]).get(page.referrer or 0)
    return first is not None and first.redirect == page.id


def is_former_landing(tx: Transaction, topic: Topic, page: PageRow) -> bool:
    """Return whether a seed once redirected to the page, as for maintenance, and no longer does."""
    is_landing = page.depth == 0 and page.referrer is not None and page.url not in topic.settings.seeds
    return is_landing and not is_redirected_to(tx, page)
