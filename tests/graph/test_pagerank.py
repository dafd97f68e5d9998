import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from longline.graph.pagerank import link_matrix, pagerank

SIZE = 12
NODES = st.integers(0, SIZE - 1)


@given(st.lists(st.tuples(NODES, NODES), max_size=50))
def test_it_agrees_with_networkx(edges):
    graph = networkx.DiGraph(edge for edge in edges if edge[0] != edge[1])
    graph.add_nodes_from(range(SIZE))
    expected = networkx.pagerank(graph, alpha=0.85, tol=1e-13, max_iter=1000)
    sources, targets = np.array(edges, int).reshape(-1, 2).T
    ranks = pagerank(link_matrix(SIZE, sources, targets))
    assert ranks == pytest.approx([expected[node] for node in range(SIZE)], abs=1e-9)


def test_an_empty_graph_has_no_ranks():
    assert pagerank(link_matrix(0, np.empty(0, int), np.empty(0, int))).size == 0
