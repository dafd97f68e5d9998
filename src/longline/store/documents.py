"""The tables of documents and their verdicts. Each change goes into the change log."""

import time
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Select, bindparam, delete, func, literal, null, select

from longline.model import HIDDEN, Analysis, Archived, Document, Outcome, RuleState, Verdict
from longline.store.block_writer import BlockWriter
from longline.store.changes import Change, ChangeLog
from longline.store.copies import GROUP, Copies
from longline.store.ids import listed
from longline.store.indexable import INDEXABLE, SHOWN_DAY, WHOLE, Indexable, as_indexable, indexable_record
from longline.store.list_members import ListMembers
from longline.store.long_texts import LongTexts
from longline.store.note_names import SIGNALS
from longline.store.notes import Notes
from longline.store.own_fields import OwnFields
from longline.store.packed_records import PackedRecord, PackedRecords
from longline.store.packing import PackedDocument, unpack_analysis, unpack_document, unpack_top_words
from longline.store.record_blocks import Records
from longline.store.rules import Rules
from longline.store.schema import contents, documents, long_texts, packed_records, pages
from longline.store.sql import Tables, among_ids
from longline.store.table_times import NewTables, TableTimes
from longline.text.record_analysis import analysis_of, top_words_of


class Signals(NamedTuple):
    """What ranking knows of a document besides its text."""

    id: int
    relevance: float
    pagerank: float
    day: int | None
    duplicate_group: int
    archived: Archived | None
    arrived_at: float | None
    validity: RuleState | None = None


class StoredDocument(NamedTuple):
    """A document with its page's URL."""

    url: str
    document: Document


class DocumentListing(NamedTuple):
    """A whole document with its URL, when it was first seen, and its archive label."""

    url: str
    document: Document
    first_seen: float
    archived: Archived | None
    archived_at: float | None


class DocumentOutline(NamedTuple):
    """A `DocumentListing` that leaves out a long document's text, which is read from its passages instead."""

    url: str
    document: Document
    first_seen: float
    archived: Archived | None
    archived_at: float | None
    size: int | None  # in passages, if it is long
    main_size: int | None


class NewDocument(NamedTuple):
    """A processed document and its verdict, ready to be saved."""

    packed: PackedDocument
    verdict: Verdict
    # These two come from the link that led to it, and serve until the links are next ranked.
    anchor: str
    listed_day: int | None
    is_news: bool  # its source has changed it, as against Longline processing it again


_Shown = TypeVar("_Shown", StoredDocument, DocumentListing, DocumentOutline)

_DERIVED: dict[str, ColumnElement[Any]] = {"day": SHOWN_DAY, "duplicate_group": GROUP}
SIGNAL_COLUMNS = [_DERIVED.get(name, documents.c[name]) for name in Signals._fields]
# Every search runs these, and building a statement costs as much as running it.
# "+ 0" keeps the planner on the primary key.
_SIGNALS = select(*SIGNAL_COLUMNS).where(
    among_ids(documents.c.id), documents.c.kept, documents.c.topic + 0 == bindparam("topic")
)
_OF_RECORDS = {**packed_records.c, "pagerank": literal(1.0), "arrived_at": packed_records.c.first_seen}
_RECORD_SIGNALS = select(*(_OF_RECORDS.get(name, null()) for name in Signals._fields)).where(
    among_ids(packed_records.c.id), packed_records.c.kept, packed_records.c.topic + 0 == bindparam("topic")
)
_LISTINGS = (
    select(documents.c.id, pages.c.url, contents.c.document, documents.c.first_seen)
    .add_columns(documents.c.archived, documents.c.archived_at)
    .select_from(WHOLE)
    .where(among_ids(documents.c.id))
)
_OUTLINES = (
    select(documents.c.id, pages.c.url, func.coalesce(long_texts.c.outline, contents.c.document))
    .add_columns(documents.c.first_seen, documents.c.archived, documents.c.archived_at)
    .add_columns(long_texts.c.size, long_texts.c.main_size)
    .select_from(WHOLE.outerjoin(long_texts, long_texts.c.id == documents.c.id))
    .where(among_ids(documents.c.id))
)
_TOP_WORDS = select(contents.c.id, contents.c.top_words).where(among_ids(contents.c.id))
_KEPT_INDEXABLE = INDEXABLE.where(documents.c.kept)


class Documents(Tables):
    """A topic's stored documents, with the records that are packed in blocks."""

    @property
    def _records(self) -> PackedRecords:
        return PackedRecords(self._connection, self._topic)

    def _packed(self, ids: Collection[int], ordinary: Collection[int]) -> dict[int, PackedRecord]:
        """Return the packed records among `ids`, of which `ordinary` are known to be none."""
        return self._records.get(set(ids).difference(ordinary)) if len(ordinary) < len(ids) else {}

    def save(self, new: Mapping[int, NewDocument]) -> None:
        """Store or replace documents, with their groups of copies and passages, and log what changed."""
        now = time.time()
        if_still_kept = {
            page: Change.CHANGED if each.is_news else Change.REFRESHED for page, each in new.items()
        }
        made = self._changes_for({page: each.verdict.kept for page, each in new.items()}, if_still_kept)
        own_fields = OwnFields(self._connection, self._topic)
        own_fields.replace(new, (each.packed.field_kinds for each in new.values()))
        own_fields.add_columns(each.packed.columns for each in new.values())
        groups = Copies(self._connection, self._topic).groups(
            {page: each.packed.sketch for page, each in new.items()},
            {page: each.packed.group for page, each in new.items()},
        )
        tables = TableTimes(self._connection, self._topic).columns(
            {
                page: NewTables(each.packed.tables, each.is_news, bool(each.packed.day or each.listed_day))
                for page, each in new.items()
            },
            now,
        )
        narrow, wide = [], []
        for page, (packed, verdict, anchor, listed_day, _) in new.items():
            wide.append(
                {
                    "id": page,
                    **{name: getattr(packed, name) for name in ("document", "analysis", "top_words", "card")},
                }
            )
            facts = {"day": packed.day, "duplicate_group": groups[page], **_verdict_columns(verdict)}
            narrow.append(
                {
                    "id": page,
                    "topic": self._topic,
                    "anchors": anchor,
                    "listed_day": listed_day,
                    "first_seen": now,
                    **facts,
                    **tables[page],
                }
            )
        self._upsert(documents, narrow, keep=["anchors", "listed_day", "first_seen"])
        self._upsert(contents, wide)
        LongTexts(self._connection, self._topic).replace(
            {page: each.packed.long_text for page, each in new.items()}
        )
        Rules(self._connection, self._topic).replace({page: each.packed.rule for page, each in new.items()})
        self.log(made)

    def set_verdicts(self, verdicts: Mapping[int, Verdict]) -> None:
        """Give stored documents new verdicts. A hidden one is judged again when it comes back."""
        hidden = select(pages.c.id).where(self._among(pages.c.id, verdicts), pages.c.presence.in_(HIDDEN))
        left_out = set(self._connection.scalars(hidden)) | self._records.hidden_among(verdicts)
        verdicts = {page: verdict for page, verdict in verdicts.items() if page not in left_out}
        verdicts = ListMembers(self._connection, self._topic).with_kept_lists(verdicts)
        made = self._changes_for({page: verdict.kept for page, verdict in verdicts.items()})
        self._update(documents, {page: _verdict_columns(verdict) for page, verdict in verdicts.items()})
        self._update(pages, {page: verdict.decision._asdict() for page, verdict in verdicts.items()})
        Rules(self._connection, self._topic).touch(made)
        self._records.update(
            {page: _verdict_columns(v) | v.decision._asdict() for page, v in verdicts.items()}
        )
        self.log(made)

    def hide(self, ids: Collection[int]) -> None:
        """Take documents out of search, and leave them stored."""
        if ids:
            made = self._changes_for(dict.fromkeys(ids, False))
            self._update(documents, hidden := {page: {"kept": False} for page in made})
            self._records.update(hidden)
            Rules(self._connection, self._topic).touch(ids)
            self.log(made)

    def set_arrivals(self, arrivals: Sequence[tuple[int, float, int]]) -> None:
        """Give records that have left their blocks the time and position at which they first arrived."""
        self._update(
            documents,
            {page: {"first_seen": at, "arrived_at": at, "arrival": place} for page, at, place in arrivals},
        )

    def set_ranks(self, ranks: Mapping[int, float]) -> None:
        """Store each page's PageRank."""
        self._update(documents, {page: {"pagerank": rank} for page, rank in ranks.items()})
        self.log({})

    def set_incoming(self, incoming: Mapping[int, tuple[str, int | None]]) -> None:
        """Store each page's anchor texts, and the date that list pages give it.

        A page keeps its date when the lists no longer give one.
        """
        query = self._of(
            incoming, documents.c.id, documents.c.anchors, documents.c.listed_day, documents.c.kept
        )
        changes, stale = {}, []
        for page, anchors, listed_day, kept in self._connection.execute(query):
            new = incoming[page][0], incoming[page][1] or listed_day
            if new != (anchors, listed_day):
                changes[page] = {"anchors": new[0], "listed_day": new[1]}
                stale += [page] if kept else []
        self._update(documents, changes)
        self.log(dict.fromkeys(stale, Change.REFRESHED))

    def replace_validities(self, new: Mapping[int, RuleState]) -> None:
        """Give these documents their validity, and every other none."""
        having = documents.c.topic == self._topic, documents.c.validity.is_not(None)
        old = dict(
            self._connection.execute(select(documents.c.id, documents.c.validity).where(*having)).all()
        )
        if changed := [page for page in old.keys() | new if old.get(page) != new.get(page)]:
            self._update(documents, {page: {"validity": new.get(page)} for page in changed})
            self.log(dict.fromkeys(self.signals(changed), Change.REFRESHED))

    def remove(self, ids: Collection[int]) -> None:
        if ids:
            made = self._changes_for(dict.fromkeys(ids, False))
            OwnFields(self._connection, self._topic).replace(ids)
            LongTexts(self._connection, self._topic).remove(ids)
            Rules(self._connection, self._topic).replace(dict.fromkeys(ids))
            BlockWriter(self._connection, self._topic).erase(ids)
            for table in (documents, contents):
                self._connection.execute(delete(table).where(self._among(table.c.id, ids)))
            self.log(made)

    def ids(self, only_kept: bool = False) -> Sequence[int]:
        """Return all ids, those of packed records last and block by block."""
        query = select(documents.c.id).where(documents.c.topic == self._topic).order_by(documents.c.id)
        ordinary = self._stream(query.where(documents.c.kept) if only_kept else query)
        return listed(chain(ordinary, self._records.ids(only_kept)))

    def ids_of_type(self, name: str, among: Collection[int] | None = None) -> set[int]:
        """Return the documents of one type, such as "html"."""
        chosen = documents.c.topic == self._topic if among is None else self._among(documents.c.id, among)
        query = select(documents.c.id).join(contents, contents.c.id == documents.c.id)
        return set(self._connection.scalars(query.where(chosen, is_of_type(name))))

    def count_kept(self) -> int:
        query = select(func.count()).where(documents.c.topic == self._topic, documents.c.kept)
        return (self._connection.scalar(query) or 0) + self._records.outcomes()[Outcome.KEPT]

    def by_relevance(self, kept: bool, limit: int) -> dict[int, float]:
        """Return the ids and relevance of the most relevant documents, either kept or off topic."""
        outcome = Outcome.KEPT if kept else Outcome.OFF_TOPIC
        query = select(documents.c.id, documents.c.relevance).join(pages, pages.c.id == documents.c.id)
        query = query.where(pages.c.topic == self._topic, pages.c.outcome == outcome)
        found = dict(
            self._connection.execute(query.order_by(documents.c.relevance.desc()).limit(limit)).all()
        )
        found |= self._records.by_relevance(kept, limit)
        return dict(sorted(found.items(), key=lambda each: -each[1])[:limit])

    def relevance(self, page: int) -> float | None:
        found: float | None = self._connection.scalar(self._of([page], documents.c.relevance))
        return next((each for _, each in self._records.columns([page], "relevance")), found)

    def signals(self, ids: Collection[int]) -> dict[int, Signals]:
        """Return the ranking signals of the kept ones among `ids`: the index may hold others still."""
        rows = self._for_ids(_SIGNALS, ids)
        packed = self._for_ids(_RECORD_SIGNALS, ids) if len(rows) < len(ids) else ()
        return {each.id: each for each in map(Signals._make, chain(rows, packed))}

    def signals_version(self) -> str | None:
        """Return a value that changes whenever any document's signals may have."""
        version: str | None = Notes(self._connection, self._topic).get(SIGNALS)
        return version

    def listings(self, ids: Collection[int]) -> dict[int, DocumentListing]:
        """Return these documents in full, with their URLs and archive labels."""
        found = {
            page: DocumentListing(url, unpack_document(packed), *facts)
            for page, url, packed, *facts in self._for_ids(_LISTINGS, ids)
        }
        return found | {
            page: _of_record(DocumentListing, each) for page, each in self._packed(ids, found).items()
        }

    def outlines(self, ids: Collection[int]) -> dict[int, DocumentOutline]:
        """Return these documents as a hit needs them, without the text of the long ones."""
        found = {
            page: DocumentOutline(url, unpack_document(packed), *facts)
            for page, url, packed, *facts in self._for_ids(_OUTLINES, ids)
        }
        return found | {
            page: _of_record(DocumentOutline, each) for page, each in self._packed(ids, found).items()
        }

    def read(self, ids: Collection[int]) -> dict[int, StoredDocument]:
        query = select(contents.c.id, pages.c.url, contents.c.document).join(
            pages, pages.c.id == contents.c.id
        )
        rows = self._connection.execute(query.where(self._among(contents.c.id, ids)))
        found = {page: StoredDocument(url, unpack_document(packed)) for page, url, packed in rows}
        return found | {
            page: _of_record(StoredDocument, each) for page, each in self._packed(ids, found).items()
        }

    def analyses(self, ids: Collection[int]) -> dict[int, Analysis]:
        query = select(contents.c.id, contents.c.analysis).where(self._among(contents.c.id, ids))
        found = {page: unpack_analysis(packed) for page, packed in self._connection.execute(query)}
        return found | {page: analysis_of(each.document) for page, each in self._packed(ids, found).items()}

    def top_words(self, ids: Collection[int]) -> list[dict[str, int]]:
        """Return the most frequent words of each of these documents, with their counts."""
        found = {page: unpack_top_words(packed) for page, packed in self._for_ids(_TOP_WORDS, ids)}
        return [*found.values(), *(top_words_of(each.document) for each in self._packed(ids, found).values())]

    def indexable(self, ids: Collection[int]) -> list[Indexable]:
        """Return what the index needs of the kept ones among `ids`."""
        found = list(map(as_indexable, self._for_ids(_KEPT_INDEXABLE, ids)))
        for block in self._records.indexable(ids) if len(found) < len(ids) else ():
            records = Records.unpack(block.packed)
            found += (indexable_record(records, *each) for each in zip(block.slots, block.facts, strict=True))
        return found

    def _of(self, ids: Collection[int], *columns: Any) -> Select[*tuple[Any, ...]]:
        return select(*columns).where(self._among(documents.c.id, ids))

    def _changes_for(
        self, kept: Mapping[int, bool], if_still_kept: Mapping[int, Change] = {}
    ) -> dict[int, Change]:
        """Return the changes to log when these documents become kept, or stop being kept.

        `if_still_kept` has the change for those that were kept already.
        """
        rows = self._connection.execute(self._of(kept, documents.c.id, documents.c.kept, documents.c.arrival))
        before = {page: (was_kept, arrival) for page, was_kept, arrival in rows}
        packed = self._records.columns(kept.keys() - before.keys(), "kept", "arrival")
        before |= {page: (was_kept, arrival) for page, was_kept, arrival in packed}
        made = {}
        for page, is_kept in kept.items():
            was_kept, arrival = before.get(page, (False, None))
            if is_kept and not was_kept:
                made[page] = Change.ARRIVED if arrival is None else Change.RETURNED
            elif was_kept and not is_kept:
                made[page] = Change.LEFT
            elif is_kept and page in if_still_kept:
                made[page] = if_still_kept[page]
        return made

    def log(self, made: Mapping[int, Change]) -> None:
        """Append changes to the change log, and renew the version of the ranking signals.

        Every write to documents ends here, even one that the index need not follow.
        """
        ChangeLog(self._connection, self._topic).append(made)
        Notes(self._connection, self._topic).renew(SIGNALS)


def is_of_type(name: str) -> ColumnElement[bool]:
    """Return the condition on `contents` that a document has this type, with which its card begins."""
    return contents.c.card.startswith(f'["{name}"')


def _of_record(kind: type[_Shown], record: PackedRecord) -> _Shown:
    """Return a packed record as one of the tuples that describe documents. It is never archived or long."""
    known = {"url": record.url, "document": record.document, "first_seen": record.row.first_seen}
    return kind._make(map(known.get, kind._fields))


def _verdict_columns(verdict: Verdict) -> dict[str, Any]:
    return {"kept": verdict.kept, "relevance": verdict.relevance, "own_relevance": verdict.own_relevance}
