"""The pass over the link graph: PageRank, and the anchor text that points at each page."""

import math
from operator import attrgetter

from longline.graph.pagerank import pagerank
from longline.indexing.link_graph import LoadedPart, load_part, save_ranks
from longline.runner.spreading import with_workers, workers_for
from longline.runtime import Topic
from longline.store.ids import spans

# A round has a task for each pair of parts. So there is one part for each worker, within these bounds.
MIN_PART_PAGES = 20_000
MAX_PART_PAGES = 1_000_000  # at 50 links each, that is 400 MB

_RANKED = "ranked-links"


def rank(topic: Topic) -> None:
    """Compute and store PageRank and anchor texts, unless no link has changed since the last pass."""
    topic.store.settle()
    with topic.store.read() as tx:
        if (version := tx.links.version()) == tx.notes.get(_RANKED):
            return
        size = tx.links.count()
    with with_workers(topic) as topic:
        workers = workers_for(topic)
        count = max(min(workers.count(), size // MIN_PART_PAGES), math.ceil(size / MAX_PART_PAGES))
        if count > 1:
            _rank_in_parts(topic, count)
        else:  # as one task, since its rounds take less time than a task's overhead
            workers.gather([workers.submit(_rank_in_parts, 1, with_topic=True)])
    with topic.store.write() as tx:
        tx.notes.set(_RANKED, version)


def _rank_in_parts(topic: Topic, count: int) -> None:
    workers, parts = workers_for(topic), spans(count)
    submit = workers.submit
    loaded = [submit(load_part, span, parts, with_topic=True) for span in parts]
    ranks, size = pagerank([submit(attrgetter("graph"), each) for each in loaded], submit, workers.gather)
    workers.gather(
        [
            submit(
                save_ranks,
                submit(attrgetter("graph.ids"), loaded[to]),
                of_part,
                size,
                [submit(_incoming, each, to) for each in loaded],
                with_topic=True,
            )
            for to, of_part in enumerate(ranks)
        ]
    )


def _incoming(part: LoadedPart, to: int) -> tuple[bytes, ...]:
    return part.incoming[to]
