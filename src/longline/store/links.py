"""The link graph: one packed row per page."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import delete, func, select

from longline.store.ids import Span
from longline.store.notes import Notes
from longline.store.packing import PackedLinks, unpack_targets
from longline.store.schema import links
from longline.store.sql import Tables


class LinkRow(NamedTuple):
    """The packed ids of the pages that one page links or redirects to."""

    id: int
    is_redirect: bool
    targets: bytes


_PACKED = [links.c[name] for name in PackedLinks._fields]
_MAX_HOPS = 10  # redirects that are followed; a chain may be a loop
_VERSION = "links"
_ROWS = select(*(links.c[name] for name in LinkRow._fields))


class Links(Tables):
    """A topic's stored links and redirects."""

    def save(self, packed: Mapping[int, PackedLinks], is_redirect: bool = False) -> None:
        shared = {"topic": self._topic, "is_redirect": is_redirect}
        self._upsert(links, [{"id": page, **shared, **row._asdict()} for page, row in packed.items()])
        if packed:
            self._note_change()

    def remove(self, pages: Collection[int]) -> None:
        if pages:
            self._connection.execute(delete(links).where(self._among(links.c.id, pages)))
            self._note_change()

    def _note_change(self) -> None:
        Notes(self._connection, self._topic).renew(_VERSION)

    def version(self) -> str | None:
        """Return a value that changes whenever the graph does."""
        version: str | None = Notes(self._connection, self._topic).get(_VERSION)
        return version

    def of_pages(self, pages: Collection[int]) -> list[LinkRow]:
        return list(map(LinkRow._make, self._connection.execute(_ROWS.where(self._among(links.c.id, pages)))))

    def packed(self, pages: Collection[int]) -> dict[int, PackedLinks]:
        rows = self._connection.execute(select(links.c.id, *_PACKED).where(self._among(links.c.id, pages)))
        return {row[0]: PackedLinks._make(row[1:]) for row in rows}

    def set_words(self, words: Mapping[int, bytes]) -> None:
        """Replace the packed log-odds that the words of each page's links give."""
        self._update(links, {page: {"words": packed} for page, packed in words.items()})

    def redirects(self, among: Collection[int]) -> dict[int, int]:
        """Return, for each of these pages that redirects, the page at which its chain ends. Others may come too."""
        query = select(links.c.id, links.c.targets).where(links.c.is_redirect)
        # Whichever is less work: reading all of the topic's, or looking these up.
        rows = self._connection.execute(query.where(links.c.topic == self._topic).limit(len(among) + 1)).all()
        has_all, hops, asked = len(rows) <= len(among), dict[int, int](), among
        for _ in range(_MAX_HOPS):
            if not has_all:
                rows = self._connection.execute(query.where(self._among(links.c.id, asked))).all()
            hops |= {page: unpack_targets(packed)[0] for page, packed in rows}
            if has_all or not (asked := {hops[page] for page, _ in rows}.difference(hops)):
                break
        ends = hops
        for _ in range(_MAX_HOPS):
            ends = {page: hops.get(target, target) for page, target in ends.items()}
        return ends

    def end_of_redirects(self, page: int) -> int:
        return self.redirects([page]).get(page, page)

    def count(self) -> int:
        """Count the pages whose links are stored. Redirects are left out, here and below."""
        query = select(func.count()).where(links.c.topic == self._topic, ~links.c.is_redirect)
        return self._connection.scalar(query) or 0

    def sources(self, span: Span) -> Iterator[int]:
        """Yield in order the pages of a span whose links are stored."""
        chosen = links.c.topic == self._topic, ~links.c.is_redirect, links.c.id.between(*span)
        return self._stream(select(links.c.id).where(*chosen).order_by(links.c.id))

    def sources_among(self, pages: Collection[int]) -> list[int]:
        query = select(links.c.id).where(self._among(links.c.id, pages), ~links.c.is_redirect)
        return list(self._connection.scalars(query))
