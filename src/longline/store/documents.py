"""Documents: what the stored pages say, and whether they are kept. Each change leaves its dirty mark."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Select, delete, select

from longline.model import Analysis, Document, Outcome, Verdict
from longline.store.dirty import DirtyMarks
from longline.store.packing import PackedDocument, unpack_analysis, unpack_document, unpack_top_words
from longline.store.schema import contents, documents, pages
from longline.store.sql import Tables


class Signals(NamedTuple):
    """What ranking knows of a document besides its text."""

    id: int
    relevance: float
    pagerank: float
    day: int | None
    duplicate_group: int


class Stored(NamedTuple):
    url: str
    document: Document


class Indexable(NamedTuple):
    id: int
    host: str
    anchors: str
    analysis: Analysis


class NewDocument(NamedTuple):
    packed: PackedDocument
    verdict: Verdict
    anchor: str  # of the link that led to it; it serves until the links are next ranked


class Documents(Tables):
    def save(self, new: Mapping[int, NewDocument]) -> None:
        was_kept = self._kept_among(new)
        narrow, wide = [], []
        for page, ((document, analysis, top_words, day, group), verdict, anchor) in new.items():
            wide.append({"id": page, "document": document, "analysis": analysis, "top_words": top_words})
            facts = {"day": day, "duplicate_group": group, "anchors": anchor}
            narrow.append({"id": page, "topic": self._topic, **facts, **_judged(verdict)})
        self._upsert(documents, narrow, keep=["anchors"])
        self._upsert(contents, wide)
        self._mark([page for page, saved in new.items() if saved.verdict.kept or page in was_kept])

    def set_verdicts(self, verdicts: Mapping[int, Verdict]) -> None:
        was_kept = self._kept_among(verdicts)
        self._update(documents, {page: _judged(verdict) for page, verdict in verdicts.items()})
        self._update(pages, {page: verdict.decision._asdict() for page, verdict in verdicts.items()})
        self._mark([page for page, verdict in verdicts.items() if verdict.kept != (page in was_kept)])

    def set_ranks(self, ranks: Mapping[int, float]) -> None:
        self._update(documents, {page: {"pagerank": rank} for page, rank in ranks.items()})

    def set_anchors(self, anchors: Mapping[int, str]) -> None:
        query = select(documents.c.id, documents.c.anchors, documents.c.kept)
        rows = self._connection.execute(query.where(self._among(documents.c.id, anchors)))
        changed = {page: kept for page, old, kept in rows if old != anchors[page]}
        self._update(documents, {page: {"anchors": anchors[page]} for page in changed})
        self._mark([page for page, kept in changed.items() if kept])

    def remove(self, ids: Collection[int]) -> None:
        if ids:
            for table in (documents, contents):
                self._connection.execute(delete(table).where(self._among(table.c.id, ids)))
            self._mark(ids)

    def ids(self, only_kept: bool = False) -> list[int]:
        query = select(documents.c.id).where(documents.c.topic == self._topic).order_by(documents.c.id)
        return list(self._connection.scalars(query.where(documents.c.kept) if only_kept else query))

    def by_relevance(self, kept: bool, limit: int) -> dict[int, float]:
        """The most relevant of those that are kept, or of those that are off topic."""
        outcome = Outcome.KEPT if kept else Outcome.OFF_TOPIC
        query = select(documents.c.id, documents.c.relevance).join(pages, pages.c.id == documents.c.id)
        query = query.where(pages.c.topic == self._topic, pages.c.outcome == outcome)
        return dict(self._connection.execute(query.order_by(documents.c.relevance.desc()).limit(limit)).all())

    def relevance(self, page: int) -> float | None:
        found: float | None = self._connection.scalar(self._of([page], documents.c.relevance))
        return found

    def signals(self, ids: Collection[int]) -> dict[int, Signals]:
        """Of those that are kept: the index may still hold one that no longer is."""
        query = self._of(ids, *(documents.c[name] for name in Signals._fields)).where(documents.c.kept)
        return {row[0]: Signals._make(row) for row in self._connection.execute(query)}

    def read(self, ids: Collection[int]) -> dict[int, Stored]:
        query = select(contents.c.id, pages.c.url, contents.c.document).join(
            pages, pages.c.id == contents.c.id
        )
        rows = self._connection.execute(query.where(self._among(contents.c.id, ids)))
        return {page: Stored(url, unpack_document(packed)) for page, url, packed in rows}

    def analyses(self, ids: Collection[int]) -> dict[int, Analysis]:
        query = select(contents.c.id, contents.c.analysis).where(self._among(contents.c.id, ids))
        return {page: unpack_analysis(packed) for page, packed in self._connection.execute(query)}

    def top_words(self, ids: Collection[int]) -> list[dict[str, int]]:
        query = select(contents.c.top_words).where(self._among(contents.c.id, ids))
        return list(map(unpack_top_words, self._connection.scalars(query)))

    def indexable(self, ids: Collection[int]) -> list[Indexable]:
        """Those that are kept."""
        query = (
            self._of(ids, documents.c.id, pages.c.host, documents.c.anchors, contents.c.analysis)
            .join_from(documents, pages, pages.c.id == documents.c.id)
            .join(contents, contents.c.id == documents.c.id)
            .where(documents.c.kept)
        )
        rows = self._connection.execute(query)
        return [
            Indexable(page, host, anchors, unpack_analysis(packed)) for page, host, anchors, packed in rows
        ]

    def _of(self, ids: Collection[int], *columns: Any) -> Select[*tuple[Any, ...]]:
        return select(*columns).where(self._among(documents.c.id, ids))

    def _kept_among(self, ids: Collection[int]) -> set[int]:
        return (
            set(self._connection.scalars(self._of(ids, documents.c.id).where(documents.c.kept)))
            if ids
            else set()
        )

    def _mark(self, ids: Collection[int]) -> None:
        DirtyMarks(self._connection, self._topic).mark(ids)


def _judged(verdict: Verdict) -> dict[str, Any]:
    return {"kept": verdict.kept, "relevance": verdict.relevance, "own_relevance": verdict.own_relevance}
