"""The embedded vector index."""

import numpy as np
import pytest

from longline.index import usearch
from longline.index.usearch import UsearchIndex

BASIS, SIZE = 5, 32
VECTORS = np.random.default_rng(0).integers(-127, 128, (201, SIZE)).astype(np.int8)


def grow(index, serial, basis=BASIS):
    index.update(
        basis, SIZE, serial, lambda after: ((n, VECTORS[n].tobytes()) for n in range(after + 1, serial + 1))
    )


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "向量"


@pytest.mark.parametrize("exact_vectors", [0, 1000])
def test_many_updates_leave_few_files_that_another_reader_searches(folder, monkeypatch, exact_vectors):
    monkeypatch.setattr(usearch, "EXACT_VECTORS", exact_vectors)
    writer, reader = UsearchIndex(folder), UsearchIndex(folder)
    for serial in range(1, 201):
        grow(writer, serial)
        assert reader.nearest(BASIS, VECTORS[serial].tobytes(), 3)[0] == serial
    assert len(list(folder.iterdir())) <= 5
    assert [reader.nearest(BASIS, VECTORS[n].tobytes(), 10)[0] for n in range(1, 201)] == list(range(1, 201))


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:100], lambda data: data[:300] + bytes(8) + data[308:]]
)
def test_a_damaged_file_is_never_searched_and_is_replaced(folder, damage):
    grow(UsearchIndex(folder), 100)
    [path] = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    index = UsearchIndex(folder)
    assert (index.reached(BASIS), index.nearest(BASIS, VECTORS[1].tobytes(), 1)) == (0, [])
    grow(index, 100)
    assert index.nearest(BASIS, VECTORS[1].tobytes(), 1) == [1]


def test_another_models_vectors_are_not_searched_and_go_at_its_first_update(folder):
    grow(index := UsearchIndex(folder), 10)
    assert index.nearest(6, VECTORS[1].tobytes(), 1) == []
    grow(index, 10, basis=6)
    assert (index.reached(BASIS), index.reached(6)) == (0, 10)
