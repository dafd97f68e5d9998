from contextlib import closing

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longline.focus.policy import FrontierPolicy
from longline.model import LinkText, ScoredLink
from longline.settings.topic import TopicSettings
from longline.store.frontier import MATERIAL_CHANGE
from longline.store.offers import Offer
from longline.store.packing import pack_links
from longline.store.sqlite import SqliteDatabase
from longline.store.topic import TopicStore

HOSTS = ["a.example", "b.example"]
DEPTH = 3
POLICY = FrontierPolicy(TopicSettings(crawl={"depth": DEPTH}))
PAGES = st.integers(1, 12)


def scored_link(page, score=0.5):
    return ScoredLink(page, f"http://{HOSTS[page % 2]}/{page}", "", score, None)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with closing(SqliteDatabase(tmp_path_factory.mktemp("frontier") / "longline.db")) as database:
        yield TopicStore(database, "ports")


@given(st.lists(st.lists(st.tuples(PAGES, st.integers(0, 6), st.floats(0.01, 1)), max_size=6), max_size=6))
def test_each_page_waits_once_at_its_best_position(store, batches):
    store.erase()
    offered = [each for batch in batches for each in batch]
    with store.write() as tx:
        for batch in batches:
            tx.frontier.offer(
                [Offer(None, depth, 0, [scored_link(page, score)]) for page, depth, score in batch], POLICY
            )
        queues = {host: tx.frontier.next_up(host, 99, (), 0) for host in tx.queues.best_hosts(9, ())}
    waiting = [row for queue in queues.values() for row in queue]
    assert sorted(row.id for row in waiting) == sorted({page for page, depth, _ in offered if depth <= DEPTH})
    for row in waiting:
        assert row.depth == min(depth for page, depth, _ in offered if page == row.id)
        assert row.score * MATERIAL_CHANGE >= max(
            s for page, depth, s in offered if page == row.id and depth <= DEPTH
        )
    for queue in queues.values():
        assert [row.priority for row in queue] == sorted((row.priority for row in queue), reverse=True)
    assert [queue[0].priority for queue in queues.values()] == sorted(
        (q[0].priority for q in queues.values()), reverse=True
    )


@given(st.dictionaries(PAGES, st.lists(PAGES, unique=True, max_size=4)), st.randoms(use_true_random=False))
def test_whatever_the_order_of_fetching_depths_are_shortest_paths(store, links, draw):
    store.erase()
    fetched = {}
    with store.write() as tx:
        tx.frontier.offer([Offer(None, 0, -1, [scored_link(1)])], POLICY)
        while waiting := [row for host in HOSTS for row in tx.frontier.next_up(host, 99, (), 0)]:
            row = draw.choice(waiting)
            assert fetched.setdefault(row.id, row) is row
            targets = links.get(row.id, [])
            tx.pages.update({row.id: {"waiting": False, "outcome": "kept"}})
            tx.links.save(
                {row.id: pack_links(targets, [0] * len(targets), [LinkText("", "", "")] * len(targets))}
            )
            tx.frontier.offer([Offer(row.id, row.depth + 1, 0, map(scored_link, targets))], POLICY)
        depths = {page: row.depth for page, row in tx.pages.get(fetched).items()}
    graph = networkx.DiGraph({1: [], **links})
    assert depths == networkx.single_source_shortest_path_length(graph, 1, DEPTH)
