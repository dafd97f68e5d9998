"""The values that reading the table of pages gives."""

from dataclasses import dataclass
from typing import NamedTuple

from longline.messages import Message
from longline.model import HIDDEN, Link, Outcome, PageKind, Position, Presence


class PageRow(NamedTuple):
    """One page's row. The schema describes the columns."""

    id: int
    url: str
    host: str
    depth: int
    tunnel: int
    score: float
    priority: float
    found_at: float
    referrer: int | None
    anchor: str
    listed_day: int | None
    kind: str
    waiting: bool
    due_at: float | None
    interval: float | None
    outcome: str
    reason: Message
    problem: Message | None
    attempts: int
    redirects: int
    failures: int
    fetched_at: float | None
    validators: str | None
    fingerprint: int | None
    gist: int | None
    likeness: int | None
    outline: int | None
    idle: int
    container: int | None
    added: bool
    presence: str
    absent_since: float | None
    sign: str | None
    sign_at: float | None
    redirect: int | None
    soft_error: int | None
    lasting: int | None
    parent: int | None
    recipe: int | None
    is_new: bool

    @property
    def has_document(self) -> bool:
        return self.fingerprint is not None

    @property
    def is_stored(self) -> bool:
        """Whether it has a document, even a hidden one, or is a container whose members have."""
        return self.has_document or self.outcome == Outcome.UNPACKED or self.presence in HIDDEN

    @property
    def is_in_doubt(self) -> bool:
        """Whether it is still in search though its source has stopped giving it."""
        return self.presence in (Presence.MISSING, Presence.HELD)

    @property
    def link(self) -> Link:
        return Link(self.url, self.anchor, kind=PageKind(self.kind))

    @property
    def position(self) -> Position:
        return Position(self.depth, self.tunnel, self.score)


class ContainedPage(NamedTuple):
    """Enough of a file, member or row to tell whether it has changed."""

    id: int
    url: str
    outcome: str
    stamp: int | None
    content_hash: int | None  # set while it has a document that is not hidden
    presence: str
    found_at: float


class PagePosition(NamedTuple):
    """The few columns of a page that scoring its links again needs, since that reads very many pages."""

    id: int
    url: str
    host: str
    depth: int
    tunnel: int
    score: float
    referrer: int | None
    outcome: str
    has_document: bool


@dataclass(frozen=True, slots=True)
class FailureGroup:
    """The pages that failed for one cause: how many there are, and the URL of one."""

    outcome: str
    cause: str  # a Message, declared as str because the HTTP API's schema is made from this class
    pages: int
    example: str
