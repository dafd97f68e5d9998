"""The unkept pages: those that are stored and present, but were judged off topic."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Select, and_, bindparam, exists, false, func, or_, select, update

from longline.model import HIDDEN, Outcome
from longline.store.documents import SIGNAL_COLUMNS, Signals
from longline.store.ids import Span
from longline.store.indexable import INDEXABLE, Indexable, as_indexable
from longline.store.list_members import IS_FILE
from longline.store.note_names import SIGNALS
from longline.store.notes import Notes
from longline.store.schema import documents, marks, pages
from longline.store.sql import Tables, among_ids
from longline.urls import fingerprint

VERSIONS = 2**38  # with a page's span and two flags, an index holds so large a number exactly


class UnkeptPage(NamedTuple):
    """An unkept page, with what decides who may see it."""

    url: str
    is_seed: bool
    is_public: bool  # it was fetched from a public address, and without signing in
    signals: Signals


class UnkeptVersion(NamedTuple):
    """An unkept page's address, and a hash of all that its index entry is made from."""

    url: str
    is_public: bool
    version: int


_ARCHIVE, _NOTICE = pages.alias("archive"), pages.alias("notice")
# A file takes its title and date from the notice that it is attached to.
_NOTICE_ID = func.coalesce(_ARCHIVE.c.parent, pages.c.parent)
_SOURCE = (
    pages.join(documents, documents.c.id == pages.c.id)
    .outerjoin(_ARCHIVE, _ARCHIVE.c.id == pages.c.container)
    .outerjoin(_NOTICE, and_(_NOTICE.c.id == _NOTICE_ID, IS_FILE))
)
_IS_PUBLIC = and_(
    func.coalesce(_ARCHIVE.c.is_public, pages.c.is_public, false()),
    or_(_NOTICE.c.id.is_(None), _NOTICE.c.is_public),
)
_RULED_OUT = Outcome.REMOVED, Outcome.EXCLUDED, Outcome.BLACKLISTED, Outcome.OUT_OF_SCOPE
_IS_UNKEPT = and_(
    pages.c.outcome == Outcome.OFF_TOPIC,
    pages.c.presence.not_in(HIDDEN),
    pages.c.url.startswith("http"),
    ~documents.c.kept,
    documents.c.archived.is_(None),
    or_(
        _NOTICE.c.id.is_(None), and_(_NOTICE.c.outcome.not_in(_RULED_OUT), _NOTICE.c.presence.not_in(HIDDEN))
    ),
    ~exists().where(marks.c.id.in_([pages.c.id, _NOTICE.c.id, _ARCHIVE.c.id]), ~marks.c.on_topic),
)
_UNKEPT: Select[*tuple[object, ...]] = (
    select(pages.c.id, pages.c.url, _IS_PUBLIC).select_from(_SOURCE).where(_IS_UNKEPT)
)
# "+ 0" keeps the planner on the primary key.
_AMONG = _UNKEPT.add_columns(pages.c.depth == 0, *SIGNAL_COLUMNS).where(
    among_ids(pages.c.id), pages.c.topic + 0 == bindparam("topic")
)
_VERSIONS = _UNKEPT.add_columns(
    pages.c.fingerprint,
    *(documents.c[name] for name in ("day", "listed_day", "duplicate_group", "validity")),
).where(
    documents.c.topic == bindparam("topic"), documents.c.id.between(bindparam("first"), bindparam("last"))
)


class Unkept(Tables):
    """A topic's unkept pages, apart from those that the owner has marked off topic."""

    def among(self, ids: Collection[int]) -> dict[int, UnkeptPage]:
        """Return those of these pages that are unkept now."""
        return {
            page: UnkeptPage(url, bool(is_seed), bool(is_public), Signals._make(signals))
            for page, url, is_public, is_seed, *signals in self._for_ids(_AMONG, ids)
        }

    def count(self) -> int:
        query = _UNKEPT.with_only_columns(func.count()).where(pages.c.topic == self._topic)
        return self._connection.scalar(query) or 0

    def versions(self, span: Span) -> dict[int, UnkeptVersion]:
        """Return every unkept page of a span."""
        rows = self._connection.execute(_VERSIONS, {"topic": self._topic, **span._asdict()})
        return {
            page: UnkeptVersion(url, bool(is_public), fingerprint(*facts) % VERSIONS)
            for page, url, is_public, *facts in rows
        }

    def set_public(self, is_public: Mapping[int, bool]) -> None:
        """Store for each of these pages whether it came from a public address, and without signing in."""
        changed = 0
        for value in set(is_public.values()):
            chosen = self._among(pages.c.id, (page for page, each in is_public.items() if each == value))
            statement = update(pages).where(chosen, pages.c.is_public != value).values(is_public=value)
            changed += self._connection.execute(statement).rowcount
        if changed:
            Notes(self._connection, self._topic).renew(SIGNALS)

    def indexable(self, ids: Collection[int]) -> list[Indexable]:
        """Return what an index needs of those of these pages that are still stored."""
        return list(map(as_indexable, self._for_ids(INDEXABLE, ids)))
