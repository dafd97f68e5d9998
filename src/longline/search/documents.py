"""A document as programs and assistants get it by a hit's id: what is known of it, and a part of its text."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from longline.errors import QueryError
from longline.messages import Message
from longline.model import Archived, FieldValue, Validity, shown_validity
from longline.runtime import Topic
from longline.search.best_section import SectionFinder, asked_names
from longline.search.deadline import Checkpoint, no_deadline
from longline.search.results import DateKind, SearchRequest, date_of
from longline.search.rule_notes import Reference, References, RuleNote, title_of
from longline.search.text_parts import TextParts
from longline.search.topic_search import TopicSearch
from longline.search.unkept import Audience, is_findable
from longline.store.documents import DocumentOutline
from longline.store.packing import unpack_targets
from longline.store.topic import Transaction
from longline.structure import Element, FlatText, elements_of
from longline.text.han import has_han

# In characters. Either is some 16,000 tokens, and assistants cut off a tool's answer at not much more.
PART_LENGTH = 64_000
CHINESE_PART_LENGTH = 24_000
MAX_ATTACHMENTS = 50

NO_SUCH_DOCUMENT = Message(
    "document-unknown", "no such document; give the id as a string, exactly as a search gave it"
)


@dataclass(frozen=True, slots=True)
class DocumentPart:
    """One part of a document's text, which for most documents is all of it, with the facts that a hit has."""

    id: int
    topic: str
    url: str
    title: str
    flat_text: FlatText
    part: int  # from 1
    parts: int
    date: str | None
    date_kind: DateKind
    first_seen: str
    fetched_on: str | None
    archived: Archived | None
    archived_on: str | None
    kept: bool
    type: str
    file_name: str
    place_kind: Literal["page", "sheet"] | None  # what the places among its `elements` are
    link: str | None  # where a record is shown on the web
    author: str | None
    source: str | None
    fields: dict[str, FieldValue]
    cells: dict[str, str]  # a record's, by header
    validity: Validity | None
    rule: RuleNote | None
    parent: Reference | None  # the notice or mail that it is attached to
    attachments: list[Reference]  # the files that it links to, and whose parent it is

    @property
    def text(self) -> str:
        """The part as plain text, in which a blank line ends a block and a tab ends a table's cell."""
        return self.flat_text.text

    @property
    def elements(self) -> list[Element]:
        """The part as headings, paragraphs, list items and tables, with the start of each page or sheet."""
        return elements_of(*self.flat_text)

    @property
    def next_part(self) -> int | None:
        return self.part + 1 if self.part < self.parts else None

    def to_dict(self) -> dict[str, Any]:
        names = (each.name for each in fields(self) if each.name not in ("flat_text", "place_kind"))
        return {name: getattr(self, name) for name in names} | {
            "id": str(self.id),
            "rule": self.rule and self.rule.to_dict(),
            "parent": self.parent and self.parent.to_dict(),
            "attachments": [each.to_dict() for each in self.attachments],
            "next_part": self.next_part,
            "text": self.text,
        }


def read_document(
    topic: Topic,
    page: int,
    audience: Audience,
    part: int | None = None,
    query: str = "",
    checkpoint: Checkpoint = no_deadline,
) -> DocumentPart | None:
    """Return a part of a document: `part`, or else the one that best shows the query, or else the first.

    Return None if the audience cannot find the document, and raise QueryError if it has no such part.
    """
    with topic.store.read() as tx:
        if not is_findable(topic, tx, page, audience):
            return None
        outline = tx.documents.outlines([page])[page]
        topic_search = TopicSearch(topic, tx, SearchRequest(query).text, checkpoint)
        parts = TextParts(topic_search, page, outline, _part_length(tx, page, outline))
        if part is None:
            names = asked_names(query, topic_search.filters.operators)
            part = parts.best(SectionFinder(topic_search.query.runs, names)) if query else 1
        if not 1 <= part <= parts.count:
            raise QueryError(
                Message("document-bad-part", "part must be from 1 to {most:,}", most=parts.count)
            )
        kept = tx.documents.signals([page]).get(page)
        signals, document = kept or tx.unkept.among([page])[page].signals, outline.document
        references, fetched_at = References(topic, tx, audience), tx.pages.get([page])[page].fetched_at
        notice, (day, date_kind) = references.notice_of(document), date_of(document, signals)
        return DocumentPart(
            id=page,
            topic=topic.name,
            url=outline.url,
            title=title_of(document, outline.url),
            flat_text=parts.text(part),
            part=part,
            parts=parts.count,
            date=day,
            date_kind=date_kind,
            first_seen=topic.date_of(outline.first_seen),
            fetched_on=topic.date_of(fetched_at) if fetched_at else None,
            archived=outline.archived,
            archived_on=topic.date_of(outline.archived_at) if outline.archived_at else None,
            kept=kept is not None,
            type=document.type,
            file_name=document.file_name,
            place_kind=document.place_kind,
            link=document.link,
            author=document.author,
            source=document.source,
            fields=document.fields,
            cells=document.cells,
            validity=shown_validity(signals.validity),
            rule=references.rule_note(signals, notice),
            parent=notice,
            attachments=list(filter(None, map(references.to, _attached_files(tx, page, outline.url)))),
        )


def _part_length(tx: Transaction, page: int, outline: DocumentOutline) -> int:
    opening = tx.long_texts.passages(page, [0])[0].text if outline.size else outline.document.text
    return CHINESE_PART_LENGTH if has_han(opening) else PART_LENGTH


def _attached_files(tx: Transaction, page: int, url: str) -> list[int]:
    """Return the files that a page links to, directly or by a redirect, and that have it as their parent."""
    linked = tx.pages.get(
        [target for row in tx.links.of_pages([page]) for target in unpack_targets(row.targets)]
    )
    own = [row.redirect or row.id for row in linked.values() if row.parent == page][:MAX_ATTACHMENTS]
    return [file for file, each in tx.documents.outlines(own).items() if each.document.parent == url]
