"""What a result says of other documents: its notice, and a rule's number, evidence and successor."""

from typing import Any, NamedTuple

from longline.model import Document
from longline.runtime import Topic
from longline.search.unkept import Audience, is_findable
from longline.store.documents import Signals
from longline.store.topic import Transaction
from longline.urls import page_id, readable
from longline.validity.facts import Standing


class Reference(NamedTuple):
    """Another document that a result points to."""

    id: int
    url: str
    title: str

    def to_dict(self) -> dict[str, str]:
        return {"id": str(self.id), "url": self.url, "title": self.title}


class RuleNote(NamedTuple):
    """The facts behind a rule's badge."""

    number: str | None
    effective: str | None  # YYYY-MM-DD
    evidence: str
    evidence_from: Reference | None  # if the evidence stands in another document
    successor: Reference | None

    def to_dict(self) -> dict[str, Any]:
        return {
            name: value.to_dict() if isinstance(value, Reference) else value
            for name, value in self._asdict().items()
        }


def title_of(document: Document, url: str) -> str:
    """Return a document's title, or else its address. A file's folders on the server are left out."""
    return document.title or (url.rpartition("/")[2] if url.startswith("file:") else readable(url))


class References:
    """One topic's references between documents. Only a document that the audience can open is ever named."""

    def __init__(self, topic: Topic, tx: Transaction, audience: Audience) -> None:
        self._topic = topic
        self._tx = tx
        self._audience: Audience = audience
        self._known: dict[int, Reference | None] = {}

    def to(self, page: int | None) -> Reference | None:
        """Return a document's address and title as they are now, or None if the audience cannot open it."""
        if page is None:
            return None
        if page not in self._known:
            self._known[page] = None
            if is_findable(self._topic, self._tx, page, self._audience):
                url, document, *_ = self._tx.documents.outlines([page])[page]
                self._known[page] = Reference(page, url, title_of(document, url))
        return self._known[page]

    def notice_of(self, document: Document) -> Reference | None:
        """Return the notice or mail that a file is attached to."""
        return self.to(page_id(self._topic.store.id, document.parent)) if document.parent else None

    def rule_note(self, signals: Signals, notice: Reference | None) -> RuleNote | None:
        """Return the note on a document whose validity is known. An attachment may have its notice's."""
        if signals.validity is None:
            return None
        owners = [signals.id, notice.id] if notice else [signals.id]
        found = self._tx.rules.standings(owners)
        if (owner := next(filter(found.__contains__, owners), None)) is None:
            return None
        standing = Standing(*found[owner])
        witness = standing.evidence_from or (owner if owner != signals.id else None)
        reference = self.to(witness)
        evidence = "" if witness and not reference else standing.evidence
        return RuleNote(standing.number, standing.effective, evidence, reference, self.to(standing.successor))
