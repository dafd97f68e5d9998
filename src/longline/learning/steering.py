"""Steering a crawl from a window of the link graph: frontier positions and barren entries."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from longline.focus.judge import Judge
from longline.focus.policy import FrontierPolicy
from longline.focus.rescoring import Floats, Indexes, chance, link_odds, tunnels
from longline.learning.shortlist import Shortlist
from longline.learning.window import Window
from longline.model import Outcome, Position
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.store.frontier import BY_POSITION, MATERIAL_CHANGE
from longline.store.topic import Transaction
from longline.urls import pattern_of

BARREN_HOST_PAGES = 30  # this many judged pages, with none kept, make a host barren
BARREN_PATTERN_PAGES = 20


class Steering:
    """The ordering of one topic's frontier, for as long as its learner lasts."""

    def __init__(self, topic: Topic) -> None:
        self._store, self._focus = topic.store, topic.settings.focus
        self._policy = FrontierPolicy(topic.settings)
        self._shortlist = Shortlist(topic)

    def steer(self, window: Window, judge: Judge) -> None:
        """Reorder the waiting URLs of a window, and list its barren hosts and URL patterns."""
        if not self._policy.is_focused:
            return
        positions = self._changed_positions(window)
        for batch in batches(list(positions), ROWS):
            with self._store.write() as tx:
                tx.frontier.move({page: positions[page] for page in batch}, self._policy)
        barren, fertile = barren_and_fertile(window, judge)
        with self._store.write() as tx:
            tx.barren.forget(fertile & judge.topic_model.barren)
            new = {entry: count for entry, count in barren.items() if entry not in judge.topic_model.barren}
            tx.barren.add({entry: count for entry, count in new.items() if not _has_kept(tx, entry)})

    def _changed_positions(self, window: Window) -> dict[int, Position]:
        """Return the new frontier positions of the URLs whose score or tunnel has materially changed."""
        graph, places, focus = window.graph, window.places, self._focus
        relevances = (window.relevances.get(place.id) for place in places)
        on_topic = np.array(
            [bool(each and (each.kept or each.relevance >= focus.threshold)) for each in relevances], bool
        )
        known = np.array([place.tunnel for place in places], np.int64)
        counts = tunnels(graph, known, on_topic, focus.tunnel)
        is_open = np.array([place.outcome in BY_POSITION and place.depth > 0 for place in places], bool)
        is_open &= np.bincount(graph.targets, minlength=len(places)) > 0
        old = np.array([place.score for place in places])
        new = np.where(is_open, self._scores(window, old, is_open, counts), old)
        is_alike = (old / MATERIAL_CHANGE < new) & (new < old * MATERIAL_CHANGE)
        is_alike &= (old < focus.link_threshold) == (new < focus.link_threshold)
        return {
            places[at].id: Position(places[at].depth, int(counts[at]), float(new[at]))
            for at in np.flatnonzero((is_open & ~is_alike) | (counts < known)).tolist()
        }

    def _scores(self, window: Window, old: Floats, is_open: NDArray[np.bool_], tunnel: Indexes) -> Floats:
        """Return each URL's link score: by the graph, and for the likeliest by their links' texts as well."""
        odds, focus = link_odds(window.graph), self._focus
        by_graph = chance(odds)
        depth = np.array([place.depth for place in window.places], np.int64)
        within = np.flatnonzero(is_open & (depth <= self._policy.depth) & (tunnel <= focus.tunnel))
        likeliest = np.maximum(old, by_graph)[within]
        is_dry = not any(place.outcome == Outcome.QUEUED for place in window.places)
        odds += self._shortlist.odds(window, within[np.argsort(-likeliest, kind="stable")], is_dry)
        # Resemblance may let a link in, but is too unsure to shut one out.
        return np.maximum(chance(odds), np.minimum(by_graph, focus.link_threshold))


def barren_and_fertile(window: Window, judge: Judge) -> tuple[dict[str, int], set[str]]:
    """Return the hosts and URL patterns that gave many pages and none on topic, and those that gave one."""
    hosts: Counter[str] = Counter()
    patterns: Counter[str] = Counter()
    fertile: set[str] = set()
    for place in window.places:
        if (page_relevance := window.relevances.get(place.id)) and not judge.scope.in_seed_sites(place.url):
            pattern = pattern_of(place.url)
            hosts[place.host] += 1
            patterns[pattern] += 1
            if page_relevance.kept:
                fertile |= {place.host, pattern}
    barren = {host: pages for host, pages in hosts.items() if pages >= BARREN_HOST_PAGES}
    barren |= {pattern: pages for pattern, pages in patterns.items() if pages >= BARREN_PATTERN_PAGES}
    return {entry: pages for entry, pages in barren.items() if entry not in fertile}, fertile


def _has_kept(tx: Transaction, entry: str) -> bool:
    """Return whether a host or URL pattern has a kept page, which may be older than the window."""
    host = entry.partition("/")[0]
    return any(entry in (host, pattern_of(url)) for url in tx.pages.kept_at(host))
