"""The stored vectors of pages. They are derived, but take too long to make to be left to an index."""

from array import array
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, case, delete, exists, func, or_, select

from longline.model import Outcome
from longline.store.note_names import VECTOR_SERIAL
from longline.store.notes import Notes
from longline.store.schema import chunk_pages, documents, packed_records, page_vectors, pages
from longline.store.sql import Tables, among_ids

_OWN = page_vectors.c


class EmbeddedPage(NamedTuple):
    """A page's vectors, with what they were made from. The columns are described in the schema."""

    source: int | None
    embedded: int
    chunks: int
    places: bytes
    hashes: bytes
    vectors: bytes


class Unembedded(NamedTuple):
    """A page that lacks vectors for its present text, or has too few."""

    id: int
    source: int | None
    kept: bool
    embedded: int  # how many chunks of an earlier text were, most of which may serve again


_OF_MODEL = among_ids(_OWN.id), _OWN.basis == bindparam("basis"), _OWN.topic + 0 == bindparam("topic")
_WHOLE = select(_OWN.id, *(_OWN[name] for name in EmbeddedPage._fields)).where(*_OF_MODEL)
_CURRENT = _WHOLE.where(
    ~exists().where(pages.c.id == _OWN.id, pages.c.gist != _OWN.source),
    ~exists().where(packed_records.c.id == _OWN.id, packed_records.c.content_hash != _OWN.source),
)
_FIRST = select(_OWN.id, func.substr(_OWN.vectors, 1, bindparam("size", type_=_OWN.chunks.type))).where(
    *_OF_MODEL
)


class PageVectors(Tables):
    """The vectors of a topic's documents and packed records. A `basis` names the model that made them."""

    def save(self, basis: int, embedded: Mapping[int, EmbeddedPage]) -> None:
        common = {"topic": self._topic, "basis": basis, "serial": 0}
        self._upsert(
            page_vectors, [{"id": page, **common, **each._asdict()} for page, each in embedded.items()]
        )
        self.number(list(embedded))
        self._connection.execute(delete(chunk_pages).where(self._among(chunk_pages.c.page, embedded)))
        having = {key: page for page, each in embedded.items() for key in array("q", each.hashes)}
        self._upsert(
            chunk_pages, [{"hash": key, "topic": self._topic, "page": page} for key, page in having.items()]
        )

    def number(self, pages: Sequence[int]) -> None:
        """Give these pages' vectors the next serial numbers, by which the vector index finds them."""
        if postponed := self._postponed:
            postponed.embedded += pages
        elif pages:
            last = self.serial()
            self._update(page_vectors, {page: {"serial": at} for at, page in enumerate(pages, last + 1)})
            Notes(self._connection, self._topic).set(VECTOR_SERIAL, last + len(pages))

    def serial(self) -> int:
        """Return the serial number of the row that was saved last."""
        return Notes(self._connection, self._topic).get(VECTOR_SERIAL) or 0

    def get(self, basis: int, ids: Collection[int]) -> dict[int, EmbeddedPage]:
        return {row[0]: EmbeddedPage._make(row[1:]) for row in self._for_ids(_WHOLE, ids, basis=basis)}

    def current(self, basis: int, ids: Collection[int]) -> dict[int, EmbeddedPage]:
        """Return the vectors of those of these pages whose text has not changed since."""
        return {row[0]: EmbeddedPage._make(row[1:]) for row in self._for_ids(_CURRENT, ids, basis=basis)}

    def first(self, basis: int, ids: Collection[int], size: int) -> dict[int, bytes]:
        """Return the first `size` bytes of each page's vectors."""
        return dict(self._for_ids(_FIRST, ids, basis=basis, size=size))

    def pages_with_chunks(self, hashes: Collection[int]) -> set[int]:
        query = select(chunk_pages.c.page).where(self._among(chunk_pages.c.hash, hashes))
        return set(self._connection.scalars(query))

    def unembedded(self, basis: int, if_kept: int, if_not_kept: int) -> Sequence[int]:
        """Return the kept and off-topic pages that should have so many chunks embedded, and have not."""
        return self._id_list(*self._lacking(basis, if_kept, if_not_kept, None))

    def unembedded_among(
        self, ids: Collection[int], basis: int, if_kept: int, if_not_kept: int
    ) -> list[Unembedded]:
        queries = self._lacking(basis, if_kept, if_not_kept, ids)
        return [Unembedded._make(row) for query in queries for row in self._connection.execute(query)]

    def _lacking(
        self, basis: int, if_kept: int, if_not_kept: int, among: Collection[int] | None
    ) -> tuple[Select[Any], Select[Any]]:
        def lacking(table: Any, source: ColumnElement[Any]) -> Select[Any]:
            wanted = case((table.c.kept, if_kept), else_=if_not_kept)
            lacks = or_(
                _OWN.id.is_(None),
                _OWN.source.is_distinct_from(source),
                (_OWN.embedded < _OWN.chunks) & (_OWN.embedded < wanted),
            )
            chosen = table.c.topic == self._topic if among is None else self._among(table.c.id, among)
            return (
                select(table.c.id, source, table.c.kept, func.coalesce(_OWN.embedded, 0))
                .outerjoin_from(table, page_vectors, (_OWN.id == table.c.id) & (_OWN.basis == basis))
                .where(chosen, lacks)
            )

        return (
            lacking(documents, pages.c.gist)
            .join(pages, pages.c.id == documents.c.id)
            .where(documents.c.kept | (pages.c.outcome == Outcome.OFF_TOPIC))
            .order_by(documents.c.first_seen.desc()),
            lacking(packed_records, packed_records.c.content_hash)
            .where(packed_records.c.kept)
            .order_by(packed_records.c.place),
        )

    def counts(self, basis: int, chunks: int) -> tuple[int, int]:
        """Count the pages that have vectors, and those of them that have at least `chunks` but not all of theirs."""
        in_part = func.count().filter(_OWN.embedded >= chunks, _OWN.embedded < _OWN.chunks)
        query = select(func.count(), in_part).where(_OWN.topic == self._topic, _OWN.basis == basis)
        made, partly = self._connection.execute(query).one()
        return made, partly

    def between(self, basis: int, after: int, last: int, limit: int) -> Sequence[tuple[int, int, bytes]]:
        """Return the serial number, id and vectors of the first pages between two serial numbers."""
        query = select(_OWN.serial, _OWN.id, _OWN.vectors).where(
            _OWN.topic == self._topic, _OWN.serial.between(after + 1, last), _OWN.basis == basis
        )
        return self._connection.execute(query.order_by(_OWN.serial).limit(limit)).all()

    def delete_orphans(self) -> int:
        """Delete the vectors of pages whose documents are gone, and return how many pages those were."""
        if not self.serial():
            return 0
        is_stored = (exists().where(table.c.id == _OWN.id) for table in (documents, packed_records))
        orphans = list(
            self._connection.scalars(select(_OWN.id).where(_OWN.topic == self._topic, ~or_(*is_stored)))
        )
        for key in (_OWN.id, chunk_pages.c.page) if orphans else ():
            self._connection.execute(delete(key.table).where(self._among(key, orphans)))
        return len(orphans)
