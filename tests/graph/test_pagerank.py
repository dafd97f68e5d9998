from itertools import pairwise

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longline.graph.pagerank import pagerank, part_of_graph

SIZE = 12
NODES = st.integers(0, SIZE - 1)


def ranks_of(size, edges, cuts):
    sources, targets = np.array(edges, int).reshape(-1, 2).T
    parts, firsts = [], [0, *sorted(cuts)]
    for first, following in pairwise([*firsts, size]):
        own = (first <= sources) & (sources < following)
        parts.append(part_of_graph(np.arange(first, following), sources[own] - first, targets[own], firsts))
    ranks, _ = pagerank(parts, lambda work, *arguments: work(*arguments), list)
    return [rank for part in ranks for rank in part]


@given(st.lists(st.tuples(NODES, NODES), max_size=50), st.lists(NODES, max_size=3))
def test_it_agrees_with_networkx_however_the_graph_is_cut(edges, cuts):
    graph = networkx.DiGraph(edge for edge in edges if edge[0] != edge[1])
    graph.add_nodes_from(range(SIZE))
    expected = networkx.pagerank(graph, alpha=0.85, tol=1e-13, max_iter=1000)
    assert ranks_of(SIZE, edges, cuts) == pytest.approx([expected[node] for node in range(SIZE)], abs=1e-9)


def test_an_empty_graph_has_no_ranks():
    assert ranks_of(0, [], []) == []
