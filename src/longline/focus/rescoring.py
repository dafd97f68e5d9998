"""Rescoring a part of the link graph at once, with what has been fetched since its links were found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from longline.focus import link_score
from longline.text.arrays import Floats, Indexes

NEIGHBOURS = 3  # links on either side
PRIOR_PAGES = 3  # a yield starts as its parent's, with the weight of this many pages


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """A part of the link graph as arrays: some pages' links in page order, and the URLs at both ends."""

    sources: Indexes  # per link
    targets: Indexes
    words: Floats
    relevance: Floats  # per URL: its on-topic share, or 0 if it is not judged
    judged: Floats  # 1 or 0
    referrers: Indexes  # the URL that first led to it, or itself
    hosts: Indexes
    patterns: Indexes

    def total(self, groups: Indexes, values: Floats) -> Floats:
        """Sum `values` by group, into an array with one entry for each URL."""
        return np.asarray(np.bincount(groups, values, len(self.relevance)), float)


def link_odds(graph: Neighbourhood) -> Floats:
    """Return each URL's link score in log-odds, from all the links to it and the yields of its host and pattern."""
    sources, targets = graph.sources, graph.targets
    source, yields, tried = graph.relevance[sources], graph.relevance[targets], graph.judged[targets]
    untried = PRIOR_PAGES * link_score.UNTRIED_YIELD * source
    siblings = (graph.total(sources, yields)[sources] + untried) / (
        graph.total(sources, tried)[sources] + PRIOR_PAGES
    )
    neighbours = (_neighbour_sums(sources, yields) + siblings) / (_neighbour_sums(sources, tried) + 1)
    evidence = (
        graph.words
        + link_score.SOURCE_WEIGHT * source
        + link_score.SIBLING_WEIGHT * siblings
        + link_score.NEIGHBOUR_WEIGHT * neighbours
    )
    by_links = graph.total(targets, evidence) / (
        graph.total(targets, np.ones(len(targets))) + link_score.SILENT_LINK
    )

    overall = (graph.relevance.sum() + 1) / (graph.judged.sum() + PRIOR_PAGES)
    host = _yield_of(graph, graph.hosts, overall)
    pattern = _yield_of(graph, graph.patterns, host)
    by_host_and_pattern = link_score.HOST_WEIGHT * np.log(
        host / overall
    ) + link_score.PATTERN_WEIGHT * np.log(pattern / host)
    return np.asarray(link_score.BASE + by_links + by_host_and_pattern)


def chance(odds: Floats) -> Floats:
    """Turn log-odds into a link score."""
    return np.asarray(1 / (1 + np.exp(-odds)))


def _neighbour_sums(sources: Indexes, values: Floats) -> Floats:
    """Return, for each link, the sum of `values` over its neighbours on the same page."""
    total = np.zeros(len(values))
    for step in range(1, NEIGHBOURS + 1):
        same_page = sources[step:] == sources[:-step]
        total[step:] += values[:-step] * same_page
        total[:-step] += values[step:] * same_page
    return total


def _yield_of(graph: Neighbourhood, groups: Indexes, prior: Floats | float) -> Floats:
    """Return the yield of each URL's group, smoothed towards `prior`."""
    found, tried = graph.total(groups, graph.relevance)[groups], graph.total(groups, graph.judged)[groups]
    return (found + PRIOR_PAGES * prior) / (tried + PRIOR_PAGES)


def tunnels(graph: Neighbourhood, known: Indexes, on_topic: NDArray[np.bool_], limit: int) -> Indexes:
    """Return, for each URL, the fewest off-topic pages in a row on a path to it.

    A page that first led to an on-topic page resets the count too: it is a list, however bland its words.
    """
    resets = on_topic.copy()
    resets[graph.referrers[on_topic]] = True
    counts = known.copy()
    for _ in range(limit + 1):
        before = counts.copy()
        np.minimum.at(counts, graph.targets, np.where(resets, 0, counts + 1)[graph.sources])
        if np.array_equal(before, counts):
            break
    return counts
