"""Steering a crawl from a window of the link graph: frontier positions and barren entries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from longline.focus.judge import Judge
from longline.focus.policy import FrontierPolicy
from longline.focus.rescoring import chance, link_odds, tunnels
from longline.learning.boosts import changed_boosts
from longline.learning.model_store import published_judge
from longline.learning.shortlist import Shortlist
from longline.learning.verdicts import rejudge
from longline.learning.window import MAX_PAGES, Window, load_window
from longline.model import Outcome
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.store.frontier import BY_POSITION, MATERIAL_CHANGE, Move
from longline.store.topic import Transaction
from longline.text.arrays import Floats, Indexes
from longline.urls import pattern_of

BARREN_HOST_PAGES = 30  # this many judged pages, with none kept, make a host barren
BARREN_PATTERN_PAGES = 20


def steer_part(topic: Topic, pages: Sequence[int]) -> None:
    """Steer by these pages' links on a cluster's worker."""
    Steering(topic, is_lasting=False).steer_by_all(pages, published_judge(topic))


class Steering:
    """The ordering of one topic's frontier. One that `is_lasting` takes many steps, and remembers what it can."""

    def __init__(self, topic: Topic, is_lasting: bool = True) -> None:
        self._topic, self._store, self._focus = topic, topic.store, topic.settings.focus
        self._policy = FrontierPolicy(topic.settings)
        self._shortlist = Shortlist(topic, is_lasting)

    def steer_by_all(self, pages: Sequence[int], judge: Judge) -> None:
        seen = 0
        while seen < len(pages):
            seen += self.steer_by_first(pages[seen : seen + MAX_PAGES], judge)

    def steer_by_first(self, pages: Sequence[int], judge: Judge) -> int:
        """Steer by one window from the start of `pages`, and return how many of them it took.

        That boosts short pages, reorders the waiting URLs, and lists the barren hosts and URL patterns.
        """
        with self._store.read() as tx:
            window = load_window(tx, pages, judge.focus.threshold)
            boosts = changed_boosts(tx, window, judge)
        if boosts:
            self._store.write_concurrently(lambda tx: tx.evidence.set_boosts(boosts))
            rejudge(self._topic, judge, list(boosts))
        if self._policy.is_focused:
            for moves in batches(self._moves(window), ROWS):
                self._store.write_concurrently(partial(self._move, moves))
            self._store.write_concurrently(partial(_list_barren, judge, *barren_and_fertile(window, judge)))
        return max(1, len(window.links))

    def _move(self, moves: Sequence[Move], tx: Transaction) -> None:
        tx.frontier.move(moves, self._policy)

    def _moves(self, window: Window) -> list[Move]:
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
        return [
            Move(places[at].id, places[at].depth, int(counts[at]), float(new[at]))
            for at in np.flatnonzero((is_open & ~is_alike) | (counts < known)).tolist()
        ]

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


def _list_barren(judge: Judge, barren: Mapping[str, int], fertile: set[str], tx: Transaction) -> None:
    tx.barren.forget(fertile & judge.topic_model.barren)
    new = {entry: count for entry, count in barren.items() if entry not in judge.topic_model.barren}
    tx.barren.add({entry: count for entry, count in new.items() if not _has_kept(tx, entry)})


def _has_kept(tx: Transaction, entry: str) -> bool:
    """Return whether a host or URL pattern has a kept page, which may be older than the window."""
    host = entry.partition("/")[0]
    return any(entry in (host, pattern_of(url)) for url in tx.pages.kept_at(host))
