"""Examining and judging stored pages again, without fetching or deleting any."""

from collections.abc import Mapping, Sequence
from functools import partial

from longline.focus.evidence import Evidence
from longline.focus.judge import Judge, TopicModel
from longline.focus.link_words import stored_link
from longline.focus.subject import TopicSubject
from longline.indexing.embedder import gist_vectors
from longline.learning.gists import judging_model
from longline.learning.meaning_store import load_meaning
from longline.learning.model_store import published_judge
from longline.model import Document
from longline.plugins.manager import Plugins, plugins_of
from longline.runner.batches import DOCUMENTS, batches
from longline.runner.control import Control, Progress
from longline.runner.spreading import spread
from longline.runtime import Topic
from longline.stages import EVIDENCE
from longline.store.evidence import UNJUDGED, with_gist
from longline.store.packing import PackedEvidence, pack_words, unpack_link_texts, unpack_targets
from longline.store.topic import Transaction

PAGES_PER_TASK = 2000


def rebuild_evidence(topic: Topic, control: Control) -> None:
    """Measure the stored pages against the present keywords."""
    control.report(Progress("judging"))
    reexamine(topic)


def reexamine(topic: Topic) -> bool:
    """Rebuild the evidence that was measured against other keywords, and return whether there was any."""
    with topic.store.read() as tx:
        stale = tx.evidence.with_other_basis(EVIDENCE.settings_hash(topic.settings))
    spread(topic, _reexamine_part, batches(stale, PAGES_PER_TASK))
    return bool(stale)


def _reexamine_part(topic: Topic, ids: Sequence[int]) -> None:
    judge = Judge(topic.settings, TopicModel())
    basis, subject = EVIDENCE.settings_hash(topic.settings), TopicSubject(judge)

    def reexamine_batch(batch: Sequence[int], tx: Transaction) -> None:
        stored, analyses = tx.documents.read(batch), tx.documents.analyses(batch)
        found = {page: judge.examine(each.document, analyses[page]) for page, each in stored.items()}
        tx.evidence.replace(
            {
                page: PackedEvidence(e.packed(), e.keywords, e.brevity, basis, UNJUDGED)
                for page, e in found.items()
            }
        )
        documents = {page: each.document for page, each in stored.items()}
        _score_links_again(tx, documents, plugins_of(topic.settings), subject)

    for batch in batches(ids, DOCUMENTS):
        topic.store.write_concurrently(partial(reexamine_batch, batch))


def _score_links_again(
    tx: Transaction, documents: Mapping[int, Document], plugins: Plugins, subject: TopicSubject
) -> None:
    """Score these pages' stored links again with the plugins that depend on the subject."""
    links = {
        page: list(zip(unpack_targets(row.targets), unpack_link_texts(row.texts), strict=True))
        for page, row in tx.links.packed(documents).items()
    }
    urls = {page.id: page.url for page in tx.pages.places({to for each in links.values() for to, _ in each})}

    def scores(page: int) -> list[float]:
        known = {at: stored_link(urls[to], text) for at, (to, text) in enumerate(links[page]) if to in urls}
        subject.expect(text for _, text in links[page])
        # A crawl names a plugin's fault, when it meets the link.
        found, _ = plugins.subject_scores(list(known.values()), documents[page], subject)
        by_place = dict(zip(known, found, strict=True))
        return [text.bonus + by_place.get(at, 0.0) for at, (_, text) in enumerate(links[page])]

    tx.links.set_words({page: pack_words(scores(page)) for page in links})


def rejudge(topic: Topic, judge: Judge, ids: Sequence[int]) -> None:
    """Store new verdicts for these pages, from their stored evidence and the gists that they have."""
    if topic.workers:
        spread(topic, _rejudge_part, batches(ids, PAGES_PER_TASK))
        return
    model, version = judging_model(topic), judge.topic_model.version
    with topic.store.read() as tx:
        meaning = load_meaning(tx, model) if model and ids else None

    def rejudge_batch(batch: Sequence[int], tx: Transaction) -> None:
        embedded = tx.evidence.embedded(model.basis, batch) if model else []
        gists = gist_vectors(tx, model, embedded) if model and meaning else {}
        verdicts = {}
        for page, url, boost, packed, is_seed in tx.evidence.stored_evidence(batch):
            evidence = Evidence.unpack(packed)
            sense = meaning.sense(evidence, gists[page]) if meaning and page in gists else None
            verdicts[page] = judge.verdict(page, url, evidence, boost, is_seed, sense)
        tx.documents.set_verdicts(verdicts)
        tx.evidence.set_version(set(batch).difference(embedded), version)
        tx.evidence.set_version(embedded, with_gist(version))

    for batch in batches(ids, DOCUMENTS):
        topic.store.write_concurrently(partial(rejudge_batch, batch))


def _rejudge_part(topic: Topic, ids: Sequence[int]) -> None:
    rejudge(topic, published_judge(topic), ids)
