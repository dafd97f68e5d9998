"""Answers questions about a topic's state: how far it is, and what became of one URL."""

import time
from dataclasses import dataclass, field
from datetime import datetime

from longline.focus.scope import Scope
from longline.gather.coverage import SiteCoverage, coverage
from longline.indexing.indexer import INDEXER
from longline.maintenance.models.vector_state import VectorState, vector_state
from longline.messages import Message
from longline.model import Decision, Link, Outcome, Presence, is_web_page
from longline.presence.approval import to_datetime
from longline.presence.transitions import deletion_time
from longline.runtime import Topic
from longline.urls import page_id

_NOT_LINKED = Message("why-not-linked", "no page crawled so far links to it")


@dataclass(frozen=True, slots=True)
class Status:
    """A topic's counts of pages, and whether it is being crawled."""

    name: str
    title: str
    public: bool
    kept: int
    waiting: int
    unindexed: int
    outcomes: dict[Outcome, int]
    crawling: bool
    last_crawl: datetime | None
    held: int = 0  # missing with much of their source, and in search until the owner decides
    hidden: int = 0  # out of search without the owner naming them, and still stored
    sites: list[SiteCoverage] = field(default_factory=list)  # only where they were asked for
    vectors: VectorState | None = None  # likewise


@dataclass(frozen=True, slots=True)
class Explanation:
    """What became of one URL in a topic, and why."""

    url: str
    outcome: Outcome | None  # None: the topic has not met the URL, and nothing rules it out
    reason: Message
    problem: Message | None = None  # why the latest fetch failed, if an earlier version is still stored
    depth: int | None = None
    linked_from: str | None = None
    relevance: float | None = None
    fetched_at: datetime | None = None
    due_at: datetime | None = None
    redirects_to: str | None = None
    presence: Presence | None = None  # of a stored page that its source has stopped giving
    absent_since: datetime | None = None
    deleted_at: datetime | None = None  # unless it comes back before then
    unread: list[Message] = field(default_factory=list)  # parts of its file that could not be read


def status(topic: Topic, with_sites: bool = False, with_vectors: bool = False) -> Status:
    """Return a topic's counts. Those of its sites' lists and of its vectors take a look at every item."""
    sites = coverage(topic) if with_sites else []
    vectors = vector_state(topic) if with_vectors else None
    with topic.store.read() as tx:
        outcomes, run = tx.pages.outcomes(), tx.runs.latest()
        return Status(
            name=topic.name,
            title=topic.settings.title or topic.name,
            public=topic.is_public(),
            kept=outcomes[Outcome.KEPT],
            waiting=tx.frontier.size(),
            unindexed=tx.changes.count_pages(after=tx.changes.cursor(INDEXER)),
            outcomes={outcome: outcomes[outcome] for outcome in Outcome if outcomes[outcome]},
            crawling=tx.runs.is_crawling(time.time()),
            last_crawl=to_datetime(run.started_at if run else None),
            held=tx.absences.held(limit=0)[0],
            hidden=tx.absences.hidden(limit=0)[0],
            sites=sites,
            vectors=vectors,
        )


def why(topic: Topic, url: str) -> Explanation:
    """Explain what became of a URL, or why the topic has not met it."""
    key = page_id(topic.store.id, url)
    with topic.store.read() as tx:
        page = tx.pages.get([key]).get(key)
        if page is None:
            if not is_web_page(url):
                return Explanation(url, None, Message("why-not-added", "it has not been added"))
            refusal: Decision | None = Scope(topic.settings).refusal(Link(url, ""))
            return Explanation(url, *refusal or (None, _NOT_LINKED))
        referrer = tx.pages.get([page.referrer]).get(page.referrer) if page.referrer else None
        target = tx.pages.get([page.redirect or 0]).get(page.redirect or 0)
        return Explanation(
            page.url,
            Outcome(page.outcome),
            page.reason,
            page.problem,
            page.depth,
            linked_from=referrer.url if referrer else None,
            relevance=tx.documents.relevance(key) if topic.settings.keywords else None,
            fetched_at=to_datetime(page.fetched_at),
            due_at=to_datetime(page.due_at),
            redirects_to=target.url if target else None,
            presence=Presence(page.presence) if page.absent_since else None,
            absent_since=to_datetime(page.absent_since),
            deleted_at=to_datetime(deletion_time(page)),
            unread=tx.gaps.unread(key),
        )
