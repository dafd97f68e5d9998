"""The relevance that links add to short pages."""

import numpy as np

from longline.focus.evidence import Evidence
from longline.focus.judge import Judge
from longline.focus.subject import TopicSubject
from longline.learning.window import Window
from longline.store.packing import unpack_some_link_texts
from longline.store.topic import Transaction

MIN_ON_TOPIC_LINKS = 2  # a list counts as on topic with this many, if they are most of its judged links

Boost = tuple[float, int | None]  # the relevance that a short page gains, and the page whose link gives it


def changed_boosts(tx: Transaction, window: Window, judge: Judge) -> dict[int, Boost]:
    """Return the new boosts of the short pages whose best link now adds another amount of relevance."""
    graph, places, threshold = window.graph, window.places, judge.focus.threshold
    relevances = [window.relevances.get(place.id) for place in places]
    is_short = np.array([bool(s and s.brevity and s.own_relevance < threshold) for s in relevances], bool)
    # Only what a page earns by its own words is passed on, so a chain of short pages leads nowhere.
    is_own = np.array([bool(s and s.own_relevance >= threshold) for s in relevances], float)
    found, tried = (
        graph.total(graph.sources, each[graph.targets]) for each in (is_own, graph.judged * ~is_short)
    )
    in_topic = (is_own > 0) | ((found >= MIN_ON_TOPIC_LINKS) & (2 * found > tried))

    short = [places[at].id for at in np.flatnonzero(is_short)]
    is_notice = {
        each.id: Evidence.unpack(each.packed).is_notice for each in tx.evidence.stored_evidence(short)
    }
    # A boost from outside the window holds until a better one comes.
    boosts: dict[int, Boost] = dict.fromkeys(short, (0.0, None))
    boosts |= {p: (s.lent, s.lender) for p in short if (s := window.relevances[p]).lender not in window.links}
    subject, start = TopicSubject(judge), 0
    for source, packed in window.links.items():
        end = start + len(packed.targets) // 8
        if (offsets := np.flatnonzero(is_short[graph.targets[start:end]])).size:
            texts = unpack_some_link_texts(packed.texts, offsets.tolist())
            from_topic = bool(in_topic[graph.sources[start]])
            subject.expect(texts)
            for target, text in zip(graph.targets[start + offsets].tolist(), texts, strict=True):
                page = places[target].id
                if (amount := subject.link_boost(text, is_notice[page], from_topic)) > boosts[page][0]:
                    boosts[page] = amount, source
        start = end
    return {page: boost for page, boost in boosts.items() if boost[0] != window.relevances[page].lent}
