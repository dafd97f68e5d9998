"""What a result says of a rule beside its badge: its number, the evidence, and its successor."""

from typing import Any, NamedTuple

from longline.model import SHOWN
from longline.store.documents import Signals
from longline.store.topic import Transaction
from longline.urls import readable
from longline.validity.facts import Standing


class Reference(NamedTuple):
    """Another document that a result points to."""

    id: int
    url: str
    title: str


class RuleNote(NamedTuple):
    """The facts behind a rule's badge."""

    number: str | None
    effective: str | None  # YYYY-MM-DD
    evidence: str
    evidence_from: Reference | None  # if the evidence stands in another document
    successor: Reference | None

    def to_dict(self) -> dict[str, Any]:
        return {
            name: {"url": value.url, "title": value.title} if isinstance(value, Reference) else value
            for name, value in self._asdict().items()
        }


def reference_to(tx: Transaction, page: int | None) -> Reference | None:
    """Return a document's address and title as they are now, unless it has been hidden, removed or marked off topic."""
    if page is None or (row := tx.pages.get([page]).get(page)) is None or row.outcome not in SHOWN:
        return None
    if row.reason.code == "verdict-marked-off":
        return None
    return Reference(page, row.url, tx.documents.outlines([page])[page].document.title or readable(row.url))


def rule_note(tx: Transaction, signals: Signals, parent: int | None) -> RuleNote | None:
    """Return the note on a document whose validity is known. An attachment may have its notice's."""
    if signals.validity is None:
        return None
    found = tx.rules.standings([signals.id, parent or signals.id])
    if (owner := signals.id if signals.id in found else parent) not in found:
        return None
    standing = Standing(*found[owner])
    witness = standing.evidence_from or (owner if owner != signals.id else None)
    reference = reference_to(tx, witness)
    evidence = "" if witness and not reference else standing.evidence
    return RuleNote(
        standing.number, standing.effective, evidence, reference, reference_to(tx, standing.successor)
    )
