"""The evidence found in each document, stored so that judging again needs no parsing."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case, delete, exists, false, func, select

from longline.model import SHOWN, Outcome
from longline.store.frontier import BY_POSITION
from longline.store.packing import Card, PackedEvidence
from longline.store.schema import contents, documents, evidence, list_items, lists, page_vectors, pages
from longline.store.sql import Tables

UNJUDGED = 0  # a version that no topic model has


class StoredEvidence(NamedTuple):
    """A page's packed evidence, with what else is needed to judge it again."""

    id: int
    url: str
    lent: float
    packed: bytes
    is_seed: bool


class PageRelevance(NamedTuple):
    """A page's verdict and relevance, and the relevance that its best incoming link lends it."""

    kept: bool
    relevance: float
    own_relevance: float
    brevity: float
    lent: float
    lender: int | None


class SitePage(NamedTuple):
    """One of a site's addresses, with a little of its document if it has one."""

    id: int
    url: str
    outcome: str
    own_relevance: float | None
    day: int | None
    card: Card | None
    stands_for: float  # this many addresses, if it is of a sample


def with_gist(version: int) -> int:
    """Return the version that is noted for a page whose gist was judged as well as its words."""
    return version ^ 1


def _is_embedded(basis: int | None) -> ColumnElement[bool]:
    if basis is None:
        return false()
    return exists().where(
        page_vectors.c.id == evidence.c.id,
        page_vectors.c.basis == basis,
        pages.c.id == evidence.c.id,
        page_vectors.c.source.is_not_distinct_from(pages.c.gist),
    )


class EvidenceTable(Tables):
    """A topic's stored evidence."""

    def save(self, found: Mapping[int, PackedEvidence], now: float) -> None:
        """Store the evidence of pages that have just been processed."""
        fresh = {"topic": self._topic, "saved_at": now, "lent": 0.0, "lender": None}
        self._upsert(evidence, [{"id": page, **fresh, **packed._asdict()} for page, packed in found.items()])

    def replace(self, found: Mapping[int, PackedEvidence]) -> None:
        """Overwrite pages' evidence, and leave the time at which it was first saved."""
        self._update(
            evidence, {page: {"lent": 0.0, "lender": None, **new._asdict()} for page, new in found.items()}
        )

    def remove(self, ids: Collection[int]) -> None:
        if ids:
            self._connection.execute(delete(evidence).where(self._among(evidence.c.id, ids)))

    def count(self) -> int:
        return self._connection.scalar(select(func.count()).where(evidence.c.topic == self._topic)) or 0

    def with_other_basis(self, basis: int) -> Sequence[int]:
        """Return the pages whose evidence was gathered under other settings than those hashed as `basis`."""
        return self._ids(evidence.c.basis != basis)

    def judged_otherwise(self, version: int, basis: int | None, limit: int | None = None) -> Sequence[int]:
        """Return the pages to judge again, newest first.

        Another version of the topic model last judged them, or their vectors of this `basis` have come or gone.
        """
        due = case((_is_embedded(basis), with_gist(version)), else_=version)
        return self._ids(evidence.c.version != due, limit=limit, order=evidence.c.saved_at.desc())

    def embedded(self, basis: int, among: Collection[int]) -> list[int]:
        """Return those of these pages that have vectors of this `basis` for their present text."""
        query = select(evidence.c.id).where(self._among(evidence.c.id, among), _is_embedded(basis))
        return list(self._connection.scalars(query))

    def count_embedded(self, basis: int) -> int:
        query = select(func.count()).where(evidence.c.topic == self._topic, _is_embedded(basis))
        return self._connection.scalar(query) or 0

    def newest(self, limit: int | None) -> Sequence[int]:
        return self._ids(limit=limit, order=evidence.c.saved_at.desc())

    def richest(self, limit: int) -> Sequence[int]:
        """Return the pages that have the most keywords."""
        return self._ids(limit=limit, order=evidence.c.keywords.desc())

    def any(self, limit: int) -> Sequence[int]:
        """Return a fair sample of pages. It is always the same one, since ids are hashes."""
        return self._ids(limit=limit, order=evidence.c.id)

    def stored_evidence(self, ids: Collection[int]) -> list[StoredEvidence]:
        query = select(evidence.c.id, pages.c.url, evidence.c.lent, evidence.c.packed, pages.c.depth == 0)
        query = query.join(pages, pages.c.id == evidence.c.id).where(self._among(evidence.c.id, ids))
        return list(map(StoredEvidence._make, self._connection.execute(query.order_by(evidence.c.id))))

    def relevances(self, ids: Collection[int]) -> dict[int, PageRelevance]:
        """Return the verdict and relevance of each of these pages that has evidence."""
        columns = (
            documents.c[name] if name in documents.c else evidence.c[name] for name in PageRelevance._fields
        )
        query = select(evidence.c.id, *columns).join_from(
            evidence, documents, documents.c.id == evidence.c.id
        )
        rows = self._connection.execute(query.where(self._among(evidence.c.id, ids)))
        return {row[0]: PageRelevance._make(row[1:]) for row in rows}

    def hosts(self, min_pages: int) -> list[str]:
        """Return the hosts that have at least so many pages that are kept or off topic."""
        query = select(pages.c.host).where(pages.c.topic == self._topic, pages.c.outcome.in_(SHOWN))
        return list(self._connection.scalars(query.group_by(pages.c.host).having(func.count() >= min_pages)))

    def site(self, host: str, max_unfetched: int) -> list[SitePage]:
        """Return a host's web pages that are kept or off topic, and a fair sample of those that wait or are left out."""
        on_host = pages.c.topic == self._topic, pages.c.host == host, pages.c.url.startswith("http")
        place = pages.c.id, pages.c.url, pages.c.outcome
        fetched = (
            select(*place, documents.c.own_relevance, documents.c.day, contents.c.card)
            .select_from(pages.join(documents, documents.c.id == pages.c.id))
            .join(contents, contents.c.id == pages.c.id)
            .where(*on_host, pages.c.outcome.in_(SHOWN))
        )
        found = [
            SitePage._make((*row, Card(*json.loads(card)), 1.0))
            for *row, card in self._connection.execute(fetched.order_by(pages.c.id))
        ]
        others = *on_host, pages.c.outcome.in_((*BY_POSITION, Outcome.EXCLUDED, Outcome.OUT_OF_SCOPE))
        count = self._connection.scalar(select(func.count()).where(*others)) or 0
        sample = self._connection.execute(
            select(*place).where(*others).order_by(pages.c.id).limit(max_unfetched)
        )
        return found + [
            SitePage._make((*row, None, None, None, max(1.0, count / max_unfetched))) for row in sample
        ]

    def lists_of(self, ids: Collection[int]) -> list[tuple[int, str]]:
        """Return those of these pages that are items, each with the address of every list that has it."""
        return self._list_items(pages.c.id, self._among(pages.c.id, ids), pages.c.redirect.is_(None))

    def redirected_items(self) -> list[tuple[int, str]]:
        """Return the pages to which lists' items redirect, each with the list's address."""
        redirects = pages.c.topic == self._topic, pages.c.outcome == Outcome.REDIRECTED
        return self._list_items(pages.c.redirect, *redirects)

    def _list_items(
        self, page: ColumnElement[int], *conditions: ColumnElement[bool]
    ) -> list[tuple[int, str]]:
        listed = pages.join(list_items, list_items.c.page == pages.c.id)
        query = select(page, lists.c.url).select_from(listed.join(lists, lists.c.id == list_items.c.list))
        return list(self._connection.execute(query.where(*conditions).distinct()))

    def set_version(self, ids: Collection[int], version: int) -> None:
        """Note which version of the topic model has judged these pages."""
        self._update(evidence, {page: {"version": version} for page in ids})

    def set_boosts(self, inherited: Mapping[int, tuple[float, int | None]]) -> None:
        """Store the relevance that each short page gets from its best link, and that link's page."""
        self._update(
            evidence, {page: {"lent": lent, "lender": lender} for page, (lent, lender) in inherited.items()}
        )

    def _ids(
        self,
        *conditions: ColumnElement[bool],
        limit: int | None = None,
        order: ColumnElement[Any] | None = None,
    ) -> Sequence[int]:
        query = select(evidence.c.id).where(evidence.c.topic == self._topic, *conditions)
        query = query.order_by(order).limit(limit)
        return self._connection.scalars(query).all() if limit else self._id_list(query)
