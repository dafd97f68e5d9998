"""A second look at a window's likeliest waiting URLs: their links' texts, beside those of fetched pages."""

from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from longline.focus import resemblance
from longline.focus.evidence import Evidence
from longline.focus.terms import TERM, Texts, as_terms
from longline.learning.anchor_vectors import AnchorVectors
from longline.learning.window import Window
from longline.model import LinkText
from longline.runtime import Topic
from longline.store.packing import unpack_some_link_texts
from longline.text.arrays import Floats, Indexes
from longline.text.tokens import analyse_each

# These bound the work of one step, however large the frontier.
MAX_EXAMPLES = 250
SHORTLIST = 400  # URLs, and one more for every four fetched pages of the window
MEANING_REACH = 3  # times as many with a model, which finds what words overlook
MAX_SHORTLIST = 6000
LINKS_PER_URL = 8  # those on the most relevant pages
MAX_LINKS = 12_000  # in all; past that, each URL gets fewer
ANCHOR_WEIGHT = 4.0  # of a term in the anchor, against one around it
MAX_CONTEXT = 300  # characters, with the words of the address


class _Link(NamedTuple):
    label: str  # its anchor, in a menu or not
    terms: bytes  # packed


class _Page(NamedTuple):
    keywords: float
    terms: bytes  # packed


class Shortlist:
    """The rating of a topic's likeliest URLs. It remembers the texts that its last step read."""

    def __init__(self, topic: Topic, is_lasting: bool) -> None:
        self._store, self._focus = topic.store, topic.settings.focus
        self._keywords = [keyword.text for keyword in topic.settings.weighted_keywords]
        model = topic.embedding_model
        self._vectors = AnchorVectors(topic, model, is_lasting) if model else None
        self._links: dict[tuple[int, int], _Link] = {}  # by the ids of the pages at both ends
        self._pages: dict[int, _Page] = {}

    def odds(self, window: Window, ranked: Indexes, is_dry: bool) -> Floats:
        """Return the log-odds to add for each of a window's URLs. The first of those `ranked` get any.

        The frontier `is_dry` if all of them are refused.
        """
        odds = np.zeros(len(window.places))
        size = (SHORTLIST + len(window.relevances) // 4) * (MEANING_REACH if self._vectors else 1)
        waiting = ranked[: MAX_SHORTLIST if is_dry else min(size, MAX_SHORTLIST)]
        if not waiting.size or not (self._focus.learn or self._vectors):
            return odds
        examples, pages = self._examples(window)
        relevance = np.array([window.relevances[window.places[at].id].relevance for at in examples])
        cosines = np.array([page.keywords for page in pages])
        labels = resemblance.labels_of(relevance, cosines, self._focus.threshold)
        urls = np.concatenate([examples, waiting])
        links = self._links_to(window, urls)
        if pages:
            odds[urls] = resemblance.by_words(
                [b"".join([link.terms for link in each]) for each in links],
                [page.terms for page in pages],
                labels,
            )
        if self._vectors:
            anchors = [max((link.label for link in each), key=len, default="") for each in links]
            odds[urls] += self._by_meaning(self._vectors, anchors, labels, is_dry)
        return odds

    def _by_meaning(self, source: AnchorVectors, anchors: list[str], labels: Floats, is_dry: bool) -> Floats:
        """Return each anchor's log-odds. The examples' come first, and take turns with the others to be embedded."""
        in_turn = zip_longest(anchors[: len(labels)], anchors[len(labels) :], fillvalue="")
        worded = (text for text in chain.from_iterable(in_turn) if any(map(str.isalpha, text)))
        vectors = source.get(chain(self._keywords, worded), is_dry)
        keywords = [vectors[text] for text in self._keywords if text in vectors]
        rows = [at for at, text in enumerate(anchors) if text in vectors]
        odds = np.zeros(len(anchors))
        if keywords and rows:
            odds[rows] = resemblance.by_meaning(
                np.array([vectors[anchors[at]] for at in rows]),
                np.array(keywords),
                labels[[at for at in rows if at < len(labels)]],
            )
        return odds

    def _examples(self, window: Window) -> tuple[Indexes, list[_Page]]:
        """Return a fair sample of the window's judged pages, as their places in it and their evidence."""
        chosen = sorted(window.relevances)[: MAX_EXAMPLES if self._focus.learn else 0]  # ids are hashes
        self._pages = {page: self._pages[page] for page in chosen if page in self._pages}
        with self._store.read() as tx:
            for each in tx.evidence.stored_evidence([page for page in chosen if page not in self._pages]):
                evidence = Evidence.unpack(each.packed)
                self._pages[each.id] = _Page(evidence.keywords, evidence.terms.tobytes())
        found = {
            at: self._pages[place.id] for at, place in enumerate(window.places) if place.id in self._pages
        }
        return np.fromiter(found, np.int64), list(found.values())

    def _links_to(self, window: Window, urls: Indexes) -> list[list[_Link]]:
        """Return a few of the links to each of these URLs."""
        graph, places = window.graph, window.places
        chosen = np.flatnonzero(np.isin(graph.targets, urls))
        chosen = chosen[np.lexsort((-graph.relevance[graph.sources[chosen]], graph.targets[chosen]))]
        rank = np.arange(len(chosen)) - np.searchsorted(graph.targets[chosen], graph.targets[chosen])
        count = min(MAX_LINKS, int(np.count_nonzero(rank < LINKS_PER_URL)))
        chosen = np.sort(chosen[np.argsort(rank, kind="stable")[:count]])
        starts = np.flatnonzero(np.diff(graph.sources, prepend=-1))
        offsets = chosen - starts[np.searchsorted(starts, chosen, "right") - 1]

        ids, targets = np.array([place.id for place in places]), graph.targets[chosen]
        ends = list(zip(ids[graph.sources[chosen]].tolist(), ids[targets].tolist(), strict=True))
        known, unread = self._links, dict[int, dict[int, int]]()  # by source: each target's offset
        for (source, target), offset in zip(ends, offsets.tolist(), strict=True):
            if (source, target) not in known:
                unread.setdefault(source, {})[target] = offset
        texts = [
            text
            for source, each in unread.items()
            for text in unpack_some_link_texts(window.links[source].texts, each.values())
        ]
        known.update(
            zip(((source, to) for source, each in unread.items() for to in each), _read(texts), strict=True)
        )
        self._links = {each: known[each] for each in ends}
        links: dict[int, list[_Link]] = {at: [] for at in urls.tolist()}
        for target, each in zip(targets.tolist(), ends, strict=True):
            links[target].append(known[each])
        return list(links.values())


def _read(links: list[LinkText]) -> list[_Link]:
    labels = [text.anchor or text.menu_label for text in links]
    around = [text.context[:MAX_CONTEXT] for text in links]
    written = list(dict.fromkeys(labels + around))
    analysed = dict(zip(written, analyse_each(written), strict=True))
    terms = Texts(
        [
            [(analysed[label], ANCHOR_WEIGHT), (analysed[each], 1.0)]
            for label, each in zip(labels, around, strict=True)
        ]
    ).terms(np.maximum)
    packed = as_terms(terms.ids, terms.counts).tobytes()
    bounds = (terms.texts.searchsorted(np.arange(len(links) + 1)) * TERM.itemsize).tolist()
    return [
        _Link(label, packed[start:end]) for label, (start, end) in zip(labels, pairwise(bounds), strict=True)
    ]
