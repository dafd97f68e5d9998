"""Finding the stored pages that are kept for their company."""

import math
from collections.abc import Iterator, Sequence

from longline.focus.company import MIN_ON_TOPIC, Admission, Company, Member, good_companies
from longline.focus.evidence import Evidence
from longline.focus.judge import Judge
from longline.learning.model_store import published_judge
from longline.runner.batches import DOCUMENTS, batches
from longline.runner.grouping import grouped
from longline.runner.spreading import spread
from longline.runtime import Topic
from longline.store.evidence import SitePage
from longline.store.frontier import BY_POSITION
from longline.store.topic import Transaction

TASKS_PER_WORKER = 2
SAMPLE_SIZE = 200  # of a company's pages on topic, to compare its others with
MAX_UNFETCHED = 20_000  # of a site's addresses. They stand for the rest, which may be millions.


def kept_for_company(topic: Topic, judge: Judge) -> dict[int, Company]:
    """Return the pages that fall short of the threshold and whose company keeps them, each with that company."""
    if not (judge.keywords and judge.focus.learn):
        return {}
    with topic.store.read() as tx:
        hosts = tx.evidence.hosts(min_pages=MIN_ON_TOPIC + 1)
        if not topic.workers:
            return _kept_at(tx, judge, hosts)
    size = max(1, math.ceil(len(hosts) / (TASKS_PER_WORKER * topic.workers.count())))
    return {
        page: each
        for part in spread(topic, _kept_in_part, batches(hosts, size))
        for page, each in part.items()
    }


def _kept_in_part(topic: Topic, hosts: Sequence[str]) -> dict[int, Company]:
    judge = published_judge(topic)
    with topic.store.read() as tx:
        return _kept_at(tx, judge, hosts)


def _kept_at(tx: Transaction, judge: Judge, hosts: Sequence[str]) -> dict[int, Company]:
    redirected, kept = grouped(tx.evidence.redirected_items()), dict[int, Company]()
    for host in hosts:
        pages = tx.evidence.site(host, MAX_UNFETCHED)
        lists = grouped(tx.evidence.lists_of([page.id for page in pages]))
        site = [
            _member(page, list(dict.fromkeys(lists.get(page.id, []) + redirected.get(page.id, []))), judge)
            for page in pages
        ]
        for good in good_companies(site):
            if not (others := [page for page in good.others if page not in kept]):
                continue
            on_topic = [evidence for _, evidence in _evidence(tx, good.on_topic[:SAMPLE_SIZE])]
            admission = Admission(good, on_topic, judge.topic_model.profile)
            kept |= {page: good.company for page, each in _evidence(tx, others) if admission.admits(each)}
    return kept


def _member(page: SitePage, lists: Sequence[str], judge: Judge) -> Member:
    if page.own_relevance is None or page.card is None:
        unfetched = Member(page.id, page.url, "unfetched" if page.outcome in BY_POSITION else "left-out")
        return unfetched._replace(lists=lists, stands_for=page.stands_for)
    if judge.topic_model.marks.get(page.id) is False:
        member = Member(page.id, page.url, "marked-off")
    else:
        member = Member(page.id, page.url, "on" if page.own_relevance >= judge.focus.threshold else "off")
    return member._replace(day=page.day, column=page.card.category or page.card.section, lists=lists)


def _evidence(tx: Transaction, pages: Sequence[int]) -> Iterator[tuple[int, Evidence]]:
    for batch in batches(pages, DOCUMENTS):
        for each in tx.evidence.stored_evidence(batch):
            yield each.id, Evidence.unpack(each.packed)
