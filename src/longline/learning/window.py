"""A bounded part of the link graph, read from the store: some pages, their links, and the links' targets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from longline.focus.link_score import on_topic_share
from longline.focus.rescoring import Neighbourhood
from longline.model import Outcome
from longline.store.evidence import PageRelevance
from longline.store.packing import PackedLinks
from longline.store.page_rows import PagePosition
from longline.store.topic import Transaction
from longline.text.arrays import Indexes
from longline.urls import pattern_of

# These bound a window's memory, and the time of one step of steering.
MAX_PAGES = 10_000
MAX_LINKS = 1_000_000

# Stands for a link's target while that is in the inbox, and has no row.
_UNDELIVERED = PagePosition(0, "http:///", "", 1, 0, 0.0, None, Outcome.EXCLUDED, False)


@dataclass(frozen=True, slots=True)
class Window:
    """A part of the link graph as arrays, with the stored rows that they were made from."""

    places: list[PagePosition]  # in the order of the graph's URLs
    relevances: dict[int, PageRelevance]  # of the judged pages, by page id
    links: dict[int, PackedLinks]  # in the order of the graph's links
    graph: Neighbourhood


def load_window(tx: Transaction, pages: Sequence[int], threshold: float) -> Window:
    """Load the links of as many of `pages`, from the start, as MAX_PAGES and MAX_LINKS allow."""
    links: dict[int, PackedLinks] = {}
    room = MAX_LINKS
    stored = tx.links.packed(pages[:MAX_PAGES])
    for page in (page for page in pages[:MAX_PAGES] if page in stored):
        links[page] = stored[page]
        if (room := room - len(stored[page].targets) // 8) <= 0:
            break
    degrees = [len(packed.targets) // 8 for packed in links.values()]
    linked = np.frombuffer(b"".join(packed.targets for packed in links.values()), "<i8")
    distinct, repeats = np.unique(linked, return_inverse=True)
    redirects = tx.links.redirects(listed := distinct.tolist())
    targets = [redirects.get(page, page) for page in listed]

    places = tx.pages.places(wanted := {*links, *targets})
    places += (_UNDELIVERED._replace(id=page) for page in wanted.difference(place.id for place in places))
    relevances = tx.evidence.relevances([place.id for place in places if place.has_document])
    index = {place.id: at for at, place in enumerate(places)}
    known = [relevances.get(place.id) for place in places]
    graph = Neighbourhood(
        sources=np.repeat(_indexes(index[page] for page in links), degrees),
        targets=_indexes(index[page] for page in targets)[repeats],
        words=np.frombuffer(b"".join(packed.words for packed in links.values()), "<f2").astype(float),
        relevance=on_topic_share(np.array([each.relevance if each else 0.0 for each in known]), threshold),
        judged=np.array([each is not None for each in known], float),
        referrers=_indexes(index.get(place.referrer or -1, at) for at, place in enumerate(places)),
        hosts=_numbered(place.host for place in places),
        patterns=_numbered(pattern_of(place.url) for place in places),
    )
    return Window(places, relevances, links, graph)


def _indexes(values: Iterable[int]) -> Indexes:
    return np.fromiter(values, np.int64)


def _numbered(names: Iterable[str]) -> Indexes:
    """Return a number for each name, the same for equal names."""
    numbers: dict[str, int] = {}
    return _indexes(numbers.setdefault(name, len(numbers)) for name in names)
