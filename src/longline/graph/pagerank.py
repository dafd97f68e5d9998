"""PageRank by power iteration over a sparse matrix."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

DAMPING = 0.85
TOLERANCE = 1e-11  # on the sum of all changes in one round
MAX_ROUNDS = 300  # the error shrinks by DAMPING each round, so this is never reached


def link_matrix(size: int, sources: NDArray[np.integer], targets: NDArray[np.integer]) -> csr_array:
    """Row i holds a 1 for each page that page i links to. Repeats and self-links do not count."""
    outward = sources != targets
    matrix = csr_array(
        (np.ones(outward.sum(), np.float32), (sources[outward], targets[outward])), (size, size)
    )
    matrix.data[:] = 1
    return matrix


def pagerank(links: csr_array) -> NDArray[np.float64]:
    """Ranks that sum to 1. A page with no links shares its rank among all pages."""
    size = links.shape[0]
    ranks = np.full(size, 1 / max(size, 1))
    degrees = np.diff(links.indptr)
    shares = np.divide(DAMPING, degrees, out=np.zeros(size), where=degrees > 0)
    inward = links.T
    for _ in range(MAX_ROUNDS if size else 0):
        passed = inward @ (ranks * shares)
        previous, ranks = ranks, passed + (1 - passed.sum()) / size
        if np.abs(ranks - previous).sum() < TOLERANCE:
            break
    return ranks
