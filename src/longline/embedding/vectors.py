"""Vectors as arrays, and their stored form of one byte for each dimension."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]  # one in each row, or a single one

LARGEST_BYTE = 127


def unit(vectors: Vectors) -> Vectors:
    """Scale each vector to length 1. One of length 0 stays so."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def to_bytes(vectors: Vectors) -> NDArray[np.int8]:
    """Round vectors to whole numbers. Only their directions are kept, so each fills a byte's range."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.rint(vectors * (LARGEST_BYTE / largest)), np.int8)


def pack_vectors(vectors: Vectors) -> bytes:
    return to_bytes(vectors).tobytes()


def unpack_vectors(packed: bytes, dimensions: int) -> Vectors:
    """Return packed vectors in rows of length 1."""
    return unit(np.frombuffer(packed, np.int8).reshape(-1, dimensions).astype(np.float32))


def to_hex(vectors: Vectors) -> str:
    return vectors.astype("<f2").tobytes().hex()


def from_hex(packed: str, dimensions: int) -> Vectors:
    return np.frombuffer(bytes.fromhex(packed), "<f2").reshape(-1, dimensions).astype(np.float32)
