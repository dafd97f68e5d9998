"""What every backend for originals must do."""

import random
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from longline.errors import DamagedOriginalError
from longline.runtime import Runtime
from longline.settings.home import Home, HomeSettings
from longline.store.originals import Location, read_pieces
from tests.cluster.servers import Cluster

pytestmark = pytest.mark.timeout(400)

DATA = random.Random(0).randbytes(3_000_000)


@pytest.fixture(
    params=[
        "local",
        "file",
        pytest.param("s3", marks=pytest.mark.cluster),
        pytest.param("webhdfs", marks=pytest.mark.hdfs),
        pytest.param("hdfs", marks=pytest.mark.hdfs),
    ]
)
def runtime(request, tmp_path):
    kind, backends = request.param, {}
    if kind == "file":
        backends = {"originals": (tmp_path / "shared").as_uri()}
    elif kind == "s3":
        backends = {
            key: each for key, each in Cluster().backends(folder=uuid4().hex).items() if "originals" in key
        }
    elif kind != "local":
        backends = {"originals": request.getfixturevalue("hdfs").url(kind, f"/longline/原件 {uuid4().hex}")}
    return Runtime(Home(tmp_path), HomeSettings(backends=backends))


@pytest.fixture
def originals(runtime):
    return runtime.open_originals("ports")


def test_any_range_of_a_segment_is_read_back(originals):
    originals.put("a.warc.gz", DATA)
    for start, length in ((0, 1), (5, 70_000), (len(DATA) - 1, 1), (0, len(DATA))):
        assert originals.read(Location("a.warc.gz", start, length)) == DATA[start : start + length]
    assert b"".join(read_pieces(originals, "a.warc.gz", len(DATA))) == DATA


def test_segments_are_listed_for_their_topic_alone_until_they_are_deleted(runtime, originals):
    assert originals.sizes() == {}
    originals.put("a.warc.gz", b"one"), originals.put("b.warc.gz", b"three")
    assert runtime.open_originals("ports").sizes() == {"a.warc.gz": 3, "b.warc.gz": 5}
    assert runtime.open_originals("port").sizes() == {}
    originals.delete("a.warc.gz"), originals.delete("a.warc.gz")
    assert originals.sizes() == {"b.warc.gz": 5}


def test_a_put_that_is_done_again_replaces_what_the_first_left(originals):
    originals.put("a.warc.gz", b"cut"), originals.put("a.warc.gz", b"whole")
    assert (originals.sizes(), originals.read(Location("a.warc.gz", 0, 5))) == ({"a.warc.gz": 5}, b"whole")


def test_a_missing_or_short_segment_is_told_from_an_outage(originals):
    originals.put("a.warc.gz", b"short")
    with pytest.raises(FileNotFoundError):
        originals.read(Location("b.warc.gz", 0, 5))
    for start in (2, 5, 900):
        with pytest.raises(DamagedOriginalError):
            originals.read(Location("a.warc.gz", start, 10))


def test_threads_write_and_read_at_once(originals):
    def round_trip(number):
        originals.put(name := f"{number}.warc.gz", DATA[number : number + 999])
        return originals.read(Location(name, 0, 999))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(round_trip, range(24))) == [DATA[at : at + 999] for at in range(24)]


def test_a_check_passes_and_leaves_nothing(originals):
    assert (originals.check(), originals.sizes()) == (None, {})
